package work

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"
)

// KindRule is what the engine must know of a kind whose own controller delivers further objects.
type KindRule interface {
	// RemovedFirst reports whether an object must be gone before the rest of its work goes.
	RemovedFirst(resource workv1.ResourceIdentifier) bool
	// QuotingField is the path of a text in the status that may quote a secret, or nil.
	QuotingField(kind schema.GroupKind) []string
	// Repeats reports whether new feedback says nothing that the earlier did not, and so need not be reported.
	Repeats(kind schema.GroupKind, feedback, earlier []workv1.FeedbackValue) bool
}

type kindRules []KindRule

func (rules kindRules) removedFirst(resource workv1.ResourceIdentifier) bool {
	return slices.ContainsFunc(rules, func(rule KindRule) bool { return rule.RemovedFirst(resource) })
}

func (rules kindRules) quotingField(kind schema.GroupKind) []string {
	for _, rule := range rules {
		if path := rule.QuotingField(kind); path != nil {
			return path
		}
	}
	return nil
}

func (rules kindRules) repeats(kind schema.GroupKind, feedback, earlier []workv1.FeedbackValue) bool {
	return slices.ContainsFunc(rules, func(rule KindRule) bool { return rule.Repeats(kind, feedback, earlier) })
}
