package bundle

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/driver"
)

// clusterSituation is all that a ClusterBundle's status is made from.
type clusterSituation struct {
	admitted  plan
	steps     []step
	judgement driver.Verdict

	paused, lost, leaving bool
}

func (c clusterSituation) status(object *fleet.ClusterBundle, now time.Time) fleet.ClusterBundleStatus {
	before := &object.Status
	status := fleet.ClusterBundleStatus{
		ObservedGeneration: object.Generation,
		Release:            c.admitted.Release,
		ReadyRevision:      before.ReadyRevision,
		Since:              before.Since,
		Conditions:         slices.Clone(before.Conditions),
	}
	if c.admitted.revision != nil {
		status.Revision = c.admitted.revision.ID()
	}
	for i := range c.steps {
		st := &c.steps[i]
		if c.paused && (st.action == admit || st.action == remove) {
			st.Phase = fleet.PhaseWaiting
			st.Message = "the bundle is paused on this cluster"
		}
		const room = 800
		st.Message = wording.Shorten(st.Message, room)
		status.AddOns = append(status.AddOns, st.MemberStatus)
	}
	var v readiness
	status.Phase, v = c.judge()
	if status.Phase == fleet.PhaseReady {
		status.ReadyRevision = status.Revision
	}
	switch hold := c.judgement.Hold(); {
	case c.paused:
		status.Phase = fleet.PhasePaused
		v = readiness{reason: string(fleet.PhasePaused), message: "it is paused; " + v.message, idle: true}
	case c.lost:
		v = readiness{reason: string(reason.ClusterLost), message: "the cluster's agent is not heard; last known: " + v.message, unknown: true}
	case c.leaving:
	case c.judgement.Config.Fails():
		v = stalledBy(c.judgement.Config)
	case hold != nil && (v.reason == reasonReady || status.Phase == fleet.PhaseWaiting):
		v = readiness{reason: string(hold.Reason), message: hold.Message}
	}
	if status.Phase != before.Phase || status.Revision != before.Revision {
		status.Since = metav1.NewTime(now.Truncate(time.Second))
	}
	condition.Set(&status.Conditions, object.Generation, v.conditions()...)
	return status
}

// judge sums up the members.
func (c clusterSituation) judge() (fleet.Phase, readiness) {
	first := func(phases ...fleet.Phase) string {
		for _, phase := range phases {
			if at := slices.IndexFunc(c.steps, func(st step) bool { return st.Phase == phase && (c.leaving || !st.onHold) }); at >= 0 {
				return c.steps[at].Name + ": " + c.steps[at].Message
			}
		}
		return ""
	}
	switch pending := first(fleet.PhaseProgressing, fleet.PhaseWaiting, fleet.PhaseRemoving); {
	case c.leaving:
		return fleet.PhaseRemoving, readiness{reason: string(fleet.PhaseRemoving), message: cmp.Or(pending, "its add-ons are removed")}
	case c.admitted.revision == nil:
		return fleet.PhaseWaiting, readiness{reason: string(fleet.PhaseWaiting), message: "the cluster has no release yet"}
	case first(fleet.PhaseConflict) != "":
		return fleet.PhaseFailed, readiness{reason: fleet.ConditionOwnerConflict, message: first(fleet.PhaseConflict), stalled: true}
	case first(fleet.PhaseFailed) != "":
		return fleet.PhaseFailed, readiness{reason: string(reason.MemberFailed), message: first(fleet.PhaseFailed), stalled: true}
	case pending != "":
		return fleet.PhaseProgressing, readiness{reason: reasonProgressing, message: pending}
	}
	return fleet.PhaseReady, readiness{
		reason:  reasonReady,
		message: fmt.Sprintf("all %d add-ons of release %s are ready or skipped", len(c.admitted.Members), c.admitted.Release),
	}
}
