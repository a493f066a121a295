package workload

import (
	"testing"

	"github.com/espalier-fleet/espalier/internal/protocol/layout"
)

func TestReadKlusterlet(t *testing.T) {
	for _, tc := range []struct {
		name, reason string
		observed     int64
		done, failed bool
	}{
		{"the last image's success does not count", layout.ReasonAgentUpToDate, 1, false, false},
		{"nor does its failure", layout.ReasonRolloutFailed, 1, false, false},
		{"old pods are waited for", layout.ReasonAgentRolling, 2, false, false},
		{"only new pods are done", layout.ReasonAgentUpToDate, 2, true, false},
		{"a missed deadline is a failure", layout.ReasonRolloutFailed, 2, false, true},
		{"OCM's operator only observes", "", 2, true, false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got := readKlusterlet("k", map[string]int64{valueGeneration: 2, valueObserved: tc.observed}, map[string]string{valueProgress: tc.reason})
			if got.Done != tc.done || got.Failed != tc.failed {
				t.Errorf("got %+v", got)
			}
		})
	}
}
