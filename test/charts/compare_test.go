//go:build charts && linux

package charts

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// comparison holds an object against what helm printed.
type comparison struct {
	// stored allows for an API server, which adds fields, drops empty ones and
	// rewrites quantities.
	stored bool

	fields, generated int
	differences       []string
}

func (c *comparison) compare(path string, want, got any) {
	if got == nil && isEmpty(want) && (c.stored || want == nil) || c.stored && want == nil {
		return
	}
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(want)) {
			c.compare(path+"."+key, want[key], fields[key])
		}
		for key := range fields {
			if _, printed := want[key]; !printed && !c.stored {
				c.differ(path+"."+key, nil, fields[key])
			}
		}
	case []any:
		items, _ := got.([]any)
		if len(items) != len(want) {
			c.differ(path, want, got)
			return
		}
		for i := range want {
			c.compare(fmt.Sprintf("%s[%d]", path, i), want[i], items[i])
		}
	case generated:
		c.generated++
		if text, _ := got.(string); text == "" {
			c.differ(path, "a generated text", got)
		}
	default:
		c.fields++
		if want != got && (!c.stored || !sameQuantity(path, want, got)) {
			c.differ(path, want, got)
		}
	}
}

func (c *comparison) differ(path string, want, got any) {
	c.differences = append(c.differences, fmt.Sprintf("%s is %.200s, and helm prints %.200s", path, fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", want)))
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case nil:
		return true
	case generated:
		return false
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return reflect.ValueOf(value).IsZero()
}

func sameQuantity(path string, want, got any) bool {
	a, errA := resource.ParseQuantity(fmt.Sprint(want))
	b, errB := resource.ParseQuantity(fmt.Sprint(got))
	return strings.Contains(path, ".resources.") && errA == nil && errB == nil && a.Cmp(b) == 0
}
