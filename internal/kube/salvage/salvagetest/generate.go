// Package salvagetest makes objects from a CRD's schema, with values at the edges of what their types allow.
package salvagetest

import (
	"encoding/json"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Schema is that of an object or of one of its fields.
type Schema = apiextensionsv1.JSONSchemaProps

// Names are the ordinary texts. Objects that are named from them refer to each other.
var Names = []string{"a", "b"}

// OddValues have the JSON type that a field's schema asks for, and little else to recommend them. None is an address.
func OddValues(schema *Schema) []any {
	numbers := []any{int64(-1), int64(0), int64(math.MaxInt32), int64(math.MaxInt32 + 1), int64(math.MaxInt64), int64(math.MinInt64)}
	texts := []any{
		"", "*", "../a", "{{A}}", "-1", "0%", "101%", "99999999999999999999%", strings.Repeat("a", 300),
		"1d", "1 h", "-5m", "9999999h", "2562048h", "1e999999999", "1e-999999999", "1" + strings.Repeat("0", 200), "1KiB",
	}
	switch {
	case schema.XIntOrString:
		return slices.Concat(numbers, texts)
	case schema.Type == "integer":
		return numbers
	case schema.Format == "date-time":
		return []any{
			"2026-01-01t00:00:00z", "2026-01-01T00:00:00z", "2026-01-01T00:00:00,5Z", "2026-01-01T00:00:00+25:61",
			"2026-02-30T00:00:00Z", "2026-01-01T23:59:60Z", "0001-01-01T00:00:00Z", "0000-01-01T00:00:00Z", "9999-12-31T23:59:59-23:59",
		}
	case schema.Format == "byte":
		return []any{"", "YQ", "YQ=", "-_-_", "YQ==YQ=="}
	case schema.Type == "string" && len(schema.Enum) == 0:
		return texts
	}
	return nil
}

// Generate returns a value for a schema. Of its fields that can have an odd value, a share does.
func Generate(random *rand.Rand, schema *Schema, oddShare float64) any {
	if odd := OddValues(schema); len(odd) > 0 && random.Float64() < oddShare {
		return odd[random.IntN(len(odd))]
	}
	switch {
	case len(schema.Enum) > 0:
		var value any
		if err := json.Unmarshal(schema.Enum[random.IntN(len(schema.Enum))].Raw, &value); err != nil {
			panic(err)
		}
		return value
	case schema.XIntOrString || schema.Type == "integer":
		return int64(1 + random.IntN(3))
	case schema.Type == "boolean":
		return random.IntN(2) == 0
	case schema.Format == "date-time":
		return "2026-01-01T00:00:00Z"
	case schema.Format == "byte":
		return "YQ=="
	case schema.Type == "string":
		return Names[random.IntN(len(Names))]
	case schema.Type == "array":
		return []any{Generate(random, schema.Items.Schema, oddShare)}
	}
	return generateObject(random, schema, oddShare)
}

func generateObject(random *rand.Rand, schema *Schema, oddShare float64) map[string]any {
	fields := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if slices.Contains(schema.Required, name) || random.IntN(3) > 0 {
			fields[name] = Generate(random, new(schema.Properties[name]), oddShare)
		}
	}
	if each := schema.AdditionalProperties; each != nil && each.Schema != nil {
		fields[Names[0]] = Generate(random, each.Schema, oddShare)
	}
	if schema.XEmbeddedResource {
		fields["apiVersion"] = "v1"
		fields["kind"] = "ConfigMap"
		fields["metadata"] = map[string]any{"namespace": "default", "name": Names[random.IntN(len(Names))]}
	}
	return fields
}

// Walk visits a schema and all within it, which visit may change. wrap makes the smallest object that holds a value in that place.
func Walk(schema *Schema, visit func(field *Schema, wrap func(value any) any)) {
	walk(schema, func(value any) any { return value }, visit)
}

func walk(schema *Schema, wrap func(any) any, visit func(*Schema, func(any) any)) {
	visit(schema, wrap)
	for name, property := range schema.Properties {
		walk(&property, func(value any) any { return wrap(map[string]any{name: value}) }, visit)
		schema.Properties[name] = property
	}
	if schema.Items != nil {
		walk(schema.Items.Schema, func(value any) any { return wrap([]any{value}) }, visit)
	}
	if each := schema.AdditionalProperties; each != nil && each.Schema != nil {
		walk(each.Schema, func(value any) any { return wrap(map[string]any{Names[0]: value}) }, visit)
	}
}
