package replicaset

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout/planner"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

func TestASoakStartsAtACopysSuccess(t *testing.T) {
	now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	work := &workv1.ManifestWork{}
	state.ReplicaTemplate.Write(work, "hash")
	state.ReplicaSince.Write(work, now.Add(-time.Hour))
	succeeded := now.Add(-time.Second)
	for _, kind := range []string{workv1.WorkApplied, workv1.WorkAvailable} {
		work.Status.Conditions = append(
			work.Status.Conditions,
			metav1.Condition{Type: kind, Status: metav1.ConditionTrue, LastTransitionTime: metav1.NewTime(succeeded)},
		)
	}
	if got, since := progress(work, "hash", now); got != planner.Succeeded || !since.Equal(succeeded) {
		t.Errorf("got %v since %s, want success since %s", got, since, succeeded)
	}
}

func TestASetsConditions(t *testing.T) {
	type summary = workv1alpha1.ManifestWorkReplicaSetSummary
	succeeded := planner.Member{State: planner.Succeeded}
	for _, tc := range []struct {
		name               string
		member             planner.Member
		summary            summary
		applied, rolledOut string
	}{
		{"all is well", succeeded, summary{Updated: 1, Applied: 1, Available: 1}, "AsExpected", "Complete"},
		{"an object is missing", succeeded, summary{Updated: 1, Applied: 1}, "Processing", "Complete"},
		{"a copy is progressing", succeeded, summary{Updated: 1, Applied: 1, Available: 1, Progressing: 1}, "Processing", "Complete"},
		{"a copy is degraded", succeeded, summary{Updated: 1, Applied: 1, Available: 1, Degraded: 1}, "NotAsExpected", "Complete"},
		{"its only cluster was lost before it", planner.Member{Lost: true, State: planner.Progressing}, summary{Updated: 1}, "Processing", "Progressing"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tc.summary.DesiredTotal = 1
			var set replicaSet
			report(&set, []part{{members: []planner.Member{tc.member}, plan: planner.Plan{Done: true}, summary: tc.summary}})
			applied := meta.FindStatusCondition(set.Status.Conditions, workv1alpha1.ManifestWorkReplicaSetConditionManifestworkApplied)
			rolledOut := meta.FindStatusCondition(set.Status.Conditions, workv1alpha1.ManifestWorkReplicaSetConditionPlacementRolledOut)
			if applied.Reason != tc.applied || rolledOut.Reason != tc.rolledOut {
				t.Errorf("got %s and %s, want %s and %s", applied.Reason, rolledOut.Reason, tc.applied, tc.rolledOut)
			}
		})
	}
}
