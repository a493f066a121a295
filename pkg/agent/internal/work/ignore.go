package work

import (
	"context"
	"crypto/md5" //nolint:gosec // OCM chose it.
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// removed marks a value to be swept, so that list positions hold until all places are visited.
type removed struct{}

// without returns a copy of object less the fields that rules select.
func without(ctx context.Context, object map[string]any, rules []workv1.IgnoreField) (map[string]any, error) {
	if len(rules) == 0 {
		return object, nil
	}
	return followLive(ctx, object, nil, rules)
}

// followLive returns a copy of want in which the fields that rules select are
// as in live. Merely leaving them out would clear those that nobody else has
// set, and any inside a list that is replaced whole.
func followLive(ctx context.Context, want, live map[string]any, rules []workv1.IgnoreField) (map[string]any, error) {
	result := runtime.DeepCopyJSON(want)
	for _, rule := range rules {
		inWant, err := selectPlaces(ctx, rule, want)
		if err != nil {
			return nil, err
		}
		for _, p := range inWant {
			if from, exists := follow(want, live, p); exists {
				put(result, p, from.value())
			}
		}
		if live == nil {
			continue
		}
		inLive, err := selectPlaces(ctx, rule, live)
		if err != nil {
			return nil, err
		}
		for _, p := range inLive {
			if to, exists := follow(live, want, p); exists && to.inList {
				put(result, to.place, runtime.DeepCopyJSONValue(to.source))
			}
		}
	}
	sweep(result)
	return result, nil
}

// match is a place of one object as found in another.
type match struct {
	// source is the value in the first object.
	source any
	// place and found are those in the other; found is nil if it has none.
	place  place
	found  any
	inList bool
}

func (m match) value() any {
	if m.found == nil {
		return removed{}
	}
	return runtime.DeepCopyJSONValue(m.found)
}

// follow walks p in object and, matching list items by name, in other. It reports whether object has that place.
func follow(object, other map[string]any, p place) (match, bool) {
	m := match{source: object, found: other}
	for _, step := range p {
		switch container := m.source.(type) {
		case map[string]any:
			fields, _ := m.found.(map[string]any)
			m.source = container[step]
			m.found = fields[step]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(container) {
				return match{}, false
			}
			items, _ := m.found.([]any)
			at := counterpart(container, i, items)
			m.source = container[i]
			m.found = nil
			m.inList = true
			step = strconv.Itoa(at)
			if at >= 0 {
				m.found = items[at]
			}
		default:
			return match{}, false
		}
		m.place = append(m.place, step)
	}
	return m, m.source != nil && len(p) > 0
}

// put sets the value at p, if what holds it exists.
func put(container any, p place, value any) {
	switch container := container.(type) {
	case map[string]any:
		if len(p) == 1 {
			container[p[0]] = value
		} else {
			put(container[p[0]], p[1:], value)
		}
	case []any:
		switch i, err := strconv.Atoi(p[0]); {
		case err != nil || i < 0 || i >= len(container):
		case len(p) == 1:
			container[i] = value
		default:
			put(container[i], p[1:], value)
		}
	}
}

func sweep(value any) any {
	isRemoved := func(item any) bool { _, is := item.(removed); return is }
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			if isRemoved(inner) {
				delete(value, key)
			} else {
				value[key] = sweep(inner)
			}
		}
	case []any:
		kept := slices.DeleteFunc(value, isRemoved)
		for i := range kept {
			kept[i] = sweep(kept[i])
		}
		return kept
	}
	return value
}

// alwaysIgnored returns the rules that hold even when the manifest changes.
func alwaysIgnored(rules []workv1.IgnoreField) []workv1.IgnoreField {
	return slices.DeleteFunc(slices.Clone(rules), func(rule workv1.IgnoreField) bool {
		return rule.Condition == workv1.IgnoreFieldsConditionOnSpokeChange
	})
}

// stockHash is the mark that OCM's agent leaves on an object whose manifest has ignored fields. It tells
// that a manifest has not changed since that agent applied it: the MD5 of how Go prints the manifest.
func stockHash(ctx context.Context, raw []byte, ignored []workv1.IgnoreField) string {
	object, err := manifest.Decode(raw)
	if err == nil {
		dropNullTimestamps(object.Object)
		object.SetUID("")
		object.Object, err = without(ctx, object.Object, ignored)
	}
	if err != nil {
		return "unreadable"
	}
	return fmt.Sprintf("%x", md5.Sum(fmt.Appendf(nil, "%v", object))) //nolint:gosec // It guards nothing.
}
