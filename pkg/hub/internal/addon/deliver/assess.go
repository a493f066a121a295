package deliver

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/podcause"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/workload"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// assessment is what an add-on's works say, in sentences that name objects.
type assessment struct {
	// unreported works have a generation that their agent has not spoken of.
	unreported []string
	// held says why the agent does not act on some of those.
	held []string
	// reports is how many works have been reported on at all.
	reports int
	// refused are manifests that did not apply.
	refused []string
	// down are objects that are missing or do not serve; rolling and failed are workloads short of the new version.
	down, rolling, failed []string
	// asBefore is how many of those that are down may be serving as they have so far.
	asBefore int
	// resyncs is how many of the rolling may only be going over what they have done before.
	resyncs int
	// stall is the first thing that will not get further without a person, or nil.
	stall *reason.Outcome
}

func assess(works []work) assessment {
	var a assessment
	for _, work := range works {
		if len(work.Status.Conditions) > 0 {
			a.reports++
		}
		applied := work.report(workv1.WorkApplied)
		if applied != nil && applied.Reason == fleet.ReasonHubWentBack || content.Awaited(applied) {
			a.held = append(a.held, applied.Message)
			a.noteStall(applied.Reason, applied.Message)
			applied = nil
		}
		if work.DeletionTimestamp != nil || applied == nil || work.report(workv1.WorkAvailable) == nil {
			a.unreported = append(a.unreported, work.Name)
			continue
		}
		refusedBefore := len(a.refused)
		for _, m := range work.Status.ResourceStatus.Manifests {
			a.addManifest(m)
		}
		if c := meta.FindStatusCondition(work.Status.Conditions, fleet.ConditionStatusTruncated); c != nil && c.Reason == fleet.ReasonFeedbackLeftOut {
			a.failed = append(a.failed, "work "+work.Name+" has too many workloads to report on each: lower the hub's --max-work-bytes")
		}
		if applied.Status != metav1.ConditionTrue && len(a.refused) == refusedBefore {
			a.refused = append(a.refused, "work "+work.Name+": "+applied.Message)
		}
	}
	return a
}

func (a *assessment) addManifest(m workv1.ManifestCondition) {
	name := wording.Describe(m.ResourceMeta.Kind, m.ResourceMeta.Namespace, m.ResourceMeta.Name)
	if c := meta.FindStatusCondition(m.Conditions, workv1.ManifestApplied); c != nil && c.Status != metav1.ConditionTrue {
		const room = 600
		a.refused = append(a.refused, name+": "+wording.Shorten(c.Message, room))
	}
	if pods := meta.FindStatusCondition(m.Conditions, fleet.ConditionPodsRunning); pods != nil && pods.Reason != podcause.ReasonSlow {
		a.noteStall(pods.Reason, name+": "+pods.Message)
	}
	switch rule, isWorkload := workload.RuleFor(schema.GroupKind{Group: m.ResourceMeta.Group, Kind: m.ResourceMeta.Kind}); {
	case meta.IsStatusConditionTrue(m.Conditions, workv1.ManifestComplete):
	case meta.IsStatusConditionPresentAndEqual(m.Conditions, workv1.ManifestAvailable, metav1.ConditionUnknown):
		a.down = append(a.down, name+" cannot be read")
		a.asBefore++
	case !meta.IsStatusConditionTrue(m.Conditions, workv1.ManifestAvailable):
		a.down = append(a.down, name+" does not exist")
	case isWorkload:
		w := rule.Judge(m)
		if w.PodsRefused && !w.Done {
			a.noteStall(podcause.ReasonRefused, w.Detail)
		}
		if !w.Serving {
			a.down = append(a.down, w.Detail)
		}
		if w.AsBefore {
			a.asBefore++
		}
		if w.Resyncing {
			a.resyncs++
		}
		if w.Failed {
			a.failed = append(a.failed, w.Detail)
		} else if !w.Done {
			a.rolling = append(a.rolling, w.Detail)
		}
	}
}

// noteStall takes the reason that the agent gives.
func (a *assessment) noteStall(agentsReason, message string) {
	if a.stall == nil {
		a.stall = reason.Faultf(reason.Reason(agentsReason), "%s", message)
	}
}

func (a assessment) allApplied() bool {
	return len(a.unreported)+len(a.refused) == 0
}

// onlyResyncs reports whether nothing is under way but passes of kapp-controller's, which our agent does not report and OCM's does.
func (a assessment) onlyResyncs() bool {
	return a.resyncs > 0 && a.resyncs == len(a.rolling) && len(a.down) <= a.resyncs && a.allApplied()
}

// servesAsBefore reports whether all that is down is merely not known to be up.
func (a assessment) servesAsBefore() bool {
	return a.asBefore > 0 && a.asBefore == len(a.down)
}

// complete means that the new version runs: old pods that are still ready never count.
func (a assessment) complete() bool {
	return len(a.unreported)+len(a.refused)+len(a.down)+len(a.rolling)+len(a.failed) == 0
}

// fault is what only a person can mend, or nil.
func (a assessment) fault() *reason.Outcome {
	switch {
	case len(a.refused) > 0:
		return reason.Faultf(reason.ManifestsApplyFailed, "%s", wording.FirstFew(a.refused, "; "))
	case len(a.failed) > 0:
		return reason.Faultf(reason.WorkloadFailed, "%s", wording.FirstFew(a.failed, "; "))
	}
	return nil
}

// applied is absent until the agent has spoken of every work.
func (a assessment) applied() []metav1.Condition {
	switch {
	case len(a.refused) > 0:
		return []metav1.Condition{condition.False(manifestApplied, string(reason.ManifestsApplyFailed), wording.FirstFew(a.refused, "; "))}
	case len(a.unreported) > 0:
		return nil
	}
	return []metav1.Condition{condition.True(manifestApplied, addonv1beta1.AddonManifestAppliedReasonManifestsApplied, "all manifests are applied")}
}

// availability is absent while a change is on its way to an agent that has reported before.
func (a assessment) availability(works int) []metav1.Condition {
	switch {
	case works == 0:
		return []metav1.Condition{condition.Unknown(available, addonv1beta1.AddonAvailableReasonWorkNotFound, "nothing is delivered yet")}
	case len(a.refused) > 0 && len(a.down) > 0:
		return []metav1.Condition{condition.False(available, addonv1beta1.AddonAvailableReasonWorkNotApply, wording.FirstFew(a.refused, "; "))}
	case len(a.down) > 0:
		return []metav1.Condition{condition.False(available, addonv1beta1.AddonAvailableReasonProbeUnavailable, wording.FirstFew(a.down, "; "))}
	case a.reports == 0:
		return []metav1.Condition{condition.Unknown(available, addonv1beta1.AddonAvailableReasonWorkNotApply, "the agent has not reported on it yet")}
	case len(a.unreported) > 0:
		return nil
	}
	return []metav1.Condition{condition.True(available, addonv1beta1.AddonAvailableReasonProbeAvailable, "its objects exist and its workloads serve")}
}

func (a assessment) progress() metav1.Condition {
	waitsFor := func(message string) metav1.Condition {
		return condition.True(progressing, addonv1beta1.ProgressingReasonProgressing, message)
	}
	switch {
	case len(a.held) > 0:
		return waitsFor(wording.FirstFew(a.held, "; "))
	case len(a.unreported) > 0:
		return waitsFor(fmt.Sprintf("the cluster's agent has not applied work %s yet", wording.FirstFew(a.unreported, ", ")))
	case len(a.rolling) > 0:
		return waitsFor(wording.FirstFew(a.rolling, "; "))
	case len(a.down) > 0:
		return waitsFor(wording.FirstFew(a.down, "; "))
	}
	return condition.False(progressing, addonv1beta1.ProgressingReasonCompleted, "the current configuration is applied and running")
}
