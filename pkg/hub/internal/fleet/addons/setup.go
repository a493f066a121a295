package addons

import (
	"context"
	"errors"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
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
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/driver"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/placement"
)

const (
	byMember = "member"
	byConfig = "config"
	// A pass looks at all of an add-on's clusters, so their events are gathered:
	// briefly where someone waits for the answer, longer for mere progress.
	promptly, eventually = 50 * time.Millisecond, 500 * time.Millisecond
)

// SetUp adds the controller, and returns where it publishes its verdicts.
func SetUp(ctx context.Context, hub *control.Hub, store *snapshot.Store, placements *placement.Service) (*driver.Verdicts, error) {
	if err := errors.Join(
		control.Index(ctx, hub, &addonv1beta1.ManagedClusterAddOn{}, byConfig, func(a *addonv1beta1.ManagedClusterAddOn) []string { return keys(a.Spec.Configs) }),
		control.Index(ctx, hub, &addonv1beta1.ClusterManagementAddOn{}, byConfig, func(d *addonv1beta1.ClusterManagementAddOn) []string {
			return keys(revision.NamedBy(d))
		}),
		control.Index(ctx, hub, &fleet.ClusterBundle{}, byMember, membersOf),
	); err != nil {
		return nil, err
	}
	r := &reconciler{hub: hub, store: store, placements: placements, driver: &driver.Driver{}}
	itsAddOn := func(_ context.Context, addOn client.Object) []ctrl.Request {
		return wake.Request("", addOn.GetName())
	}
	all := func(ctx context.Context, _ client.Object) []ctrl.Request {
		return hub.Requests(ctx, &addonv1beta1.ClusterManagementAddOnList{})
	}
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	b := hub.Controller("addonfleet").
		For(&addonv1beta1.ClusterManagementAddOn{}, wake.Edited()).
		Watches(&addonv1beta1.ClusterManagementAddOn{}, hub.Paced(eventually, wake.Itself)).
		Watches(&addonv1beta1.ManagedClusterAddOn{}, hub.Paced(promptly, itsAddOn), wake.WhenChanged(func(before, after *addonv1beta1.ManagedClusterAddOn) bool {
			return before.Generation != after.Generation || membership.Offered(before) != membership.Offered(after)
		})).
		Watches(&addonv1beta1.ManagedClusterAddOn{}, hub.Paced(eventually, itsAddOn)).
		Watches(&clusterv1.ManagedCluster{}, hub.Paced(eventually, all), placements.ClusterChanged(ctx)).
		Watches(&clusterv1beta1.Placement{}, hub.Paced(promptly, all)).
		Watches(&clusterv1beta1.PlacementDecision{}, hub.Paced(eventually, all)).
		Watches(&fleet.ClusterBundle{}, hub.Paced(eventually, func(_ context.Context, object client.Object) (requests []ctrl.Request) {
			clusterBundle, _ := object.(*fleet.ClusterBundle)
			for _, addOn := range membersOf(clusterBundle) {
				requests = append(requests, wake.Request("", addOn)...)
			}
			return requests
		}), builder.WithPredicates(predicate.AnnotationChangedPredicate{})).
		Watches(&fleet.Bundle{}, hub.Paced(promptly, all), specChanged).
		Watches(&appsv1.ControllerRevision{}, hub.Paced(eventually, func(_ context.Context, snapshot client.Object) []ctrl.Request {
			return wake.Request("", snapshot.GetLabels()[addonv1beta1.AddonLabelKey])
		}))
	b = placement.WatchBounds(b, hub.Paced(promptly, all))
	for resource, kind := range revision.Kinds() {
		b = b.Watches(revision.Served(kind), handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, config client.Object) []ctrl.Request {
			users := client.MatchingFields{byConfig: state.ConfigKey(addonv1beta1.AddOnConfig{
				ConfigGroupResource: resource,
				ConfigReferent:      addonv1beta1.ConfigReferent{Namespace: config.GetNamespace(), Name: config.GetName()},
			})}
			requests := slices.Concat(
				hub.Requests(ctx, &addonv1beta1.ClusterManagementAddOnList{}, users),
				hub.Requests(ctx, &addonv1beta1.ManagedClusterAddOnList{}, users),
			)
			for i := range requests {
				requests[i].Namespace = ""
			}
			return append(requests, wake.Request("", config.GetName())...) // It may be an overlay.
		}))
	}
	return &r.driver.Verdicts, b.Complete(control.Quietly(r.reconcile))
}

func keys(configs []addonv1beta1.AddOnConfig) []string {
	var all []string
	for _, c := range revision.Effective(configs) {
		all = append(all, state.ConfigKey(c))
	}
	return all
}
