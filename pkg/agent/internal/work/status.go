package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

const (
	reasonWorkFailed      = "AppliedManifestWorkFailed"
	conditionFeedback     = "StatusFeedbackSynced"
	ruleReasonPrefix      = "ConditionRule"
	reasonRulesAggregated = "ConditionRulesAggregated"
)

// reporter turns the outcomes of a pass into a work's status. It reads nothing.
type reporter struct {
	kinds       kindRules
	rawFeedback bool
	rules       *rules
}

func (r reporter) status(ctx context.Context, work *workv1.ManifestWork, outcomes []*manifestResult) workv1.ManifestWorkStatus {
	manifests := make([]workv1.ManifestCondition, len(outcomes))
	for i, o := range outcomes {
		manifests[i] = r.manifestStatus(ctx, o, previousOf(work, o.meta), work.Generation)
	}
	conditions := append([]metav1.Condition{workApplied(manifests), workAvailable(manifests)}, aggregateRules(manifests)...)
	kept, truncated := listedReports(work, manifests, outcomes)
	earlier := slices.Clone(work.Status.Conditions)
	if truncated != nil {
		conditions = append(conditions, *truncated)
	} else {
		meta.RemoveStatusCondition(&earlier, fleet.ConditionStatusTruncated)
	}
	return workv1.ManifestWorkStatus{
		Conditions:     revise(earlier, conditions, work.Generation),
		ResourceStatus: workv1.ManifestResourceStatus{Manifests: kept},
	}
}

func withCondition(work *workv1.ManifestWork, observed metav1.Condition) workv1.ManifestWorkStatus {
	status := *work.Status.DeepCopy()
	condition.Set(&status.Conditions, work.Generation, observed)
	return status
}

// previousOf finds a manifest's last status, wherever it then stood in the list.
func previousOf(work *workv1.ManifestWork, m workv1.ManifestResourceMeta) workv1.ManifestCondition {
	manifests := work.Status.ResourceStatus.Manifests
	if int(m.Ordinal) < len(manifests) && manifests[m.Ordinal].ResourceMeta == m {
		return manifests[m.Ordinal]
	}
	for _, previous := range manifests {
		m.Ordinal = previous.ResourceMeta.Ordinal
		if previous.ResourceMeta == m {
			return previous
		}
	}
	return workv1.ManifestCondition{}
}

// revise sets conditions, and drops those from rules that no longer give them.
func revise(previous, conditions []metav1.Condition, generation int64) []metav1.Condition {
	result := slices.DeleteFunc(slices.Clone(previous), func(c metav1.Condition) bool {
		// A new generation completes anew, and its time to live starts then.
		return fromRule(c) && (c.ObservedGeneration != generation && c.Type == workv1.WorkComplete || meta.FindStatusCondition(conditions, c.Type) == nil)
	})
	for i, c := range conditions {
		// Of two with one type the later wins, without a transition by way of the earlier.
		if meta.FindStatusCondition(conditions[i+1:], c.Type) == nil {
			condition.Set(&result, generation, c)
		}
	}
	return result
}

func fromRule(c metav1.Condition) bool {
	return strings.HasPrefix(c.Reason, ruleReasonPrefix)
}

func (r reporter) manifestStatus(ctx context.Context, o *manifestResult, previous workv1.ManifestCondition, generation int64) workv1.ManifestCondition {
	status := workv1.ManifestCondition{ResourceMeta: o.meta}
	conditions := []metav1.Condition{manifestApplied(o), manifestAvailable(o)}
	earlier := slices.Clone(previous.Conditions)
	complete := condition.CurrentlyTrue(earlier, workv1.ManifestComplete, generation)
	if o.pods != nil {
		conditions = append(conditions, *o.pods)
	} else {
		meta.RemoveStatusCondition(&earlier, fleet.ConditionPodsRunning)
	}
	if o.adopted != nil {
		conditions = append(conditions, *o.adopted)
	} else if o.unread == nil {
		meta.RemoveStatusCondition(&earlier, fleet.ConditionAdopted)
	}
	if kept := keptCondition(o.kept); kept != nil {
		conditions = append(conditions, *kept)
	} else {
		meta.RemoveStatusCondition(&earlier, fleet.ConditionCredentialsKept)
	}

	if object := cmp.Or(o.live, o.last); object != nil {
		object = o.reportable(object, r.kinds)
		values, synced := feedback(o.config.FeedbackRules, object, r.rawFeedback)
		if before := previous.StatusFeedbacks.Values; r.kinds.repeats(o.groupKind(), values, before) {
			values = before
		}
		status.StatusFeedbacks.Values = values
		conditions = append(append(conditions, synced), r.rules.evaluate(ctx, o.config.ConditionRules, object)...)
	} else if complete {
		status.StatusFeedbacks = previous.StatusFeedbacks
	} else {
		meta.RemoveStatusCondition(&earlier, conditionFeedback)
		conditions = append(conditions, unevaluated(o.config.ConditionRules, o.groupKind())...)
	}
	// An object that refused the manifest shows how the one before it ended.
	if c := meta.FindStatusCondition(conditions, workv1.ManifestComplete); c != nil && c.Status == metav1.ConditionTrue && o.failure != nil {
		*c = condition.Unknown(c.Type, workv1.ConditionRuleInternalError, "the manifest is not applied")
	}
	// Completion is final, though the object may be cleaned away.
	if complete {
		meta.RemoveStatusCondition(&conditions, workv1.ManifestComplete)
		conditions = append(conditions, *meta.FindStatusCondition(earlier, workv1.ManifestComplete))
	}
	status.Conditions = revise(earlier, conditions, generation)
	if synced := meta.FindStatusCondition(
		status.Conditions,
		conditionFeedback,
	); synced != nil &&
		!equality.Semantic.DeepEqual(status.StatusFeedbacks, previous.StatusFeedbacks) {
		synced.LastTransitionTime = metav1.Now()
	}
	return status
}

func manifestApplied(o *manifestResult) metav1.Condition {
	reason := workv1.AppliedManifestFailed
	switch {
	case o.failure == nil:
		return condition.True(workv1.ManifestApplied, workv1.AppliedManifestComplete, "the manifest is applied")
	case errors.As(o.failure, new(ignoreError)):
		reason = workv1.AppliedManifestSSAIgnoreFieldError
	case errors.As(o.failure, new(contestError)):
		reason = fleet.ReasonContested
	}
	return condition.False(workv1.ManifestApplied, reason, o.failure.Error())
}

func manifestAvailable(o *manifestResult) metav1.Condition {
	switch {
	case o.err != nil:
		return condition.Unknown(workv1.ManifestAvailable, "IncompleteResourceMeta", "the manifest does not name an object that the cluster can hold")
	case o.withheld:
		return condition.False(workv1.ManifestAvailable, "ResourceNotAvailable", "the object was not delivered")
	case o.unread != nil:
		return condition.Unknown(workv1.ManifestAvailable, "FetchingResourceFailed", "the object was not read")
	case o.live == nil:
		return condition.False(workv1.ManifestAvailable, "ResourceNotAvailable", "the object does not exist")
	}
	return condition.True(workv1.ManifestAvailable, "ResourceAvailable", "the object exists")
}

func describeManifest(m workv1.ManifestResourceMeta) string {
	if m.Kind == "" {
		return fmt.Sprintf("manifest %d", m.Ordinal)
	}
	return wording.Describe(m.Kind, m.Namespace, m.Name)
}

// having describes each manifest whose condition has that status.
func having(manifests []workv1.ManifestCondition, kind string, status metav1.ConditionStatus) []string {
	var found []string
	for _, m := range manifests {
		if c := meta.FindStatusCondition(m.Conditions, kind); c != nil && c.Status == status {
			const room = 600
			found = append(found, describeManifest(m.ResourceMeta)+": "+wording.Shorten(c.Message, room))
		}
	}
	return found
}

func workApplied(manifests []workv1.ManifestCondition) metav1.Condition {
	if failed := having(manifests, workv1.ManifestApplied, metav1.ConditionFalse); len(failed) > 0 {
		return condition.False(workv1.WorkApplied, reasonWorkFailed, wording.FirstFew(failed, "; "))
	}
	return condition.True(workv1.WorkApplied, "AppliedManifestWorkComplete", "all manifests are applied")
}

func workAvailable(manifests []workv1.ManifestCondition) metav1.Condition {
	if missing := having(manifests, workv1.ManifestAvailable, metav1.ConditionFalse); len(missing) > 0 {
		return condition.False(workv1.WorkAvailable, "ResourcesNotAvailable", wording.FirstFew(missing, "; "))
	}
	if unknown := having(manifests, workv1.ManifestAvailable, metav1.ConditionUnknown); len(unknown) > 0 || len(manifests) == 0 {
		return condition.Unknown(workv1.WorkAvailable, "ResourcesStatusUnknown", wording.FirstFew(unknown, "; "))
	}
	return condition.True(workv1.WorkAvailable, "ResourcesAvailable", "all objects exist")
}

// aggregateRules gives the work each condition that a rule gave one of its manifests.
func aggregateRules(manifests []workv1.ManifestCondition) []metav1.Condition {
	var conditions []metav1.Condition
	for _, m := range manifests {
		for _, c := range m.Conditions {
			if !fromRule(c) || meta.FindStatusCondition(conditions, c.Type) != nil || len(conditions) >= maxRuleConditions && c.Type != workv1.WorkComplete {
				continue
			}
			precedence := []metav1.ConditionStatus{metav1.ConditionFalse, metav1.ConditionUnknown, metav1.ConditionTrue}
			if c.Type == workv1.WorkProgressing {
				slices.Reverse(precedence)
			}
			for _, status := range precedence {
				if found := having(manifests, c.Type, status); len(found) > 0 {
					aggregate := condition.True(c.Type, reasonRulesAggregated, wording.FirstFew(found, "; "))
					aggregate.Status = status
					conditions = append(conditions, aggregate)
					break
				}
			}
		}
	}
	return conditions
}
