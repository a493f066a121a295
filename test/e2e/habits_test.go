package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/espalier-fleet/espalier/test/harness"
)

func TestNamesAreCompletedAlsoForKubectl(t *testing.T) {
	hub, _ := Shared(t)
	hub.Apply(CMA("completed-one", ""), CMA("completed-two", ""),
		`{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: spelt-out}, spec: {hubAcceptsClient: false}}`)
	defer hub.Delete("managedclusters/spelt-out")
	for line, want := range map[string]string{
		"accept spelt-":                         "spelt-out",
		"accept spelt-out spelt-":               "",
		"addon enable completed-":               "completed-one completed-two",
		"addon enable completed-one spelt-":     "spelt-out",
		"addon disable --names x spelt-":        "spelt-out",
		"addon render x --cluster spelt-":       "spelt-out",
		"addon enable x --clusters a,spelt-":    "a,spelt-out",
		"accept --kubeconfig nowhere spelt-out": "",
	} {
		names, _, _ := strings.Cut(hub.Espalier(append([]string{"__complete"}, strings.Fields(line)...)...), ":")
		Must(t, Equal("what completes "+line, strings.Join(strings.Fields(names), " "), want))
	}

	as := func(name string, args ...string) string {
		link := filepath.Join(t.TempDir(), name)
		Must(t, os.Symlink(filepath.Join(Programs, "espalier"), link))
		output, err := exec.CommandContext(t.Context(), link, args...).Output()
		Must(t, err)
		return string(output)
	}
	Must(t, errors.Join(
		Mentions(as("kubectl-espalier", "accept", "--help"), "kubectl espalier accept CLUSTER..."),
		Mentions(as("kubectl_complete-espalier", "deny", "--kubeconfig", hub.Kubeconfig, "edge"), "edge-1\n"),
	))
}

func TestWhatASpokeSaysCannotDriveTheTerminal(t *testing.T) {
	hub, _ := Shared(t)
	// The hub leaves the health of an external manager's add-on to others.
	hub.Apply(`{apiVersion: addon.open-cluster-management.io/v1beta1, kind: ClusterManagementAddOn, metadata: {name: loud}, spec: {}}`)
	Must(t, Mentions(hub.Espalier("accept", "-c", "edge-1"), "edge-1 is accepted"))
	hub.Espalier("addon", "enable", "--names", "loud", "--cluster", "edge-1")
	hub.Await(hub.Condition("managedclusteraddons/edge-1/loud", "Configured=True"))
	hub.Patch(
		"managedclusteraddons/edge-1/loud",
		`status: {conditions: [{type: Degraded, status: "True", reason: Loud, lastTransitionTime: "2026-01-01T00:00:00Z", message: "noise\e[2J\x9b\u202e\r"}]}`,
	)
	_, err := hub.CLI(t.Context(), "addon", "enable", "loud", "edge-1", "--wait", "--timeout", "3s")
	Must(t, Refused(err, "gave up waiting"))
	for _, output := range []string{err.Error(), hub.Espalier("status"), hub.Espalier("status", "-o", "json"), hub.Espalier("status", "-o", "yaml")} {
		Must(t, errors.Join(Mentions(output, "noise"), lacks(output, "\x1b", "\u009b", "\u202e", "\r")))
	}
	hub.Await(func() error {
		return Mentions(strings.Join(hub.Warnings("managedclusteraddons/edge-1/loud"), "\n"), "noise [2J")
	})
	hub.Delete("clustermanagementaddons/loud")
}
