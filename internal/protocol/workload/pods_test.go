package workload

import (
	"testing"

	workv1 "open-cluster-management.io/api/work/v1"
)

func TestJudgePods(t *testing.T) {
	type counts struct{ generation, observed, wanted, updated, total, ready int64 }
	for _, tc := range []struct {
		name, kind, strategy string
		counts
		serving, done bool
	}{
		{"nothing reported", "Deployment", "", counts{1, 0, 0, 0, 0, 0}, false, false},
		{"all new pods ready", "Deployment", "", counts{1, 1, 2, 2, 2, 2}, true, true},
		{"scaled to zero", "Deployment", "", counts{1, 1, 0, 0, 0, 0}, true, true},
		{"one of two ready", "Deployment", "", counts{1, 1, 2, 2, 2, 1}, true, false},
		{"the status is of the old spec", "Deployment", "", counts{2, 1, 1, 1, 1, 1}, true, false},
		{"only the old pod is ready", "Deployment", "", counts{2, 2, 1, 1, 2, 1}, true, false},
		{"a DaemonSet needs every node", "DaemonSet", "", counts{1, 1, 3, 3, 3, 2}, false, false},
		{"a DaemonSet with old pods", "DaemonSet", "", counts{2, 2, 3, 1, 3, 3}, true, false},
		{"old pods that Kubernetes leaves", "StatefulSet", "OnDelete", counts{2, 2, 3, 0, 3, 3}, true, true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			m := workv1.ManifestCondition{ResourceMeta: workv1.ManifestResourceMeta{Kind: tc.kind}}
			m.StatusFeedbacks.Values = []workv1.FeedbackValue{{Name: valueStrategy, Value: workv1.FieldValue{String: &tc.strategy}}}
			for name, number := range map[string]int64{
				valueGeneration: tc.generation, valueObserved: tc.observed, valueWanted: tc.wanted, valueUpdated: tc.updated, valueTotal: tc.total, valueReady: tc.ready,
			} {
				m.StatusFeedbacks.Values = append(m.StatusFeedbacks.Values, workv1.FeedbackValue{Name: name, Value: workv1.FieldValue{Integer: &number}})
			}
			if got := judgePods(tc.kind, m); got.Serving != tc.serving || got.Done != tc.done {
				t.Errorf("got %+v, want serving %t and done %t", got, tc.serving, tc.done)
			}
		})
	}
}
