package control

import (
	"context"
	"errors"

	toolscache "k8s.io/client-go/tools/cache"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
)

// Index lets lists across all namespaces select on field, whose values for an object are given by values. An empty one is left out.
//
// It keys the index as controller-runtime does. That library's own way adds an entry for
// each namespace too, which with a namespace for each cluster weighs as much as the objects.
func Index[T client.Object](ctx context.Context, h *Hub, example T, field string, values func(T) []string) error {
	informer, err := h.manager.GetCache().GetInformer(ctx, example, cache.BlockUntilSynced(false))
	if err != nil {
		return err
	}
	return informer.AddIndexers(toolscache.Indexers{"field:" + field: func(item any) (keys []string, _ error) {
		if object, ok := item.(T); ok {
			for _, value := range values(object) {
				if value != "" {
					keys = append(keys, "__all_namespaces/"+value)
				}
			}
		}
		return keys, nil
	}})
}

const byName, byBundle = "name", "bundle"

func (h *Hub) indexAddOns(ctx context.Context) error {
	return errors.Join(
		Index(ctx, h, &addonv1beta1.ManagedClusterAddOn{}, byName, func(addOn *addonv1beta1.ManagedClusterAddOn) []string { return []string{addOn.Name} }),
		Index(ctx, h, &addonv1beta1.ManagedClusterAddOn{}, byBundle, func(addOn *addonv1beta1.ManagedClusterAddOn) []string {
			bundle, _ := membership.Owner(addOn)
			return []string{bundle.String()}
		}),
	)
}

// AddOnsOf selects the ManagedClusterAddOns that a Bundle owns.
func AddOnsOf(bundle client.ObjectKey) client.ListOption {
	return client.MatchingFields{byBundle: bundle.String()}
}

// AddOnsNamed selects one add-on's ManagedClusterAddOns.
func AddOnsNamed(name string) client.ListOption {
	return client.MatchingFields{byName: name}
}
