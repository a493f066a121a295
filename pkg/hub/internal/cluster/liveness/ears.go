package liveness

import (
	"sync"
	"time"
)

// ears records when the hub heard each sender. It lasts one term of leadership.
type ears struct {
	mu      sync.Mutex
	restart time.Time
	pulse   time.Time
	senders map[string]sender
}

type sender struct {
	heard time.Time
	// skew is how far the sender's clock was ahead at its last heartbeat; nil before the first.
	skew *time.Duration
}

func newEars() *ears {
	return &ears{senders: map[string]sender{}}
}

// notePulse restarts all timers at the first pulse, and at the first after a gap.
func (e *ears) notePulse(now time.Time) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if now.Sub(e.pulse) > staleAfter {
		e.restart = now
	}
	e.pulse = now
}

// noteAlive restarts one sender's timer.
func (e *ears) noteAlive(name string, now time.Time) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.senders[name] = sender{heard: now, skew: e.senders[name].skew}
}

// noteHeartbeat is noteAlive for a renewal stamped sent. It reports whether the sender's clock needs another look.
func (e *ears) noteHeartbeat(name string, sent, now time.Time) (clockChanged bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	before, skew := e.senders[name].skew, sent.Sub(now)
	e.senders[name] = sender{heard: now, skew: &skew}
	return before == nil || clockStateOf(*before) != clockStateOf(skew)
}

func (e *ears) forget(name string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.senders, name)
}

// hearing starts the timer of a sender that is new to it.
func (e *ears) hearing(name string, now time.Time) (hearing, *time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	s, known := e.senders[name]
	if !known {
		s.heard = now
		e.senders[name] = s
	}
	if e.restart.After(s.heard) {
		s.heard = e.restart
	}
	return hearing{last: s.heard, pulse: e.pulse}, s.skew
}
