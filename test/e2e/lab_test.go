package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/espalier-fleet/espalier/test/harness"
)

var programNames = []string{"espalier", "espalier-hub", "espalier-agent", "espalier-lab"}

func TestEveryProgramHasAVersionAndHelp(t *testing.T) {
	t.Parallel()
	for _, name := range programNames {
		for flag, want := range map[string]string{"--version": name + " version ", "--help": "Usage:"} {
			output, err := exec.CommandContext(t.Context(), filepath.Join(Programs, name), flag).Output()
			Must(t, errors.Join(err, Mentions(string(output), want)))
		}
	}
}

func TestTheLabCommandWorksOutsideTheCheckout(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	try := func(program string, args ...string) (string, error) {
		cmd := exec.CommandContext(context.WithoutCancel(t.Context()), filepath.Join(Programs, program), args...)
		cmd.Dir = dir
		output, err := cmd.CombinedOutput()
		if err != nil {
			err = fmt.Errorf("%w: %s", err, output)
		}
		return string(output), err
	}
	run := func(program string, args ...string) string {
		output, err := try(program, args...)
		Must(t, err)
		return output
	}
	t.Cleanup(func() { run("espalier-lab", "down") })
	run("espalier-lab", "up", "--spokes", "1")
	Must(t, Mentions(run("espalier-lab", "up"), "already"))
	status := []string{"status", "--kubeconfig", ".lab/hub.kubeconfig"}
	Must(t, Mentions(strings.Join(strings.Fields(run("espalier", status...)), " "), "edge-1 Available"))

	run("espalier-lab", "stop", "hub/apiserver")
	_, err := try("espalier", status...)
	Must(t, Refused(err, "connection refused"))
	run("espalier-lab", "start", "hub/apiserver")
	Must(t, Mentions(run("espalier", status...), "edge-1"))
	_, err = try("espalier-lab", "stop", "edge-9/espalier")
	Must(t, Refused(err, `no cluster "edge-9"`))
	_, err = try("espalier-lab", "up", "--dir", ".")
	Must(t, Refused(err, "not a lab's folder"))
	_, err = try("espalier-hub", "--kubeconfig", ".lab/hub.kubeconfig", "--webhook-url", "https://127.0.0.1:1")
	Must(t, Refused(err, "own service account"))

	run("espalier-lab", "down")
	audit, err := os.ReadFile(filepath.Join(dir, ".lab/logs/hub-audit.log"))
	Must(t, err)
	Must(t, Equal("the hub's account is in the audit log", strings.Contains(string(audit), "serviceaccount:open-cluster-management-hub:espalier-hub"), true))
	Eventually(t, func() error {
		commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		for _, file := range commands {
			if command, _ := os.ReadFile(file); strings.Contains(string(command), dir) {
				return fmt.Errorf("still running: %q", command)
			}
		}
		return nil
	})
}
