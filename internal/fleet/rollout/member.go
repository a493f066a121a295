// Package rollout decides which clusters move to a new revision next, and which return to their last good one.
// It is a pure function around the planner and a list of gates, for add-ons and bundles alike.
package rollout

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout/planner"
	"github.com/espalier-fleet/espalier/internal/fleet/selection"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// Scope is the clusters that share a rollout.
type Scope struct {
	Strategy clusterv1alpha1.RolloutStrategy
	// GroupSize is the Placement's clustersPerDecisionGroup.
	GroupSize int
	// Problem, if not empty, is why the Placement cannot be followed.
	Problem string
	Members []*Member
	// Base is the revision of a member without configs of its own, or nil if there is no one such.
	Base *state.Revision

	// These are set by Decide. Trouble is why no cluster gets a turn, if so.
	Plan    planner.Plan
	Trouble *reason.Outcome
	Status  Status
}

// Member is one cluster of a scope.
type Member struct {
	// Cluster is the cache's, and must not be changed.
	Cluster *clusterv1.ManagedCluster
	Seat    selection.Seat
	// Held is why it stays as it is, or nil.
	Held *reason.Outcome
	// StillCounts keeps its failure in the budget while it is held, so that pausing a failed cluster resumes nothing.
	StillCounts bool
	// Own means that it has configs of its own, Unhashed that one awaits its external manager's hash, and Urgent that it waits for no turn.
	Own, Unhashed, Urgent bool
	// Fits, if set, says whether another cluster's revision would do for this one.
	Fits func(*state.Revision) bool

	// Desired is what its configs give now, or nil with Fault.
	Desired            *state.Revision
	Fault              *reason.Outcome
	Admitted, LastGood *state.Revision
	Record             Record

	// These are set by Decide: the revision to admit it to, if any, and why it is not at the desired one.
	Next    *state.Revision
	Waiting *reason.Outcome
}

// Record is how the admitted revision has fared on a cluster.
type Record struct {
	// Ran means that it has ever run there, and Broken that it does not now.
	Ran, Broken bool
	// State is never ToApply, and Since is when it came to be.
	State planner.State
	Since time.Time
}

// Recall reads the revisions that Annotate wrote.
func (m *Member) Recall(object metav1.Object) error {
	revisions, err := state.RevisionsOf(object)
	m.Admitted = revisions.Admitted
	m.LastGood = revisions.LastGood
	return err
}

// HoldUnselected keeps a cluster as it is while no Placement selects it. The first cause counts, and may be empty.
func (m *Member) HoldUnselected(cause string) {
	if m.Held == nil || m.Held.Equal(notSelected("")) {
		m.Held = notSelected(cause)
	}
}

func notSelected(cause string) *reason.Outcome {
	return reason.Waitf(reason.NotSelected, "%s; it stays as it is", cmp.Or(cause, "its Placement does not select this cluster just now"))
}

// arrived reports whether the cluster is admitted to the revision that its configs give.
func (m *Member) arrived() bool {
	return m.Admitted.Same(m.Desired)
}

// Annotate admits the cluster to its next revision, if it has one, and remembers whether it was held while unhealthy.
func (m *Member) Annotate(object *metav1.ObjectMeta, selected bool, now time.Time) {
	if m.Next != nil {
		// After a rollback there is nothing further back to return to.
		if good := m.good(); m.Next != m.Desired {
			state.LastGoodRevision.Write(object, *m.Next)
		} else if good != nil {
			state.LastGoodRevision.Write(object, *good)
		}
		next := *m.Next
		next.Since = now.UTC().Truncate(time.Second)
		state.AdmittedRevision.Write(object, next)
	}
	if m.Held != nil && selection.Unhealthy(m.Cluster) {
		state.Held.Set(object)
	} else if selected && m.Held == nil {
		state.Held.Remove(object)
	}
}

// Lost clusters use no slot and no failure budget.
func (m *Member) Lost() bool {
	return !ocm.Available(m.Cluster) || !m.Cluster.Spec.HubAcceptsClient
}

// good is the newest revision known to have run there, passing over one that has broken since.
func (m *Member) good() *state.Revision {
	switch {
	case !m.Record.Ran:
		return m.LastGood
	case m.Record.Broken:
		return cmp.Or(m.LastGood, m.Admitted)
	}
	return m.Admitted
}

// changed reports whether the cluster has the desired revision, and another to return to.
func (m *Member) changed() bool {
	return m.Held == nil && m.arrived() && m.Desired.Stored && m.LastGood != nil && !m.LastGood.Same(m.Desired)
}

// Progress is how far the cluster is with the desired revision, and since when.
func (m *Member) Progress(now time.Time) (planner.State, time.Time) {
	if !m.arrived() {
		return planner.ToApply, time.Time{}
	}
	// The time that a cluster was lost does not count against it.
	times := []time.Time{m.Admitted.Since, m.Record.Since}
	if available := meta.FindStatusCondition(m.Cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable); available != nil {
		times = append(times, available.LastTransitionTime.Time)
	}
	return m.Record.State, planner.Latest(now, times...)
}
