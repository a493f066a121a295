//go:build nodes && linux

package nodes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/espalier-fleet/espalier/test/harness"
)

// machine is a set of namespaces on the bridge, as the tests see it.
type machine struct {
	slot   slot
	folder string
	cgroup cgroup

	init   *exec.Cmd
	orders *json.Encoder
	// stderr may be read once ended is closed.
	stderr strings.Builder
	ended  chan struct{}
}

var slotsTaken atomic.Uint32

// start makes the namespaces, with nothing running in them yet. The caller must stop the machine, even after an error.
func (m *machine) start(ctx context.Context) (err error) {
	taken := slotsTaken.Add(1)
	if taken > lastSlot {
		return fmt.Errorf("one run can start only %d machines: lower -count", lastSlot)
	}
	m.slot = slot(taken)
	if m.folder, err = os.MkdirTemp("", "machine-"); err != nil {
		return err
	}
	m.cgroup = suiteCgroup(os.TempDir()).child(strconv.Itoa(int(m.slot)))
	if err := errors.Join(m.cgroup.create(), m.startInit()); err != nil {
		return err
	}
	if err := errors.Join(m.cgroup.add(m.pid()), m.plugIn(ctx)); err != nil {
		return err
	}
	return checkNoWayOut(ctx, m.enter("--net"))
}

func (m *machine) startInit() error {
	cmd := &exec.Cmd{
		Path: "/proc/self/exe", Dir: m.folder, Stderr: &m.stderr,
		Env:         []string{machineRole.setting(), "PATH=" + os.Getenv("PATH"), "HOME=" + m.folder, "TMPDIR=" + m.folder},
		SysProcAttr: &syscall.SysProcAttr{Cloneflags: machineNamespaces},
	}
	orders, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("start a machine: %w", err)
	}
	m.init = cmd
	m.orders = json.NewEncoder(orders)
	m.ended = make(chan struct{})
	go func() {
		defer close(m.ended)
		_ = cmd.Wait() // Its standard error says why.
	}()
	return nil
}

func (m *machine) pid() int { return m.init.Process.Pid }

// enter is the start of a command that runs in some of the machine's namespaces.
func (m *machine) enter(namespaces ...string) []string {
	return slices.Concat([]string{"nsenter", "--target", strconv.Itoa(m.pid())}, namespaces, []string{"--"})
}

// crashed is nil while the machine runs.
func (m *machine) crashed() error {
	select {
	case <-m.ended:
		return fmt.Errorf("the machine has stopped: %s", strings.TrimSpace(m.stderr.String()))
	default:
		return nil
	}
}

// await waits for a check, and gives up at once if the machine stops.
func (m *machine) await(ctx context.Context, what string, check func(context.Context) error) error {
	var last error
	if err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, 2*harness.Patience, true, func(ctx context.Context) (bool, error) {
		last = check(ctx)
		return last == nil, m.crashed()
	}); err != nil {
		return fmt.Errorf("wait for %s: %w", what, errors.Join(err, last))
	}
	return nil
}

// stop ends every daemon and pod, and removes all that they made. It reports an earlier crash.
func (m *machine) stop() (err error) {
	if m.init != nil {
		err = m.crashed()
		_ = m.init.Process.Kill() // It may have crashed.
		<-m.ended
	}
	if m.cgroup != "" {
		err = errors.Join(err, m.cgroup.remove())
	}
	return errors.Join(err, os.RemoveAll(m.folder))
}
