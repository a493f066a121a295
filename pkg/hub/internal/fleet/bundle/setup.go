// Package bundle brings clusters their bundles.
//
// One controller looks at a Bundle across the fleet. It picks each cluster's release, pins that with
// its members' configs as one revision, and has the driver admit clusters to it, on their ClusterBundles.
// The other takes one cluster's members to the admitted revision in order, and reports on them.
package bundle

import (
	"cmp"
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/snapshot"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/clusterapi"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/driver"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/placement"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
)

const (
	byBundleName = "bundleName"
	// A pass over a Bundle looks at all its clusters, so their events are gathered.
	promptly, eventually = 50 * time.Millisecond, 500 * time.Millisecond
)

// SetUp adds both controllers.
func SetUp(ctx context.Context, hub *control.Hub, store *snapshot.Store, placements *placement.Service, clusterAPI *clusterapi.Service) error {
	itsBundle := func(_ context.Context, object client.Object) []ctrl.Request {
		bundle, _ := membership.Owner(object)
		return wake.Request(bundle.Namespace, bundle.Name)
	}
	if err := control.Index(ctx, hub, &fleet.ClusterBundle{}, byBundleName, func(c *fleet.ClusterBundle) []string { return []string{c.Name} }); err != nil {
		return err
	}
	rollouts := &driver.Driver{}
	verdicts := &rollouts.Verdicts
	configs := resolver{hub, store}
	acrossFleet := &fleetReconciler{resolver: configs, placements: placements, driver: rollouts}
	all := func(ctx context.Context, _ client.Object) []ctrl.Request {
		requests := hub.Requests(ctx, &fleet.BundleList{})
		acrossFleet.tombstones.Range(func(key, _ any) bool {
			if bundle, ok := key.(client.ObjectKey); ok {
				requests = append(requests, ctrl.Request{NamespacedName: bundle})
			}
			return true
		})
		return requests
	}
	b := hub.Controller("bundle").
		For(&fleet.Bundle{}, wake.Edited()).
		Watches(&fleet.Bundle{}, hub.Paced(eventually, wake.Itself)).
		Watches(&fleet.Bundle{}, hub.Paced(promptly, all), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(
			&fleet.ClusterBundle{},
			hub.Paced(promptly, all),
			wake.WhenChanged(func(before, after *fleet.ClusterBundle) bool { return before.Generation != after.Generation }),
		).
		Watches(&fleet.ClusterBundle{}, hub.Paced(eventually, itsBundle)).
		Watches(&addonv1beta1.ManagedClusterAddOn{}, hub.Paced(eventually, itsBundle), wake.WhenChanged(func(before, after *addonv1beta1.ManagedClusterAddOn) bool {
			return before.Generation != after.Generation || removal.Changed(before, after) || state.Owner.Differs(before, after)
		})).
		Watches(&addonv1beta1.ClusterManagementAddOn{}, hub.Paced(eventually, all)).
		Watches(&clusterv1.ManagedCluster{}, hub.Paced(eventually, all), placements.ClusterChanged(ctx)).
		Watches(&clusterv1beta1.Placement{}, hub.Paced(promptly, all)).
		Watches(&clusterv1beta1.PlacementDecision{}, hub.Paced(eventually, all))
	b = placement.WatchBounds(b, hub.Paced(promptly, all))
	for _, kind := range revision.Kinds() {
		b = b.Watches(revision.Served(kind), hub.Paced(promptly, all))
	}
	if err := b.Complete(control.Quietly(acrossFleet.reconcile)); err != nil {
		return err
	}

	onCluster := &clusterReconciler{resolver: configs, verdicts: verdicts, clusterAPI: clusterAPI}
	bundlesOf := func(ctx context.Context, cluster string) []ctrl.Request {
		return hub.Requests(ctx, &fleet.ClusterBundleList{}, client.InNamespace(cluster))
	}
	ofItsCluster := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []ctrl.Request {
		return bundlesOf(ctx, cmp.Or(object.GetNamespace(), object.GetName()))
	})
	return clusterAPI.WatchFacts(hub.Controller("clusterbundle"), bundlesOf).
		For(&fleet.ClusterBundle{}).
		WatchesRawSource(verdicts.Source()).
		Watches(&addonv1beta1.ManagedClusterAddOn{}, ofItsCluster).
		Watches(&workv1.ManifestWork{}, ofItsCluster).
		Watches(&addonv1beta1.ClusterManagementAddOn{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request {
			return bundlesOf(ctx, metav1.NamespaceAll)
		}), wake.WhenChanged(func(_, _ *addonv1beta1.ClusterManagementAddOn) bool { return false })).
		Watches(&clusterv1.ManagedCluster{}, ofItsCluster).
		Complete(control.Quietly(onCluster.reconcile))
}
