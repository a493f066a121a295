// Package statuspatch lets two writers share one status.
package statuspatch

import (
	"bytes"
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Operation is one step of a JSON patch.
type Operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// New returns a JSON patch from one status of object to the next, for a status that hub and agent both
// write. It tests just what it replaces, so the other's changes to the rest neither fail it nor get lost. A
// condition that both add at once is refused by the server, whose list is keyed.
//
// It is nil if conditions are removed or there were none; the caller must then lock the whole object, as also
// when the server refuses the patch.
func New[Status any](object metav1.Object, before, after Status) []byte {
	oldFields, oldConditions := splitStatus(before)
	fields, conditions := splitStatus(after)
	if len(oldConditions) == 0 || len(conditions) < len(oldConditions) {
		return nil
	}
	operations := []Operation{{"test", "/metadata/uid", object.GetUID()}, {"test", "/metadata/generation", object.GetGeneration()}}
	for i, condition := range conditions {
		if path := fmt.Sprint("/status/conditions/", i); i >= len(oldConditions) {
			operations = append(operations, Operation{"add", "/status/conditions/-", condition})
		} else if !bytes.Equal(condition, oldConditions[i]) {
			operations = append(operations, Operation{"test", path, oldConditions[i]}, Operation{"replace", path, condition})
		}
	}
	for name, old := range oldFields {
		if path := "/status/" + name; fields[name] == nil {
			operations = append(operations, Operation{"test", path, old}, Operation{Op: "remove", Path: path})
		}
	}
	for name, value := range fields {
		if path := "/status/" + name; !bytes.Equal(value, oldFields[name]) {
			operations = append(operations, Operation{"test", path, oldFields[name]}, Operation{"add", path, value})
		}
	}
	patch, _ := json.Marshal(operations) // It holds only what was JSON before.
	return patch
}

func splitStatus[Status any](status Status) (fields map[string]json.RawMessage, conditions []json.RawMessage) {
	encoded, _ := json.Marshal(status) // API types always encode.
	var tree any
	_ = utiljson.Unmarshal(encoded, &tree)
	dropNulls(tree)
	encoded, _ = json.Marshal(tree)
	_ = json.Unmarshal(encoded, &fields)
	_ = json.Unmarshal(fields["conditions"], &conditions)
	delete(fields, "conditions")
	return fields, conditions
}

// dropNulls does as the server did with what it stores.
func dropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			dropNulls(item)
			if item == nil {
				delete(value, key)
			}
		}
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	}
}
