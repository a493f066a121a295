// Package condition builds, sets and finds the conditions of a status.
package condition

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/kube/wording"
)

// maxMessage keeps a status small even when a server's error quotes a whole object.
const maxMessage = 2048

// True builds a condition with that status.
func True[Reason ~string](kind string, reason Reason, message string) metav1.Condition {
	return condition(kind, metav1.ConditionTrue, string(reason), message)
}

// False builds a condition with that status.
func False[Reason ~string](kind string, reason Reason, message string) metav1.Condition {
	return condition(kind, metav1.ConditionFalse, string(reason), message)
}

// Unknown builds a condition with that status.
func Unknown[Reason ~string](kind string, reason Reason, message string) metav1.Condition {
	return condition(kind, metav1.ConditionUnknown, string(reason), message)
}

func condition(kind string, status metav1.ConditionStatus, reason, message string) metav1.Condition {
	return metav1.Condition{Type: kind, Status: status, Reason: reason, Message: wording.Shorten(message, maxMessage)}
}

// Set records conditions as observed at generation, and reports whether any changed.
func Set(list *[]metav1.Condition, generation int64, conditions ...metav1.Condition) bool {
	changed := false
	for _, c := range conditions {
		c.ObservedGeneration = generation
		changed = meta.SetStatusCondition(list, c) || changed
	}
	return changed
}

// Current returns a condition only if it speaks of this generation.
func Current(list []metav1.Condition, kind string, generation int64) *metav1.Condition {
	if c := meta.FindStatusCondition(list, kind); c != nil && c.ObservedGeneration == generation {
		return c
	}
	return nil
}

// CurrentlyTrue reports whether a condition is true of this generation.
func CurrentlyTrue(list []metav1.Condition, kind string, generation int64) bool {
	c := Current(list, kind, generation)
	return c != nil && c.Status == metav1.ConditionTrue
}
