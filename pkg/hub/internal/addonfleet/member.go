package addonfleet

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/ocm"
	"github.com/espalier-fleet/espalier/internal/revision"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/placement"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/rollout"
)

// scope is the clusters that share configs and a rollout: those of one Placement, or those under none.
type scope struct {
	// strategy is zero for the clusters under no Placement.
	strategy addonv1beta1.PlacementStrategy
	view     placement.View
	members  []*member
	// base is the revision of a member without configs of its own, or nil if that has a fault.
	base *revision.Revision

	// These are set by decide.
	plan    rollout.Plan
	trouble string
	counts  tally
}

// member is one cluster that has the add-on or is to get it. Its objects are the cache's, and must not be changed.
type member struct {
	cluster *clusterv1.ManagedCluster
	// addOn is nil until it is made.
	addOn *addonv1beta1.ManagedClusterAddOn
	seat  placement.Seat
	// selected means that a Placement selects the cluster. held means that it is
	// unclear which does, so the add-on stays as it is; doubt may say why.
	selected, held bool
	doubt          string

	// own are the configs in its spec, and its overlay; unhashed means that one of the others awaits its external manager's hash.
	own      []addonv1beta1.AddOnConfig
	unhashed bool
	// desired is what its configs give now, or nil with fault.
	desired            *revision.Revision
	fault              *kube.Fault
	admitted, lastGood *revision.Revision

	// These are set by decide: the revision to admit it to, if any, and why it is not at the desired one.
	next    *revision.Revision
	waiting string
}

func (m *member) lost() bool {
	return !ocm.Available(m.cluster) || !m.cluster.Spec.HubAcceptsClient
}

// ran reports whether the admitted revision has ever run there.
func (m *member) ran() bool {
	if m.admitted == nil || m.addOn == nil {
		return false
	}
	_, ran := m.admitted.Reported(m.addOn.Status.ConfigReferences)
	return ran
}

// good is the newest revision known to have run there, passing over one that has broken since.
func (m *member) good() *revision.Revision {
	if !m.ran() {
		return m.lastGood
	}
	conditions := m.addOn.Status.Conditions
	progressing := meta.FindStatusCondition(conditions, addonv1beta1.ManagedClusterAddOnConditionProgressing)
	if progressing != nil && progressing.Reason == addonv1beta1.ProgressingReasonFailed || meta.IsStatusConditionFalse(conditions, addonv1beta1.ManagedClusterAddOnConditionAvailable) {
		return cmp.Or(m.lastGood, m.admitted)
	}
	return m.admitted
}

// changed reports whether the cluster has the desired revision, and another to return to.
func (m *member) changed() bool {
	return !m.held && m.admitted.Same(m.desired) && m.desired.Stored && m.lastGood != nil && !m.lastGood.Same(m.desired)
}

// progress is how far the cluster is with the desired revision, and since when.
func (m *member) progress(now time.Time) (rollout.State, time.Time) {
	if !m.admitted.Same(m.desired) {
		return rollout.ToApply, time.Time{}
	}
	// The time that a cluster was lost does not count against it.
	times := []time.Time{m.admitted.Since}
	if available := meta.FindStatusCondition(m.cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable); available != nil {
		times = append(times, available.LastTransitionTime.Time)
	}
	conditions := m.addOn.Status.Conditions
	current, ran := m.admitted.Reported(m.addOn.Status.ConfigReferences)
	progressing := kube.Current(conditions, addonv1beta1.ManagedClusterAddOnConditionProgressing, m.addOn.Generation)
	state := rollout.Progressing
	if current && progressing != nil {
		times = append(times, progressing.LastTransitionTime.Time)
		if progressing.Reason == addonv1beta1.ProgressingReasonFailed {
			state = rollout.Failed
		} else if ran && progressing.Reason == addonv1beta1.ProgressingReasonCompleted && !meta.IsStatusConditionFalse(conditions, addonv1beta1.ManagedClusterAddOnConditionAvailable) {
			state = rollout.Succeeded
		}
	}
	return state, rollout.Latest(now, times...)
}
