// Package addonfleet decides, for each add-on, which clusters have it and at which revision.
//
// It creates and removes ManagedClusterAddOns for Placements, and admits them to
// revisions by annotation. Their status is left to the addon package, which learns
// from Verdicts why a cluster waits.
package addonfleet

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// Verdict is why a cluster is not at the revision that its configs give. Both texts are empty if it is.
type Verdict struct {
	// Fault is a config that cannot be used.
	Fault kube.Fault
	// Waiting is why the rollout holds the cluster back.
	Waiting string
	// Claimed means that a Placement selects the cluster, though a person made its add-on.
	Claimed bool

	uid        types.UID
	generation int64
}

// Verdicts passes the latest decisions to the controller that reports them. They are made anew each term.
type Verdicts struct {
	mu      sync.Mutex
	byAddOn map[string]map[string]Verdict
	queue   control.Queue
}

// Of returns the verdict on an add-on as it is now, if one has been made.
func (v *Verdicts) Of(addOn client.Object) (Verdict, bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	verdict := v.byAddOn[addOn.GetName()][addOn.GetNamespace()]
	return verdict, verdict.uid == addOn.GetUID() && verdict.generation == addOn.GetGeneration()
}

// Source wakes a controller for each add-on whose verdict changes.
func (v *Verdicts) Source() source.Source {
	return source.Func(func(_ context.Context, queue control.Queue) error {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.queue = queue
		return nil
	})
}

func (v *Verdicts) publish(addOn string, byCluster map[string]Verdict) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for cluster, verdict := range byCluster {
		if v.queue != nil && verdict != v.byAddOn[addOn][cluster] {
			v.queue.Add(ctrl.Request{NamespacedName: client.ObjectKey{Namespace: cluster, Name: addOn}})
		}
	}
	if v.byAddOn[addOn] = byCluster; len(byCluster) == 0 {
		delete(v.byAddOn, addOn)
	}
}
