//go:build charts && linux

// Package charts compares what Espalier makes of published charts with what
// helm template prints.
//
// $CHARTS is a folder of .tgz archives, and $HELM the helm program. A file
// NAME.values.yaml in that folder gives values to the chart of that name.
package charts

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/espalier-fleet/espalier/internal/helm"
	"github.com/espalier-fleet/espalier/internal/lab/controlplane"
	"github.com/espalier-fleet/espalier/test/harness"
)

const isolatedVariable = "ESPALIER_CHARTS_ISOLATED"

// TestMain runs the suite in a network namespace of its own, because an API
// server calls a chart's webhooks and API services at their cluster addresses.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) == 2 && os.Args[1] == helm.WorkerArgument:
		worker := helm.WorkerCommand()
		worker.SetArgs([]string{})
		exitOn(worker.Execute())
	case os.Getenv("CHARTS") == "" || os.Getenv("HELM") == "":
		fmt.Println("skipping: set CHARTS to a folder of chart archives, and HELM to the helm program")
	case os.Getenv(isolatedVariable) == "":
		exitOn(isolate())
	default:
		exitOn(raiseLoopback())
		harness.Main(m)
	}
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func isolate() error {
	// There is no network inside to fetch it with.
	if _, err := controlplane.Find(context.Background(), os.Stdout); err != nil {
		return err
	}
	cmd := exec.CommandContext(context.Background(), os.Args[0], os.Args[1:]...) //nolint:gosec // This very test.
	cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdout, os.Stderr, append(os.Environ(), isolatedVariable+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	return cmd.Run()
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
