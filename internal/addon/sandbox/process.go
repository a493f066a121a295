package sandbox

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

// process is the parent's handle on a worker.
type process struct {
	cmd     *exec.Cmd
	jobs    *gob.Encoder
	replies *gob.Decoder
	// stderr tells why the runtime gave up. It may hold values, so it is
	// searched and never shown.
	stderr head
	ended  sync.Once
}

func startProcess() (*process, error) {
	// Unlike a path, this still names the running program after an upgrade
	// has replaced the file.
	program := "/proc/self/exe"
	if runtime.GOOS != "linux" {
		var err error
		if program, err = os.Executable(); err != nil {
			return nil, fmt.Errorf("find this program, to render charts with it: %w", err)
		}
	}
	p := &process{}
	p.cmd = &exec.Cmd{Path: program, Args: []string{os.Args[0], WorkerArgument}, Env: []string{"TZ=UTC"}, Stderr: &p.stderr}
	stdin, inErr := p.cmd.StdinPipe()
	stdout, outErr := p.cmd.StdoutPipe()
	// Start closes the pipes if it fails.
	if err := errors.Join(inErr, outErr, p.cmd.Start()); err != nil {
		p.end()
		return nil, fmt.Errorf("start a process to render charts: %w", err)
	}
	p.jobs = gob.NewEncoder(stdin)
	p.replies = gob.NewDecoder(stdout)
	return p, nil
}

// do has the worker do a job. After an error, the worker has ended.
func (p *process) do(ctx context.Context, j job, wallTime time.Duration) (reply, error) {
	bounded, cancel := context.WithTimeout(ctx, wallTime)
	defer cancel()
	spare := context.AfterFunc(bounded, p.end)
	answer, err := p.exchange(j)
	if spare() && err == nil {
		return answer, nil
	}
	p.end()
	switch {
	case ctx.Err() != nil:
		return reply{}, ctx.Err()
	case bounded.Err() != nil:
		return reply{}, exceeded(
			answer.File,
			"rendering did not end within the limit of %s: look for a loop that runs too long, or give the machine more processor time",
			wallTime,
		)
	}
	return reply{}, p.causeOfDeath(answer.File, j)
}

// exchange returns the final reply, or with an error the last one that came.
func (p *process) exchange(j job) (reply, error) {
	var last reply
	if err := p.jobs.Encode(j); err != nil {
		return last, err
	}
	for !last.Done {
		var next reply
		if err := p.replies.Decode(&next); err != nil {
			return last, err
		}
		last = next
	}
	return last, nil
}

func (p *process) causeOfDeath(file string, j job) error {
	code := p.cmd.ProcessState.ExitCode()
	switch {
	case code == exitCPU:
		return exceeded(file, "rendering took more than the limit of %s of processor time: look for a loop that runs too long, or for many generated keys", j.CPUTime)
	case code == exitMemory, p.stderr.has("out of memory"), p.stderr.has("cannot allocate memory"):
		return exceeded(file, "rendering needed more than the limit of %d MiB of memory: look for a list, text or YAML alias that keeps growing", MaxMemoryBytes>>20)
	case p.stderr.has("stack overflow"):
		return tooDeep(file)
	}
	return fmt.Errorf("the process that renders charts ended (%s): if that recurs, check that it may use %d MiB of memory", p.cmd.ProcessState, MaxMemoryBytes>>20)
}

// end kills the worker, and returns once it is gone.
func (p *process) end() {
	p.ended.Do(func() {
		if p.cmd.Process != nil {
			_ = p.cmd.Process.Kill() // It may have ended by itself.
			_ = p.cmd.Wait()         // ProcessState says how.
		}
	})
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	const size = 4 << 10
	*h = append(*h, data[:min(len(data), size-len(*h))]...)
	return len(data), nil
}

func (h *head) has(text string) bool { return bytes.Contains(*h, []byte(text)) }
