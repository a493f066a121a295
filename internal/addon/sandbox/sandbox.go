package sandbox

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
)

// idleTime lets one worker serve a whole rollout, and an idle hub keep none.
const idleTime = 5 * time.Second

// Sandbox hands charts to worker processes, one for each call in progress. It
// is safe for concurrent use, and the caller bounds how many calls run at once.
type Sandbox struct {
	cpuTime, wallTime, idleTime time.Duration

	mu     sync.Mutex
	closed bool
	// workers holds the timer that ends each idle worker, and nil for a busy one.
	workers map[*process]*time.Timer
	// idle is used from its end, so that workers beyond the need grow old.
	idle []*process
}

// New returns a Sandbox whose workers are this very program, run with
// WorkerArgument. It starts none until one is needed.
func New() *Sandbox {
	return &Sandbox{cpuTime: cpuAllowance(), wallTime: MaxWallTime, idleTime: idleTime, workers: map[*process]*time.Timer{}}
}

// Render renders a chart for one cluster.
func (s *Sandbox) Render(ctx context.Context, request Request) (Result, error) {
	answer, err := s.run(ctx, job{Request: request})
	return answer.Result, err
}

// Inspect checks that archive is a chart that can be installed.
func (s *Sandbox) Inspect(ctx context.Context, archive []byte) (Metadata, error) {
	answer, err := s.run(ctx, job{Request: Request{Archive: archive}, InspectOnly: true})
	return answer.Metadata, err
}

// Close ends all workers. Calls in progress and later ones fail.
func (s *Sandbox) Close() {
	s.mu.Lock()
	s.closed = true
	workers := slices.Collect(maps.Keys(s.workers))
	s.idle = nil
	s.mu.Unlock()
	for _, worker := range workers {
		s.discard(worker)
	}
}

func (s *Sandbox) run(ctx context.Context, j job) (reply, error) {
	if len(j.Request.Archive) > MaxArchiveBytes {
		return reply{}, archiveTooLarge()
	}
	if err := ctx.Err(); err != nil {
		return reply{}, err
	}
	worker, err := s.take()
	if err != nil {
		return reply{}, err
	}
	j.CPUTime = s.cpuTime
	answer, err := worker.do(ctx, j, s.wallTime)
	if err != nil {
		s.discard(worker)
		return reply{}, err
	}
	s.release(worker)
	if answer.Fault != nil {
		return reply{}, answer.Fault
	}
	return answer, nil
}

func (s *Sandbox) take() (*process, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errors.New("the chart renderer has shut down")
	}
	for len(s.idle) > 0 {
		worker := s.idle[len(s.idle)-1]
		s.idle = slices.Delete(s.idle, len(s.idle)-1, len(s.idle))
		if s.workers[worker].Stop() { // Otherwise its timer is about to discard it.
			s.workers[worker] = nil
			return worker, nil
		}
	}
	worker, err := startProcess()
	if err != nil {
		return nil, err
	}
	s.workers[worker] = nil
	return worker, nil
}

func (s *Sandbox) release(worker *process) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.workers[worker] = time.AfterFunc(s.idleTime, func() { s.discard(worker) })
		s.idle = append(s.idle, worker)
	}
}

func (s *Sandbox) discard(worker *process) {
	s.mu.Lock()
	if timer := s.workers[worker]; timer != nil {
		timer.Stop()
	}
	delete(s.workers, worker)
	s.idle = slices.DeleteFunc(s.idle, func(p *process) bool { return p == worker })
	s.mu.Unlock()
	worker.end()
}
