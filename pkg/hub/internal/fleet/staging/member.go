// Package staging decides which clusters move to a new revision next, and which return to their
// last good one. It is a pure function around the rollout planner, for add-ons and bundles alike.
package staging

import (
	"cmp"
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout/planner"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/placement"
)

// Scope is the clusters that share a rollout.
type Scope struct {
	Strategy clusterv1alpha1.RolloutStrategy
	View     placement.View
	Members  []*Member
	// Base is the revision of a member without configs of its own, or nil if there is no one such.
	Base *revision.Revision

	// These are set by Decide.
	Plan    planner.Plan
	Trouble string
}

// Member is one cluster of a scope.
type Member struct {
	// Cluster is the cache's, and must not be changed.
	Cluster *clusterv1.ManagedCluster
	Seat    placement.Seat
	// Held means that it stays as it is; Doubt may say why.
	Held  bool
	Doubt string
	// StillCounts keeps its failure in the budget while it is held, so that pausing a failed cluster resumes nothing.
	StillCounts bool
	// Own means that it has configs of its own, Unhashed that one awaits its external manager's hash, and Urgent that it waits for no turn.
	Own, Unhashed, Urgent bool
	// Fits, if set, says whether another cluster's revision would do for this one.
	Fits func(*revision.Revision) bool

	// Desired is what its configs give now, or nil with Fault.
	Desired            *revision.Revision
	Fault              *reason.Outcome
	Admitted, LastGood *revision.Revision
	Record             Record

	// These are set by Decide: the revision to admit it to, if any, and why it is not at the desired one.
	Next    *revision.Revision
	Waiting string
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
func (m *Member) Recall(object metav1.Object) {
	m.Admitted, m.LastGood = revision.Of(object, fleet.AnnotationRevision), revision.Of(object, fleet.AnnotationLastGoodRevision)
}

// Annotate admits the cluster to its next revision, if it has one, and remembers whether it was held while unhealthy.
func (m *Member) Annotate(object *metav1.ObjectMeta, selected bool, now time.Time) {
	if m.Next != nil {
		// After a rollback there is nothing further back to return to.
		if good := m.good(); m.Next != m.Desired {
			m.Next.Attach(object, fleet.AnnotationLastGoodRevision)
		} else if good != nil {
			good.Attach(object, fleet.AnnotationLastGoodRevision)
		}
		next := *m.Next
		next.Since = now.UTC().Truncate(time.Second)
		next.Attach(object, fleet.AnnotationRevision)
	}
	if m.Held && placement.Unhealthy(m.Cluster) {
		metav1.SetMetaDataAnnotation(object, fleet.AnnotationHeld, "true")
	} else if selected && !m.Held {
		delete(object.Annotations, fleet.AnnotationHeld)
	}
}

// Lost clusters use no slot and no failure budget.
func (m *Member) Lost() bool {
	return !ocm.Available(m.Cluster) || !m.Cluster.Spec.HubAcceptsClient
}

// good is the newest revision known to have run there, passing over one that has broken since.
func (m *Member) good() *revision.Revision {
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
	return !m.Held && m.Admitted.Same(m.Desired) && m.Desired.Stored && m.LastGood != nil && !m.LastGood.Same(m.Desired)
}

// Progress is how far the cluster is with the desired revision, and since when.
func (m *Member) Progress(now time.Time) (planner.State, time.Time) {
	if !m.Admitted.Same(m.Desired) {
		return planner.ToApply, time.Time{}
	}
	// The time that a cluster was lost does not count against it.
	times := []time.Time{m.Admitted.Since, m.Record.Since}
	if available := meta.FindStatusCondition(m.Cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable); available != nil {
		times = append(times, available.LastTransitionTime.Time)
	}
	return m.Record.State, planner.Latest(now, times...)
}

// AbsenceOf judges a cluster that a Placement does not select. One that lost its seat for its health is still Entitled,
// which object remembers.
func AbsenceOf(ctx context.Context, view placement.View, cluster *clusterv1.ManagedCluster, object metav1.Object, now time.Time) placement.Absence {
	absence := view.Absence(ctx, cluster, now)
	wasUnhealthy := placement.Unhealthy(cluster) || object.GetAnnotations()[fleet.AnnotationHeld] != ""
	if absence.Standing == placement.Outranked && wasUnhealthy {
		return placement.Absence{Standing: placement.Entitled}
	}
	return absence
}
