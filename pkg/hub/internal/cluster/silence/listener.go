package silence

import (
	"sync"
	"time"
)

// Listener records when the hub heard each sender. It lasts one term of leadership.
type Listener struct {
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

func NewListener() *Listener {
	return &Listener{senders: map[string]sender{}}
}

// NotePulse restarts all timers at the first pulse, and at the first after a gap.
func (e *Listener) NotePulse(now time.Time) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if now.Sub(e.pulse) > StaleAfter {
		e.restart = now
	}
	e.pulse = now
}

// NoteAlive restarts one sender's timer.
func (e *Listener) NoteAlive(name string, now time.Time) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.senders[name] = sender{heard: now, skew: e.senders[name].skew}
}

// NoteHeartbeat is noteAlive for a renewal stamped sent. It reports whether the sender's clock needs another look.
func (e *Listener) NoteHeartbeat(name string, sent, now time.Time) (clockChanged bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	before := e.senders[name].skew
	skew := sent.Sub(now)
	e.senders[name] = sender{heard: now, skew: &skew}
	return before == nil || ClockStateOf(*before) != ClockStateOf(skew)
}

func (e *Listener) Forget(name string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.senders, name)
}

// Hearing starts the timer of a sender that is new to it.
func (e *Listener) Hearing(name string, now time.Time) (hearing, *time.Duration) {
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
	return hearing{Last: s.heard, pulse: e.pulse}, s.skew
}
