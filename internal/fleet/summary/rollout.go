package summary

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
)

// RolloutState is the reason of a Placement's condition Progressing, and of a Bundle's that has stopped.
type RolloutState string

// The states of a rollout. They are untyped, for they are reasons too.
const (
	RolloutCompleted   = addonv1beta1.ProgressingReasonCompleted
	RolloutProgressing = addonv1beta1.ProgressingReasonProgressing
	RolloutStuck       = "Stuck"
	RolloutHalted      = "Halted"
	RolledBack         = "RolledBack"
)

// RolloutStates go from best to worst.
func RolloutStates() []RolloutState {
	return []RolloutState{RolloutCompleted, RolloutProgressing, RolloutStuck, RolloutHalted, RolledBack}
}

// WorstRollout is that of an add-on's Placements. It is empty if there are none.
func WorstRollout(definition *addonv1beta1.ClusterManagementAddOn) (state RolloutState, message string) {
	for _, progression := range definition.Status.InstallProgressions {
		c := meta.FindStatusCondition(progression.Conditions, addonv1beta1.ManagedClusterAddOnConditionProgressing)
		if c != nil && slices.Index(RolloutStates(), RolloutState(c.Reason)) > slices.Index(RolloutStates(), state) {
			state, message = RolloutState(c.Reason), c.Message
		}
	}
	return state, message
}
