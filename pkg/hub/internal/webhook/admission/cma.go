package admission

import (
	"context"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// checkCMA holds an author who does not administer the fleet to the add-ons of their own namespaces.
// A ClusterManagementAddOn has no namespace, so Kubernetes' own rights cannot tell one team's from another's.
func (h handler) checkCMA(ctx context.Context, c change[addonv1beta1.ClusterManagementAddOn]) ([]right, error) {
	rights := rightsToUse(c, revision.NamedBy)
	fleetWide := administer(metav1.NamespaceAll, "write an add-on that does not come from a package of one's own")
	if administers, err := h.holds(ctx, c.by.UserInfo, fleetWide); administers || err != nil {
		return rights, err
	}

	configs := revision.NamedBy(c.after)
	placements := c.after.Spec.InstallStrategy.Placements
	if !hasPackage(configs) || c.before != nil && !hasPackage(revision.NamedBy(c.before)) {
		return []right{fleetWide}, nil
	}
	if c.before != nil {
		configs = append(configs, revision.NamedBy(c.before)...)
		placements = slices.Concat(placements, c.before.Spec.InstallStrategy.Placements)
	} else {
		// Clusters may still run an add-on of this name, whose ClusterManagementAddOn was deleted.
		var running addonv1beta1.ManagedClusterAddOnList
		if err := h.live.List(ctx, &running, client.MatchingFields{"metadata.name": c.after.Name}); err != nil {
			return nil, err
		}
		for i := range running.Items {
			admitted, err := state.AdmittedRevision.ReadOrZero(&running.Items[i])
			if err != nil {
				return nil, err
			}
			own := fleetConfigs(&admitted)
			if !hasPackage(own) {
				return []right{fleetWide}, nil
			}
			configs = append(configs, own...)
		}
	}
	return append(rights, rightsToOwn(configs, placements)...), nil
}

func hasPackage(configs []addonv1beta1.AddOnConfig) bool {
	return slices.ContainsFunc(configs, func(c addonv1beta1.AddOnConfig) bool { return c.ConfigGroupResource == revision.Packages() })
}

// fleetConfigs are a revision's configs without the cluster's overlay.
func fleetConfigs(r *state.Revision) (configs []addonv1beta1.AddOnConfig) {
	for _, c := range r.Configs {
		if !c.Overlay {
			configs = append(configs, c.AddOnConfig)
		}
	}
	return configs
}

// rightsToOwn asks for the right to edit each package and Placement. A Placement reaches only the sets that are bound to its namespace.
func rightsToOwn(configs []addonv1beta1.AddOnConfig, placements []addonv1beta1.PlacementStrategy) (rights []right) {
	add := func(attributes authorizationv1.ResourceAttributes, purpose string) {
		if needed := (right{attributes, purpose}); !slices.Contains(rights, needed) {
			rights = append(rights, needed)
		}
	}
	for _, config := range configs {
		if config.ConfigGroupResource == ocm.Templates() {
			config.Namespace = ""
		}
		if config.ConfigGroupResource != ocm.DeploymentConfigs() {
			add(authorizationv1.ResourceAttributes{Verb: "update", Group: config.Group, Resource: config.Resource, Namespace: config.Namespace, Name: config.Name},
				"write the add-on that comes from this config")
		}
	}
	for _, p := range placements {
		add(authorizationv1.ResourceAttributes{Verb: "update", Group: clusterv1beta1.GroupName, Resource: "placements", Namespace: p.Namespace, Name: p.Name},
			"write an add-on that follows this Placement")
	}
	return rights
}
