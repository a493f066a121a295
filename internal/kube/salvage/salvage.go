// Package salvage keeps one stored value that Go cannot decode from hiding every object of its kind.
//
// A schema accepts more than the Go types do, and a client decodes a list or a watch whole or not at all.
// So such a value is taken out of the server's answer before the client sees it, and is reported.
package salvage

import (
	"encoding/json"
	"fmt"
	"path"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// skipMark holds the unreadable field on an object whose spec has one. It is no valid annotation key, so
// nobody can forge it, and the API server refuses to store the incomplete copy over the original.
const skipMark = "unreadable by Espalier"

// Damage is a value in a stored object that cannot be read.
type Damage struct {
	Object corev1.ObjectReference
	Field  string
	// InStatus means that the object is used without the value. Any other is skipped.
	InStatus bool
}

func (d Damage) String() string {
	name := path.Join(d.Object.Namespace, d.Object.Name)
	if d.InStatus {
		return fmt.Sprintf("%s %s has an unreadable value at %s, which is ignored: correct the program that writes this status", d.Object.Kind, name, d.Field)
	}
	return fmt.Sprintf("%s %s has an unreadable value at %s, and is not acted on: correct it with kubectl edit", d.Object.Kind, name, d.Field)
}

// SkippedError is why nothing may be decided from an object. The object exists all the same.
type SkippedError struct {
	name, field string
}

func (e SkippedError) Error() string {
	return fmt.Sprintf("%s has an unreadable value at %s: correct it with kubectl edit", e.name, e.field)
}

// Skipped returns a SkippedError for an object whose spec was not read whole, and else nil.
func Skipped(object metav1.Object) error {
	field, marked := object.GetAnnotations()[skipMark]
	if !marked {
		return nil
	}
	return SkippedError{name: path.Join(object.GetNamespace(), object.GetName()), field: field}
}

// Decode is json.Unmarshal that names the field of a bad value, and refuses one that would be too costly to parse.
func Decode[T any](document []byte, into *T) error {
	if flaws := planFor(reflect.TypeFor[T]()).flawsIn(document); len(flaws) > 0 {
		return fmt.Errorf("the value at %s is malformed or out of range: correct it", flaws[0])
	}
	return json.Unmarshal(document, into)
}

// Object returns one object's JSON without what T cannot hold, and the damage if there is any.
func Object[T any](document []byte) ([]byte, []Damage) {
	return mend(document, planFor(reflect.TypeFor[T]()).flawsIn(document), false)
}

// mend takes flaws out of an object, a list or a watch event. With mark, it marks the objects that are to be skipped.
func mend(document []byte, flaws []location, mark bool) ([]byte, []Damage) {
	var root map[string]any
	if len(flaws) == 0 || utiljson.Unmarshal(document, &root) != nil {
		return document, nil
	}
	var damage []Damage
	var holes []location
	for _, flaw := range flaws {
		depth := depthOfObject(flaw)
		fields, _ := at(root, flaw[:depth]).(map[string]any)
		object := &unstructured.Unstructured{Object: fields}
		d := Damage{Object: referenceTo(object), Field: flaw[depth:].String(), InStatus: flaw[depth].key == "status"}
		if !d.InStatus && mark && fields != nil {
			object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{skipMark: d.Field}))
		}
		// One report for each object is enough, however many values it has.
		if len(damage) == 0 || damage[len(damage)-1].Object != d.Object {
			damage = append(damage, d)
		}
		holes = append(holes, holeFor(flaw, depth, d.InStatus))
	}
	// From the end, so that the positions in lists stay true.
	for _, hole := range slices.Backward(slices.CompactFunc(holes, slices.Equal)) {
		remove(root, hole)
	}
	mended, err := json.Marshal(root)
	if err != nil {
		return document, nil
	}
	return mended, damage
}

// depthOfObject is how many steps of a location lead to the object that it lies in.
func depthOfObject(flaw location) int {
	switch {
	case flaw[0].key == listItems && len(flaw) > 2:
		return 2
	case flaw[0].key == eventObject && len(flaw) > 1:
		return 1
	}
	return 0
}

// holeFor widens a flaw in a status to the list item that holds it. A condition without its time could not be written back.
func holeFor(flaw location, depth int, inStatus bool) location {
	for i := len(flaw) - 1; inStatus && i >= depth; i-- {
		if flaw[i].position >= 0 {
			return flaw[:i+1]
		}
	}
	return flaw
}

func referenceTo(object *unstructured.Unstructured) corev1.ObjectReference {
	return corev1.ObjectReference{
		APIVersion: object.GetAPIVersion(),
		Kind:       object.GetKind(),
		Namespace:  object.GetNamespace(),
		Name:       object.GetName(),
		UID:        object.GetUID(),
	}
}

// at returns the value at a location, or nil.
func at(value any, l location) any {
	for _, s := range l {
		switch container := value.(type) {
		case map[string]any:
			value = container[s.key]
		case []any:
			if s.position < 0 || s.position >= len(container) {
				return nil
			}
			value = container[s.position]
		default:
			return nil
		}
	}
	return value
}

// remove returns value without what is at a location.
func remove(value any, l location) any {
	s := l[0]
	switch container := value.(type) {
	case map[string]any:
		if inner, present := container[s.key]; present && len(l) > 1 {
			container[s.key] = remove(inner, l[1:])
		} else {
			delete(container, s.key)
		}
	case []any:
		switch {
		case s.position < 0 || s.position >= len(container):
		case len(l) > 1:
			container[s.position] = remove(container[s.position], l[1:])
		default:
			return slices.Delete(container, s.position, s.position+1)
		}
	}
	return value
}
