package lab

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
)

// process is a program that is started again whenever it exits by itself.
type process struct {
	command []string
	env     []string
	log     string

	mu   sync.Mutex
	stop context.CancelFunc
	done chan struct{}
	pid  atomic.Int64
}

// start does nothing if the program is running.
func (p *process) start() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stop != nil {
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan struct{})
	p.stop = stop
	p.done = done
	go func() {
		defer close(done)
		// A child is killed with the thread that started it, so this one must live as long.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		for p.runOnce(ctx); timing.Pause(ctx, time.Second); {
			p.runOnce(ctx)
		}
	}()
}

func (p *process) runOnce(ctx context.Context) {
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return
	}
	defer func() { _ = log.Close() }()
	cmd := exec.CommandContext(ctx, p.command[0], p.command[1:]...)
	cmd.Stdout = log
	cmd.Stderr = log
	cmd.Env = append(os.Environ(), p.env...)
	cmd.SysProcAttr = childAttributes()
	if err = cmd.Start(); err == nil {
		p.pid.Store(int64(cmd.Process.Pid))
		err = cmd.Wait()
		p.pid.Store(0)
	}
	if ctx.Err() == nil {
		_, _ = fmt.Fprintf(log, "lab: the program ended (%v) and is started again\n", err)
	}
}

// kill sends SIGKILL, and returns when the program is gone.
func (p *process) kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stop != nil {
		p.stop()
		<-p.done
		p.stop = nil
	}
}
