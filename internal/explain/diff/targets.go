package diff

import (
	"cmp"
	"maps"
	"slices"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// target is what a cluster is to get from an add-on.
type target struct {
	// configs are the effective ones, and mirrors those of a bundle.
	configs []addonv1beta1.AddOnConfig
	mirrors *revision.Config
	// external means that a manager of its own renders it.
	external bool
	// held means that no Placement selects the cluster, though one may yet.
	held bool
}

type targets map[client.ObjectKey]*target

func newTarget(definition *addonv1beta1.ClusterManagementAddOn, placed, own []addonv1beta1.AddOnConfig) *target {
	return &target{configs: revision.Effective(definition.Spec.DefaultConfigs, placed, own), external: !revision.Rendered(definition, own...)}
}

func (p *previewer) targets() (before, after targets) {
	for _, name := range slices.Sorted(maps.Keys(p.after.definitions)) {
		if definition := p.after.definitions[name]; definition != p.before.definitions[name] {
			for _, placement := range revision.PlacementsOf(definition) {
				if _, decided := p.after.selected[placement.PlacementRef]; !decided {
					p.notPreviewed("Placement %s/%s has no decisions yet, so the clusters that it gives %s are not shown", placement.Namespace, placement.Name, name)
				}
			}
		}
	}
	before, after = p.fleet.targets(p.before), p.fleet.targets(p.after)
	for key, addOn := range p.after.addOns {
		if addOn != p.before.addOns[key] && p.after.definitions[key.Name] == nil {
			p.notPreviewed("ManagedClusterAddOn %s has no ClusterManagementAddOn", key)
		}
	}
	p.followBundles(p.before, before)
	p.followBundles(p.after, after)
	p.followSelection(after)
	return before, after
}

// targets follows the hub's rules for which cluster has which add-on, as they stand once all rollouts are over.
func (c clusters) targets(s *state) targets {
	all, homes := targets{}, map[client.ObjectKey]*addonv1beta1.PlacementStrategy{}
	for name, definition := range s.definitions {
		for _, placement := range revision.PlacementsOf(definition) {
			for _, cluster := range s.selected[placement.PlacementRef] {
				homes[client.ObjectKey{Namespace: cluster, Name: name}] = &placement // The last Placement wins.
			}
		}
	}
	for key, home := range homes {
		if cluster := c.byName[key.Namespace]; s.addOns[key] == nil && cluster != nil && ocm.HasNamespace(cluster) {
			all[key] = newTarget(s.definitions[key.Name], home.Configs, nil)
		}
	}
	for key, addOn := range s.addOns {
		if definition := s.definitions[key.Name]; definition != nil && addOn.DeletionTimestamp == nil && c.byName[key.Namespace] != nil {
			if t := c.targetOf(s, addOn, definition, homes[key]); t != nil {
				all[key] = t
			}
		}
	}
	return all
}

// targetOf is nil for an add-on that is to go. home is the Placement that selects its cluster, or nil.
func (c clusters) targetOf(s *state, addOn *addonv1beta1.ManagedClusterAddOn, definition *addonv1beta1.ClusterManagementAddOn, home *addonv1beta1.PlacementStrategy) *target {
	admitted := revision.Of(addOn, fleet.AnnotationRevision)
	switch owner := addOn.Annotations[fleet.AnnotationOwner]; {
	case owner != "" && owner != fleet.OwnerPlacement:
		home = nil // Its bundle alone configures it.
	case home == nil && owner == fleet.OwnerPlacement && revision.ByPlacements(definition):
		inDoubt := false
		for _, placement := range revision.PlacementsOf(definition) {
			if slices.Contains(s.ruledOut[placement.PlacementRef], addOn.Namespace) {
				continue
			}
			// A Placement drops a cluster that is away, and takes it back when it returns.
			if admitted != nil && admitted.From == placement.Namespace+"/"+placement.Name {
				home = &placement
			}
			_, decided := s.selected[placement.PlacementRef]
			inDoubt = inDoubt || !decided || !ocm.Available(c.byName[addOn.Namespace])
		}
		if home == nil && inDoubt {
			return &target{held: true}
		} else if home == nil {
			return nil
		}
	}
	t := newTarget(definition, cmp.Or(home, &addonv1beta1.PlacementStrategy{}).Configs, addOn.Spec.Configs)
	t.mirrors = admitted.Inline()
	return t
}
