package kube

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// maxMessage keeps a status small even when a server's error quotes a whole object.
const maxMessage = 2048

// True builds a condition with that status.
func True(kind, reason, message string) metav1.Condition {
	return condition(kind, metav1.ConditionTrue, reason, message)
}

// False builds a condition with that status.
func False(kind, reason, message string) metav1.Condition {
	return condition(kind, metav1.ConditionFalse, reason, message)
}

// Unknown builds a condition with that status.
func Unknown(kind, reason, message string) metav1.Condition {
	return condition(kind, metav1.ConditionUnknown, reason, message)
}

func condition(kind string, status metav1.ConditionStatus, reason, message string) metav1.Condition {
	return metav1.Condition{Type: kind, Status: status, Reason: reason, Message: Shorten(message, maxMessage)}
}

// Shorten cuts the middle out of a long text: errors name the step first and the cause last.
func Shorten(text string, limit int) string {
	const gap = " ... "
	if len(text) > limit {
		half := (limit - len(gap)) / 2
		text = text[:half] + gap + text[len(text)-half:]
	}
	return strings.ToValidUTF8(text, "")
}

// SetConditions records conditions as observed at generation, and reports whether any changed.
func SetConditions(list *[]metav1.Condition, generation int64, conditions ...metav1.Condition) bool {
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

// FirstFew joins up to five items for a message, and counts the rest.
func FirstFew(items []string, separator string) string {
	const few = 5
	if len(items) <= few {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:few], separator), separator, len(items)-few)
}

// Describe names an object as messages do: "Deployment web/api".
func Describe(kind, namespace, name string) string {
	if namespace == "" {
		return kind + " " + name
	}
	return kind + " " + namespace + "/" + name
}
