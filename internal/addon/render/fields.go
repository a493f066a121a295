package render

import (
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// Items returns the maps in a list, in place.
func Items(list any) []map[string]any {
	values, _ := list.([]any)
	var maps []map[string]any
	for _, value := range values {
		if fields, ok := value.(map[string]any); ok {
			maps = append(maps, fields)
		}
	}
	return maps
}

// AsJSON returns an API value in the form that decoded manifests have.
func AsJSON(value any) any {
	encoded, _ := json.Marshal(value) // API types always encode.
	var decoded any
	_ = utiljson.Unmarshal(encoded, &decoded)
	return decoded
}

// AddUnlessPresent appends value to parent's list, unless an item there has the same key.
func AddUnlessPresent(parent map[string]any, list, key string, value any) {
	item, _ := AsJSON(value).(map[string]any)
	if !slices.ContainsFunc(Items(parent[list]), func(other map[string]any) bool { return other[key] == item[key] }) {
		existing, _ := parent[list].([]any)
		parent[list] = append(existing, item)
	}
}

func replaceOrAdd(parent map[string]any, list, key string, value any) {
	item, _ := AsJSON(value).(map[string]any)
	for _, other := range Items(parent[list]) {
		if other[key] == item[key] {
			clear(other)
			maps.Copy(other, item)
		}
	}
	AddUnlessPresent(parent, list, key, value)
}

// Runs reports whether an object is a Job or a Pod, which can run to an end.
func Runs(object *unstructured.Unstructured) bool {
	id := manifest.IDOf(object)
	return id.Group == "batch" && id.Kind == "Job" || id.Group == "" && id.Kind == "Pod"
}

// IsNamespace reports whether an object is a Namespace.
func IsNamespace(object *unstructured.Unstructured) bool {
	return object.GetAPIVersion() == "v1" && object.GetKind() == "Namespace"
}

// IsCRD reports whether an object is a CustomResourceDefinition.
func IsCRD(object *unstructured.Unstructured) bool {
	return manifest.IDOf(object).GroupKind == schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
}
