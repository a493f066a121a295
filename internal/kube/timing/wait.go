// Package timing waits, wakes and paces.
package timing

import (
	"context"
	"time"
)

// Pause waits for d, and reports false if ctx ended first.
func Pause(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return false
	case <-timer.C:
		return true
	}
}

// Signal wakes one loop. Any number of wake-ups before the loop looks count as one.
type Signal chan struct{}

// NewSignal returns a Signal with nothing pending.
func NewSignal() Signal {
	return make(Signal, 1)
}

// Notify never blocks.
func (s Signal) Notify() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Wait returns at the next wake-up or after timeout, of which zero means never.
// It reports false if ctx ended first.
func (s Signal) Wait(ctx context.Context, timeout time.Duration) bool {
	var expired <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}
	select {
	case <-ctx.Done():
	case <-s:
	case <-expired:
	}
	return ctx.Err() == nil
}

// Sooner returns the shorter of two waits, where zero means no wait is wanted.
func Sooner(a, b time.Duration) time.Duration {
	if a <= 0 || b > 0 && b < a {
		return b
	}
	return a
}
