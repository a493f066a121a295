//go:build nodes && linux

package nodes

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/espalier-fleet/espalier/internal/lab/controlplane"
	"github.com/espalier-fleet/espalier/test/harness"
)

func runHost() error {
	if testing.Short() {
		fmt.Println("skipping the tests on real nodes, because of -short")
		return nil
	}
	if lacks := lacking(); len(lacks) > 0 {
		return errors.New("real nodes cannot run here:\n  " + strings.Join(lacks, "\n  "))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	env, err := fetch(ctx)
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("real nodes cannot run here: install micromamba and Go: %w", err)
	} else if err != nil {
		return err
	}
	state, err := os.MkdirTemp("", "espalier-nodes-")
	if err != nil {
		return err
	}
	group := suiteCgroup(state)
	if err = group.create(); err == nil {
		err = runIsolated(ctx, append(env, "TMPDIR="+state))
	}
	return errors.Join(err, group.remove(), tidy(state, err != nil))
}

// fetch gets all that needs a network, and returns the suite's whole environment.
// The caller's is not passed on, for it may name proxies and hold credentials.
func fetch(ctx context.Context) ([]string, error) {
	if err := errors.Join(os.Setenv(controlplane.VersionVariable, controlplane.NodeVersion), os.Unsetenv("KUBEBUILDER_ASSETS")); err != nil {
		return nil, err
	}
	if _, err := controlplane.FindNode(ctx, os.Stdout); err != nil {
		return nil, err
	}
	if _, err := controlplane.Find(ctx, os.Stdout); err != nil {
		return nil, err
	}
	if _, err := run(ctx, "go", "list", "-C", harness.Root, "-deps", "./cmd/...", "./deploy/..."); err != nil {
		return nil, err
	}
	env := []string{suiteRole.setting(), "GOPROXY=off", "GOTOOLCHAIN=local"}
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "ESPALIER_BIN", controlplane.VersionVariable} {
		env = append(env, name+"="+os.Getenv(name))
	}
	for _, name := range goFolders {
		folder, err := run(ctx, "go", "env", name)
		if err != nil {
			return nil, err
		}
		env = append(env, name+"="+folder)
		if name == "GOROOT" {
			env = append(env, "PATH="+filepath.Join(folder, "bin")+":"+os.Getenv("PATH"))
		}
	}
	return env, nil
}

// runIsolated returns when every process of the suite is gone, and with them its mounts and links.
func runIsolated(ctx context.Context, env []string) error {
	// Pdeathsig follows the thread that started the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd := exec.CommandContext(ctx, "/proc/self/exe", os.Args[1:]...) //nolint:gosec // This very test.
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	cmd.Env = env
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: suiteNamespaces, Pdeathsig: syscall.SIGKILL}
	return cmd.Run()
}

// tidy removes the suite's folder, or after a failure all of it but the labs' logs.
func tidy(state string, failed bool) error {
	logs, _ := filepath.Glob(filepath.Join(state, "*", "logs"))
	if !failed || len(logs) == 0 {
		return os.RemoveAll(state)
	}
	entries, err := filepath.Glob(filepath.Join(state, "*", "*"))
	for _, entry := range entries {
		if filepath.Base(entry) != "logs" {
			err = errors.Join(err, os.RemoveAll(entry))
			_ = os.Remove(filepath.Dir(entry)) // It stays while it holds more.
		}
	}
	return err
}
