package work

import (
	"testing"
	"time"
)

func TestPace(t *testing.T) {
	at := func(seconds float64) time.Time {
		return time.Unix(1e9, 0).Add(time.Duration(seconds * float64(time.Second)))
	}
	for _, tc := range []struct {
		name    string
		last    pace
		rolling bool
		now     float64
		want    time.Duration
	}{
		{"a new generation has a moment to come up", pace{}, true, 0.5, 1500 * time.Millisecond},
		{"and is reported if it takes longer", pace{}, true, 3, 0},
		{"steps are spaced", pace{at(10), true}, true, 11, time.Second},
		{"the end is not", pace{at(10), true}, false, 10, 0},
		{"nor is the loss of a pod", pace{at(10), false}, true, 10, 0},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := tc.last.wait(tc.rolling, at(0), at(tc.now)); got != tc.want {
				t.Errorf("waits %v, want %v", got, tc.want)
			}
		})
	}
}
