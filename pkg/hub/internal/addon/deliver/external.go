package deliver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"open-cluster-management.io/addon-framework/pkg/addonmanager/constants"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/addonaccess"
)

// externalStatus decides the hub's part of the status of an add-on that a manager of its own renders.
func externalStatus(t target, access addonaccess.Status) statusChange {
	change := statusChange{conditions: sharedConditions(t, access), ifStated: slices.Clone(sharedTypes)}
	if c := meta.FindStatusCondition(t.addOn.Status.Conditions, configured); c != nil && c.Reason == string(reason.AddOnNotDefined) {
		change.ifStated = append(change.ifStated, configured)
	}
	if !t.judged || revision.SelfManaged(t.cma) {
		return change
	}
	change.conditions = slices.Concat(change.conditions, verdictConditions(t.verdict), stalledCondition(t.works.all()))
	change.ifStated = append(change.ifStated, fleet.ConditionRevisionHeld, fleet.ConditionStalled)
	if t.Admitted == nil {
		return change
	}
	admitted := t.addOn.DeepCopy()
	admitted.Status.ConfigReferences = t.Admitted.References(admitted.Status.ConfigReferences)
	progress := externalProgress(admitted, t.works.all())
	if progress.Reason == addonv1beta1.ProgressingReasonCompleted {
		markApplied(admitted.Status.ConfigReferences)
	}
	change.conditions = append(change.conditions, progress)
	change.setFields = func(status *addonv1beta1.ManagedClusterAddOnStatus) {
		status.ConfigReferences = admitted.Status.ConfigReferences
	}
	return change
}

// externalProgress says whether an external manager has delivered the configs in an add-on's status.
func externalProgress(addOn *addonv1beta1.ManagedClusterAddOn, works []work) metav1.Condition {
	applied := meta.FindStatusCondition(addOn.Status.Conditions, manifestApplied)
	if applied == nil {
		return condition.False(progressing, "WaitingForManifestApplied", "its manager has not delivered it yet: check that the manager runs")
	}
	for _, c := range addOn.Spec.Configs {
		if !slices.Contains(addOn.Status.SupportedConfigs, c.ConfigGroupResource) {
			return condition.False(
				progressing,
				addonv1beta1.ProgressingReasonConfigurationUnsupported,
				fmt.Sprintf("its manager takes no config of type %s.%s: remove it", c.Resource, c.Group),
			)
		}
	}
	waitsFor := func(format string, args ...any) metav1.Condition {
		return condition.True(progressing, addonv1beta1.ProgressingReasonProgressing, fmt.Sprintf(format, args...))
	}
	want := map[string]string{}
	for _, reference := range addOn.Status.ConfigReferences {
		if reference.DesiredConfig.SpecHash == "" {
			return waitsFor("its manager has not given the hash of config %s: check that it exists", reference.DesiredConfig.Name)
		}
		want[state.ConfigKey(addonv1beta1.AddOnConfig{ConfigGroupResource: reference.ConfigGroupResource, ConfigReferent: reference.DesiredConfig.ConfigReferent})] = reference.DesiredConfig.SpecHash
	}
	works = slices.DeleteFunc(slices.Clone(works), func(work work) bool { return work.Name == constants.PreDeleteHookWorkName(addOn.Name) })
	if len(works) == 0 {
		return waitsFor("its manager has made no work yet")
	}
	for _, work := range works {
		var have map[string]string
		if err := json.Unmarshal([]byte(cmp.Or(configsOf(work), "{}")), &have); err != nil {
			return waitsFor("its manager has put hashes on work %s that cannot be read", work.Name)
		}
		switch c := condition.Current(work.Status.Conditions, workv1.WorkApplied, work.Generation); {
		case !maps.Equal(have, want):
			return waitsFor("its manager has not brought work %s up to date yet", work.Name)
		case c != nil && c.Status == metav1.ConditionFalse:
			return condition.False(progressing, addonv1beta1.ProgressingReasonFailed, c.Message)
		case c == nil || !condition.CurrentlyTrue(work.Status.Conditions, workv1.WorkAvailable, work.Generation):
			return waitsFor("the cluster's agent has not applied work %s yet", work.Name)
		}
	}
	return assessment{}.progress()
}
