package monitoring

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// rolloutState is the reason of a Placement's condition Progressing.
type rolloutState string

const (
	idle        rolloutState = ""
	completed   rolloutState = addonv1beta1.ProgressingReasonCompleted
	progressing rolloutState = addonv1beta1.ProgressingReasonProgressing
	stuck       rolloutState = "Stuck"
	halted      rolloutState = "Halted"
	rolledBack  rolloutState = "RolledBack"
)

// rolloutStates go from best to worst.
var rolloutStates = []rolloutState{completed, progressing, stuck, halted, rolledBack}

// rollout is one add-on across the fleet, by what addonfleet has written on its definition.
type rollout struct {
	// state is the worst of its Placements', and cause that one's message.
	state                  rolloutState
	cause                  string
	total, updated, failed int
}

func rolloutOf(definition *addonv1beta1.ClusterManagementAddOn) (r rollout) {
	var available int
	if _, err := fmt.Sscanf(definition.Annotations[fleet.AnnotationTotals], "%d/%d available, %d updated, %d failed", &available, &r.total, &r.updated, &r.failed); err != nil {
		r = rollout{}
	}
	for _, progression := range definition.Status.InstallProgressions {
		c := meta.FindStatusCondition(progression.Conditions, addonv1beta1.ManagedClusterAddOnConditionProgressing)
		if c != nil && slices.Index(rolloutStates, rolloutState(c.Reason)) > slices.Index(rolloutStates, r.state) {
			r.state, r.cause = rolloutState(c.Reason), c.Message
		}
	}
	switch placed := r.state != idle; {
	case definition.Annotations[fleet.AnnotationRejected] != "":
		r.state = rolledBack
	case r.total == 0 && r.state != stuck:
		r.state = idle
	case placed:
	case r.updated < r.total:
		r.state = progressing
	default:
		r.state = completed
	}
	return r
}
