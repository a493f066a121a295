package monitoring

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// fewClusters is up to how many clusters of an add-on, a bundle or the fleet each gets its own routine events.
const fewClusters = 20

func observe(ctx context.Context, hub *control.Hub, events *queue) error {
	return errors.Join(
		hub.Observe(ctx, &clusterv1.ManagedCluster{}, newObserver(events, clusterChange)),
		hub.Observe(ctx, &addonv1beta1.ManagedClusterAddOn{}, newObserver(events, addOnChange)),
		hub.Observe(ctx, &addonv1beta1.ClusterManagementAddOn{}, newObserver(events, rolloutChange)),
		hub.Observe(ctx, &fleet.Bundle{}, newObserver(events, bundleChange)),
		hub.Observe(ctx, &fleet.ClusterBundle{}, newObserver(events, clusterBundleChange)),
	)
}

// change is a difference that is worth an event.
type change struct {
	notice
	// summed means that it is only counted where there are many clusters, for other events say as much.
	summed bool
}

// observer turns what a cache sees of one kind into events. It compares two versions
// of an object, so what the cache finds when the hub starts is no news.
type observer[T client.Object] struct {
	events *queue
	// judge takes nil for the side on which the object does not exist.
	judge func(before, after T) change
	// peers counts the objects by their peerGroup.
	peers map[string]int
}

// peerGroup is the same for all clusters, and for an add-on or a bundle on each of its clusters.
func peerGroup(object client.Object) string {
	if object.GetNamespace() == "" {
		return ""
	}
	return object.GetName()
}

func newObserver[T client.Object](events *queue, judge func(before, after T) change) *observer[T] {
	return &observer[T]{events: events, judge: judge, peers: map[string]int{}}
}

func (o *observer[T]) OnAdd(item any, atStart bool) {
	var none T
	if object, ok := item.(T); ok {
		o.peers[peerGroup(object)]++
		if !atStart {
			o.record(object, o.judge(none, object))
		}
	}
}

func (o *observer[T]) OnUpdate(oldItem, newItem any) {
	before, wasOK := oldItem.(T)
	after, ok := newItem.(T)
	switch {
	case !wasOK || !ok || before.GetResourceVersion() == after.GetResourceVersion():
	case before.GetUID() != after.GetUID():
		o.OnDelete(before)
		o.OnAdd(after, false)
	default:
		o.record(after, o.judge(before, after))
	}
}

func (o *observer[T]) OnDelete(item any) {
	if missed, wrapped := item.(toolscache.DeletedFinalStateUnknown); wrapped {
		item = missed.Obj
	}
	var none T
	if object, ok := item.(T); ok {
		o.record(object, o.judge(object, none))
		o.peers[peerGroup(object)]--
		if o.peers[peerGroup(object)] == 0 {
			delete(o.peers, peerGroup(object))
		}
	}
}

func (o *observer[T]) record(object T, c change) {
	if c.summed && o.peers[peerGroup(object)] > fewClusters {
		o.events.counter(corev1.EventTypeNormal, summarised).Inc()
		return
	}
	o.events.add(object, c.notice)
}
