package summary

import (
	"context"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/scheme"
	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Watch mirrors a hub's fleet until ctx ends. Once it has all of it, it returns a function that lists it,
// with only those annotations that a summary needs.
func Watch(ctx context.Context, config *rest.Config) (func() Objects, error) {
	config = rest.CopyConfig(config)
	config.Timeout = 0
	c, err := client.NewWithWatch(config, client.Options{Scheme: scheme.New()})
	if err != nil {
		return nil, err
	}
	watching, stop := context.WithCancel(ctx)
	objects, err := watchAll(watching, c)
	if err == nil {
		context.AfterFunc(ctx, stop)
		return objects, nil
	}
	stop()
	if !apierrors.IsForbidden(err) {
		return nil, err
	}
	return NewReader(c).poll(ctx)
}

func watchAll(ctx context.Context, c client.WithWatch) (func() Objects, error) {
	w := &watcher{client: c}
	clusters := mirror(ctx, w, &clusterv1.ManagedCluster{}, &clusterv1.ManagedClusterList{}, watchcache.Selection{})
	leases := mirror(ctx, w, &coordinationv1.Lease{}, &coordinationv1.LeaseList{}, watchcache.Selection{Name: ocm.ClusterLease})
	addOns := mirror(ctx, w, &addonv1beta1.ManagedClusterAddOn{}, &addonv1beta1.ManagedClusterAddOnList{}, watchcache.Selection{})
	cmas := mirror(ctx, w, &addonv1beta1.ClusterManagementAddOn{}, &addonv1beta1.ClusterManagementAddOnList{}, watchcache.Selection{})
	if w.err != nil {
		return nil, w.err
	}
	bundles := mirror(ctx, w, &fleet.Bundle{}, &fleet.BundleList{}, watchcache.Selection{})
	clusterBundles := mirror(ctx, w, &fleet.ClusterBundle{}, &fleet.ClusterBundleList{}, watchcache.Selection{})
	// OCM's own hub has no bundles.
	if w.err != nil && !meta.IsNoMatchError(w.err) {
		return nil, w.err
	}
	w.err = nil
	sets := mirrorMetadata(ctx, w, ReplicaSetMetadata(), watchcache.Selection{})
	works := mirrorMetadata(ctx, w, WorkMetadata(), watchcache.Selection{Labels: ReplicaSetLabel})
	if w.err != nil && !Unreadable(w.err) {
		return nil, w.err
	}
	for _, synced := range w.synced {
		if !synced(ctx) {
			return nil, ctx.Err()
		}
	}
	return func() Objects {
		return Objects{
			Clusters: clusters(), Leases: leases(), AddOns: addOns(), CMAs: cmas(),
			Bundles: bundles(), ClusterBundles: clusterBundles(), ReplicaSets: sets(), Works: works(),
		}
	}, nil
}

// Unreadable reports whether the hub lacks a kind, or the user may not read it.
func Unreadable(err error) bool {
	return meta.IsNoMatchError(err) || apierrors.IsForbidden(err)
}

func mirrorMetadata(ctx context.Context, w *watcher, list *metav1.PartialObjectMetadataList, selection watchcache.Selection) func() []metav1.Object {
	mirrored := mirror(ctx, w, &metav1.PartialObjectMetadata{}, list, selection)
	return func() []metav1.Object {
		var objects []metav1.Object
		for _, object := range mirrored() {
			objects = append(objects, object)
		}
		return objects
	}
}

// neededAnnotations is nil for most objects, which keeps a large fleet's mirror small.
func neededAnnotations(object metav1.Object) map[string]string {
	keys := []state.Key{
		state.HeldRemoval.Key, state.HeldPruning.Key, state.DeletionConfirmed.Key, state.DeletionKept.Key, state.ConfirmDeletions.Key,
		state.RolloutProgress.Key,
	}
	if _, isClusterBundle := object.(*fleet.ClusterBundle); isClusterBundle || mayWait(object) {
		keys = append(keys, state.Owner.Key)
	}
	var kept metav1.ObjectMeta
	for _, key := range keys {
		key.Copy(object, &kept)
	}
	return kept.Annotations
}

// watcher starts mirrors until one fails.
type watcher struct {
	client client.WithWatch
	synced []func(context.Context) bool
	err    error
}

func mirror[T client.Object](ctx context.Context, w *watcher, example T, list client.ObjectList, selection watchcache.Selection) func() []T {
	from := source{w.client, list}
	// A mirror would retry a wrong kubeconfig or a missing right for ever.
	if w.err == nil {
		w.err = from.try(ctx)
	}
	m := watchcache.NewMirror(from, example, selection).Trim(func(object T) {
		if _, stamped := client.Object(object).(*coordinationv1.Lease); !stamped {
			object.SetManagedFields(nil)
		}
		object.SetAnnotations(neededAnnotations(object))
	})
	if w.err == nil {
		go m.Run(ctx)
		w.synced = append(w.synced, m.WaitSynced)
	}
	return m.List
}

// source is one kind, as a mirror reads it.
type source struct {
	client client.WithWatch
	empty  client.ObjectList
}

func (s source) List(ctx context.Context, options metav1.ListOptions) (client.ObjectList, error) {
	list, _ := s.empty.DeepCopyObject().(client.ObjectList)
	return list, s.client.List(ctx, list, &client.ListOptions{Raw: &options, Limit: options.Limit, Continue: options.Continue})
}

func (s source) Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	return s.client.Watch(ctx, s.empty, &client.ListOptions{Raw: &options})
}

func (s source) try(ctx context.Context) error {
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	list, err := s.List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return fmt.Errorf("read the fleet: %w", err)
	}
	events, err := s.Watch(ctx, metav1.ListOptions{ResourceVersion: list.GetResourceVersion()})
	if err != nil {
		return fmt.Errorf("watch the fleet: %w", err)
	}
	events.Stop()
	return nil
}
