package addons

import (
	"context"
	"fmt"
	"slices"
	"time"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// pruneSnapshots deletes those that no cluster runs or may return to, by itself or through a bundle. It returns when to look again.
func (r *reconciler) pruneSnapshots(ctx context.Context, name string, addOns []*addonv1beta1.ManagedClusterAddOn) (time.Duration, error) {
	var list fleet.ClusterBundleList
	if err := r.hub.List(ctx, &list, client.MatchingFields{byMember: name}, client.UnsafeDisableDeepCopy); err != nil {
		return 0, fmt.Errorf("read the bundles of add-on %q: %w", name, err)
	}
	var damaged fleet.ClusterBundleList
	if err := r.hub.List(ctx, &damaged, client.MatchingFields{byMember: anyMember}, client.UnsafeDisableDeepCopy); err != nil {
		return 0, fmt.Errorf("read the bundles of add-on %q: %w", name, err)
	}
	inUse, known := revisionsInUse(name, addOns, slices.Concat(list.Items, damaged.Items))
	if !known {
		return 0, nil
	}
	return r.store.Prune(ctx, name, inUse)
}

// revisionsInUse reports false if a revision is unreadable, for that may need any snapshot. Its own object's status names it.
func revisionsInUse(name string, addOns []*addonv1beta1.ManagedClusterAddOn, clusterBundles []fleet.ClusterBundle) ([]*state.Revision, bool) {
	var inUse []*state.Revision
	for _, addOn := range addOns {
		revisions, err := state.RevisionsOf(addOn)
		if err != nil {
			return nil, false
		}
		inUse = append(inUse, revisions.InUse()...)
	}
	for i := range clusterBundles {
		configs, err := bundledConfigs(&clusterBundles[i])
		if err != nil {
			return nil, false
		}
		ofOthers := func(c state.PinnedConfig) bool { return c.AddOn != name }
		inUse = append(inUse, &state.Revision{Configs: slices.DeleteFunc(configs, ofOthers)})
	}
	return inUse, true
}

func bundledConfigs(clusterBundle *fleet.ClusterBundle) ([]state.PinnedConfig, error) {
	revisions, err := state.RevisionsOf(clusterBundle)
	var configs []state.PinnedConfig
	for _, r := range revisions.InUse() {
		configs = append(configs, r.Configs...)
	}
	return configs, err
}

// anyMember is no add-on's name. It stands for the members of a ClusterBundle whose revision is unreadable.
const anyMember = "*"

// membersOf names the add-ons whose snapshots a ClusterBundle needs.
func membersOf(clusterBundle *fleet.ClusterBundle) []string {
	configs, err := bundledConfigs(clusterBundle)
	if err != nil {
		return []string{anyMember}
	}
	var addOns []string
	for _, c := range configs {
		addOns = append(addOns, c.AddOn)
	}
	return slices.Compact(addOns)
}
