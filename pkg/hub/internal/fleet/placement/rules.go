// Package placement chooses clusters for each Placement, and reads those choices back for others.
package placement

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"

	"github.com/espalier-fleet/espalier/internal/fleet/selection"
	"github.com/espalier-fleet/espalier/internal/kube/expression"
)

// rules is a Placement's spec, checked whole and ready to use, whether or not there are clusters.
type rules struct {
	selection.Criteria
	compiler *expression.Compiler
	// budget is for all clusters together, which bounds a pass however large the fleet is.
	budget  *expression.Budget
	weights map[prioritizer]int64
	groups  []groupRule

	// variables are those of the cluster that was last converted, so that its further predicates cost no conversion.
	converted *clusterv1.ManagedCluster
	variables map[string]any
}

type groupRule struct {
	name string
	selection.Selector
}

func newRules(spec *clusterv1beta1.PlacementSpec, compiler *expression.Compiler) (*rules, error) {
	if count := countRules(spec); count > maxRules {
		return nil, fmt.Errorf("it has %d predicates, expressions, tolerations, groups and prioritizers, and the limit is %d: use fewer", count, maxRules)
	}
	criteria, invalid := selection.CriteriaOf(spec)
	r := &rules{Criteria: criteria, compiler: compiler, budget: expression.NewBudget()}
	errs := []error{invalid}
	note := func(where string, err error) {
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", where, err))
		}
	}
	for i, predicate := range criteria.Predicates {
		for _, source := range predicate.Expressions {
			_, err := compiler.Compile(source)
			note(fmt.Sprintf("predicates[%d]", i), err)
		}
	}
	for i, t := range spec.Tolerations {
		if exists := t.Operator == clusterv1beta1.TolerationOpExists; t.Key == "" && !exists || exists && t.Value != "" {
			note(fmt.Sprintf("tolerations[%d]", i), errors.New("an empty key needs the operator Exists, and Exists takes no value"))
		}
	}
	for i, group := range spec.DecisionStrategy.GroupStrategy.DecisionGroups {
		s, err := selection.NewSelector(group.ClusterSelector.LabelSelector, group.ClusterSelector.ClaimSelector)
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

// matches also returns an expression's error, which is no match but no proof of a mismatch either.
func (r *rules) evaluator(ctx context.Context) selection.Evaluator {
	return func(expressions []string, cluster *clusterv1.ManagedCluster) (bool, error) {
		return r.evaluate(ctx, expressions, cluster)
	}
}

// matches also returns an expression's error.
func (r *rules) matches(ctx context.Context, cluster *clusterv1.ManagedCluster) (matched bool, failure error) {
	return r.Matches(cluster, r.evaluator(ctx))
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
