package salvage

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/json-iterator/go"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// plan says where in a type's JSON a value may fail to decode. It is nil for a type in which none can.
type plan struct {
	// check is set for a single value, fields for a struct, and each for a list or a map.
	check  func(raw []byte) bool
	fields map[string]*plan
	each   *plan
}

// step is a key, or the position in a list if that is not negative.
type step struct {
	key      string
	position int
}

type location []step

func (l location) String() string {
	var text strings.Builder
	for _, s := range l {
		if s.position >= 0 {
			fmt.Fprintf(&text, "[%d]", s.position)
		} else {
			fmt.Fprintf(&text, ".%.100s", s.key)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

var plans sync.Map

func planFor(t reflect.Type) *plan {
	known, found := plans.Load(t)
	if !found {
		known, _ = plans.LoadOrStore(t, newPlan(t))
	}
	p, _ := known.(*plan)
	return p
}

func newPlan(t reflect.Type) *plan {
	switch t {
	case reflect.TypeFor[metav1.ObjectMeta](), reflect.TypeFor[runtime.RawExtension]():
		return nil // The API server decodes the first itself, and the second is never decoded.
	case reflect.TypeFor[metav1.Time]():
		return &plan{check: isTime}
	case reflect.TypeFor[resource.Quantity]():
		return &plan{check: isQuantity}
	}
	decodes := &plan{check: func(raw []byte) bool { return json.Unmarshal(raw, reflect.New(t).Interface()) == nil }}
	if t == reflect.TypeFor[[]byte]() || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return decodes
	}
	switch t.Kind() {
	case reflect.String, reflect.Bool, reflect.Interface:
		return nil
	case reflect.Pointer:
		return newPlan(t.Elem())
	case reflect.Slice, reflect.Map:
		if each := newPlan(t.Elem()); each != nil {
			return &plan{each: each}
		}
		return nil
	case reflect.Struct:
		return structPlan(t)
	default:
		return decodes
	}
}

func structPlan(t reflect.Type) *plan {
	fields := map[string]*plan{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if !field.IsExported() || name == "-" {
			continue
		}
		switch inner := newPlan(field.Type); {
		case inner == nil:
		case field.Anonymous && name == "":
			maps.Copy(fields, inner.fields)
		default:
			fields[cmp.Or(name, field.Name)] = inner
		}
	}
	if len(fields) == 0 {
		return nil
	}
	return &plan{fields: fields}
}

// isTime also refuses the years that would be written back as null, or with other than four digits.
func isTime(raw []byte) bool {
	var t *metav1.Time
	if json.Unmarshal(raw, &t) != nil {
		return false
	}
	return t == nil || t.Year() > 1 && t.Year() < 9999
}

// hugeExponent is one with which parsing or comparing a quantity would take hours.
var hugeExponent = regexp.MustCompile(`[eE][+-]?0*[1-9][0-9]{2}`)

func isQuantity(raw []byte) bool {
	const longest = 100
	var text string
	if json.Unmarshal(raw, &text) != nil {
		text = string(raw) // It may be a number.
	}
	return len(text) <= longest && !hugeExponent.MatchString(text) && json.Unmarshal(raw, new(resource.Quantity)) == nil
}

// flawsIn returns the places of the values that fail their checks. Broken JSON is left for its decoder to report.
func (p *plan) flawsIn(document []byte) []location {
	input := jsoniter.ConfigFastest.BorrowIterator(document)
	defer jsoniter.ConfigFastest.ReturnIterator(input)
	w := walk{input: input}
	w.value(p)
	return w.flaws
}

type walk struct {
	input *jsoniter.Iterator
	at    location
	flaws []location
}

func (w *walk) value(p *plan) {
	switch next := w.input.WhatIsNext(); {
	case p == nil:
		w.input.Skip()
	case p.check != nil:
		if !p.check(w.input.SkipAndReturnBytes()) {
			w.flaws = append(w.flaws, slices.Clone(w.at))
		}
	case next == jsoniter.ObjectValue:
		w.input.ReadObjectCB(func(_ *jsoniter.Iterator, key string) bool {
			return w.into(step{key: key, position: -1}, cmp.Or(p.each, p.fields[key]))
		})
	case next == jsoniter.ArrayValue:
		position := -1
		w.input.ReadArrayCB(func(*jsoniter.Iterator) bool {
			position++
			return w.into(step{position: position}, p.each)
		})
	default:
		w.input.Skip()
	}
}

func (w *walk) into(s step, p *plan) (goOn bool) {
	w.at = append(w.at, s)
	w.value(p)
	w.at = w.at[:len(w.at)-1]
	return w.input.Error == nil
}
