package addon

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// fault is a problem that retrying will not mend. It goes into conditions, not into the queue.
type fault struct {
	reason, message string
}

func (f *fault) Error() string {
	return f.message
}

func renderFault(cause error) error {
	return &fault{addonv1beta1.AddonManifestAppliedReasonWorkApplyFailed, "cannot render the add-on: " + cause.Error()}
}

// result is what one pass found out about a template add-on.
type result struct {
	// configFault keeps it from being rendered, deliveryFault from being delivered, and accessFault from reaching the hub.
	configFault, deliveryFault, accessFault *fault
	works                                   []*workv1.ManifestWork
	// clusterHeard is false while the works' status may be outdated.
	clusterHeard bool
}

// conditions also reports whether the current configuration runs.
func (r result) conditions() (conditions []metav1.Condition, complete bool) {
	a := assess(r.works)
	if r.clusterHeard {
		conditions = a.availability(len(r.works))
	}
	if r.configFault != nil {
		conditions = append(conditions, kube.False(configured, "ConfigurationsNotConfigured", r.configFault.message))
	} else {
		conditions = append(conditions, kube.True(configured, "ConfigurationsConfigured", "its configs are resolved"))
	}
	if r.deliveryFault != nil {
		conditions = append(conditions, kube.False(manifestApplied, r.deliveryFault.reason, r.deliveryFault.message))
	} else if len(r.works) > 0 {
		conditions = slices.Concat(conditions, a.applied(), []metav1.Condition{variablesCondition(receiptOf(r.works[0]).Undefined)})
	}
	const registration = addonv1beta1.ManagedClusterAddOnRegistrationApplied
	if r.accessFault != nil {
		conditions = append(conditions, kube.False(registration, r.accessFault.reason, r.accessFault.message))
	} else if r.configFault == nil {
		conditions = append(conditions, kube.True(registration, addonv1beta1.RegistrationAppliedSetPermissionApplied, "it has the access to the hub that it asks for"))
	}

	if f := cmp.Or(r.configFault, r.deliveryFault, a.fault(), r.accessFault); f != nil {
		return append(conditions, kube.True(degraded, f.reason, f.message), kube.False(progressing, addonv1beta1.ProgressingReasonFailed, f.message)), false
	}
	return append(conditions, kube.False(degraded, "AsExpected", "no fault is known"), a.progress()), a.complete()
}

func variablesCondition(undefined []string) metav1.Condition {
	if len(undefined) == 0 {
		return kube.True(fleet.ConditionVariablesResolved, "AllDefined", "every variable has a value")
	}
	return kube.False(fleet.ConditionVariablesResolved, "UndefinedVariables",
		fmt.Sprintf("nothing defines %s, which rendered as empty text: set it in an AddOnDeploymentConfig", strings.Join(undefined, ", ")))
}

func alarming(c metav1.Condition) bool {
	return c.Type == degraded && c.Status == metav1.ConditionTrue || c.Type == fleet.ConditionVariablesResolved && c.Status == metav1.ConditionFalse
}

// references lists the configs in use. Those applied last are kept until the new ones run.
func references(configs []config, previous []addonv1beta1.ConfigReference, complete bool) []addonv1beta1.ConfigReference {
	var result []addonv1beta1.ConfigReference
	for _, c := range configs {
		reference := addonv1beta1.ConfigReference{
			ConfigGroupResource:    c.ConfigGroupResource,
			DesiredConfig:          &addonv1beta1.ConfigSpecHash{ConfigReferent: c.ConfigReferent, SpecHash: c.hash},
			LastObservedGeneration: c.generation,
		}
		for _, old := range previous {
			if old.ConfigGroupResource == c.ConfigGroupResource && (reference.LastAppliedConfig == nil || old.DesiredConfig != nil && old.DesiredConfig.ConfigReferent == c.ConfigReferent) {
				reference.LastAppliedConfig = old.LastAppliedConfig
			}
		}
		if complete {
			reference.LastAppliedConfig = reference.DesiredConfig
		}
		result = append(result, reference)
	}
	return result
}
