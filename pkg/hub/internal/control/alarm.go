package control

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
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

// Raise records a Warning event for each alarm.
func (h *Hub) Raise(object client.Object, alarms []metav1.Condition) {
	for _, alarm := range alarms {
		h.warn(object, alarm)
	}
}
