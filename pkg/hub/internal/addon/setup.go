package addon

import (
	"context"
	"errors"

	"k8s.io/utils/lru"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/espalier-fleet/espalier/internal/ocm"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

const (
	byAddOn  = "addOn"
	byConfig = "config"
)

// SetUp adds the add-on controller.
func SetUp(ctx context.Context, hub *control.Hub, maxWorkBytes int) error {
	key, err := loadHashKey(ctx, hub.Live)
	if err := errors.Join(err,
		control.Index(ctx, hub, &workv1.ManifestWork{}, byAddOn, func(w *workv1.ManifestWork) []string { return []string{w.Labels[addonv1beta1.AddonLabelKey]} }),
		control.Index(ctx, hub, &addonv1beta1.ManagedClusterAddOn{}, byAddOn, func(a *addonv1beta1.ManagedClusterAddOn) []string { return []string{a.Name} }),
		control.Index(ctx, hub, &addonv1beta1.ManagedClusterAddOn{}, byConfig, func(a *addonv1beta1.ManagedClusterAddOn) []string { return configKeys(a.Spec.Configs) }),
		control.Index(ctx, hub, &addonv1beta1.ClusterManagementAddOn{}, byConfig, func(d *addonv1beta1.ClusterManagementAddOn) []string { return configKeys(d.Spec.DefaultConfigs) }),
	); err != nil {
		return err
	}
	const knownConfigs = 1024
	r := reconciler{hub: hub, contents: &contents{hub: hub, known: lru.New(knownConfigs)}, key: key, maxWorkBytes: maxWorkBytes}
	addOns := func(ctx context.Context, selector client.ListOption) []ctrl.Request {
		return hub.Requests(ctx, &addonv1beta1.ManagedClusterAddOnList{}, selector)
	}
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})

	b := hub.Controller("addon").
		For(&addonv1beta1.ManagedClusterAddOn{}).
		Watches(&workv1.ManifestWork{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, work client.Object) []ctrl.Request {
			return control.Request(work.GetNamespace(), work.GetLabels()[addonv1beta1.AddonLabelKey])
		})).
		Watches(&addonv1beta1.ClusterManagementAddOn{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, definition client.Object) []ctrl.Request {
			return addOns(ctx, client.MatchingFields{byAddOn: definition.GetName()})
		}), specChanged).
		Watches(&clusterv1.ManagedCluster{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, cluster client.Object) []ctrl.Request {
			return addOns(ctx, client.InNamespace(cluster.GetName()))
		}), control.WhenChanged(func(before, after *clusterv1.ManagedCluster) bool {
			const registries = clusterv1.ClusterImageRegistriesAnnotationKey
			return ocm.Lost(before) != ocm.Lost(after) || before.Spec.HubAcceptsClient != after.Spec.HubAcceptsClient || before.Annotations[registries] != after.Annotations[registries]
		}))
	for resource, kind := range configKinds {
		b = b.Watches(served(kind), handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []ctrl.Request {
			users := client.MatchingFields{byConfig: configKey(addonv1beta1.AddOnConfig{
				ConfigGroupResource: resource,
				ConfigReferent:      addonv1beta1.ConfigReferent{Namespace: object.GetNamespace(), Name: object.GetName()},
			})}
			requests := addOns(ctx, users)
			for _, definition := range hub.Requests(ctx, &addonv1beta1.ClusterManagementAddOnList{}, users) {
				requests = append(requests, addOns(ctx, client.MatchingFields{byAddOn: definition.Name})...)
			}
			return requests
		}), specChanged)
	}
	return b.Complete(control.Quietly(r.reconcile))
}

func configKeys(configs []addonv1beta1.AddOnConfig) []string {
	var keys []string
	for _, c := range effective(configs) {
		keys = append(keys, configKey(c))
	}
	return keys
}
