package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	workv1 "open-cluster-management.io/api/work/v1"
	"open-cluster-management.io/sdk-go/pkg/cel/library"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/expression"
)

// maxCompiled bounds the memory for compiled selectors.
const maxCompiled = 1024

// wellKnownComplete says in CEL when a Job or a Pod has finished, for good or ill.
var wellKnownComplete = map[schema.GroupKind]string{
	jobKind: `object.?status.?conditions.orValue([]).exists(c, c.type in ["Complete", "Failed"] && c.status == "True")`,
	podKind: `object.?status.?phase.orValue("") in ["Succeeded", "Failed"]`,
}

// rules evaluates condition rules.
type rules struct {
	// compiler is made on first use, for most agents never need it.
	compiler func() (*expression.Compiler, error)
}

func newRules() *rules {
	return &rules{compiler: sync.OnceValues(func() (*expression.Compiler, error) {
		return expression.NewCompiler(nil, library.ConditionsLib(), cel.Variable("object", cel.DynType), cel.Variable("result", cel.BoolType))
	})}
}

// applicable returns the rules that give a condition for this kind, all in CEL form.
func applicable(all []workv1.ConditionRule, kind schema.GroupKind) []workv1.ConditionRule {
	var result []workv1.ConditionRule
	for _, rule := range all {
		if rule.Type == workv1.WellKnownConditionsType {
			complete, known := wellKnownComplete[kind]
			rule.Condition = cmp.Or(rule.Condition, workv1.ManifestComplete)
			if !known || rule.Condition != workv1.ManifestComplete {
				continue
			}
			rule.CelExpressions = []string{complete}
		}
		// A name that the hub would refuse must not block the whole status, nor a rule speak for the agent.
		probe := metav1.Condition{Type: rule.Condition, Status: metav1.ConditionTrue, Reason: "Probe", LastTransitionTime: metav1.Now()}
		if len(validation.ValidateCondition(probe, field.NewPath("rule"))) == 0 &&
			!slices.Contains([]string{workv1.ManifestApplied, conditionFeedback}, rule.Condition) {
			result = append(result, rule)
		}
	}
	return result
}

// unevaluated keeps a missing object from being left out of the work's aggregate, which could then turn true.
func unevaluated(all []workv1.ConditionRule, kind schema.GroupKind) []metav1.Condition {
	var conditions []metav1.Condition
	for _, rule := range applicable(all, kind) {
		if rule.Condition != workv1.ManifestAvailable {
			conditions = append(conditions, condition.Unknown(rule.Condition, workv1.ConditionRuleInternalError, "there is no object to evaluate the rule on"))
		}
	}
	return conditions
}

func (r *rules) complete(ctx context.Context, all []workv1.ConditionRule, object *unstructured.Unstructured) bool {
	return meta.IsStatusConditionTrue(r.evaluate(ctx, all, object), workv1.ManifestComplete)
}

func (r *rules) evaluate(ctx context.Context, all []workv1.ConditionRule, object *unstructured.Unstructured) []metav1.Condition {
	var conditions []metav1.Condition
	budget := expression.NewBudget()
	for _, rule := range applicable(all, object.GroupVersionKind().GroupKind()) {
		conditions = append(conditions, r.evaluateOne(ctx, rule, object, budget))
	}
	return conditions
}

func (r *rules) evaluateOne(ctx context.Context, rule workv1.ConditionRule, object *unstructured.Unstructured, budget *expression.Budget) metav1.Condition {
	compiler, err := r.compiler()
	switch {
	case err != nil:
		return condition.Unknown(rule.Condition, workv1.ConditionRuleInternalError, err.Error())
	case len(rule.CelExpressions) == 0:
		return condition.Unknown(rule.Condition, workv1.ConditionRuleInvalid, "the rule has no celExpressions: add one")
	}
	failed := func(err error) metav1.Condition {
		var run expression.RunError
		if object.GroupVersionKind().GroupKind() == secretKind && errors.As(err, &run) {
			err = fmt.Errorf("%q fails on this Secret", run.Expression) // The cause may quote its data.
		}
		return condition.False(rule.Condition, workv1.ConditionRuleExpressionError, err.Error())
	}
	variables := map[string]any{"object": object.Object}
	holds, err := compiler.All(ctx, rule.CelExpressions, variables, budget)
	if err != nil {
		return failed(err)
	}
	message := rule.Message
	if rule.MessageExpression != "" {
		variables["result"] = holds
		if message, err = expression.Evaluate[string](ctx, compiler, rule.MessageExpression, variables, budget); err != nil {
			return failed(err)
		}
	}
	if holds {
		return condition.True(rule.Condition, workv1.ConditionRuleEvaluated, cmp.Or(message, rule.Message, "the object is "+rule.Condition))
	}
	return condition.False(rule.Condition, workv1.ConditionRuleEvaluated, cmp.Or(message, rule.Message, "the object is not "+rule.Condition))
}
