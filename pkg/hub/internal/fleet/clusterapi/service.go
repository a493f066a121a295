// Package clusterapi lets a bundle's add-ons free their cloud resources before Cluster API takes their nodes away.
//
// It reads Clusters, Machines and MachinePools, while their CRDs are on the hub, and never a kubeconfig.
package clusterapi

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/klog/v2"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/capi"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/served"
)

const (
	// RetryEvery is how soon Unknown facts are worth asking for again.
	RetryEvery = 15 * time.Second
	// cachePatience keeps a cache that cannot fill, as when a conversion webhook is down, from holding a worker.
	cachePatience = 2 * time.Second

	byCluster = "clusterAPI"
)

// Service knows which clusters Cluster API made.
type Service struct {
	// Clusters says how that kind is served.
	Clusters *served.Kind

	hub             *control.Hub
	machines, pools *served.Kind
	blindUntil      atomic.Pointer[time.Time]
}

// SetUp adds the controller for Machines' hooks.
func SetUp(ctx context.Context, hub *control.Hub, kinds *served.Kinds) (*Service, error) {
	ofCluster := func(managed *clusterv1.ManagedCluster) []string { return []string{capi.ClusterOf(managed).String()} }
	if err := control.Index(ctx, hub, &clusterv1.ManagedCluster{}, byCluster, ofCluster); err != nil {
		return nil, err
	}
	follow := func(kind string, example func(schema.GroupVersionKind) client.Object) *served.Kind {
		return kinds.Follow(served.Definition{GroupKind: capi.Kind(kind), Resource: strings.ToLower(kind) + "s", Versions: capi.Versions(), Example: example})
	}
	whole := func(kind schema.GroupVersionKind) client.Object { return revision.Served(kind) }
	s := &Service{hub: hub, Clusters: follow("Cluster", whole), machines: follow("Machine", metadataOf), pools: follow("MachinePool", metadataOf)}

	itsCluster := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []ctrl.Request {
		managed, isCluster := object.(*clusterv1.ManagedCluster)
		if !isCluster {
			managed, _ = control.Find[clusterv1.ManagedCluster](ctx, hub.Cache, "", object.GetNamespace())
		}
		if managed == nil || s.Clusters.State().Version == "" {
			return nil
		}
		return []ctrl.Request{{NamespacedName: capi.ClusterOf(managed)}}
	})
	everyCluster := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request { return s.everyCluster(ctx) })
	return s, hub.Controller("machinehooks").
		Watches(&clusterv1.ManagedCluster{}, itsCluster).
		Watches(&fleet.ClusterBundle{}, itsCluster).
		Watches(&fleet.Bundle{}, everyCluster, wake.WhenChanged(func(before, after *fleet.Bundle) bool { return state.PreDeleteTimeout.Differs(before, after) })).
		WatchesRawSource(s.Clusters.Source(wake.Itself, s.everyCluster)).
		WatchesRawSource(s.machines.Source(func(_ context.Context, machine client.Object) []ctrl.Request {
			return wake.Request(machine.GetNamespace(), machine.GetLabels()[capi.ClusterNameLabel])
		}, s.everyCluster)).
		Complete(control.Quietly(s.reconcile))
}

// WatchFacts wakes a controller with what requestsOf gives for a managed cluster whose Facts may have changed, or for "" if any cluster's may have.
func (s *Service) WatchFacts(b *builder.Builder, requestsOf func(context.Context, string) []ctrl.Request) *builder.Builder {
	forCluster := func(ctx context.Context, namespace, name string) (requests []ctrl.Request) {
		for _, managed := range s.ManagedBy(ctx, client.ObjectKey{Namespace: namespace, Name: name}) {
			requests = append(requests, requestsOf(ctx, managed.Name)...)
		}
		return requests
	}
	all := func(ctx context.Context) []ctrl.Request { return requestsOf(ctx, metav1.NamespaceAll) }
	return b.
		WatchesRawSource(s.Clusters.Source(func(ctx context.Context, cluster client.Object) []ctrl.Request {
			return forCluster(ctx, cluster.GetNamespace(), cluster.GetName())
		}, all)).
		WatchesRawSource(s.pools.Source(func(ctx context.Context, pool client.Object) []ctrl.Request {
			return forCluster(ctx, pool.GetNamespace(), pool.GetLabels()[capi.ClusterNameLabel])
		}, all))
}

func metadataOf(kind schema.GroupVersionKind) client.Object {
	object := &metav1.PartialObjectMetadata{}
	object.SetGroupVersionKind(kind)
	return object
}

func (s *Service) everyCluster(ctx context.Context) (requests []ctrl.Request) {
	clusters, _ := s.List(ctx, metav1.NamespaceAll) // A cache that has not filled is about to show every Cluster anyway.
	for _, cluster := range clusters {
		requests = append(requests, wake.Request(cluster.GetNamespace(), cluster.GetName())...)
	}
	return requests
}

// ManagedBy names the ManagedClusters that belong to a Cluster.
func (s *Service) ManagedBy(ctx context.Context, cluster client.ObjectKey) []ctrl.Request {
	return s.hub.Requests(ctx, &clusterv1.ManagedClusterList{}, client.MatchingFields{byCluster: cluster.String()})
}

// Facts are zero for a cluster that Cluster API did not make.
type Facts struct {
	Exists, Deleting, ClusterClass bool
	// Unknown means that Cluster API's objects cannot be read, which must not stop a bundle.
	Unknown bool
	// Unheld is why the cluster's nodes may go before its add-ons, or nil.
	Unheld *reason.Outcome
}

// Of reads a managed cluster's Cluster.
func (s *Service) Of(ctx context.Context, managed *clusterv1.ManagedCluster) (Facts, error) {
	switch clusters, until := s.Clusters.State(), s.blindUntil.Load(); {
	case !clusters.Known || !s.pools.State().Known:
		return Facts{}, control.ErrOvertaken
	case clusters.Defined && clusters.Version == "":
		return Facts{Unheld: s.Unserved()}, nil
	case until != nil && s.hub.Clock.Now().Before(*until):
		return Facts{Unknown: true}, nil
	}
	key := capi.ClusterOf(managed)
	cluster, err := s.Get(ctx, key)
	var pools []metav1.PartialObjectMetadata
	if cluster != nil {
		pools, err = s.partsOf(ctx, key, s.pools, "MachinePool")
	}
	if err != nil {
		klog.FromContext(ctx).Error(err, "Bundles go on without Cluster API")
		s.blindUntil.Store(new(s.hub.Clock.Now().Add(RetryEvery)))
		return Facts{Unknown: true}, nil
	}
	// A Cluster that is moved away is not ending, and is as good as gone from here.
	if cluster == nil || cluster.GetDeletionTimestamp() != nil && capi.Suspended(cluster) {
		return Facts{}, nil
	}
	facts := Facts{Exists: true, Deleting: capi.Ending(cluster), ClusterClass: capi.HasClass(cluster)}
	if len(pools) > 0 {
		facts.Unheld = reason.Faultf(
			reason.MachinePoolNotHeld,
			"Cluster %s has a MachinePool, whose nodes no hook can hold: detach the cluster before you delete its Cluster, or its add-ons may leave cloud resources behind",
			key,
		)
	}
	return facts, nil
}

// Unserved is why the hub cannot read Clusters, or nil.
func (s *Service) Unserved() *reason.Outcome {
	if s.Clusters.State().Version != "" {
		return nil
	}
	return reason.Faultf(reason.ClusterAPINotServed, "the hub serves no Clusters of Cluster API in the versions %s: install a release of Cluster API that has one",
		strings.Join(capi.Versions(), " or "))
}

// Get returns a Cluster that must not be changed, or nil.
func (s *Service) Get(ctx context.Context, key client.ObjectKey) (*unstructured.Unstructured, error) {
	ctx, cancel := context.WithTimeout(ctx, cachePatience)
	defer cancel()
	return s.read(ctx, s.hub.Cache, key)
}

// GetLive is Get for the decisions that a cache must not make.
func (s *Service) GetLive(ctx context.Context, key client.ObjectKey) (*unstructured.Unstructured, error) {
	return s.read(ctx, s.hub.Live, key)
}

func (s *Service) read(ctx context.Context, from client.Reader, key client.ObjectKey) (*unstructured.Unstructured, error) {
	version := s.Clusters.State().Version
	if version == "" {
		return nil, nil
	}
	cluster := revision.Served(capi.Kind("Cluster").WithVersion(version))
	if err := from.Get(ctx, key, cluster, client.UnsafeDisableDeepCopy); apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read Cluster %s of Cluster API: %w", key, err)
	}
	return cluster, nil
}

// List returns a namespace's Clusters, which must not be changed.
func (s *Service) List(ctx context.Context, namespace string) ([]unstructured.Unstructured, error) {
	version := s.Clusters.State().Version
	if version == "" {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, cachePatience)
	defer cancel()
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(capi.Kind("ClusterList").WithVersion(version))
	if err := s.hub.Cache.List(ctx, &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("list the Clusters of Cluster API: %w", err)
	}
	return list.Items, nil
}

// partsOf lists a Cluster's Machines or MachinePools.
func (s *Service) partsOf(ctx context.Context, cluster client.ObjectKey, kind *served.Kind, name string) ([]metav1.PartialObjectMetadata, error) {
	version := kind.State().Version
	if version == "" {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, cachePatience)
	defer cancel()
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(capi.Kind(name + "List").WithVersion(version))
	if err := s.hub.Cache.List(ctx, &list, client.InNamespace(cluster.Namespace), client.MatchingLabels{capi.ClusterNameLabel: cluster.Name}); err != nil {
		return nil, fmt.Errorf("list the %ss of Cluster %s: %w", name, cluster, err)
	}
	for i := range list.Items {
		list.Items[i].SetGroupVersionKind(capi.Kind(name).WithVersion(version))
	}
	return list.Items, nil
}
