package deliver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/staging"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/gardener/gardenlet"
)

const reasonNotConfigured = "ConfigurationsNotConfigured"

func renderFault(cause error) error {
	return &reason.Outcome{Reason: addonv1beta1.AddonManifestAppliedReasonWorkApplyFailed, Message: "cannot render the add-on: " + cause.Error()}
}

func configuredCondition(verdict staging.Verdict) metav1.Condition {
	if why := cmp.Or(verdict.Fault.Message, verdict.Waiting); why != "" {
		return condition.False(configured, reasonNotConfigured, why)
	}
	return condition.True(configured, "ConfigurationsConfigured", "it is at the revision that its configs give")
}

// result is what one pass found out about an add-on that the hub renders.
type result struct {
	verdict staging.Verdict
	// admitted is false until the cluster has a revision, and chart true if that has a chart.
	admitted, chart bool
	// deliveryFault keeps that revision from being delivered, and accessFault from reaching the hub.
	deliveryFault, accessFault *reason.Outcome
	works                      []*workv1.ManifestWork
	// clusterHeard is false while the works' status may be outdated.
	clusterHeard bool
	// sealedFor is the key of whichever works hold Secrets.
	sealedFor string
	gardenlet *gardenlet.Report
	// earlier are the stored conditions, if they speak of that revision.
	earlier []metav1.Condition
}

// conditions also reports whether the admitted revision runs.
func (r result) conditions() (conditions []metav1.Condition, complete bool) {
	a, delivered := assess(r.works), deliveredRelease(r.works)
	conditions = []metav1.Condition{configuredCondition(r.verdict)}
	if len(r.works) > 0 {
		conditions = append(conditions, r.remarks(receiptOf(r.works[0]))...)
	}
	if r.deliveryFault == nil && (r.verdict.Fault.Reason == "" || r.verdict.Fault.Waits()) && a.onlyResyncs() && meta.IsStatusConditionFalse(r.earlier, progressing) {
		return conditions, false
	}
	switch {
	case !r.clusterHeard:
	case delivered.installing():
		conditions = append(conditions, condition.False(available, addonv1beta1.AddonAvailableReasonProbeUnavailable, "its installation has not finished"))
	default:
		conditions = append(conditions, a.availability(len(r.works))...)
	}
	if r.deliveryFault != nil {
		conditions = append(conditions, condition.False(manifestApplied, cmp.Or(r.deliveryFault.Reason, "Waiting"), r.deliveryFault.Message))
	} else if len(r.works) > 0 {
		conditions = append(conditions, a.applied()...)
	}
	const registration = addonv1beta1.ManagedClusterAddOnRegistrationApplied
	if r.accessFault != nil {
		conditions = append(conditions, condition.False(registration, r.accessFault.Reason, r.accessFault.Message))
	} else if r.admitted {
		conditions = append(conditions, condition.True(registration, addonv1beta1.RegistrationAppliedSetPermissionApplied, "it has the access to the hub that it asks for"))
	}

	// A broken config is a fault of the next revision, so it does not fail the one that runs.
	progress, own := a.progress(), cmp.Or(r.deliveryFault, a.fault(), r.accessFault)
	if r.deliveryFault.Waits() {
		// A fault in the works may be the very one that the awaited change mends.
		progress, own = condition.True(progressing, addonv1beta1.ProgressingReasonProgressing, r.deliveryFault.Message), r.accessFault
	}
	if own != nil {
		progress = condition.False(progressing, addonv1beta1.ProgressingReasonFailed, own.Message)
	} else if !r.admitted {
		progress = condition.True(progressing, addonv1beta1.ProgressingReasonProgressing, conditions[0].Message)
	}
	health := condition.False(degraded, "AsExpected", "no fault is known")
	if f := r.verdict.Fault; f.Reason != "" && !f.Waits() {
		health = condition.True(degraded, f.Reason, f.Message)
	} else if own != nil {
		health = condition.True(degraded, own.Reason, own.Message)
	}
	return append(conditions, progress, health), r.admitted && own == nil && r.deliveryFault == nil && a.complete()
}

// remarks are the conditions about the render that was delivered.
func (r result) remarks(proof receipt) []metav1.Condition {
	proof.SealedFor = r.sealedFor
	conditions := append(sealedCondition(proof, r.chart), variablesCondition(proof.Undefined))
	conditions = append(conditions, credentialsCondition(r.works)...)
	switch {
	case len(proof.Unsupported) > 0:
		return append(conditions, condition.False(fleet.ConditionChartSupported, "UnsupportedFeatures", strings.Join(proof.Unsupported, "; ")))
	case r.chart:
		return append(conditions, condition.True(fleet.ConditionChartSupported, "AllSupported", "the chart uses nothing that cannot work in pull mode"))
	}
	return conditions
}

// dropOutdated removes the stored remarks that are no longer made.
func dropOutdated(stored *[]metav1.Condition, current []metav1.Condition) {
	for _, kind := range []string{fleet.ConditionSecretsSealed, fleet.ConditionChartSupported, fleet.ConditionCredentialsKept} {
		if meta.FindStatusCondition(current, kind) == nil {
			meta.RemoveStatusCondition(stored, kind)
		}
	}
}

func variablesCondition(undefined []string) metav1.Condition {
	if len(undefined) == 0 {
		return condition.True(fleet.ConditionVariablesResolved, "AllDefined", "every variable has a value")
	}
	return condition.False(fleet.ConditionVariablesResolved, "UndefinedVariables",
		fmt.Sprintf("nothing defines %s, which rendered as empty text: set it in an AddOnDeploymentConfig", strings.Join(undefined, ", ")))
}

func alarming(c metav1.Condition) bool {
	if c.Type == fleet.ConditionCredentialsKept {
		return c.Reason == fleet.ReasonMayNotMatch
	}
	remarks := []string{fleet.ConditionVariablesResolved, fleet.ConditionSecretsSealed}
	return c.Type == degraded && c.Status == metav1.ConditionTrue || slices.Contains(remarks, c.Type) && c.Status == metav1.ConditionFalse
}

func markApplied(references []addonv1beta1.ConfigReference) {
	for i := range references {
		references[i].LastAppliedConfig = references[i].DesiredConfig
	}
}
