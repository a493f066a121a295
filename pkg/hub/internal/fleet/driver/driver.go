// Package driver takes the rollout of an add-on or of a bundle one step further, and stores what it decided.
//
// It tells the controller of each cluster's add-on or ClusterBundle why that waits, so that each status has one writer.
package driver

import (
	"context"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout/gates"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/decision"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
)

// Rollout is an add-on or a bundle, as its controller has gathered it.
type Rollout struct {
	// Owner is the ClusterManagementAddOn or the Bundle.
	Owner client.Object
	// Reported is the phase that the owner's status has now.
	Reported rollout.Phase
	History  *rollout.History
	Scopes   []*rollout.Scope
	// Clusters are all that have the add-on or bundle, or are to get it, whether or not they take part in the rollout.
	Clusters []Cluster

	// Record stores the History on the owner. It is called once the scopes are decided.
	Record func(ctx context.Context) error
	// Keep makes sure that a revision's snapshots exist. With admitting false, clusters run the revision already.
	Keep func(ctx context.Context, revision *state.Revision, admitting bool) error
}

// Cluster is one cluster of a Rollout.
type Cluster interface {
	// Rollout is what the driver decides about.
	Rollout() *rollout.Member
	// Write stores the decision on the cluster's add-on or ClusterBundle. It returns that object as it then is, or nil if it is gone.
	Write(ctx context.Context, now time.Time) (client.Object, error)
	// Verdict is for that object.
	Verdict(object client.Object) Verdict
}

// Driver serves one controller for one term. The zero value is ready.
type Driver struct {
	Verdicts
}

// Drive returns when to look again, or zero.
func (d *Driver) Drive(ctx context.Context, r Rollout, now time.Time) (time.Duration, error) {
	rejections := r.History.Rejections()
	recheckIn := rollout.Decide(r.Scopes, r.History, gates.All(), now)

	// A rejection is stored before any cluster returns, or a restart would send that cluster forward again.
	if err := r.Record(ctx); err != nil {
		return 0, err
	}
	status := rollout.Worst(r.Scopes)
	switch {
	case status.Phase == rollout.RolledBack && r.History.Rejections() > rejections:
		decision.LogOutcome(decision.RolledBack, r.Owner, status.Cause.Reason, status.Cause.Message)
	case status.Phase != r.Reported && (status.Phase == rollout.Halted || status.Phase == rollout.Stuck && !status.OfCluster):
		decision.LogOutcome(decision.Halted, r.Owner, status.Cause.Reason, status.Cause.Message)
	}

	if err := keepSnapshots(ctx, r); err != nil {
		return 0, err
	}
	return recheckIn, d.writeClusters(ctx, r, now)
}

// keepSnapshots comes before any cluster is admitted. For a revision that clusters run, it restores a snapshot that was lost.
func keepSnapshots(ctx context.Context, r Rollout) error {
	admitting := map[string]bool{}
	needed := map[string]*state.Revision{}
	for _, cluster := range r.Clusters {
		m := cluster.Rollout()
		moves := m.Next != nil && m.Next == m.Desired
		// A revision that stands in for the desired one has configs that are not the current ones.
		runs := m.Next == nil && m.Admitted != m.Desired && m.Admitted.Same(m.Desired)
		if (moves || runs) && m.Desired.Stored {
			id := m.Desired.ID()
			needed[id] = m.Desired
			admitting[id] = admitting[id] || moves
		}
	}
	for id, revision := range needed {
		if err := r.Keep(ctx, revision, admitting[id]); err != nil {
			return err
		}
	}
	return nil
}

// writeClusters goes on after a failure, so that one cluster holds up no other.
func (d *Driver) writeClusters(ctx context.Context, r Rollout, now time.Time) error {
	var mu sync.Mutex
	verdicts := make(map[string]Verdict, len(r.Clusters))
	err := removal.Each(r.Clusters, func(cluster Cluster) error {
		object, err := cluster.Write(ctx, now)
		if object == nil {
			return err
		}
		if err == nil {
			logMove(cluster.Rollout(), object)
		}
		verdict := cluster.Verdict(object)
		mu.Lock()
		defer mu.Unlock()
		verdicts[object.GetNamespace()] = verdict
		return err
	})
	d.Publish(client.ObjectKeyFromObject(r.Owner), verdicts)
	return err
}

func logMove(m *rollout.Member, object client.Object) {
	switch {
	case m.Next == nil:
	case m.Next == m.Desired:
		decision.Log(decision.Admitted, object, "revision "+m.Next.ID()+" has passed every gate")
	case m.Admitted == nil:
		decision.LogOutcome(decision.Admitted, object, m.Waiting.Reason, "it is new, and gets revision "+m.Next.ID()+": "+m.Waiting.Message)
	default:
		decision.LogOutcome(decision.RolledBack, object, m.Waiting.Reason, m.Waiting.Message)
	}
}
