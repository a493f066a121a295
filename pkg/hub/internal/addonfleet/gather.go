package addonfleet

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/revision"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/placement"
)

func placementsOf(definition *addonv1beta1.ClusterManagementAddOn) []addonv1beta1.PlacementStrategy {
	if definition.Spec.InstallStrategy.Type != addonv1beta1.AddonInstallStrategyPlacements || revision.SelfManaged(definition) {
		return nil
	}
	return definition.Spec.InstallStrategy.Placements
}

// gather sorts clusters into scopes, of which the last is for those under no
// Placement. It also returns the clusters that the Placements no longer want.
func (r *reconciler) gather(ctx context.Context, definition *addonv1beta1.ClusterManagementAddOn, addOns map[string]*addonv1beta1.ManagedClusterAddOn) (scopes []*scope, unwanted []string, err error) {
	home := map[string]*scope{}
	for _, strategy := range placementsOf(definition) {
		s := &scope{strategy: strategy}
		if s.view, err = r.placements.Read(ctx, strategy.Namespace, strategy.Name); err != nil {
			return nil, nil, err
		}
		plain := member{cluster: &clusterv1.ManagedCluster{}}
		if err := r.resolve(ctx, definition, s, &plain); err != nil {
			return nil, nil, err
		}
		s.base = plain.desired
		for cluster := range s.view.Selected {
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
		s, m := home[name], &member{cluster: &clusterv1.ManagedCluster{}, addOn: addOns[name]}
		if err := r.hub.Cache.Get(ctx, client.ObjectKey{Name: name}, m.cluster, client.UnsafeDisableDeepCopy); client.IgnoreNotFound(err) != nil {
			return nil, nil, fmt.Errorf("read cluster %q: %w", name, err)
		}
		if m.cluster.Name == "" || m.cluster.DeletionTimestamp != nil || m.addOn != nil && m.addOn.DeletionTimestamp != nil || m.addOn == nil && !hasNamespace(m.cluster) {
			continue
		}
		m.seat, m.selected = s.view.Selected[name]
		if m.addOn != nil {
			m.own = revision.Effective(m.addOn.Spec.Configs)
			m.admitted, m.lastGood = revision.Of(m.addOn, fleet.AnnotationRevision), revision.Of(m.addOn, fleet.AnnotationLastGoodRevision)
			if !r.settleMembership(ctx, m, s, scopes, definition) {
				unwanted, m.held = append(unwanted, name), true
			}
		}
		if err := r.resolve(ctx, definition, s, m); err != nil {
			return nil, nil, err
		}
		s.members = append(s.members, m)
	}
	return append(scopes, rest), unwanted, nil
}

func hasNamespace(cluster *clusterv1.ManagedCluster) bool {
	return cluster.Spec.HubAcceptsClient && meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionHubAccepted)
}

// settleMembership reports whether a cluster keeps its add-on, and holds it where its Placement is in doubt.
func (r *reconciler) settleMembership(ctx context.Context, m *member, home *scope, scopes []*scope, definition *addonv1beta1.ClusterManagementAddOn) (keeps bool) {
	placed := m.addOn.Annotations[fleet.AnnotationOwner] == fleet.OwnerPlacement
	shielded := placement.Unhealthy(m.cluster) || m.addOn.Annotations[fleet.AnnotationHeld] != ""
	// A later Placement would win, so while one might still claim the cluster its configs must not change.
	for _, s := range scopes[slices.Index(scopes, home)+1:] {
		standing := s.view.Standing(ctx, m.cluster, r.hub.Clock.Now())
		if standing == placement.Excluded || standing == placement.Outranked && !shielded {
			continue
		}
		keeps = true
		if placed && !m.selected || m.admitted != nil && (s.view.Problem == "" || m.admitted.From == placementName(s)) {
			m.held, m.doubt = true, cmp.Or(m.doubt, s.view.Problem)
		}
	}
	return keeps || m.selected || !placed || definition.Spec.InstallStrategy.Type != addonv1beta1.AddonInstallStrategyPlacements || revision.SelfManaged(definition)
}

func placementName(s *scope) string {
	if s.strategy.Name == "" {
		return ""
	}
	return s.strategy.Namespace + "/" + s.strategy.Name
}

// resolve sets the revision that a member's configs give.
func (r *reconciler) resolve(ctx context.Context, definition *addonv1beta1.ClusterManagementAddOn, s *scope, m *member) (err error) {
	desired := &revision.Revision{Stored: revision.Rendered(definition, m.own...), From: placementName(s)}
	effective := revision.Effective(definition.Spec.DefaultConfigs, s.strategy.Configs, m.own)
	if !desired.Stored {
		for _, reference := range effective {
			c := revision.Config{AddOnConfig: reference}
			if !slices.Contains(m.own, reference) {
				c.SpecHash = managersHash(definition, reference)
				m.unhashed = m.unhashed || c.SpecHash == ""
			}
			desired.Configs = append(desired.Configs, c)
		}
		m.desired = desired
		return nil
	}
	addOn := client.ObjectKey{Namespace: m.cluster.Name, Name: definition.Name}
	if desired.Configs, err = revision.Resolve(addOn, effective, func(c addonv1beta1.AddOnConfig) (string, error) { return r.store.Hash(ctx, c) }); err != nil {
		m.fault, err = kube.AsFault(err)
		return err
	}
	if last := desired.Configs[len(desired.Configs)-1]; last.Overlay {
		m.own = append(m.own, last.AddOnConfig)
	}
	m.desired = desired
	return nil
}

// managersHash finds what an external manager has written into the add-on's status.
func managersHash(definition *addonv1beta1.ClusterManagementAddOn, c addonv1beta1.AddOnConfig) (hash string) {
	consider := func(kind addonv1beta1.ConfigGroupResource, config *addonv1beta1.ConfigSpecHash) {
		if hash == "" && kind == c.ConfigGroupResource && config != nil && config.ConfigReferent == c.ConfigReferent {
			hash = config.SpecHash
		}
	}
	for _, reference := range definition.Status.DefaultConfigReferences {
		consider(reference.ConfigGroupResource, reference.DesiredConfig)
	}
	for _, progression := range definition.Status.InstallProgressions {
		for _, reference := range progression.ConfigReferences {
			consider(reference.ConfigGroupResource, reference.DesiredConfig)
		}
	}
	return hash
}
