package diff

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/fleet/desired"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// target is what a cluster is to get from an add-on.
type target struct {
	desired.AddOn
	// unreadable is why its ManagedClusterAddOn does not say.
	unreadable error
	// held means that no Placement selects the cluster, though one may yet.
	held bool
}

type targets map[client.ObjectKey]*target

func newTarget(addOn desired.AddOn, unreadable error) *target {
	return &target{AddOn: addOn, unreadable: unreadable}
}

// external means that a manager of its own renders the add-on.
func (t *target) external() bool {
	return !t.held && !t.Rendered()
}

func (p *previewer) targets() (before, after targets) {
	for _, name := range slices.Sorted(maps.Keys(p.after.cmas)) {
		if cma := p.after.cmas[name]; cma != p.before.cmas[name] {
			for _, placement := range revision.PlacementsOf(cma) {
				if _, decided := p.after.selected[placement.PlacementRef]; !decided {
					p.notPreviewed("Placement %s/%s has no decisions yet, so the clusters that it gives %s are not shown", placement.Namespace, placement.Name, name)
				}
			}
		}
	}
	before = p.fleet.targets(p.before)
	after = p.fleet.targets(p.after)
	for key, addOn := range p.after.addOns {
		if addOn != p.before.addOns[key] && p.after.cmas[key.Name] == nil {
			p.notPreviewed("ManagedClusterAddOn %s has no ClusterManagementAddOn", key)
		}
	}
	p.followBundles(p.before, before)
	p.followBundles(p.after, after)
	p.followSelection(after)
	return before, after
}

// targets follows the hub's rules for which cluster has which add-on, as they stand once all rollouts are over.
func (c clusters) targets(s *hubState) targets {
	selected := map[addonv1beta1.PlacementRef]sets.Set[string]{}
	for ref, names := range s.selected {
		selected[ref] = sets.New(names...)
	}
	all := targets{}
	for _, cma := range s.cmas {
		for _, cluster := range c.byName {
			key := client.ObjectKey{Namespace: cluster.Name, Name: cma.Name}
			home := desired.Placement(cma, func(ref addonv1beta1.PlacementRef) bool { return selected[ref].Has(cluster.Name) })
			switch addOn := s.addOns[key]; {
			case addOn == nil && home != nil && ocm.HasNamespace(cluster):
				all[key] = newTarget(desired.Of(cma, cluster.Name, home, nil))
			case addOn != nil && addOn.DeletionTimestamp == nil:
				if t := c.targetOf(s, addOn, cma, home); t != nil {
					all[key] = t
				}
			}
		}
	}
	return all
}

// targetOf is nil for an add-on that is to go. home is the Placement that selects its cluster, or nil.
func (c clusters) targetOf(
	s *hubState,
	addOn *addonv1beta1.ManagedClusterAddOn,
	cma *addonv1beta1.ClusterManagementAddOn,
	home *addonv1beta1.PlacementStrategy,
) *target {
	admitted, unreadable := state.AdmittedRevision.Read(addOn)
	dropped := home == nil && state.Owner.Of(addOn) == state.OwnerPlacement && revision.ByPlacements(cma)
	if !dropped || unreadable != nil {
		return newTarget(desired.Of(cma, addOn.Namespace, home, addOn))
	}
	inDoubt := false
	for _, placement := range revision.PlacementsOf(cma) {
		if slices.Contains(s.ruledOut[placement.PlacementRef], addOn.Namespace) {
			continue
		}
		// A Placement drops a cluster that is away, and takes it back when it returns.
		if admitted != nil && admitted.From == desired.PlacementName(&placement) {
			home = &placement
		}
		_, decided := s.selected[placement.PlacementRef]
		inDoubt = inDoubt || !decided || !ocm.Available(c.byName[addOn.Namespace])
	}
	switch {
	case home != nil:
		return newTarget(desired.Of(cma, addOn.Namespace, home, addOn))
	case inDoubt:
		return &target{held: true}
	}
	return nil
}
