// Package state defines every label and annotation of Espalier's, each with its type, its reader and its writer.
//
// These are stored formats, which every later release must read. The comments on the keys are the text of
// docs/reference/state.md. A value that cannot be decoded is an error, and never reads as a zero or as absent.
package state

import (
	"path"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Key is what all labels and annotations have in common.
type Key struct {
	Name string

	isLabel bool
	// check is nil for a key whose every value can be read.
	check func(text string) error
}

func annotation(suffix string) Key {
	return Key{Name: fleet.GroupName + "/" + suffix}
}

func (k Key) String() string {
	return k.Name
}

func (k Key) entries(object metav1.Object) map[string]string {
	if k.isLabel {
		return object.GetLabels()
	}
	return object.GetAnnotations()
}

// store is needed because an unstructured object gives out copies of its maps.
func (k Key) store(object metav1.Object, entries map[string]string) {
	if k.isLabel {
		object.SetLabels(entries)
	} else {
		object.SetAnnotations(entries)
	}
}

func (k Key) put(object metav1.Object, text string) {
	entries := k.entries(object)
	if entries == nil {
		entries = map[string]string{}
	}
	entries[k.Name] = text
	k.store(object, entries)
}

// On reports whether the object has the key, be its value readable or not.
func (k Key) On(object metav1.Object) bool {
	_, present := k.entries(object)[k.Name]
	return present
}

// Remove takes the key off the object.
func (k Key) Remove(object metav1.Object) {
	if !k.On(object) {
		return
	}
	entries := k.entries(object)
	delete(entries, k.Name)
	k.store(object, entries)
}

// Differs reports whether two objects have different values.
func (k Key) Differs(a, b metav1.Object) bool {
	return k.entries(a)[k.Name] != k.entries(b)[k.Name]
}

// Copy gives an object the value that another has, or none.
func (k Key) Copy(from, to metav1.Object) {
	if text := k.entries(from)[k.Name]; text != "" {
		k.put(to, text)
	} else {
		k.Remove(to)
	}
}

// Check returns the error that reading the key would give.
func (k Key) Check(object metav1.Object) error {
	text, present := k.entries(object)[k.Name]
	if present && k.check != nil && k.check(text) != nil {
		return k.unreadable(object)
	}
	return nil
}

// unreadable does not quote the value, which may be long.
func (k Key) unreadable(object metav1.Object) error {
	return reason.Faultf(reason.StateUnreadable, "the annotation %s of %s cannot be read: correct it, or remove it",
		k.Name, path.Join(object.GetNamespace(), object.GetName()))
}

// Text is a key whose value is any text.
type Text struct{ Key }

func text(suffix string) Text {
	return Text{annotation(suffix)}
}

func label(suffix string) Text {
	t := text(suffix)
	t.isLabel = true
	return t
}

// Of is empty for an object without the key.
func (t Text) Of(object metav1.Object) string {
	return t.entries(object)[t.Name]
}

// Write sets the value.
func (t Text) Write(object metav1.Object, value string) {
	t.put(object, value)
}

// Flag is a key that is set or not.
type Flag struct {
	Key
	// anyValue is for the hub's own marks, where a mangled value must not lift what the mark stands for.
	anyValue bool
}

func flag(suffix string) Flag {
	return Flag{Key: annotation(suffix)}
}

func mark(suffix string) Flag {
	return Flag{Key: annotation(suffix), anyValue: true}
}

// IsSet reports whether the value is "true".
func (f Flag) IsSet(object metav1.Object) bool {
	value := f.entries(object)[f.Name]
	return value == "true" || f.anyValue && value != ""
}

// Set makes the value "true".
func (f Flag) Set(object metav1.Object) {
	f.put(object, "true")
}

// SetAt makes the value a time, for people to read.
func (f Flag) SetAt(object metav1.Object, at time.Time) {
	f.put(object, at.UTC().Format(time.RFC3339))
}

// List is a key whose value is words, separated by spaces.
type List struct{ Key }

func list(suffix string) List {
	return List{annotation(suffix)}
}

// Of is empty for an object without the key.
func (l List) Of(object metav1.Object) []string {
	return strings.Fields(l.entries(object)[l.Name])
}

// Write sets the words, or removes the key if there are none.
func (l List) Write(object metav1.Object, words []string) {
	if len(words) == 0 {
		l.Remove(object)
		return
	}
	l.put(object, strings.Join(words, " "))
}
