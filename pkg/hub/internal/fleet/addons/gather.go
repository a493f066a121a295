package addons

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/fleet/desired"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/placement"
)

// gather sorts clusters into scopes, of which the last is for those under no Placement.
func (r *reconciler) gather(
	ctx context.Context,
	cma *addonv1beta1.ClusterManagementAddOn,
	addOns map[string]*addonv1beta1.ManagedClusterAddOn,
) ([]*scope, error) {
	hash := r.store.Hasher(ctx)
	scopes, err := r.readPlacements(ctx, cma, hash)
	if err != nil {
		return nil, err
	}
	rest := &scope{}
	names := sets.KeySet(addOns)
	byPlacement := map[addonv1beta1.PlacementRef]*scope{}
	for _, s := range scopes {
		byPlacement[s.placement.PlacementRef] = s
		names.Insert(slices.Collect(maps.Keys(s.view.Selected))...)
	}

	for _, name := range sets.List(names) {
		m, err := r.readMember(ctx, name, addOns[name])
		if err != nil {
			return nil, err
		}
		if m == nil {
			continue
		}
		home := rest
		if placement := desired.Placement(cma, func(ref addonv1beta1.PlacementRef) bool { return byPlacement[ref].selects(name) }); placement != nil {
			home = byPlacement[placement.PlacementRef]
		}
		m.Seat, m.selected = home.view.Selected[name]
		if m.selected && m.addOn != nil && membership.Offered(m.addOn) && state.Owner.Of(m.addOn) != state.OwnerPlacement {
			m.addOn, err = r.inherit(ctx, m.addOn)
			if _, err := reason.Split(err); err != nil {
				return nil, err
			}
		}
		m.recall()
		if m.bystander {
			rest.bystanders = append(rest.bystanders, m)
			continue
		}
		if m.addOn != nil {
			r.settleMembership(ctx, m, home, scopes, cma)
		}
		if err := m.resolve(cma, home.placement, hash); err != nil {
			return nil, err
		}
		home.members = append(home.members, m)
		home.Members = append(home.Members, &m.Member)
	}
	return append(scopes, rest), nil
}

func (r *reconciler) readPlacements(ctx context.Context, cma *addonv1beta1.ClusterManagementAddOn, hash desired.Hasher) ([]*scope, error) {
	var scopes []*scope
	for _, strategy := range revision.PlacementsOf(cma) {
		view, err := r.placements.Read(ctx, strategy.Namespace, strategy.Name)
		if err != nil {
			return nil, err
		}
		plain := member{Member: rollout.Member{Cluster: &clusterv1.ManagedCluster{}}}
		if err := plain.resolve(cma, &strategy, hash); err != nil {
			return nil, err
		}
		scopes = append(scopes, &scope{
			Scope:     rollout.Scope{Strategy: strategy.RolloutStrategy, GroupSize: view.GroupSize, Problem: view.Problem, Base: plain.Desired},
			placement: &strategy,
			view:      view,
		})
	}
	return scopes, nil
}

// readMember returns nil for a cluster that is going, or that cannot have the add-on yet. addOn may be nil.
func (r *reconciler) readMember(ctx context.Context, name string, addOn *addonv1beta1.ManagedClusterAddOn) (*member, error) {
	cluster := &clusterv1.ManagedCluster{}
	if err := r.hub.Cache.Get(ctx, client.ObjectKey{Name: name}, cluster, client.UnsafeDisableDeepCopy); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("read cluster %q: %w", name, err)
	}
	switch {
	case cluster.Name == "" || cluster.DeletionTimestamp != nil:
		return nil, nil
	case addOn == nil && !ocm.HasNamespace(cluster), addOn != nil && addOn.DeletionTimestamp != nil:
		return nil, nil
	}
	return &member{Member: rollout.Member{Cluster: cluster}, addOn: addOn}, nil
}

// settleMembership holds an add-on where a Placement may yet select its cluster, and says why if none will.
func (r *reconciler) settleMembership(ctx context.Context, m *member, home *scope, scopes []*scope, cma *addonv1beta1.ClusterManagementAddOn) {
	placed := state.Owner.Of(m.addOn) == state.OwnerPlacement
	keeps := m.selected || !placed || !revision.ByPlacements(cma)
	var causes []string
	// A later Placement would win, so while one might still claim the cluster its configs must not change.
	for _, s := range scopes[slices.Index(scopes, home)+1:] {
		absence := s.view.AbsenceOf(ctx, m.Cluster, m.addOn, r.hub.Clock.Now())
		uncertain := absence.Standing == placement.Uncertain
		cameFromIt := m.Admitted == nil || m.Admitted.From == desired.PlacementName(s.placement)
		switch {
		case absence.RulesOut():
			if cameFromIt {
				causes = append(causes, absence.Cause)
			}
			continue
		case uncertain && s.view.Problem == "" && !cameFromIt:
			continue // A fact that the cluster may never have had gives this Placement no hold on it.
		}
		keeps = true
		m.inDoubt = m.inDoubt || uncertain && !m.selected
		if placed && !m.selected || m.Admitted != nil && (!uncertain || cameFromIt) {
			m.HoldUnselected(absence.Cause)
		}
	}
	if !keeps {
		m.unwanted = cmp.Or(strings.Join(causes, " and "), "no Placement of its ClusterManagementAddOn selects the cluster any more")
		m.Held = nil
		m.HoldUnselected(m.unwanted)
	}
}
