package summary

import (
	"cmp"
	"slices"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// Rollout is how far an add-on's clusters are with its current configs.
type Rollout struct {
	AddOn string `json:"addOn"`
	// State is the worst of its Placements' and of the clusters that were enabled by hand. It is empty if there is nothing to roll out.
	State rollout.Phase `json:"state"`
	// Reason and Message say why it has stopped, if it has.
	Reason  reason.Reason `json:"reason,omitempty"`
	Message string        `json:"message,omitempty"`
	Total   int           `json:"total"`
	Updated int           `json:"updated"`
	Failed  int           `json:"failed"`
}

// Stopped reports whether the rollout needs a person.
func (r Rollout) Stopped() bool {
	return r.State.Worse(rollout.Progressing)
}

// RolloutOf reads what the hub has written on a ClusterManagementAddOn.
func RolloutOf(cma *addonv1beta1.ClusterManagementAddOn) Rollout {
	progress, err := state.RolloutProgress.ReadOrZero(cma)
	if err != nil {
		return Rollout{AddOn: cma.Name, State: rollout.Stuck, Reason: reason.StateUnreadable, Message: err.Error()}
	}
	r := Rollout{
		AddOn: cma.Name, State: rollout.Phase(progress.Phase), Reason: progress.Reason, Message: progress.Message,
		Total: progress.Total, Updated: progress.Updated, Failed: progress.Failed,
	}
	for _, progression := range cma.Status.InstallProgressions {
		c := conditions(progression.Conditions).get(addonv1beta1.ManagedClusterAddOnConditionProgressing)
		if phase := rollout.Phase(c.Reason); phase.Worse(r.State) {
			r.State = phase
			r.Reason = reason.Reason(c.Reason)
			r.Message = c.Message
		}
	}
	if r.Stopped() {
		return r
	}

	r.Reason = ""
	r.Message = ""
	switch {
	case r.Total == 0:
		r.State = ""
	case r.State != "": // A Placement has spoken.
	case r.Updated < r.Total:
		r.State = rollout.Progressing
	default:
		r.State = rollout.Completed
	}
	return r
}

// openRollouts are those that have stopped, or are under way by a Placement, by add-on.
// A bundle reports the progress of its members itself.
func openRollouts(cmas []*addonv1beta1.ClusterManagementAddOn) []Rollout {
	var open []Rollout
	for _, cma := range cmas {
		r := RolloutOf(cma)
		placed := len(cma.Status.InstallProgressions) > 0
		if r.Stopped() || placed && r.State == rollout.Progressing {
			open = append(open, r)
		}
	}
	slices.SortFunc(open, func(a, b Rollout) int { return cmp.Compare(a.AddOn, b.AddOn) })
	return open
}
