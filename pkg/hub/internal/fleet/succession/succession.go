// Package succession finds the next owner of an add-on that its present owner lets go of.
//
// An add-on that passes from one Bundle or Placement to another is the same installation, so it must not be removed in between.
package succession

import (
	"context"
	"fmt"
	"slices"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/placement"
)

// Search looks for successors during one pass of a controller, and reads each Placement once.
type Search struct {
	hub        *control.Hub
	placements *placement.Service
	bundles    []fleet.Bundle
	views      map[client.ObjectKey]placement.View
}

// NewSearch begins a pass.
func NewSearch(ctx context.Context, hub *control.Hub, placements *placement.Service) (*Search, error) {
	var list fleet.BundleList
	if err := hub.Cache.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("list the bundles: %w", err)
	}
	bundles := slices.DeleteFunc(list.Items, func(bundle fleet.Bundle) bool { return bundle.DeletionTimestamp != nil })
	return &Search{hub: hub, placements: placements, bundles: bundles, views: map[client.ObjectKey]placement.View{}}, nil
}

// Successor is an owner that has taken a cluster in, or is about to. The zero value means that there is none.
type Successor struct {
	Found bool
	// Bundle is zero if it is a Placement of the add-on's ClusterManagementAddOn.
	Bundle client.ObjectKey
}

// Of returns an owner other than its present one that wants an add-on on its cluster.
func (s *Search) Of(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn, cluster *clusterv1.ManagedCluster) (Successor, error) {
	present, _ := membership.Owner(addOn)
	for i := range s.bundles {
		key := client.ObjectKeyFromObject(&s.bundles[i])
		if key == present {
			continue
		}
		wants, err := s.bundleWants(ctx, &s.bundles[i], addOn.Name, cluster)
		if wants || err != nil {
			return Successor{Found: wants, Bundle: key}, err
		}
	}
	if state.Owner.Of(addOn) == state.OwnerPlacement {
		return Successor{}, nil
	}
	cma, err := control.Find[addonv1beta1.ClusterManagementAddOn](ctx, s.hub.Cache, "", addOn.Name)
	if cma == nil || cma.DeletionTimestamp != nil {
		return Successor{}, err
	}
	for _, strategy := range revision.PlacementsOf(cma) {
		takes, err := s.takes(ctx, client.ObjectKey{Namespace: strategy.Namespace, Name: strategy.Name}, cluster)
		if takes || err != nil {
			return Successor{Found: takes}, err
		}
	}
	return Successor{}, nil
}

// Bundled reports whether any Bundle lists an add-on.
func (s *Search) Bundled(addOn string) bool {
	return slices.ContainsFunc(s.bundles, func(bundle fleet.Bundle) bool { return slices.Contains(membership.Listed(&bundle), addOn) })
}

func (s *Search) bundleWants(ctx context.Context, bundle *fleet.Bundle, addOn string, cluster *clusterv1.ManagedCluster) (bool, error) {
	if !slices.Contains(membership.Listed(bundle), addOn) {
		return false, nil
	}
	takes, err := s.takes(ctx, membership.PlacementOf(bundle), cluster)
	if !takes {
		return false, err
	}
	clusterBundle, err := control.Find[fleet.ClusterBundle](ctx, s.hub.Cache, cluster.Name, bundle.Name)
	if clusterBundle == nil {
		return err == nil, err
	}
	if slices.Contains(clusterBundle.Spec.Skip, addOn) {
		return false, nil
	}
	// Until the cluster has settled on a release, any release may be the one.
	owner, _ := membership.Owner(clusterBundle)
	if owner != client.ObjectKeyFromObject(bundle) || !condition.CurrentlyTrue(clusterBundle.Status.Conditions, fleet.ConditionReady, clusterBundle.Generation) {
		return true, nil
	}
	return slices.ContainsFunc(bundle.Spec.Releases, func(release fleet.BundleRelease) bool {
		listed := slices.ContainsFunc(release.AddOns, func(member fleet.BundleMember) bool { return member.Name == addOn })
		return listed && release.Name == clusterBundle.Status.Release
	}), nil
}

// takes reports whether a Placement selects a cluster, or will once it has caught up and the cluster is healthy.
func (s *Search) takes(ctx context.Context, key client.ObjectKey, cluster *clusterv1.ManagedCluster) (bool, error) {
	view, known := s.views[key]
	if !known {
		var err error
		if view, err = s.placements.Read(ctx, key.Namespace, key.Name); err != nil {
			return false, err
		}
		s.views[key] = view
	}
	_, selected := view.Selected[cluster.Name]
	return selected || view.Absence(ctx, cluster, s.hub.Clock.Now()).Standing == placement.Entitled, nil
}
