// Package liveness notices clusters and gardenlets that have gone silent.
//
// Silence is timed on the hub's clock, from when the hub saw a Lease change, so
// a spoke with a wrong clock is judged like any other. The package only sets
// conditions and taints: silence never removes anything.
package liveness

import "time"

const (
	// PulseEvery is how often the leader renews its own Lease, which it watches
	// through the same cache as the clusters' to know that it can still see.
	PulseEvery = 2 * time.Second
	// staleAfter allows for one late pulse.
	staleAfter = 3 * PulseEvery
)

// hearing is what the hub has heard of one sender, and whether it could hear at all.
type hearing struct {
	// last is the later of the last heartbeat and the last restart of all timers.
	last time.Time
	// pulse is when the hub last saw its own Lease change.
	pulse time.Time
}

type verdict struct {
	silent    bool
	recheckIn time.Duration
}

// judge says whether a sender, due every period, has been silent for grace.
func judge(h hearing, period, grace time.Duration, now time.Time) verdict {
	deadline := h.last.Add(grace)
	if now.Before(deadline) {
		return verdict{recheckIn: deadline.Sub(now)}
	}
	// A cache that is cut off looks just like a silent fleet. The hub must be
	// seeing now, and have been seeing within the last period of the grace.
	if now.Sub(h.pulse) > staleAfter || h.pulse.Before(deadline.Add(-period)) {
		return verdict{recheckIn: PulseEvery}
	}
	return verdict{silent: true}
}
