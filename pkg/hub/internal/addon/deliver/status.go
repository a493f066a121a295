package deliver

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/addonaccess"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/driver"
)

const (
	available       = addonv1beta1.ManagedClusterAddOnConditionAvailable
	configured      = addonv1beta1.ManagedClusterAddOnConditionConfigured
	degraded        = addonv1beta1.ManagedClusterAddOnConditionDegraded
	progressing     = addonv1beta1.ManagedClusterAddOnConditionProgressing
	manifestApplied = addonv1beta1.ManagedClusterAddOnManifestApplied
)

// statusChange is what the hub has to say about an add-on. Its agent, or its manager, writes the rest of the status.
type statusChange struct {
	conditions []metav1.Condition
	// ifStated are the types of condition that are removed unless conditions has them.
	ifStated []string
	// setFields, which may be nil, gets a copy of the status.
	setFields func(*addonv1beta1.ManagedClusterAddOnStatus)
}

func conditionsOnly(conditions ...metav1.Condition) statusChange {
	return statusChange{conditions: conditions}
}

func (c statusChange) applyTo(stored addonv1beta1.ManagedClusterAddOnStatus, generation int64) addonv1beta1.ManagedClusterAddOnStatus {
	status := stored.DeepCopy()
	if c.setFields != nil {
		c.setFields(status)
	}
	for _, kind := range c.ifStated {
		if meta.FindStatusCondition(c.conditions, kind) == nil {
			meta.RemoveStatusCondition(&status.Conditions, kind)
		}
	}
	// Failed and Completed are both false, and a soak is timed from the transition.
	before := meta.FindStatusCondition(status.Conditions, progressing)
	if after := meta.FindStatusCondition(c.conditions, progressing); before != nil && after != nil && before.Reason != after.Reason &&
		after.Reason == addonv1beta1.ProgressingReasonCompleted {
		before.LastTransitionTime = metav1.Now()
	}
	condition.Set(&status.Conditions, generation, c.conditions...)
	return *status
}

// reported reports whether the stored status speaks of the admitted revision.
func (t target) reported() bool {
	current, _ := t.Admitted.Reported(t.addOn.Status.ConfigReferences)
	return current
}

// renderedStatus decides the status of an add-on that the hub renders.
func renderedStatus(t target, d delivery) statusChange {
	var change statusChange
	complete := false
	if d.retry != nil {
		// A failed write is named, but is no verdict on the revision.
		message := "cannot deliver it just now, and keeps trying: " + d.retry.Error()
		change.conditions = []metav1.Condition{condition.True(progressing, addonv1beta1.ProgressingReasonProgressing, message)}
	} else {
		change.conditions, complete = findingsOf(t, d).conditions()
		change.ifStated = []string{fleet.ConditionRevisionHeld, fleet.ConditionStalled}
	}
	delivered := len(d.works) > 0 && d.content != nil && d.retry == nil
	if delivered {
		change.conditions = append(change.conditions, sharedConditions(t, d.access)...)
		change.ifStated = slices.Concat(change.ifStated, sharedTypes, remarkTypes)
	}
	change.setFields = func(status *addonv1beta1.ManagedClusterAddOnStatus) {
		status.HealthCheck.Mode = addonv1beta1.HealthCheckModeCustomized
		if d.retry == nil {
			status.RelatedObjects = objectsOf(t.verdict.Hold(), d.outcome, d.access.Fault)
		}
		if t.rendered() {
			status.SupportedConfigs = revision.Supported(t.Admitted)
			status.ConfigReferences = t.Admitted.References(status.ConfigReferences)
		}
		if complete {
			markApplied(status.ConfigReferences)
		}
		if delivered {
			status.Namespace = cmp.Or(d.works[0].receipt.Namespace, status.Namespace)
			status.Registrations = addonaccess.Registrations(t.addOn, t.cluster, d.content.Access())
		}
	}
	return change
}

// objectsOf lists what the outcomes are about, so that "espalier why" can name it in a remedy.
func objectsOf(outcomes ...*reason.Outcome) []addonv1beta1.ObjectReference {
	var objects []addonv1beta1.ObjectReference
	for _, outcome := range outcomes {
		if outcome != nil && outcome.Object.Name != "" {
			o := outcome.Object
			objects = append(objects, addonv1beta1.ObjectReference{Group: o.Group, Resource: o.Resource, Namespace: o.Namespace, Name: o.Name})
		}
	}
	return objects
}

// verdictConditions give OCM's condition OCM's reason, and the rollout's own reason a condition of ours.
func verdictConditions(verdict driver.Verdict) []metav1.Condition {
	hold := verdict.Hold()
	if hold == nil {
		return []metav1.Condition{condition.True(configured, "ConfigurationsConfigured", "it is at the revision that its configs give")}
	}
	return []metav1.Condition{
		condition.False(configured, "ConfigurationsNotConfigured", hold.Message),
		condition.True(fleet.ConditionRevisionHeld, hold.Reason, hold.Message),
	}
}

// sharedTypes are those of the conditions that any kind of add-on has only at times.
var sharedTypes = []string{ocm.ConditionTokenInfrastructure, fleet.ConditionOwnerConflict}

func sharedConditions(t target, access addonaccess.Status) []metav1.Condition {
	var conditions []metav1.Condition
	if access.Tokens != nil {
		conditions = append(conditions, *access.Tokens)
	}
	if t.verdict.Conflict == "" {
		return conditions
	}
	owner := "MadeByHand"
	if _, bundled := membership.Owner(t.addOn); bundled {
		owner = "OwnedByBundle"
	}
	return append(conditions, condition.True(fleet.ConditionOwnerConflict, owner, t.verdict.Conflict))
}

func markApplied(references []addonv1beta1.ConfigReference) {
	for i := range references {
		references[i].LastAppliedConfig = references[i].DesiredConfig
	}
}
