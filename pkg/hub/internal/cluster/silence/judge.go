// Package silence judges whether a cluster or a gardenlet has stopped sending heartbeats.
//
// Silence is timed on the hub's clock, from when the hub saw a Lease change, so
// a spoke with a wrong clock is judged like any other.
package silence

import "time"

const (
	// PulseEvery is how often the leader renews its own Lease, which it watches
	// through the same cache as the clusters' to know that it can still see.
	PulseEvery = 2 * time.Second
	// StaleAfter allows for one late pulse.
	StaleAfter = 3 * PulseEvery
)

// Hearing is what the hub has heard of one sender, and whether it could hear at all.
type Hearing struct {
	// Last is the later of the last heartbeat and the last restart of all timers.
	Last time.Time
	// pulse is when the hub last saw its own Lease change.
	pulse time.Time
}

// Verdict says whether a sender is silent, or else when to judge it again.
type Verdict struct {
	Silent    bool
	RecheckIn time.Duration
}

// Judge says whether a sender, due every period, has been silent for grace.
func Judge(h Hearing, period, grace time.Duration, now time.Time) Verdict {
	deadline := h.Last.Add(grace)
	if now.Before(deadline) {
		return Verdict{RecheckIn: deadline.Sub(now)}
	}
	// A cache that is cut off looks just like a silent fleet. The hub must be
	// seeing now, and have been seeing within the last period of the grace.
	if now.Sub(h.pulse) > StaleAfter || h.pulse.Before(deadline.Add(-period)) {
		return Verdict{RecheckIn: PulseEvery}
	}
	return Verdict{Silent: true}
}
