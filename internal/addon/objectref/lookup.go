// Package objectref reads the Secrets, ConfigMaps and providers that a config refers to.
package objectref

import (
	"context"
	"encoding/base64"
	"errors"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// SecretKind is that of Secrets.
func SecretKind() schema.GroupKind { return schema.GroupKind{Kind: "Secret"} }

// ConfigMapKind is that of ConfigMaps.
func ConfigMapKind() schema.GroupKind { return schema.GroupKind{Kind: "ConfigMap"} }

// Lookup reads an object that a config refers to. It returns nil for one that does not exist.
type Lookup func(ctx context.Context, kind schema.GroupKind, at fleet.Reference) (*unstructured.Unstructured, error)

// UnservedError is a Lookup's wait for a kind that the server does not have.
type UnservedError struct {
	*reason.Outcome
}

func (e *UnservedError) Unwrap() error { return e.Outcome }

// ForbiddenError is a Lookup's wait for the right to read an object.
type ForbiddenError struct {
	*reason.Outcome
}

func (e *ForbiddenError) Unwrap() error { return e.Outcome }

// IfServed takes an object whose kind does not exist for one that does not.
func (lookup Lookup) IfServed(ctx context.Context, kind schema.GroupKind, at fleet.Reference) (*unstructured.Unstructured, error) {
	object, err := lookup(ctx, kind, at)
	if errors.As(err, new(*UnservedError)) {
		return nil, nil
	}
	return object, err
}

// Data returns all that a Secret or ConfigMap holds. A missing one gives a *Fault.
func (lookup Lookup) Data(ctx context.Context, kind schema.GroupKind, at fleet.Reference) (map[string][]byte, error) {
	object, err := lookup(ctx, kind, at)
	if err != nil {
		return nil, err
	}
	if object == nil {
		return nil, reason.Faultf(
			reason.ReferenceNotFound,
			"%s does not exist: create it, or correct the reference",
			wording.Describe(kind.Kind, at.Namespace, at.Name),
		)
	}
	data := map[string][]byte{}
	for field, encoded := range map[string]bool{"data": kind == SecretKind(), "binaryData": true} {
		texts, _, _ := unstructured.NestedStringMap(object.Object, field)
		for key, text := range texts {
			data[key] = []byte(text)
			if encoded {
				data[key], _ = base64.StdEncoding.DecodeString(text) // The server has checked it.
			}
		}
	}
	return data, nil
}

// Value returns one key of a Secret or ConfigMap: the one named, else the usual one, else the only one.
func (lookup Lookup) Value(ctx context.Context, kind schema.GroupKind, at fleet.KeyReference, usual string) ([]byte, error) {
	data, err := lookup.Data(ctx, kind, at.Reference)
	if err != nil {
		return nil, err
	}
	key := at.Key
	keys := slices.Sorted(maps.Keys(data))
	if key == "" {
		key = usual
		if len(keys) == 1 {
			key = keys[0]
		}
	}
	value, present := data[key]
	if !present {
		return nil, reason.Faultf(
			reason.ReferenceNotFound,
			"%s has no key %q: add it, or name one of [%s]",
			wording.Describe(kind.Kind, at.Namespace, at.Name),
			key,
			wording.FirstFew(keys, ", "),
		)
	}
	return value, nil
}
