package driver

import (
	"cmp"
	"context"
	"maps"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
)

// Verdict is why a cluster is not at the revision that its configs give. Both outcomes are nil if it is.
type Verdict struct {
	// Config is why its configs cannot be used.
	Config *reason.Outcome
	// Gate is why the rollout holds the cluster back.
	Gate *reason.Outcome
	// Conflict is why a Placement that selects the cluster does not own its add-on.
	Conflict string
	// Fates are those of the bundle's add-ons that are to leave the cluster, by name.
	Fates map[string]removal.Fate

	uid        types.UID
	generation int64
}

// Hold is the one outcome to show, or nil.
func (v Verdict) Hold() *reason.Outcome {
	return cmp.Or(v.Config, v.Gate)
}

func (v Verdict) equal(other Verdict) bool {
	sameObject := v.uid == other.uid && v.generation == other.generation
	return sameObject && v.Config.Equal(other.Config) && v.Gate.Equal(other.Gate) && v.Conflict == other.Conflict && maps.Equal(v.Fates, other.Fates)
}

// VerdictOn returns the verdict on a member, for its add-on or ClusterBundle as that now is.
func VerdictOn(m *rollout.Member, object client.Object) Verdict {
	verdict := Verdict{Gate: m.Waiting, uid: object.GetUID(), generation: object.GetGeneration()}
	if m.Held == nil {
		verdict.Config = m.Fault
	}
	return verdict
}

// Verdicts passes the latest decisions to the controller that reports them, so that each status has one writer. The zero value is ready for one term.
type Verdicts struct {
	mu      sync.Mutex
	byOwner map[client.ObjectKey]map[string]Verdict
	queue   wake.Queue
}

// Of returns the verdict on an object as it is now, if one has been made. owner is its ClusterManagementAddOn or Bundle.
func (v *Verdicts) Of(owner client.ObjectKey, object client.Object) (Verdict, bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	verdict := v.byOwner[owner][object.GetNamespace()]
	return verdict, verdict.uid == object.GetUID() && verdict.generation == object.GetGeneration()
}

// Source wakes a controller for each object whose verdict changes.
func (v *Verdicts) Source() source.Source {
	return source.Func(func(_ context.Context, queue wake.Queue) error {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.queue = queue
		return nil
	})
}

// Publish replaces all of an owner's verdicts.
func (v *Verdicts) Publish(owner client.ObjectKey, byCluster map[string]Verdict) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for cluster, verdict := range byCluster {
		if v.queue != nil && !verdict.equal(v.byOwner[owner][cluster]) {
			v.queue.Add(ctrl.Request{NamespacedName: client.ObjectKey{Namespace: cluster, Name: owner.Name}})
		}
	}
	if v.byOwner == nil {
		v.byOwner = map[client.ObjectKey]map[string]Verdict{}
	}
	v.byOwner[owner] = byCluster
	if len(byCluster) == 0 {
		delete(v.byOwner, owner)
	}
}
