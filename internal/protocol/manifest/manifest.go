// Package manifest reads the objects in a ManifestWork, and holds the rules
// that a work must meet whoever writes it.
package manifest

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/wording"
)

// MaxDepth is how deeply a manifest's maps and lists may nest.
const MaxDepth = 100

// ID identifies an object, whatever its API version.
type ID struct {
	schema.GroupKind
	Namespace, Name string
}

// IDOf returns the identity of object.
func IDOf(object *unstructured.Unstructured) ID {
	return ID{object.GroupVersionKind().GroupKind(), object.GetNamespace(), object.GetName()}
}

func (id ID) String() string {
	return wording.Describe(id.Kind, id.Namespace, id.Name)
}

// Decode reads one manifest.
func Decode(raw []byte) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	if err := json.Unmarshal(raw, &object.Object); err != nil {
		return nil, errors.New("it is not a JSON object")
	}
	if err := Check(object); err != nil {
		return nil, err
	}
	return object, nil
}

// Check refuses an object that cannot be a manifest.
func Check(object *unstructured.Unstructured) error {
	switch {
	case object.GetKind() == "" || object.GroupVersionKind().Version == "":
		return errors.New("it needs an apiVersion and a kind")
	case object.GetGenerateName() != "":
		return errors.New("it has a generateName: give it a fixed metadata.name")
	case object.GetName() == "":
		return errors.New("it needs a metadata.name")
	case TooDeep(object.Object):
		return fmt.Errorf("it nests more than %d levels deep", MaxDepth)
	}
	return nil
}

// TooDeep reports whether decoded JSON nests more than MaxDepth levels.
func TooDeep(fields map[string]any) bool {
	return tooDeep(fields, MaxDepth)
}

func tooDeep(value any, levels int) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, item := range value {
			if levels == 0 || tooDeep(item, levels-1) {
				return true
			}
		}
	case []any:
		for _, item := range value {
			if levels == 0 || tooDeep(item, levels-1) {
				return true
			}
		}
	}
	return false
}

// CheckWork refuses a spec that no agent could deliver.
func CheckWork(spec *workv1.ManifestWorkSpec, maxBytes int) error {
	manifests := spec.Workload.Manifests
	if len(manifests) == 0 {
		return errors.New("a work needs at least one manifest: to remove everything, delete the work")
	}
	size := 0
	for _, m := range manifests {
		size += len(m.Raw)
	}
	if size > maxBytes {
		return fmt.Errorf("the manifests total %d bytes and the limit is %d: split them over several works", size, maxBytes)
	}
	seen := map[ID]int{}
	for i, m := range manifests {
		object, err := Decode(m.Raw)
		if err != nil {
			return fmt.Errorf("manifest %d: %w", i, err)
		}
		id := IDOf(object)
		if first, again := seen[id]; again {
			return fmt.Errorf("manifests %d and %d are both %s: remove one", first, i, id)
		}
		seen[id] = i
	}
	if spec.Executor != nil && spec.Executor.Subject.ServiceAccount == nil {
		return errors.New("spec.executor.subject needs a serviceAccount")
	}
	return nil
}

// ExecutorUser is the user name that bounds a work, or empty if nothing does.
func ExecutorUser(spec *workv1.ManifestWorkSpec) string {
	if spec.Executor == nil || spec.Executor.Subject.ServiceAccount == nil {
		return ""
	}
	account := spec.Executor.Subject.ServiceAccount
	return "system:serviceaccount:" + account.Namespace + ":" + account.Name
}
