package bundle

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

const (
	reasonProgressing = "Progressing"
	reasonReady       = "Ready"
)

// readiness is the three conditions in one: whether all is ready, and if not, whether a person must act.
type readiness struct {
	reason, message string
	stalled         bool
	// idle means that it is neither ready nor on its way, and unknown that there is no telling.
	idle, unknown bool
}

func stalledBy(fault *reason.Outcome) readiness {
	return readiness{reason: string(fault.Reason), message: fault.Message, stalled: true}
}

func (v readiness) conditions() []metav1.Condition {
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
	return []metav1.Condition{
		ready,
		is(fleet.ConditionReconciling, v.reason != reasonReady && !v.stalled && !v.idle && !v.unknown),
		is(fleet.ConditionStalled, v.stalled),
	}
}

func (f *following) status(bundle *fleet.Bundle, now time.Time) fleet.BundleStatus {
	status := fleet.BundleStatus{ObservedGeneration: bundle.Generation, Conditions: slices.Clone(bundle.Status.Conditions)}
	totals := &status.Clusters
	var stalled []string
	for _, c := range f.clusters {
		own := &c.object.Status
		ready := condition.Current(own.Conditions, fleet.ConditionReady, c.object.Generation)
		totals.Total++
		switch {
		case c.object.Spec.Paused:
			totals.Paused++
		case c.Lost():
			totals.Lost++
		case condition.CurrentlyTrue(own.Conditions, fleet.ConditionStalled, c.object.Generation):
			totals.Stalled++
			stalled = append(stalled, c.Cluster.Name+": "+ready.Message)
		case ready != nil && ready.Status == metav1.ConditionTrue && f.scope.StandingOf(&c.Member, now) == rollout.Updated:
			totals.Ready++
		default:
			totals.Reconciling++
		}
		if ready != nil && ready.Status != metav1.ConditionTrue {
			const room = 300
			status.Slowest = append(
				status.Slowest,
				fleet.SlowCluster{Cluster: c.Cluster.Name, Since: ready.LastTransitionTime, Reason: ready.Reason, Message: wording.Shorten(ready.Message, room)},
			)
		}
	}
	const shown = 5
	slices.SortStableFunc(status.Slowest, func(a, b fleet.SlowCluster) int { return a.Since.Compare(b.Since.Time) })
	status.Slowest = status.Slowest[:min(len(status.Slowest), shown)]

	counts := fmt.Sprintf("%d/%d clusters ready", totals.Ready, totals.Total)
	v := readiness{reason: reasonReady, message: counts}
	switch stopped := f.scope.Status; {
	case bundle.DeletionTimestamp != nil:
		v = readiness{
			reason: fleet.ReasonDeleting,
			message: fmt.Sprintf(
				"its add-ons are being removed from %d clusters; to leave the rest where they are, annotate it with %s=true",
				totals.Total,
				state.Abandon.Name,
			),
		}
	case stopped.Phase == rollout.Stuck && !stopped.OfCluster:
		v = readiness{reason: string(stopped.Phase), message: stopped.Cause.Message + "; nothing is removed", stalled: true}
	case stopped.Phase == rollout.RolledBack || stopped.Phase == rollout.Halted:
		v = stalledBy(stopped.Cause)
	case len(f.taken) > 0:
		v = readiness{
			reason:  fleet.ConditionOwnerConflict,
			message: "a Bundle of this name in another namespace has the clusters " + wording.FirstFew(f.taken, ", ") + ": rename one of them",
			stalled: true,
		}
	case len(stalled) > 0:
		v = readiness{reason: string(reason.ClustersStalled), message: counts + "; " + stalled[0], stalled: true}
	case totals.Reconciling > 0:
		v.reason = reasonProgressing
	case totals.Total == 0:
		v = readiness{reason: string(reason.NoClusters), message: "its Placement selects no cluster", idle: true}
	}
	condition.Set(&status.Conditions, bundle.Generation, v.conditions()...)
	return status
}
