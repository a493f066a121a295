package placement

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/fleet/selection"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/salvage"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// View is a Placement as those who follow it need it.
type View struct {
	// Problem, if not empty, is why absence from Selected means nothing.
	Problem  string
	Selected map[string]selection.Seat
	// GroupSize is the Placement's clustersPerDecisionGroup.
	GroupSize int

	// what names the Placement in a message.
	what string
	// seatsTaken means that a cluster which qualifies may yet be left out for good.
	seatsTaken bool
	sets       []*clusterv1beta2.ManagedClusterSet
	lostSets   []lostSet
	rules      *rules
}

// lostSet is a cluster set that the Placement names or has used, and that is not bound to its namespace now.
type lostSet struct {
	name string
	// set is nil if it does not exist either.
	set *clusterv1beta2.ManagedClusterSet
}

// Read returns a Placement's current decisions.
func (s *Service) Read(ctx context.Context, namespace, name string) (View, error) {
	placement, placementErr := control.Find[clusterv1beta1.Placement](ctx, s.hub, namespace, name)
	bound, setsErr := s.boundSets(ctx, namespace)
	var decisions clusterv1beta1.PlacementDecisionList
	listErr := s.hub.List(ctx, &decisions, client.InNamespace(namespace), client.MatchingLabels{clusterv1beta1.PlacementLabel: name}, client.UnsafeDisableDeepCopy)
	if errors.As(placementErr, new(salvage.SkippedError)) {
		return View{Problem: "Placement " + placementErr.Error()}, nil
	}
	if err := errors.Join(placementErr, setsErr, listErr); err != nil {
		return View{}, fmt.Errorf("read Placement %s/%s: %w", namespace, name, err)
	}
	what := wording.Describe("Placement", namespace, name)
	if placement == nil || placement.DeletionTimestamp != nil {
		return View{Problem: what + " does not exist: create it"}, nil
	}
	v := View{Selected: map[string]selection.Seat{}, what: what}
	for _, decision := range decisions.Items {
		index, _ := strconv.Atoi(decision.Labels[clusterv1beta1.DecisionGroupIndexLabel])
		for _, cluster := range clustersOf(&decision) {
			v.Selected[cluster] = selection.Seat{Index: index, Name: decision.Labels[clusterv1beta1.DecisionGroupNameLabel]}
		}
	}
	v.GroupSize, _ = groupSize(&placement.Spec, len(v.Selected))

	sets, unbound := usableSets(&placement.Spec, bound)
	r, fault := s.rulesOf(placement)
	v.sets = sets
	v.rules = r
	switch {
	case fault != nil:
		v.Problem = fmt.Sprintf("%s is misconfigured: %v", what, fault)
	case unbound != nil:
		v.Problem = what + ": " + unbound.Message
	case len(decisions.Items) == 0 || !scheduledElsewhere(placement) && condition.Current(placement.Status.Conditions, clusterv1beta1.PlacementConditionSatisfied, placement.Generation) == nil:
		v.Problem = what + " is not decided yet"
	}
	// Whoever writes the decisions, they count only within the sets that the namespace may use.
	var object clusterv1.ManagedCluster
	for cluster := range v.Selected {
		if err := s.hub.Cache.Get(ctx, client.ObjectKey{Name: cluster}, &object, client.UnsafeDisableDeepCopy); err != nil || !selection.InAny(sets, &object) {
			delete(v.Selected, cluster)
		}
	}
	if seats := placement.Spec.NumberOfClusters; seats != nil {
		v.seatsTaken = len(v.Selected) >= int(*seats)
	} else {
		v.seatsTaken = scheduledElsewhere(placement) && len(v.Selected) > 0
	}
	var err error
	v.lostSets, err = s.lostSets(ctx, knownSets(&placement.Spec, sets, decisions.Items), sets)
	return v, err
}

func (s *Service) lostSets(ctx context.Context, known []string, usable []*clusterv1beta2.ManagedClusterSet) ([]lostSet, error) {
	var lost []lostSet
	for _, name := range known {
		if slices.ContainsFunc(usable, func(set *clusterv1beta2.ManagedClusterSet) bool { return set.Name == name }) {
			continue
		}
		set, err := control.Find[clusterv1beta2.ManagedClusterSet](ctx, s.hub.Cache, "", name)
		if err != nil {
			return nil, fmt.Errorf("read cluster set %q: %w", name, err)
		}
		lost = append(lost, lostSet{name: name, set: set})
	}
	return lost, nil
}
