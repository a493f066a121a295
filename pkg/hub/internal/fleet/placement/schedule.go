package placement

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout/planner"
	"github.com/espalier-fleet/espalier/internal/fleet/selection"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
)

// inputs is all that a decision depends on besides the Placement.
type inputs struct {
	// bound are the sets that exist and are bound in the Placement's namespace.
	bound    []*clusterv1beta2.ManagedClusterSet
	clusters []clusterv1.ManagedCluster
	// selected is this Placement's current choice; elsewhere counts each cluster in the others'.
	selected  map[string]bool
	elsewhere map[string]int
	scores    func(cluster, name string) *clusterv1alpha1.AddOnPlacementScore
	now       time.Time
}

// Group is one decision group, with its clusters by name. Its index is its position.
type Group struct {
	Name     string
	Clusters []string
}

type scheduled struct {
	groups    []Group
	satisfied metav1.Condition
	recheckIn time.Duration
}

// usableSets narrows the bound sets to those listed, and says why if none is left.
func usableSets(spec *clusterv1beta1.PlacementSpec, bound []*clusterv1beta2.ManagedClusterSet) ([]*clusterv1beta2.ManagedClusterSet, *metav1.Condition) {
	sets := selection.Sets(spec, bound)
	switch {
	case len(bound) == 0:
		return nil, new(unsatisfied("NoManagedClusterSetBindings", "no cluster set is bound to its namespace: create a ManagedClusterSetBinding there"))
	case len(sets) == 0:
		return nil, new(unsatisfied("NoIntersection", "none of its clusterSets is bound to its namespace: create a ManagedClusterSetBinding there"))
	}
	return sets, nil
}

func unsatisfied(reason, message string) metav1.Condition {
	return condition.False(clusterv1beta1.PlacementConditionSatisfied, reason, message)
}

func schedule(ctx context.Context, spec *clusterv1beta1.PlacementSpec, r *rules, w inputs) scheduled {
	sets, unbound := usableSets(spec, w.bound)
	if unbound != nil {
		return scheduled{satisfied: *unbound}
	}
	var o scheduled
	var chosen []*clusterv1.ManagedCluster
	members := 0
	for i := range w.clusters {
		cluster := &w.clusters[i]
		if cluster.DeletionTimestamp != nil {
			continue
		}
		result := r.Judge(sets, selection.Candidate{Cluster: cluster, Selected: w.selected[cluster.Name], Now: w.now}, r.evaluator(ctx))
		if result.Obstacle != selection.OutsideSets {
			members++
		}
		if result.Obstacle == selection.None {
			chosen = append(chosen, cluster)
			o.recheckIn = timing.Sooner(o.recheckIn, result.ExpiresIn)
		}
	}

	wanted := len(chosen)
	if spec.NumberOfClusters != nil {
		wanted = int(*spec.NumberOfClusters)
		totals, expiresIn := w.totals(r.weights, chosen)
		slices.SortFunc(chosen, func(a, b *clusterv1.ManagedCluster) int {
			return cmp.Or(cmp.Compare(totals[b.Name], totals[a.Name]), cmp.Compare(a.Name, b.Name))
		})
		chosen = chosen[:min(wanted, len(chosen))]
		o.recheckIn = timing.Sooner(o.recheckIn, expiresIn)
	}
	size, _ := groupSize(spec, len(chosen)) // The rules were checked.
	o.groups = r.group(chosen, size)

	switch {
	case members == 0:
		o.satisfied = unsatisfied("AllManagedClusterSetsEmpty", "its cluster sets have no members")
	case len(chosen) == 0:
		o.satisfied = unsatisfied("NoManagedClusterMatched", "no cluster passes its predicates and tolerations")
	case len(chosen) < wanted:
		o.satisfied = unsatisfied("NotAllDecisionsScheduled", fmt.Sprintf("only %d of %d clusters pass its predicates and tolerations", len(chosen), wanted))
	default:
		o.satisfied = condition.True(clusterv1beta1.PlacementConditionSatisfied, "AllDecisionsScheduled", "all clusters that it asks for are selected")
	}
	return o
}

// groupSize is at least one.
func groupSize(spec *clusterv1beta1.PlacementSpec, selected int) (int, error) {
	setting := spec.DecisionStrategy.GroupStrategy.ClustersPerDecisionGroup
	if setting == (intstr.IntOrString{}) {
		return max(selected, 1), nil
	}
	size, err := planner.Scale(setting, selected)
	if err != nil {
		return 1, errors.New("it must be a positive number or a percentage")
	}
	return max(size, 1), nil
}

func (r *rules) group(chosen []*clusterv1.ManagedCluster, size int) []Group {
	members := make([][]string, len(r.groups)+1)
	for _, cluster := range chosen {
		first := slices.IndexFunc(r.groups, func(g groupRule) bool { return g.MatchesLabelsAndClaims(cluster) })
		if first < 0 {
			first = len(r.groups)
		}
		members[first] = append(members[first], cluster.Name)
	}
	var groups []Group
	for i, rule := range append(slices.Clone(r.groups), groupRule{}) {
		slices.Sort(members[i])
		for clusters := range slices.Chunk(members[i], size) {
			groups = append(groups, Group{rule.name, clusters})
		}
	}
	return groups
}
