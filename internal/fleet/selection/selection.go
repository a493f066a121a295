// Package selection says whether a Placement may have a cluster. The hub, "why" and "addon diff" all ask here.
package selection

import (
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// Seat is a selected cluster's decision group.
type Seat struct {
	Index int
	Name  string
}

// Unhealthy reports whether a cluster is, or is about to be, passed over for its health.
func Unhealthy(cluster *clusterv1.ManagedCluster) bool {
	return !ocm.Available(cluster) || slices.ContainsFunc(cluster.Spec.Taints, ocm.IsHealthTaint)
}

// Sets returns those of the cluster sets that are bound to a Placement's namespace that it chooses from.
func Sets(spec *clusterv1beta1.PlacementSpec, bound []*clusterv1beta2.ManagedClusterSet) []*clusterv1beta2.ManagedClusterSet {
	return slices.DeleteFunc(slices.Clone(bound), func(set *clusterv1beta2.ManagedClusterSet) bool {
		return len(spec.ClusterSets) > 0 && !slices.Contains(spec.ClusterSets, set.Name)
	})
}

// InAny reports whether a cluster is a member of any of the sets.
func InAny(sets []*clusterv1beta2.ManagedClusterSet, cluster *clusterv1.ManagedCluster) bool {
	return slices.ContainsFunc(sets, func(set *clusterv1beta2.ManagedClusterSet) bool { return ocm.InSet(set, cluster) })
}

// Selector is one predicate of a Placement, or the rule of a decision group. All its parts must hold.
type Selector struct {
	Labels, Claims labels.Selector
	Expressions    []string
}

// NewSelector leaves out the expressions.
func NewSelector(byLabel metav1.LabelSelector, byClaim clusterv1beta1.ClusterClaimSelector) (Selector, error) {
	labelSelector, labelErr := metav1.LabelSelectorAsSelector(&byLabel)
	claimSelector, claimErr := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: byClaim.MatchExpressions})
	return Selector{Labels: labelSelector, Claims: claimSelector}, errors.Join(labelErr, claimErr)
}

// MatchesLabelsAndClaims does not evaluate the expressions.
func (s Selector) MatchesLabelsAndClaims(cluster *clusterv1.ManagedCluster) bool {
	return s.Labels.Matches(labels.Set(cluster.Labels)) && s.Claims.Matches(ClaimsOf(cluster))
}

// ClaimsOf returns a cluster's claims as a selector takes them.
func ClaimsOf(cluster *clusterv1.ManagedCluster) labels.Set {
	claims := labels.Set{}
	for _, claim := range cluster.Status.ClusterClaims {
		claims[claim.Name] = claim.Value
	}
	return claims
}

// Criteria are what a Placement asks of each cluster by itself.
type Criteria struct {
	Predicates  []Selector
	Tolerations []clusterv1beta1.Toleration
}

// CriteriaOf names each predicate that is not valid.
func CriteriaOf(spec *clusterv1beta1.PlacementSpec) (Criteria, error) {
	c := Criteria{Tolerations: spec.Tolerations}
	var errs []error
	for i, predicate := range spec.Predicates {
		required := predicate.RequiredClusterSelector
		s, err := NewSelector(required.LabelSelector, required.ClaimSelector)
		if err != nil {
			errs = append(errs, fmt.Errorf("predicates[%d]: %w", i, err))
		}
		s.Expressions = required.CelSelector.CelExpressions
		c.Predicates = append(c.Predicates, s)
	}
	return c, errors.Join(errs...)
}

// Evaluator reports whether all CEL expressions hold for a cluster.
type Evaluator func(expressions []string, cluster *clusterv1.ManagedCluster) (bool, error)

// AssumeTrue is the Evaluator of the command line, which lacks the scores that an expression may read.
func AssumeTrue([]string, *clusterv1.ManagedCluster) (bool, error) {
	return true, nil
}

// Matches reports whether any predicate holds. It also returns an expression's error, which is no match but no proof of a mismatch either.
func (c Criteria) Matches(cluster *clusterv1.ManagedCluster, evaluate Evaluator) (matched bool, failure error) {
	for _, predicate := range c.Predicates {
		if !predicate.MatchesLabelsAndClaims(cluster) {
			continue
		}
		if len(predicate.Expressions) == 0 {
			return true, nil
		}
		holds, err := evaluate(predicate.Expressions, cluster)
		if holds {
			return true, nil
		}
		failure = errors.Join(failure, err)
	}
	return len(c.Predicates) == 0, failure
}

// Obstacle is the first rule that keeps a cluster out.
type Obstacle int

// The obstacles, in the order in which they are checked.
const (
	None Obstacle = iota
	OutsideSets
	NoPredicateHolds
	TaintNotTolerated
)

// Candidate is a cluster at one moment.
type Candidate struct {
	Cluster *clusterv1.ManagedCluster
	// Selected means that the Placement has the cluster already.
	Selected bool
	Now      time.Time
}

// Result is how a cluster stands with the criteria.
type Result struct {
	Obstacle Obstacle
	// Taint is the first that is not tolerated, if that is the obstacle.
	Taint clusterv1.Taint
	// ExpiresIn is when a toleration runs out, or zero.
	ExpiresIn time.Duration
}

// Judge checks a cluster against the Placement's sets, then its predicates, and then its tolerations.
func (c Criteria) Judge(sets []*clusterv1beta2.ManagedClusterSet, candidate Candidate, evaluate Evaluator) Result {
	if !InAny(sets, candidate.Cluster) {
		return Result{Obstacle: OutsideSets}
	}
	if matched, _ := c.Matches(candidate.Cluster, evaluate); !matched {
		return Result{Obstacle: NoPredicateHolds}
	}
	var result Result
	for _, taint := range candidate.Cluster.Spec.Taints {
		tolerated, expiresIn := ocm.Tolerates(c.Tolerations, []clusterv1.Taint{taint}, candidate.Selected, candidate.Now)
		if !tolerated {
			return Result{Obstacle: TaintNotTolerated, Taint: taint}
		}
		result.ExpiresIn = timing.Sooner(result.ExpiresIn, expiresIn)
	}
	return result
}
