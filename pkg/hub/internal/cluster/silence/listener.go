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

// NewListener returns a Listener that has heard nobody.
func NewListener() *Listener {
	return &Listener{senders: map[string]sender{}}
}

// NotePulse restarts all timers at the first pulse, and at the first after a gap.
func (l *Listener) NotePulse(now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.pulse) > StaleAfter {
		l.restart = now
	}
	l.pulse = now
}

// NoteAlive restarts one sender's timer.
func (l *Listener) NoteAlive(name string, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.senders[name] = sender{heard: now, skew: l.senders[name].skew}
}

// NoteHeartbeat is NoteAlive for a renewal stamped sent. It reports whether the sender's clock needs another look.
func (l *Listener) NoteHeartbeat(name string, sent, now time.Time) (clockChanged bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	before := l.senders[name].skew
	skew := sent.Sub(now)
	l.senders[name] = sender{heard: now, skew: &skew}
	return before == nil || ClockStateOf(*before) != ClockStateOf(skew)
}

// Forget drops a sender that is gone.
func (l *Listener) Forget(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.senders, name)
}

// Hearing starts the timer of a sender that is new to it.
func (l *Listener) Hearing(name string, now time.Time) (Hearing, *time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s, known := l.senders[name]
	if !known {
		s.heard = now
		l.senders[name] = s
	}
	if l.restart.After(s.heard) {
		s.heard = l.restart
	}
	return Hearing{Last: s.heard, pulse: l.pulse}, s.skew
}
