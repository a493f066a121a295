//go:build nodes && linux

// Package nodes runs Espalier's images as pods, on clusters with one real node each.
//
// The test program runs in three roles. On the host it fetches what is needed,
// and tidies up at the end. It runs the tests as process 1 of private network,
// mount and PID namespaces, whose only link is a bridge. And it is process 1 of
// each machine on that bridge. Nothing has a route out, because a kubelet may
// probe the metadata addresses of clouds.
package nodes

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/espalier-fleet/espalier/test/harness"
)

const roleVariable = "ESPALIER_NODES_ROLE"

type role string

const (
	hostRole    role = ""
	suiteRole   role = "suite"
	machineRole role = "machine"
)

func (r role) setting() string { return roleVariable + "=" + string(r) }

// Main runs a suite in isolation, or says why it cannot.
func Main(m *testing.M) {
	flag.Parse()
	var err error
	switch r := role(os.Getenv(roleVariable)); {
	case r == hostRole:
		err = runHost()
	case os.Getpid() != 1:
		// The other roles mount over system folders.
		err = fmt.Errorf("$%s is for the suite's own use: unset it", roleVariable)
	case r == machineRole:
		err = runMachine(os.Stdin)
	default:
		err = runSuite(m)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runSuite(m *testing.M) error {
	ctx := context.Background()
	if err := checkNoWayOut(ctx, nil); err != nil {
		return err
	}
	if err := isolateSuite(); err != nil {
		return err
	}
	if err := makeBridge(ctx); err != nil {
		return err
	}
	harness.Main(m)
	return nil
}

// run returns what a command prints. An error holds its standard error.
func run(ctx context.Context, command ...string) (string, error) {
	return output(exec.CommandContext(ctx, command[0], command[1:]...))
}

func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args, " "), err, exit.Stderr)
	}
	return strings.TrimSpace(string(out)), err
}
