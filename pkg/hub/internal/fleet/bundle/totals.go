package bundle

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout/planner"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/staging"
)

const (
	reasonProgressing = "Progressing"
	reasonReady       = "Ready"
)

// verdict is the three conditions in one: whether all is ready, and if not, whether a person must act.
type verdict struct {
	reason, message string
	stalled         bool
	// idle means that it is neither ready nor on its way, and unknown that there is no telling.
	idle, unknown bool
}

func (v verdict) conditions() []metav1.Condition {
	is := func(kind string, holds bool) metav1.Condition {
		if holds {
			return condition.True(kind, v.reason, v.message)
		}
		return condition.False(kind, v.reason, "")
	}
	ready := is(fleet.ConditionReady, true)
	if v.unknown {
		ready.Status = metav1.ConditionUnknown
	} else if v.reason != reasonReady {
		ready.Status = metav1.ConditionFalse
	}
	return []metav1.Condition{ready, is(fleet.ConditionReconciling, v.reason != reasonReady && !v.stalled && !v.idle && !v.unknown), is(fleet.ConditionStalled, v.stalled)}
}

func (f *following) status(bundle *fleet.Bundle, h *staging.History) fleet.BundleStatus {
	status := fleet.BundleStatus{ObservedGeneration: bundle.Generation, Conditions: slices.Clone(bundle.Status.Conditions)}
	totals := &status.Clusters
	rolledBack := false
	var stalled []string
	for _, c := range f.clusters {
		own := &c.object.Status
		ready := condition.Current(own.Conditions, fleet.ConditionReady, c.object.Generation)
		rolledBack = rolledBack || h.Rejects(&c.Member)
		switch totals.Total++; {
		case c.object.Spec.Paused:
			totals.Paused++
		case c.Lost():
			totals.Lost++
		case condition.CurrentlyTrue(own.Conditions, fleet.ConditionStalled, c.object.Generation):
			totals.Stalled++
			stalled = append(stalled, c.Cluster.Name+": "+ready.Message)
		case ready != nil && ready.Status == metav1.ConditionTrue && c.Admitted.Same(c.Desired) && own.Revision == c.Admitted.ID():
			totals.Ready++
		default:
			totals.Reconciling++
		}
		if ready != nil && ready.Status != metav1.ConditionTrue {
			const room = 300
			status.Slowest = append(status.Slowest, fleet.SlowCluster{Cluster: c.Cluster.Name, Since: ready.LastTransitionTime, Message: wording.Shorten(ready.Message, room)})
		}
	}
	const shown = 5
	slices.SortStableFunc(status.Slowest, func(a, b fleet.SlowCluster) int { return a.Since.Compare(b.Since.Time) })
	status.Slowest = status.Slowest[:min(len(status.Slowest), shown)]

	counts := fmt.Sprintf("%d/%d clusters ready", totals.Ready, totals.Total)
	v := verdict{reason: reasonReady, message: counts}
	switch scope := &f.scope; {
	case bundle.DeletionTimestamp != nil:
		v = verdict{reason: fleet.ReasonDeleting, message: fmt.Sprintf("its add-ons are being removed from %d clusters; to leave the rest where they are, annotate it with %s=true", totals.Total, fleet.AnnotationAbandon)}
	case rolledBack:
		v = verdict{reason: summary.RolledBack, message: scope.Trouble, stalled: true}
	case scope.View.Problem != "" || scope.Trouble != "":
		v = verdict{reason: summary.RolloutStuck, message: cmp.Or(scope.View.Problem, scope.Trouble) + "; nothing is removed", stalled: true}
	case scope.Plan.OverBudget && planner.Staged(scope.Strategy):
		v = verdict{reason: summary.RolloutHalted, message: "more clusters failed than the rollout allows: " + wording.FirstFew(scope.Plan.Failed, ", "), stalled: true}
	case len(f.taken) > 0:
		v = verdict{reason: fleet.ConditionOwnerConflict, message: "a Bundle of this name in another namespace has the clusters " + wording.FirstFew(f.taken, ", ") + ": rename one of them", stalled: true}
	case len(stalled) > 0:
		v = verdict{reason: "ClustersStalled", message: counts + "; " + stalled[0], stalled: true}
	case totals.Reconciling > 0:
		v.reason = reasonProgressing
	case totals.Total == 0:
		v = verdict{reason: "NoClusters", message: "its Placement selects no cluster", idle: true}
	}
	condition.Set(&status.Conditions, bundle.Generation, v.conditions()...)
	return status
}
