package pin

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
)

const byNamedConfig = "named-config"

// configsOf returns what a ClusterManagementAddOn, a ManagedClusterAddOn or a Bundle names.
func configsOf(user client.Object) []addonv1beta1.AddOnConfig {
	switch user := user.(type) {
	case *addonv1beta1.ClusterManagementAddOn:
		return revision.NamedBy(user)
	case *addonv1beta1.ManagedClusterAddOn:
		return user.Spec.Configs
	case *fleet.Bundle:
		return membership.ConfigsOfBundle(user)
	}
	return nil
}

func users() []client.Object {
	return []client.Object{&addonv1beta1.ClusterManagementAddOn{}, &addonv1beta1.ManagedClusterAddOn{}, &fleet.Bundle{}}
}

func indexUsers(ctx context.Context, hub *control.Hub) error {
	var errs []error
	for _, example := range users() {
		errs = append(errs, control.Index(ctx, hub, example, byNamedConfig, func(user client.Object) (keys []string) {
			for _, config := range configsOf(user) {
				if config.Group == fleet.GroupName {
					keys = append(keys, state.ConfigKey(config))
				}
			}
			return keys
		}))
	}
	return errors.Join(errs...)
}

// watchUsers wakes the configs that wait for a user when they may have got one.
func (r reconciler) watchUsers(b *builder.Builder) *builder.Builder {
	itsConfigs := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, user client.Object) (requests []ctrl.Request) {
		// Any config of an add-on's name may be its overlay.
		if _, defines := user.(*addonv1beta1.ClusterManagementAddOn); defines {
			requests = slices.DeleteFunc(r.configs(ctx), func(request ctrl.Request) bool { return request.Name != user.GetName() })
		}
		for _, config := range configsOf(user) {
			if config.ConfigGroupResource == r.resource {
				requests = append(requests, wake.Request(config.Namespace, config.Name)...)
			}
		}
		return requests
	})
	for _, example := range users() {
		b = b.Watches(example, itsConfigs, builder.WithPredicates(predicate.GenerationChangedPredicate{}))
	}
	return b.Watches(&clusterv1.ManagedCluster{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, cluster client.Object) []ctrl.Request {
		return r.configs(ctx, client.InNamespace(cluster.GetName()))
	}), wake.WhenChanged(func(_, _ *clusterv1.ManagedCluster) bool { return false }))
}

func (r reconciler) configs(ctx context.Context, options ...client.ListOption) []ctrl.Request {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(r.kind.GroupVersion().WithKind(r.kind.Kind + "List"))
	return r.hub.Requests(ctx, list, options...)
}

// awaitUser gives a *reason.Outcome unless an add-on or a bundle names the config, or it is an overlay.
func (r reconciler) awaitUser(ctx context.Context, key client.ObjectKey) error {
	config := addonv1beta1.AddOnConfig{ConfigGroupResource: r.resource, ConfigReferent: addonv1beta1.ConfigReferent{Namespace: key.Namespace, Name: key.Name}}
	for _, list := range []client.ObjectList{&addonv1beta1.ClusterManagementAddOnList{}, &fleet.BundleList{}, &addonv1beta1.ManagedClusterAddOnList{}} {
		err := r.hub.Cache.List(ctx, list, client.MatchingFields{byNamedConfig: state.ConfigKey(config)}, client.Limit(1), client.UnsafeDisableDeepCopy)
		if err != nil || meta.LenList(list) > 0 {
			return err
		}
	}
	clusterErr := r.hub.Cache.Get(ctx, client.ObjectKey{Name: key.Namespace}, &clusterv1.ManagedCluster{}, client.UnsafeDisableDeepCopy)
	cmaErr := r.hub.Cache.Get(ctx, client.ObjectKey{Name: key.Name}, &addonv1beta1.ClusterManagementAddOn{}, client.UnsafeDisableDeepCopy)
	if apierrors.IsNotFound(clusterErr) || apierrors.IsNotFound(cmaErr) {
		return reason.Waitf(reason.ChartUnused, "no add-on uses it, so its chart is not fetched: name it in a ClusterManagementAddOn or a Bundle")
	}
	return errors.Join(clusterErr, cmaErr)
}
