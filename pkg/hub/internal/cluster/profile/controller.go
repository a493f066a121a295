// Package profile keeps SIG Multicluster's inventory: a ClusterProfile for each cluster, in each namespace that one of its sets is bound to.
package profile

import (
	"context"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	inventory "sigs.k8s.io/cluster-inventory-api/apis/v1alpha1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/placement"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/served"
)

// changeDelay lets the steps of a join share their writes.
const changeDelay = 2 * time.Second

type reconciler struct {
	hub     *control.Hub
	kind    *served.Kind
	enabled bool
}

// SetUp adds the controller. One that is not enabled only removes the profiles, which would go stale.
func SetUp(hub *control.Hub, kinds *served.Kinds, enabled bool) error {
	// This is the version that is stored. A write in the newer one would drop the fields that only this one has.
	kind := kinds.Follow(served.Definition{
		GroupKind: inventory.GroupVersion.WithKind("ClusterProfile").GroupKind(),
		Resource:  "clusterprofiles",
		Versions:  []string{inventory.GroupVersion.Version},
		Example:   func(schema.GroupVersionKind) client.Object { return &inventory.ClusterProfile{} },
	})
	r := reconciler{hub: hub, kind: kind, enabled: enabled}
	all := func(ctx context.Context) []ctrl.Request { return r.inBoundNamespaces(ctx, r.everyCluster(ctx)) }
	ofBound := func(ctx context.Context, object client.Object) []ctrl.Request {
		if namespace := object.GetNamespace(); namespace != "" {
			return inNamespace(namespace, r.everyCluster(ctx))
		}
		return all(ctx)
	}
	ofCluster := func(ctx context.Context, cluster client.Object) []ctrl.Request {
		return r.inBoundNamespaces(ctx, wake.Request("", cluster.GetName()))
	}
	return placement.WatchBounds(hub.Controller("clusterprofile"), wake.Gathered(0, ofBound)).
		Watches(&clusterv1.ManagedCluster{}, wake.Gathered(changeDelay, ofCluster), wake.WhenChanged(bearsOnProfiles)).
		WatchesRawSource(kind.Source(wake.Itself, all)).
		Complete(control.Quietly(r.reconcile))
}

func bearsOnProfiles(before, after *clusterv1.ManagedCluster) bool {
	var was, is inventory.ClusterProfileStatus
	setStatus(&was, before)
	setStatus(&is, after)
	return !equality.Semantic.DeepEqual(was, is) || !maps.Equal(before.Labels, after.Labels) || !before.DeletionTimestamp.Equal(after.DeletionTimestamp)
}

func (r reconciler) everyCluster(ctx context.Context) []ctrl.Request {
	return r.hub.Requests(ctx, &clusterv1.ManagedClusterList{})
}

func (r reconciler) inBoundNamespaces(ctx context.Context, clusters []ctrl.Request) (requests []ctrl.Request) {
	seen := map[string]bool{}
	for _, binding := range r.hub.Requests(ctx, &clusterv1beta2.ManagedClusterSetBindingList{}) {
		if !seen[binding.Namespace] {
			seen[binding.Namespace] = true
			requests = append(requests, inNamespace(binding.Namespace, clusters)...)
		}
	}
	return requests
}

func inNamespace(namespace string, clusters []ctrl.Request) (requests []ctrl.Request) {
	for _, cluster := range clusters {
		requests = append(requests, wake.Request(namespace, cluster.Name)...)
	}
	return requests
}

// reconcile writes once. The event of that write brings the next pass, on a cache that has it.
func (r reconciler) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	if r.kind.State().Version == "" {
		return ctrl.Result{}, nil
	}
	cluster, err := r.visibleCluster(ctx, request.NamespacedName)
	if err != nil {
		return ctrl.Result{}, err
	}
	stored, err := control.Find[inventory.ClusterProfile](ctx, r.hub.Cache, request.Namespace, request.Name)
	switch {
	case err != nil:
	case stored == nil && cluster != nil:
		err = r.hub.Live.Create(ctx, newProfile(request.Namespace, cluster))
		if apierrors.IsAlreadyExists(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			err = nil
		}
	case stored == nil || !ours(stored) || stored.DeletionTimestamp != nil:
	case cluster == nil:
		err = r.hub.Live.Delete(ctx, stored, client.Preconditions{UID: &stored.UID})
	default:
		err = r.update(ctx, stored, cluster)
	}
	if client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, fmt.Errorf("keep the ClusterProfile: %w", err)
	}
	return ctrl.Result{}, nil
}

func (r reconciler) update(ctx context.Context, stored *inventory.ClusterProfile, cluster *clusterv1.ManagedCluster) error {
	patch := client.MergeFromWithOptions(stored, client.MergeFromWithOptimisticLock{})
	next := stored.DeepCopy()
	setLabels(next, cluster)
	if !maps.Equal(next.Labels, stored.Labels) {
		return r.hub.Live.Patch(ctx, next, patch)
	}
	setStatus(&next.Status, cluster)
	if equality.Semantic.DeepEqual(next.Status, stored.Status) {
		return nil
	}
	return r.hub.Live.Status().Patch(ctx, next, patch)
}

// visibleCluster returns the cluster of a profile's name if that namespace is to have one, and else nil.
func (r reconciler) visibleCluster(ctx context.Context, profile client.ObjectKey) (*clusterv1.ManagedCluster, error) {
	cluster, err := control.Find[clusterv1.ManagedCluster](ctx, r.hub.Cache, "", profile.Name)
	if !r.enabled || cluster == nil || cluster.DeletionTimestamp != nil {
		return nil, err
	}
	var bindings clusterv1beta2.ManagedClusterSetBindingList
	if err := r.hub.Cache.List(ctx, &bindings, client.InNamespace(profile.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	for _, binding := range bindings.Items {
		set, err := control.Find[clusterv1beta2.ManagedClusterSet](ctx, r.hub.Cache, "", binding.Spec.ClusterSet)
		if err != nil {
			return nil, err
		}
		if set != nil && ocm.InSet(set, cluster) {
			return cluster, nil
		}
	}
	return nil, nil
}
