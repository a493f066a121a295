package deliver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/driver"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/gardener/gardenlet"
)

// findings are all that the conditions of an add-on that the hub renders follow from.
type findings struct {
	verdict driver.Verdict
	// admitted is false until the cluster has a revision, and chart true if that has a chart.
	admitted, chart bool
	// delivery keeps that revision from being delivered, and access from reaching the hub.
	delivery, access *reason.Outcome
	works            workSet
	ability          content.Ability
	// clusterHeard is false while the works' status may be outdated.
	clusterHeard bool
	gardenlet    *gardenlet.Report
	// stored are the add-on's conditions, and reported says whether they speak of that revision.
	stored   []metav1.Condition
	reported bool
}

func findingsOf(t target, d delivery) findings {
	f := findings{
		verdict:      t.verdict,
		admitted:     t.rendered(),
		chart:        d.content != nil && d.content.Chart != nil,
		delivery:     d.outcome,
		access:       d.access.Fault,
		works:        t.works,
		ability:      t.ability,
		clusterHeard: !ocm.Lost(t.cluster),
		gardenlet:    d.gardenlet,
		stored:       t.addOn.Status.Conditions,
		reported:     t.rendered() && t.reported(),
	}
	f.works.deploy = d.works
	return f
}

// conditions also reports whether the admitted revision runs.
func (f findings) conditions() (conditions []metav1.Condition, complete bool) {
	a := assess(f.works.deploy)
	conditions = slices.Concat(verdictConditions(f.verdict), f.remarks(), stalledCondition(f.works.all()))
	settled := f.reported && meta.IsStatusConditionFalse(f.stored, progressing)
	if !settled || !a.onlyResyncs() || f.delivery != nil || f.verdict.Config.Fails() {
		conditions = slices.Concat(conditions, f.availability(a), f.applied(a), f.registration(), f.progressAndHealth(a))
		complete = f.admitted && f.delivery == nil && f.fault(a) == nil && a.complete()
	}
	if f.gardenlet != nil {
		return f.withGardenlet(conditions, complete)
	}
	return conditions, complete
}

func (f findings) availability(a assessment) []metav1.Condition {
	switch {
	case !f.clusterHeard:
		return nil
	case deliveredRelease(f.works.deploy).Installing():
		return []metav1.Condition{condition.False(available, addonv1beta1.AddonAvailableReasonProbeUnavailable, "its installation has not finished")}
	case a.servesAsBefore() && meta.IsStatusConditionTrue(f.stored, available):
		a.down = nil
	}
	return a.availability(len(f.works.deploy))
}

// applied leaves the stored condition while the agent has yet to speak, unless that names an outcome which is over.
func (f findings) applied(a assessment) []metav1.Condition {
	if f.delivery != nil {
		return []metav1.Condition{condition.False(manifestApplied, f.delivery.Reason, f.delivery.Message)}
	}
	if applied := a.applied(); len(f.works.deploy) > 0 && applied != nil {
		return applied
	}
	stored := meta.FindStatusCondition(f.stored, manifestApplied)
	if stored != nil && stored.Status == metav1.ConditionFalse && stored.Reason != string(reason.ManifestsApplyFailed) {
		return []metav1.Condition{condition.False(manifestApplied, reason.WaitingForAgent, "the cluster's agent has not reported on it yet")}
	}
	return nil
}

func (f findings) registration() []metav1.Condition {
	const registration = addonv1beta1.ManagedClusterAddOnRegistrationApplied
	switch {
	case f.access != nil:
		return []metav1.Condition{condition.False(registration, f.access.Reason, f.access.Message)}
	case f.admitted:
		return []metav1.Condition{condition.True(registration, addonv1beta1.RegistrationAppliedSetPermissionApplied, "it has the access to the hub that it asks for")}
	}
	return nil
}

// fault is that of the admitted revision, or nil. A broken config is a fault of the next revision, and does not fail this one.
func (f findings) fault(a assessment) *reason.Outcome {
	if f.delivery.Waits() {
		return f.access // A fault in the works may be the very one that the awaited change mends.
	}
	return cmp.Or(f.delivery, a.fault(), f.access)
}

func (f findings) progressAndHealth(a assessment) []metav1.Condition {
	fault := f.fault(a)
	progress := a.progress()
	switch {
	case fault != nil:
		progress = condition.False(progressing, addonv1beta1.ProgressingReasonFailed, fault.Message)
	case !f.admitted:
		progress = condition.True(progressing, addonv1beta1.ProgressingReasonProgressing, verdictConditions(f.verdict)[0].Message)
	case f.delivery.Waits():
		progress = condition.True(progressing, addonv1beta1.ProgressingReasonProgressing, f.delivery.Message)
	}
	if f.verdict.Config.Fails() {
		fault = f.verdict.Config
	}
	if fault != nil {
		return []metav1.Condition{progress, condition.True(degraded, fault.Reason, fault.Message)}
	}
	return []metav1.Condition{progress, condition.False(degraded, "AsExpected", "no fault is known")}
}

// stalledCondition is for what the agent reports as stuck, though no controller has given up on it yet.
func stalledCondition(works []work) []metav1.Condition {
	if stall := assess(works).stall; stall != nil {
		return []metav1.Condition{condition.True(fleet.ConditionStalled, stall.Reason, stall.Message)}
	}
	return nil
}

// remarkTypes are those of the remarks that are not always made.
var remarkTypes = []string{fleet.ConditionSecretsSealed, fleet.ConditionChartSupported, fleet.ConditionCredentialsKept, fleet.ConditionContentShared}

// remarks are the conditions about the render that was delivered.
func (f findings) remarks() []metav1.Condition {
	if len(f.works.deploy) == 0 {
		return nil
	}
	receipt := f.works.deploy[0].receipt
	receipt.SealedFor = sealedFor(slices.Concat(f.works.deploy, f.works.sides))
	conditions := append(sealedCondition(receipt, f.chart), variablesCondition(receipt.Undefined))
	conditions = slices.Concat(conditions, credentialsCondition(f.works.deploy), contentCondition(f.ability, f.works.deploy))
	switch {
	case len(receipt.Unsupported) > 0:
		return append(conditions, condition.False(fleet.ConditionChartSupported, "UnsupportedFeatures", strings.Join(receipt.Unsupported, "; ")))
	case f.chart:
		return append(conditions, condition.True(fleet.ConditionChartSupported, "AllSupported", "the chart uses nothing that cannot work in pull mode"))
	}
	return conditions
}

func variablesCondition(undefined []string) metav1.Condition {
	if len(undefined) == 0 {
		return condition.True(fleet.ConditionVariablesResolved, "AllDefined", "every variable has a value")
	}
	return condition.False(fleet.ConditionVariablesResolved, "UndefinedVariables",
		fmt.Sprintf("nothing defines %s, which rendered as empty text: set it in an AddOnDeploymentConfig", strings.Join(undefined, ", ")))
}
