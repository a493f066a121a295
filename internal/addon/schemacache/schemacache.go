// Package schemacache decodes and encodes each CRD's schemas once, however many clusters they are rendered for.
//
// Schemas are nine tenths of a large chart, and no value changes them. The CRDs that Decode returns
// share their spec.versions, which must therefore not be changed in place.
package schemacache

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/espalier-fleet/espalier/internal/process/memory"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

const (
	// smallest is the size below which decoding costs less than remembering.
	smallest = 8 << 10
	// decodedGrowth is how much more memory JSON takes as maps.
	decodedGrowth = 5
	budget        = 48 << 20
)

var (
	decoded = memory.Cache[[sha256.Size]byte, map[string]any]{Budget: budget}
	// encoded is by the address of a list's first item, which keeps that list alive.
	encoded = memory.Cache[*any, []byte]{Budget: budget}
	// placeholder is in no manifest.
	placeholder = rand.Text()
)

// Decode is manifest.Decode.
func Decode(raw []byte) (*unstructured.Unstructured, error) {
	if len(raw) < smallest {
		return manifest.Decode(raw)
	}
	key := sha256.Sum256(raw)
	fields, known := decoded.Get(key)
	if !known {
		object, err := manifest.Decode(raw)
		if err != nil || len(versionsOf(object.Object)) == 0 {
			return object, err
		}
		fields = object.Object
		decoded.Put(key, fields, decodedGrowth*len(raw))
	}
	head := runtime.DeepCopyJSON(withVersions(fields, nil))
	return &unstructured.Unstructured{Object: withVersions(head, versionsOf(fields))}, nil
}

// Encode returns an object as JSON. It must not be called again for a CRD whose spec.versions were changed in place.
func Encode(object *unstructured.Unstructured) ([]byte, error) {
	versions := versionsOf(object.Object)
	if len(versions) == 0 {
		return json.Marshal(object.Object)
	}
	schemas, known := encoded.Get(&versions[0])
	if !known {
		if manifest.TooDeep(object.Object) {
			return nil, manifest.Check(object)
		}
		var err error
		if schemas, err = json.Marshal(versions); err != nil {
			return nil, err
		}
		encoded.Put(&versions[0], schemas, (1+decodedGrowth)*len(schemas))
	}
	head, err := json.Marshal(withVersions(object.Object, placeholder))
	return bytes.Replace(head, []byte(strconv.Quote(placeholder)), schemas, 1), err
}

// Check is manifest.Check for an object that Encode has taken, which has checked its schemas.
func Check(object *unstructured.Unstructured) error {
	if len(versionsOf(object.Object)) == 0 {
		return manifest.Check(object)
	}
	return manifest.Check(&unstructured.Unstructured{Object: withVersions(object.Object, nil)})
}

// versionsOf is empty for any object but a CRD.
func versionsOf(fields map[string]any) []any {
	if fields["kind"] != "CustomResourceDefinition" {
		return nil
	}
	spec, _ := fields["spec"].(map[string]any)
	versions, _ := spec["versions"].([]any)
	return versions
}

// withVersions returns a shallow copy of a CRD.
func withVersions(fields map[string]any, versions any) map[string]any {
	spec, _ := fields["spec"].(map[string]any)
	spec = maps.Clone(spec)
	spec["versions"] = versions
	fields = maps.Clone(fields)
	fields["spec"] = spec
	return fields
}
