package heartbeat

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// cloneWatch notices a second agent with this identity by its renewals of the lease, which nobody else renews.
type cloneWatch struct {
	mu sync.Mutex
	// calmSince is when another's renewal was last seen, or else when the watch began.
	calmSince time.Time
	// sightings counts those of one spell. One alone may be from a change of leader or a restored hub.
	sightings int
}

func spell(period time.Duration) time.Duration {
	return ocm.MissedPeriods * period
}

func (w *cloneWatch) sight(now time.Time, period time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if now.Sub(w.calmSince) > spell(period) {
		w.sightings = 0
	}
	w.sightings++
	w.calmSince = now
}

// report keeps the condition. It leaves the hub's own reason alone, and the word of a clone that it has not noticed yet.
func (w *cloneWatch) report(cluster *clusterv1.ManagedCluster, now time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	stored := meta.FindStatusCondition(cluster.Status.Conditions, fleet.ConditionIdentityConflict)
	calm := now.Sub(w.calmSince) > spell(ocm.LeasePeriod(cluster))
	switch {
	case stored == nil && !calm && w.sightings > 1:
		ocm.SetClusterConditions(cluster, condition.True(fleet.ConditionIdentityConflict, fleet.ReasonClonedAgent,
			`two agents with one identity report for this cluster, as after it was cloned: run "espalier unjoin" on the copy, and join that under another name`))
	case stored != nil && stored.Reason == fleet.ReasonClonedAgent && calm:
		meta.RemoveStatusCondition(&cluster.Status.Conditions, stored.Type)
	}
}
