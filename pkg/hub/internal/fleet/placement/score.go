package placement

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
)

// prioritizer is a built-in one, or else an add-on's score.
type prioritizer struct {
	builtIn string
	addOn   clusterv1beta1.AddOnScore
}

const (
	steady  = "Steady"
	balance = "Balance"
)

var allocatable = map[string]clusterv1.ResourceName{"ResourceAllocatableCPU": clusterv1.ResourceCPU, "ResourceAllocatableMemory": clusterv1.ResourceMemory}

func weightsOf(policy clusterv1beta1.PrioritizerPolicy) (map[prioritizer]int64, error) {
	weights := map[prioritizer]int64{}
	switch policy.Mode {
	case "", clusterv1beta1.PrioritizerPolicyModeAdditive:
		weights[prioritizer{builtIn: steady}] = 1
		weights[prioritizer{builtIn: balance}] = 1
	case clusterv1beta1.PrioritizerPolicyModeExact:
	default:
		return nil, fmt.Errorf("mode %q must be Additive or Exact", policy.Mode)
	}
	for _, config := range policy.Configurations {
		switch c := config.ScoreCoordinate; {
		case c == nil || c.Type == clusterv1beta1.ScoreCoordinateTypeAddOn && c.AddOn == nil:
			return nil, errors.New("a configuration needs a scoreCoordinate, with addOn if that is its type")
		case c.Type == clusterv1beta1.ScoreCoordinateTypeAddOn:
			weights[prioritizer{addOn: *c.AddOn}] = int64(config.Weight)
		case c.BuiltIn == steady || c.BuiltIn == balance || allocatable[c.BuiltIn] != "":
			weights[prioritizer{builtIn: c.BuiltIn}] = int64(config.Weight)
		default:
			return nil, fmt.Errorf("builtIn %q must be Steady, Balance, ResourceAllocatableCPU or ResourceAllocatableMemory", c.BuiltIn)
		}
	}
	maps.DeleteFunc(weights, func(_ prioritizer, weight int64) bool { return weight == 0 })
	return weights, nil
}

// totals also returns when the first score in use runs out.
func (w inputs) totals(weights map[prioritizer]int64, clusters []*clusterv1.ManagedCluster) (totals map[string]int64, expiresIn time.Duration) {
	totals = map[string]int64{}
	for p, weight := range weights {
		var score func(*clusterv1.ManagedCluster) int64
		switch p.builtIn {
		case steady:
			score = func(cluster *clusterv1.ManagedCluster) int64 {
				if w.selected[cluster.Name] {
					return 100
				}
				return 0
			}
		case balance:
			score = w.balanceScore(weight)
		case "":
			score = func(cluster *clusterv1.ManagedCluster) int64 {
				value, validFor := w.addOnScore(cluster.Name, p.addOn)
				expiresIn = timing.Sooner(expiresIn, validFor)
				return value
			}
		default:
			score = allocatableScore(allocatable[p.builtIn], clusters)
		}
		for _, cluster := range clusters {
			totals[cluster.Name] += weight * score(cluster)
		}
	}
	return totals, expiresIn
}

// balanceScore ranks only the candidates for a free seat. A selected cluster beats them all, so that
// another Placement's choice moves nothing that runs.
func (w inputs) balanceScore(weight int64) func(*clusterv1.ManagedCluster) int64 {
	most := slices.Max(append(slices.Collect(maps.Values(w.elsewhere)), 1))
	return func(cluster *clusterv1.ManagedCluster) int64 {
		const unbeaten = 101
		if w.selected[cluster.Name] {
			return unbeaten * int64(cmp.Compare(weight, 0))
		}
		return 2 * int64(100*(0.5-float64(w.elsewhere[cluster.Name])/float64(most)))
	}
}

func (w inputs) addOnScore(cluster string, which clusterv1beta1.AddOnScore) (value int64, validFor time.Duration) {
	scores := w.scores(cluster, which.ResourceName)
	if scores == nil {
		return 0, 0
	}
	if until := scores.Status.ValidUntil; until != nil {
		validFor = until.Sub(w.now)
		if validFor <= 0 {
			return 0, 0
		}
	}
	for _, item := range scores.Status.Scores {
		if item.Name == which.ScoreName {
			value = int64(item.Value)
		}
	}
	return value, validFor
}

func allocatableScore(resource clusterv1.ResourceName, clusters []*clusterv1.ManagedCluster) func(*clusterv1.ManagedCluster) int64 {
	amounts := map[string]float64{}
	for _, cluster := range clusters {
		amount, reported := cluster.Status.Allocatable[resource]
		if _, hasCapacity := cluster.Status.Capacity[resource]; reported && hasCapacity {
			amounts[cluster.Name] = amount.AsApproximateFloat64()
		}
	}
	sorted := slices.Sorted(maps.Values(amounts))
	return func(cluster *clusterv1.ManagedCluster) int64 {
		amount, reported := amounts[cluster.Name]
		if !reported {
			return 0
		}
		least := sorted[0]
		most := sorted[len(sorted)-1]
		if least == most {
			return 100
		}
		return int64(200 * ((amount-least)/(most-least) - 0.5))
	}
}
