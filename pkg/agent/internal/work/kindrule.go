package work

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"
)

// KindRule is what the engine must know of a kind whose own controller delivers further objects.
type KindRule interface {
	// RemovedFirst reports whether an object must be gone before the rest of its work goes.
	RemovedFirst(resource workv1.ResourceIdentifier) bool
	// Redact returns the object with each text in its status that may quote a secret passed through redact. It changes only a copy.
	Redact(object *unstructured.Unstructured, redact func(string) string) *unstructured.Unstructured
	// Correct returns a copy of an object whose status has run ahead of the facts, or else nil. read gives any other object from the server.
	Correct(object *unstructured.Unstructured, earlier []workv1.FeedbackValue, read func(entry) (*unstructured.Unstructured, error)) *unstructured.Unstructured
	// Repeats reports whether new feedback says nothing that the earlier did not, and so need not be reported.
	Repeats(kind schema.GroupKind, feedback, earlier []workv1.FeedbackValue) bool
}

type kindRules []KindRule

func (rules kindRules) removedFirst(resource workv1.ResourceIdentifier) bool {
	return slices.ContainsFunc(rules, func(rule KindRule) bool { return rule.RemovedFirst(resource) })
}

func (rules kindRules) redact(object *unstructured.Unstructured, redact func(string) string) *unstructured.Unstructured {
	for _, rule := range rules {
		object = rule.Redact(object, redact)
	}
	return object
}

// correct puts an object right for the report, and looks again soon, since what it waits for is not watched.
func (p *pass) correct(ctx context.Context, o *manifestResult) {
	if o.live == nil {
		return
	}
	read := func(e entry) (*unstructured.Unstructured, error) { return readLive(ctx, p.spoke, e) }
	for _, rule := range p.KindRules {
		if corrected := rule.Correct(o.live, previousOf(p.work, o.meta).StatusFeedbacks.Values, read); corrected != nil {
			o.live = corrected
			p.recheck(2 * time.Second)
		}
	}
}

func (rules kindRules) repeats(kind schema.GroupKind, feedback, earlier []workv1.FeedbackValue) bool {
	return slices.ContainsFunc(rules, func(rule KindRule) bool { return rule.Repeats(kind, feedback, earlier) })
}
