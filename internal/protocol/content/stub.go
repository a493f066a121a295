package content

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"
)

// partPrefix starts a stub's generateName, which the number of its part ends. No manifest may have a generateName,
// so none passes for a stub. An agent that reads no references refuses a stub for the same reason, and prunes nothing.
const partPrefix = "part-"

// stub is all that a work says of a stored manifest.
type stub struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metadata `json:"metadata"`
}

type metadata struct {
	Annotations  map[string]string `json:"annotations,omitempty"`
	GenerateName string            `json:"generateName,omitempty"`
	Name         string            `json:"name"`
	Namespace    string            `json:"namespace,omitempty"`
}

// identity tells the manifests of a part apart.
type identity struct {
	metav1.TypeMeta
	namespace, name string
}

func (s stub) identity() identity {
	return identity{s.TypeMeta, s.Metadata.Namespace, s.Metadata.Name}
}

// identify reads no further into a manifest than its metadata. The hub writes fields in order, so that comes after the kind, and before a spec.
func identify(raw []byte) (identity, error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if _, err := decoder.Token(); err != nil {
		return identity{}, err
	}
	var head stub
	for {
		field, err := decoder.Token()
		if err != nil {
			return identity{}, err
		}
		switch field {
		case "apiVersion":
			err = decoder.Decode(&head.APIVersion)
		case "kind":
			err = decoder.Decode(&head.Kind)
		case "metadata":
			var name struct{ Namespace, Name string }
			err = decoder.Decode(&name)
			return identity{head.TypeMeta, name.Namespace, name.Name}, err
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return identity{}, err
		}
	}
}

func asManifest[T stub | index](value T) workv1.Manifest {
	raw, _ := json.Marshal(value) // Texts and bytes always encode.
	return workv1.Manifest{RawExtension: runtime.RawExtension{Raw: raw}}
}

// readStub reports false for a manifest that is whole.
func readStub(raw []byte) (read stub, part int, isStub bool) {
	if !bytes.Contains(raw, []byte(partPrefix)) || json.Unmarshal(raw, &read) != nil {
		return stub{}, 0, false
	}
	number, marked := strings.CutPrefix(read.Metadata.GenerateName, partPrefix)
	part, err := strconv.Atoi(number)
	read.Metadata.GenerateName = ""
	return read, part, marked && err == nil
}

// Stored is a manifest of a work that is in shared content.
type Stored struct {
	// Ordinal is its place among the work's manifests, and Part that of its part among the parts.
	Ordinal, Part int
	// Stub gives its kind, its name and the annotations that the work is to show.
	Stub *unstructured.Unstructured
}

// Refer returns a whole spec with stubs in place of the stored manifests.
func Refer(whole workv1.ManifestWorkSpec, stored []Stored, parts []Part) workv1.ManifestWorkSpec {
	spec := whole
	spec.Workload.Manifests = slices.Clone(whole.Workload.Manifests)
	for _, s := range stored {
		spec.Workload.Manifests[s.Ordinal] = asManifest(stub{
			TypeMeta: metav1.TypeMeta{APIVersion: s.Stub.GetAPIVersion(), Kind: s.Stub.GetKind()},
			Metadata: metadata{
				Annotations:  s.Stub.GetAnnotations(),
				GenerateName: partPrefix + strconv.Itoa(s.Part),
				Name:         s.Stub.GetName(),
				Namespace:    s.Stub.GetNamespace(),
			},
		})
	}
	spec.ManifestConfigs = harmlessSettings(spec.Workload.Manifests)
	configs, _ := json.Marshal(whole.ManifestConfigs) // API types always encode.
	last := asManifest(index{TypeMeta: indexType, Metadata: metadata{Name: "content"}, Parts: parts, Settings: Compress(configs)})
	spec.Workload.Manifests = append(spec.Workload.Manifests, last)
	return spec
}
