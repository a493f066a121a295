// Package expression runs users' CEL expressions, compiling each once and bounding what they cost.
package expression

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/interpreter"
	"k8s.io/utils/lru"
	"open-cluster-management.io/sdk-go/pkg/cel/common"
)

const (
	costPerExpression = 1_000_000
	costPerBudget     = 10_000_000
	maxCompiled       = 4096
)

// Compiler holds the programs for one set of variables and functions.
type Compiler struct {
	env      *cel.Env
	costs    interpreter.ActualCostEstimator
	programs *lru.Cache
}

type compiled struct {
	program cel.Program
	err     error
}

// NewCompiler adds options to the libraries that OCM's expressions may use. costs may be nil.
func NewCompiler(costs interpreter.ActualCostEstimator, options ...cel.EnvOption) (*Compiler, error) {
	env, err := cel.NewEnv(slices.Concat(common.BaseEnvOpts, options)...)
	if err != nil {
		return nil, fmt.Errorf("set up CEL: %w", err)
	}
	return &Compiler{env: env, costs: &common.BaseEnvCostEstimator{CostEstimator: costs}, programs: lru.New(maxCompiled)}, nil
}

// Compile returns the program for source, or why there is none.
func (c *Compiler) Compile(source string) (cel.Program, error) {
	cached, _ := c.programs.Get(source)
	result, known := cached.(compiled)
	if !known {
		ast, issues := c.env.Compile(source)
		result.err = issues.Err()
		if result.err == nil {
			result.program, result.err = c.env.Program(ast, cel.CostLimit(costPerExpression), cel.CostTracking(c.costs), cel.InterruptCheckFrequency(100))
		}
		if result.err != nil {
			result.err = fmt.Errorf("%q does not compile: %w", source, result.err)
		}
		c.programs.Add(source, result)
	}
	return result.program, result.err
}

// Budget is the cost that some expressions may have together.
type Budget struct {
	spent uint64
}

// NewBudget returns a budget with nothing spent.
func NewBudget() *Budget {
	return &Budget{}
}

// Spent reports whether no further expression may run.
func (b *Budget) Spent() bool {
	return b.spent > costPerBudget
}

// RunError is an expression that compiled and then failed.
type RunError struct {
	Expression string
	Cause      error
}

func (e RunError) Error() string {
	return fmt.Sprintf("%q fails: %v", e.Expression, e.Cause)
}

// Evaluate runs source, which must give a T.
func Evaluate[T bool | string](ctx context.Context, c *Compiler, source string, variables map[string]any, budget *Budget) (T, error) {
	var zero T
	program, err := c.Compile(source)
	if err != nil {
		return zero, err
	}
	if budget.Spent() {
		return zero, RunError{source, errors.New("the expressions before it used up the cost limit")}
	}
	value, details, err := program.ContextEval(ctx, variables)
	if details != nil && details.ActualCost() != nil {
		budget.spent += *details.ActualCost()
	}
	if err != nil {
		return zero, RunError{source, err}
	}
	result, ok := value.Value().(T)
	if !ok {
		return zero, RunError{source, fmt.Errorf("it gives a %s, not a %T", value.Type().TypeName(), zero)}
	}
	return result, nil
}

// All reports whether every source is true. It stops at the first that is not.
func (c *Compiler) All(ctx context.Context, sources []string, variables map[string]any, budget *Budget) (bool, error) {
	for _, source := range sources {
		if holds, err := Evaluate[bool](ctx, c, source, variables, budget); !holds {
			return false, err
		}
	}
	return true, nil
}
