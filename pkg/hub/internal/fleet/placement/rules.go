// Package placement chooses clusters for each Placement, and reads those choices back for others.
package placement

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"

	"github.com/espalier-fleet/espalier/internal/kube/expression"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// rules is a Placement's spec, checked whole and ready to use, whether or not there are clusters.
type rules struct {
	compiler *expression.Compiler
	// budget is for all clusters together, which bounds a pass however large the fleet is.
	budget      *expression.Budget
	predicates  []selector
	tolerations []clusterv1beta1.Toleration
	weights     map[prioritizer]int64
	groups      []groupRule

	// variables are those of the cluster that was last converted, so that its further predicates cost no conversion.
	converted *clusterv1.ManagedCluster
	variables map[string]any
}

type selector struct {
	labels, claims labels.Selector
	expressions    []string
}

type groupRule struct {
	name string
	selector
}

func newRules(spec *clusterv1beta1.PlacementSpec, compiler *expression.Compiler) (*rules, error) {
	if count := countRules(spec); count > maxRules {
		return nil, fmt.Errorf("it has %d predicates, expressions, tolerations, groups and prioritizers, and the limit is %d: use fewer", count, maxRules)
	}
	r := &rules{compiler: compiler, budget: expression.NewBudget(), tolerations: spec.Tolerations}
	var errs []error
	note := func(where string, err error) {
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", where, err))
		}
	}
	for i, predicate := range spec.Predicates {
		required, where := predicate.RequiredClusterSelector, fmt.Sprintf("predicates[%d]", i)
		s, err := newSelector(required.LabelSelector, required.ClaimSelector)
		note(where, err)
		s.expressions = required.CelSelector.CelExpressions
		for _, source := range s.expressions {
			_, err := compiler.Compile(source)
			note(where, err)
		}
		r.predicates = append(r.predicates, s)
	}
	for i, t := range spec.Tolerations {
		if exists := t.Operator == clusterv1beta1.TolerationOpExists; t.Key == "" && !exists || exists && t.Value != "" {
			note(fmt.Sprintf("tolerations[%d]", i), errors.New("an empty key needs the operator Exists, and Exists takes no value"))
		}
	}
	for i, group := range spec.DecisionStrategy.GroupStrategy.DecisionGroups {
		s, err := newSelector(group.ClusterSelector.LabelSelector, group.ClusterSelector.ClaimSelector)
		note(fmt.Sprintf("decisionGroups[%d]", i), err)
		r.groups = append(r.groups, groupRule{group.GroupName, s})
	}
	_, err := groupSize(spec, 1)
	note("clustersPerDecisionGroup", err)
	r.weights, err = weightsOf(spec.PrioritizerPolicy)
	note("prioritizerPolicy", err)
	if spec.NumberOfClusters != nil && *spec.NumberOfClusters < 0 {
		note("numberOfClusters", errors.New("it must not be negative"))
	}
	return r, errors.Join(errs...)
}

// maxRules bounds what a Placement costs for each cluster.
const maxRules = 200

func countRules(spec *clusterv1beta1.PlacementSpec) int {
	count := len(spec.Tolerations) + len(spec.DecisionStrategy.GroupStrategy.DecisionGroups) + len(spec.PrioritizerPolicy.Configurations)
	for _, predicate := range spec.Predicates {
		count += 1 + len(predicate.RequiredClusterSelector.CelSelector.CelExpressions)
	}
	return count
}

func newSelector(byLabel metav1.LabelSelector, byClaim clusterv1beta1.ClusterClaimSelector) (selector, error) {
	labelSelector, labelErr := metav1.LabelSelectorAsSelector(&byLabel)
	claimSelector, claimErr := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: byClaim.MatchExpressions})
	return selector{labels: labelSelector, claims: claimSelector}, errors.Join(labelErr, claimErr)
}

func (s selector) matchesLabelsAndClaims(cluster *clusterv1.ManagedCluster) bool {
	return s.labels.Matches(labels.Set(cluster.Labels)) && s.claims.Matches(claimsOf(cluster))
}

func claimsOf(cluster *clusterv1.ManagedCluster) labels.Set {
	claims := labels.Set{}
	for _, claim := range cluster.Status.ClusterClaims {
		claims[claim.Name] = claim.Value
	}
	return claims
}

// matches also returns an expression's error, which is no match but no proof of a mismatch either.
func (r *rules) matches(ctx context.Context, cluster *clusterv1.ManagedCluster) (matched bool, failure error) {
	for _, predicate := range r.predicates {
		if !predicate.matchesLabelsAndClaims(cluster) {
			continue
		}
		if len(predicate.expressions) == 0 {
			return true, nil
		}
		holds, err := r.evaluate(ctx, predicate.expressions, cluster)
		if holds {
			return true, nil
		}
		failure = errors.Join(failure, err)
	}
	return len(r.predicates) == 0, failure
}

func (r *rules) evaluate(ctx context.Context, expressions []string, cluster *clusterv1.ManagedCluster) (bool, error) {
	if r.converted != cluster {
		object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(cluster)
		if err != nil {
			return false, err
		}
		r.converted = cluster
		r.variables = map[string]any{"managedCluster": object}
	}
	return r.compiler.All(ctx, expressions, r.variables, r.budget)
}

// Unhealthy reports whether a cluster is, or is about to be, passed over for its health.
func Unhealthy(cluster *clusterv1.ManagedCluster) bool {
	return !ocm.Available(cluster) || slices.ContainsFunc(cluster.Spec.Taints, ocm.IsHealthTaint)
}
