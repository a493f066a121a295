package control

import (
	"testing"
	"time"
)

func TestWhenABurstIsDue(t *testing.T) {
	const delay = 500 * time.Millisecond
	for _, tc := range []struct {
		name         string
		clusters     int64
		lasted, want time.Duration
	}{
		{"a small fleet waits only the delay, however the events go on", 20, 400 * time.Millisecond, delay},
		{"one event in a large fleet waits no longer", 2000, 0, delay},
		{"a large fleet waits for a lull", 2000, 3 * time.Second, 3*time.Second + delay},
		{"but not for ever", 2000, time.Minute, 10 * time.Second},
		{"the lull grows with the fleet", 10_000, 0, 2500 * time.Millisecond},
	} {
		t.Run(tc.name, func(t *testing.T) {
			start := time.Unix(0, 0)
			if got := (burst{start, start.Add(tc.lasted)}).due(delay, tc.clusters).Sub(start); got != tc.want {
				t.Errorf("due after %v, want %v", got, tc.want)
			}
		})
	}
}
