// Package finalizer takes finalizers off an object.
package finalizer

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Remove reports whether the object had any of them.
func Remove(object metav1.Object, finalizers ...string) bool {
	kept := slices.DeleteFunc(slices.Clone(object.GetFinalizers()), func(name string) bool { return slices.Contains(finalizers, name) })
	changed := len(kept) != len(object.GetFinalizers())
	object.SetFinalizers(kept)
	return changed
}
