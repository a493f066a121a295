package addons

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/snapshot"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/placement"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/staging"
)

// gather sorts clusters into scopes, of which the last is for those under no
// Placement.
func (r *reconciler) gather(ctx context.Context, definition *addonv1beta1.ClusterManagementAddOn, addOns map[string]*addonv1beta1.ManagedClusterAddOn) (scopes []*scope, err error) {
	home, resolver := map[string]*scope{}, r.store.NewResolver()
	for _, strategy := range revision.PlacementsOf(definition) {
		s := &scope{strategy: strategy, Scope: staging.Scope{Strategy: strategy.RolloutStrategy}}
		if s.View, err = r.placements.Read(ctx, strategy.Namespace, strategy.Name); err != nil {
			return nil, err
		}
		plain := member{Member: staging.Member{Cluster: &clusterv1.ManagedCluster{}}}
		if err := resolve(ctx, resolver, definition, s, &plain); err != nil {
			return nil, err
		}
		s.Base = plain.Desired
		for cluster := range s.View.Selected {
			home[cluster] = s // The last Placement wins.
		}
		scopes = append(scopes, s)
	}
	rest := &scope{}
	for cluster := range addOns {
		if home[cluster] == nil {
			home[cluster] = rest
		}
	}

	for _, name := range slices.Sorted(maps.Keys(home)) {
		s, m := home[name], &member{Member: staging.Member{Cluster: &clusterv1.ManagedCluster{}}, addOn: addOns[name]}
		if err := r.hub.Cache.Get(ctx, client.ObjectKey{Name: name}, m.Cluster, client.UnsafeDisableDeepCopy); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("read cluster %q: %w", name, err)
		}
		if m.Cluster.Name == "" || m.Cluster.DeletionTimestamp != nil || m.addOn != nil && m.addOn.DeletionTimestamp != nil || m.addOn == nil && !ocm.HasNamespace(m.Cluster) {
			continue
		}
		m.Seat, m.selected = s.View.Selected[name]
		if m.addOn != nil {
			if m.selected && membership.Offered(m.addOn) && m.addOn.Annotations[fleet.AnnotationOwner] != fleet.OwnerPlacement {
				if m.addOn, err = r.inherit(ctx, m.addOn); err != nil {
					return nil, err
				}
			}
			m.recall()
			if _, bundled := membership.Owner(m.addOn); bundled {
				m.Desired, rest.bundled = m.Admitted, append(rest.bundled, m)
				continue
			}
			r.settleMembership(ctx, m, s, scopes, definition)
		}
		if err := resolve(ctx, resolver, definition, s, m); err != nil {
			return nil, err
		}
		s.members, s.Members = append(s.members, m), append(s.Members, &m.Member)
	}
	return append(scopes, rest), nil
}

// settleMembership holds an add-on where a Placement may yet select its cluster, and says why if none will.
func (r *reconciler) settleMembership(ctx context.Context, m *member, home *scope, scopes []*scope, definition *addonv1beta1.ClusterManagementAddOn) {
	placed := m.addOn.Annotations[fleet.AnnotationOwner] == fleet.OwnerPlacement
	keeps := m.selected || !placed || !revision.ByPlacements(definition)
	var causes []string
	// A later Placement would win, so while one might still claim the cluster its configs must not change.
	for _, s := range scopes[slices.Index(scopes, home)+1:] {
		absence := staging.AbsenceOf(ctx, s.View, m.Cluster, m.addOn, r.hub.Clock.Now())
		uncertain := absence.Standing == placement.Uncertain
		cameFromIt := m.Admitted == nil || m.Admitted.From == placementName(s)
		switch {
		case absence.RulesOut():
			if cameFromIt {
				causes = append(causes, absence.Cause)
			}
			continue
		case uncertain && s.View.Problem == "" && !cameFromIt:
			continue // A fact that the cluster may never have had gives this Placement no hold on it.
		}
		keeps = true
		m.inDoubt = m.inDoubt || uncertain && !m.selected
		if placed && !m.selected || m.Admitted != nil && (!uncertain || cameFromIt) {
			m.Held = true
			m.Doubt = cmp.Or(m.Doubt, absence.Cause)
		}
	}
	if !keeps {
		m.unwanted = cmp.Or(strings.Join(causes, " and "), "no Placement of its ClusterManagementAddOn selects the cluster any more")
		m.Held = true
		m.Doubt = m.unwanted
	}
}

func placementName(s *scope) string {
	if s.strategy.Name == "" {
		return ""
	}
	return s.strategy.Namespace + "/" + s.strategy.Name
}

// resolve sets the revision that a member's configs give.
func resolve(ctx context.Context, resolver snapshot.Resolver, definition *addonv1beta1.ClusterManagementAddOn, s *scope, m *member) error {
	var own []addonv1beta1.AddOnConfig
	if m.addOn != nil {
		own = revision.Effective(m.addOn.Spec.Configs)
	}
	resolved, err := resolver.Resolve(ctx, definition, m.Cluster.Name, s.strategy.Configs, own)
	if m.Own, m.Unhashed = len(own) > 0 || resolved.Overlaid, resolved.Unhashed; err != nil {
		m.Fault, err = reason.Split(err)
		return err
	}
	m.Desired, resolved.From = resolved.Revision, placementName(s)
	if m.Admitted != nil && membership.Of(m.addOn).Withheld == m.Desired.ID() {
		m.Desired, m.Own = m.Admitted, true
		return nil
	}
	// What a bundle left behind keeps its mirrors, without which its images might not be had.
	if mirrors := m.Admitted.Inline(); mirrors != nil && m.Desired.Stored {
		m.Desired.Configs, m.Own = append(m.Desired.Configs, *mirrors), true
	}
	return nil
}
