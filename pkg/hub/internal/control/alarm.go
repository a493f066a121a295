package control

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/decision"
)

// NewAlarms returns the conditions in next that are alarming and that stored
// does not hold yet. Judging by what is stored makes it one event per fault,
// also across restarts.
func NewAlarms(stored, next []metav1.Condition, alarming func(metav1.Condition) bool) []metav1.Condition {
	var alarms []metav1.Condition
	for _, c := range next {
		if old := meta.FindStatusCondition(stored, c.Type); alarming(c) && (old == nil || old.Message != c.Message) {
			alarms = append(alarms, c)
		}
	}
	return alarms
}

// Raise records a Warning event for each alarm, and logs those about a deletion that waits.
func (h *Hub) Raise(object client.Object, alarms []metav1.Condition) {
	for _, alarm := range alarms {
		if alarm.Type == fleet.ConditionDeletionHeld {
			decision.LogOutcome(decision.Held, object, reason.Reason(alarm.Reason), alarm.Message)
		}
		h.warn(object, alarm)
	}
}
