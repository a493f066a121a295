package placement

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

const (
	clustersPerDecision = 100
)

// knownSets names the sets that a Placement lists, or else those that it may use now or has used before.
func knownSets(spec *clusterv1beta1.PlacementSpec, usable []*clusterv1beta2.ManagedClusterSet, decisions []clusterv1beta1.PlacementDecision) []string {
	names := slices.Clone(spec.ClusterSets)
	if len(names) == 0 {
		for _, set := range usable {
			names = append(names, set.Name)
		}
		for i := range decisions {
			names = append(names, state.ClusterSets.Of(&decisions[i])...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// page is one PlacementDecision.
type page struct {
	name     string
	group    int
	clusters []string
}

func paginate(placement string, groups []Group) ([]page, []clusterv1beta1.DecisionGroupStatus) {
	if len(groups) == 0 {
		groups = []Group{{}}
	}
	var pages []page
	var statuses []clusterv1beta1.DecisionGroupStatus
	for index, group := range groups {
		status := clusterv1beta1.DecisionGroupStatus{DecisionGroupIndex: count(index), DecisionGroupName: group.Name, ClustersCount: count(len(group.Clusters))}
		parts := slices.Collect(slices.Chunk(group.Clusters, clustersPerDecision))
		if len(parts) == 0 {
			parts = [][]string{nil}
		}
		for _, clusters := range parts {
			name := fmt.Sprintf("%s-decision-%d", placement, len(pages)+1)
			pages = append(pages, page{name, index, clusters})
			status.Decisions = append(status.Decisions, name)
		}
		statuses = append(statuses, status)
	}
	return pages, statuses
}

func count(n int) int32 {
	return int32(n) //nolint:gosec // No fleet is that large.
}

func clustersOf(decision *clusterv1beta1.PlacementDecision) []string {
	names := make([]string, len(decision.Status.Decisions))
	for i, d := range decision.Status.Decisions {
		names[i] = d.ClusterName
	}
	return names
}

// writeOrder returns the writes that lead from current to pages. A cluster that
// moves stays on its old page until it is on the new one, so no reader ever finds it in none.
func writeOrder(pages []page, current map[string][]string) []page {
	home := map[string]string{}
	for _, p := range pages {
		for _, cluster := range p.clusters {
			home[cluster] = p.name
		}
	}
	var first, second []page
	for _, p := range pages {
		leaving := slices.DeleteFunc(slices.Clone(current[p.name]), func(cluster string) bool { return home[cluster] == "" || home[cluster] == p.name })
		first = append(first, page{p.name, p.group, slices.Concat(p.clusters, leaving)})
		if len(leaving) > 0 {
			second = append(second, p)
		}
	}
	return append(first, second...)
}

func (s *Service) writeDecisions(
	ctx context.Context,
	placement *clusterv1beta1.Placement,
	existing []clusterv1beta1.PlacementDecision,
	groups []Group,
	sets []string,
) ([]clusterv1beta1.DecisionGroupStatus, error) {
	pages, statuses := paginate(placement.Name, groups)
	current := map[string][]string{}
	for i := range existing {
		current[existing[i].Name] = clustersOf(&existing[i])
	}
	owners := []metav1.OwnerReference{*metav1.NewControllerRef(placement, schema.FromAPIVersionAndKind(clusterv1beta1.GroupVersion.String(), "Placement"))}
	for _, p := range writeOrder(pages, current) {
		want := &clusterv1beta1.PlacementDecision{ObjectMeta: metav1.ObjectMeta{
			Namespace: placement.Namespace, Name: p.name, OwnerReferences: owners,
			Annotations: map[string]string{state.ClusterSets.Name: strings.Join(sets, " ")},
			Labels: map[string]string{
				clusterv1beta1.PlacementLabel:          placement.Name,
				clusterv1beta1.DecisionGroupIndexLabel: strconv.Itoa(p.group),
				clusterv1beta1.DecisionGroupNameLabel:  statuses[p.group].DecisionGroupName,
			},
		}}
		decision := want
		err := write.Ensure(ctx, s.hub, want, func(have *clusterv1beta1.PlacementDecision) {
			have.OwnerReferences = owners
			state.ClusterSets.Copy(want, have)
			decision = have
		})
		if err != nil {
			return nil, err
		}
		if err := write.Status(ctx, s.hub, decision, func() {
			decision.Status.Decisions = make([]clusterv1beta1.ClusterDecision, len(p.clusters))
			for i, cluster := range p.clusters {
				decision.Status.Decisions[i].ClusterName = cluster
			}
		}); err != nil {
			return nil, err
		}
	}
	for i := range existing {
		if !slices.ContainsFunc(pages, func(p page) bool { return p.name == existing[i].Name }) {
			if err := write.Remove(ctx, s.hub, &existing[i], "its Placement needs fewer decisions"); err != nil {
				return nil, err
			}
		}
	}
	return statuses, nil
}
