package deliver

import (
	"context"
	"maps"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/addonaccess"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/contentstore"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/refwatch"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/renderqueue"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/snapshot"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/driver"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/gardener/garden"
)

// Parts are what the add-on controller works with.
type Parts struct {
	Store        *snapshot.Store
	Verdicts     *driver.Verdicts
	Access       *addonaccess.Service
	Sandbox      *sandbox.Sandbox
	Gardens      *garden.Pool
	MaxWorkBytes int
	// RequireSealing keeps Secrets from agents that cannot open sealed ones.
	RequireSealing bool
}

// SetUp adds the controllers for add-ons and for their labels on clusters.
func SetUp(ctx context.Context, hub *control.Hub, parts Parts) error {
	key, err := loadHashKey(ctx, hub.Live)
	if err != nil {
		return err
	}
	r := reconciler{
		Parts:    parts,
		hub:      hub,
		key:      key,
		charts:   renderqueue.NewService(hub, parts.Sandbox),
		watcher:  refwatch.NewWatcher(hub),
		contents: contentstore.New(hub, key.contentName),
		variety:  newVariety(),
		written:  cache.NewExpiring(),
	}
	lackingContent := make(chan event.GenericEvent)
	if err := r.contents.SetUpSweeper(lackingContent); err != nil {
		return err
	}
	addOnOfWork := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, work client.Object) []ctrl.Request {
		return wake.Request(work.GetNamespace(), work.GetLabels()[addonv1beta1.AddonLabelKey])
	})
	addOns := func(ctx context.Context, selector client.ListOption) []ctrl.Request {
		return hub.Requests(ctx, &addonv1beta1.ManagedClusterAddOnList{}, selector)
	}
	if err := hub.Controller("addon").
		For(&addonv1beta1.ManagedClusterAddOn{}).
		WatchesRawSource(parts.Verdicts.Source()).
		WatchesRawSource(parts.Access.Deletions()).
		WatchesRawSource(r.charts.Source()).
		WatchesRawSource(r.watcher.Source()).
		WatchesRawSource(source.Channel(lackingContent, addOnOfWork)).
		Watches(&workv1.ManifestWork{}, addOnOfWork).
		Watches(&rbacv1.RoleBinding{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, binding client.Object) []ctrl.Request {
			addOn := addonaccess.AddOnOf(binding)
			return wake.Request(addOn.Namespace, addOn.Name)
		})).
		Watches(&addonv1beta1.ClusterManagementAddOn{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, cma client.Object) []ctrl.Request {
			return addOns(ctx, control.AddOnsNamed(cma.GetName()))
		}), wake.WhenChanged(func(before, after *addonv1beta1.ClusterManagementAddOn) bool {
			return before.Generation != after.Generation || state.PreDeleteTimeout.Differs(before, after) || removal.Changed(before, after)
		})).
		Watches(&fleet.Bundle{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, bundle client.Object) []ctrl.Request {
			return addOns(ctx, control.AddOnsOf(client.ObjectKeyFromObject(bundle)))
		}), wake.WhenChanged(func(before, after *fleet.Bundle) bool { return removal.Changed(before, after) })).
		Watches(&clusterv1.ManagedCluster{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, cluster client.Object) []ctrl.Request {
			return addOns(ctx, client.InNamespace(cluster.GetName()))
		}), wake.WhenChanged(bearsOnDelivery)).
		Complete(control.Quietly(r.reconcile)); err != nil {
		return err
	}
	// The delay lets add-ons that come up together share a write.
	return hub.Controller("addonlabels").
		For(&clusterv1.ManagedCluster{}).
		Watches(&addonv1beta1.ManagedClusterAddOn{}, wake.Gathered(2*time.Second, func(_ context.Context, addOn client.Object) []ctrl.Request {
			return wake.Request("", addOn.GetNamespace())
		})).
		Complete(control.Quietly(r.labelCluster))
}

// bearsOnDelivery reports whether a change to a cluster can change what its add-ons deliver or report.
func bearsOnDelivery(before, after *clusterv1.ManagedCluster) bool {
	return ocm.Lost(before) != ocm.Lost(after) ||
		ocm.Available(before) != ocm.Available(after) ||
		before.Spec.HubAcceptsClient != after.Spec.HubAcceptsClient ||
		!maps.Equal(before.Annotations, after.Annotations) ||
		before.Status.Version != after.Status.Version ||
		seal.TrustOf(before).Unable != seal.TrustOf(after).Unable ||
		seal.TrustOf(before).OpensFields != seal.TrustOf(after).OpensFields ||
		content.AbilityOf(before) != content.AbilityOf(after) ||
		join.Claimed(before) != join.Claimed(after) ||
		!before.DeletionTimestamp.Equal(after.DeletionTimestamp)
}
