// Package clusterapi lets a bundle's add-ons free their cloud resources before Cluster API takes their nodes away.
//
// It reads Clusters and Machines, once their CRDs are on the hub, and never a kubeconfig.
package clusterapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/refwatch"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
)

const (
	// annotationCluster is OCM's way to give a ManagedCluster the NAMESPACE/NAME of its Cluster.
	annotationCluster = "cluster.x-k8s.io/cluster"
	labelClusterName  = "cluster.x-k8s.io/cluster-name"

	annotationPaused        = "cluster.x-k8s.io/paused"
	annotationDeleteForMove = "clusterctl.cluster.x-k8s.io/delete-for-move"

	// RetryEvery is how soon Unknown facts are worth asking for again.
	RetryEvery = 15 * time.Second

	byCluster = "clusterAPI"
)

// Service knows which clusters Cluster API made.
type Service struct {
	hub        *control.Hub
	references *refwatch.Watcher
	// watch starts the watches, which must wait for the CRDs.
	watch func() error
	// looked is set once it is known whether they are there, and watching once they have been.
	looked, watching atomic.Bool
	blindUntil       atomic.Pointer[time.Time]
}

// clusterOf names a managed cluster's Cluster. One of its name in any other namespace could be anybody's.
func clusterOf(managed *clusterv1.ManagedCluster) client.ObjectKey {
	if namespace, name, err := cache.SplitMetaNamespaceKey(managed.Annotations[annotationCluster]); err == nil && name != "" {
		return client.ObjectKey{Namespace: cmp.Or(namespace, managed.Name), Name: name}
	}
	return client.ObjectKey{Namespace: managed.Name, Name: managed.Name}
}

// SetUp adds the controller for Machines' hooks. follower is woken with bundlesOf a cluster whose Cluster changes.
func SetUp(ctx context.Context, hub *control.Hub, follower controller.Controller, bundlesOf func(context.Context, string) []ctrl.Request) (*Service, error) {
	if err := control.Index(
		ctx,
		hub,
		&clusterv1.ManagedCluster{},
		byCluster,
		func(c *clusterv1.ManagedCluster) []string { return []string{clusterOf(c).String()} },
	); err != nil {
		return nil, err
	}
	s := &Service{hub: hub, references: refwatch.NewWatcher(hub)}
	itsCluster := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []ctrl.Request {
		managed, isCluster := object.(*clusterv1.ManagedCluster)
		if !isCluster {
			managed, _ = control.Find[clusterv1.ManagedCluster](ctx, hub.Cache, "", object.GetNamespace())
		}
		if managed == nil || !s.watching.Load() {
			return nil
		}
		return []ctrl.Request{{NamespacedName: clusterOf(managed)}}
	})
	hooks, err := hub.Controller("machinehooks").
		Watches(&clusterv1.ManagedCluster{}, itsCluster).
		Watches(&fleet.ClusterBundle{}, itsCluster).
		Watches(&fleet.Bundle{}, handler.EnqueueRequestsFromMapFunc(s.everyCluster), wake.WhenChanged(func(before, after *fleet.Bundle) bool {
			return state.PreDeleteTimeout.Differs(before, after)
		})).
		WatchesRawSource(s.references.Source()).
		WatchesRawSource(source.Func(func(_ context.Context, queue wake.Queue) error {
			queue.Add(ctrl.Request{})
			return nil
		})).
		Build(control.Quietly(s.reconcile))
	s.watch = func() error {
		return errors.Join(
			hooks.Watch(hub.Source(emptyCluster(), func(_ context.Context, cluster client.Object) []ctrl.Request {
				return wake.Request(cluster.GetNamespace(), cluster.GetName())
			})),
			hooks.Watch(hub.Source(&metav1.PartialObjectMetadata{TypeMeta: typeMeta("Machine")}, func(_ context.Context, machine client.Object) []ctrl.Request {
				return wake.Request(machine.GetNamespace(), machine.GetLabels()[labelClusterName])
			})),
			follower.Watch(hub.Source(emptyCluster(), func(ctx context.Context, cluster client.Object) (requests []ctrl.Request) {
				for _, managed := range s.managedBy(ctx, client.ObjectKeyFromObject(cluster)) {
					requests = append(requests, bundlesOf(ctx, managed.Name)...)
				}
				return requests
			})))
	}
	return s, err
}

func typeMeta(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: layout.ClusterAPIKind(kind).GroupVersion().String(), Kind: kind}
}

func emptyCluster() *unstructured.Unstructured {
	return revision.Served(layout.ClusterAPIKind("Cluster"))
}

func (s *Service) everyCluster(ctx context.Context, _ client.Object) []ctrl.Request {
	if !s.watching.Load() {
		return nil
	}
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(layout.ClusterAPIKind("ClusterList"))
	return s.hub.Requests(ctx, &list)
}

func (s *Service) managedBy(ctx context.Context, cluster client.ObjectKey) []ctrl.Request {
	return s.hub.Requests(ctx, &clusterv1.ManagedClusterList{}, client.MatchingFields{byCluster: cluster.String()})
}

// lookForAPI starts the watches when both CRDs serve our version.
func (s *Service) lookForAPI(ctx context.Context, request ctrl.Request) error {
	pass := s.references.Pass(request)
	defer pass.Done()
	if s.watching.Load() {
		return nil
	}
	kind := layout.ClusterAPIKind("")
	served := true
	for _, resource := range []string{"clusters", "machines"} {
		object, err := pass.Hub()(ctx, apiextensionsv1.Kind("CustomResourceDefinition"), fleet.Reference{Name: resource + "." + kind.Group})
		var crd apiextensionsv1.CustomResourceDefinition
		if object != nil {
			err = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd)
		}
		if err != nil {
			return err
		}
		served = served && apihelpers.HasServedCRDVersion(&crd, kind.Version) && apihelpers.IsCRDConditionTrue(&crd, apiextensionsv1.Established)
	}
	defer s.looked.Store(true)
	if !served {
		return nil
	}
	// Discovery lags behind the CRDs, and a watch that starts too early would try again only much later.
	for _, name := range []string{"Cluster", "Machine"} {
		if _, err := s.hub.RESTMapper().RESTMapping(layout.ClusterAPIKind(name).GroupKind(), kind.Version); err != nil {
			return control.ErrOvertaken
		}
	}
	s.watching.Store(true)
	return s.watch()
}

// Facts are zero for a cluster that Cluster API did not make.
type Facts struct {
	Exists, Deleting, ClusterClass bool
	// Unknown means that Cluster API's objects cannot be read, which must not stop a bundle.
	Unknown bool
}

// Of reads a managed cluster's Cluster.
func (s *Service) Of(ctx context.Context, managed *clusterv1.ManagedCluster) (Facts, error) {
	if !s.looked.Load() {
		return Facts{}, control.ErrOvertaken
	}
	if until := s.blindUntil.Load(); until != nil && s.hub.Clock.Now().Before(*until) {
		return Facts{Unknown: true}, nil
	}
	cluster, err := s.cluster(ctx, clusterOf(managed))
	if err != nil {
		klog.FromContext(ctx).Error(err, "Bundles go on without Cluster API")
		s.blindUntil.Store(new(s.hub.Clock.Now().Add(RetryEvery)))
	}
	// A Cluster that is moved away is not ending, and is as good as gone from here.
	if cluster == nil || cluster.GetDeletionTimestamp() != nil && suspended(cluster) {
		return Facts{Unknown: err != nil}, nil
	}
	class, _, _ := unstructured.NestedString(cluster.Object, "spec", "topology", "classRef", "name")
	return Facts{Exists: true, Deleting: cluster.GetDeletionTimestamp() != nil, ClusterClass: class != ""}, nil
}

// suspended reports whether a Cluster is paused, or is being moved to another management cluster. Its deletion then takes no node away.
func suspended(cluster *unstructured.Unstructured) bool {
	_, annotated := cluster.GetAnnotations()[annotationPaused]
	_, moved := cluster.GetAnnotations()[annotationDeleteForMove]
	paused, _, _ := unstructured.NestedBool(cluster.Object, "spec", "paused")
	return paused || annotated || moved
}

func (s *Service) cluster(ctx context.Context, key client.ObjectKey) (*unstructured.Unstructured, error) {
	if !s.watching.Load() {
		return nil, nil
	}
	// A cache that cannot fill, as when a conversion webhook is down, must not hold a worker.
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	cluster := emptyCluster()
	if err := s.hub.Cache.Get(ctx, key, cluster, client.UnsafeDisableDeepCopy); apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read Cluster %s of Cluster API: %w", key, err)
	}
	return cluster, nil
}
