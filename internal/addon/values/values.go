// Package values gathers and merges the values of a package.
package values

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// FileKey is the usual key of a values Secret.
const FileKey = "values.yaml"

// Layer is what one entry of valuesFrom holds now.
type Layer struct {
	Data []byte
	// Secret names where Data came from. It is empty for inline values.
	Secret string
	// Path is set if Data is the one text to put there.
	Path string
}

// Gather reads the sources, whose references must have their namespace. What is missing gives a *reason.Outcome.
func Gather(ctx context.Context, lookup objectref.Lookup, sources []fleet.ValuesSource) ([]Layer, error) {
	layers := make([]Layer, len(sources))
	var first error
	// It reads on after a fault, so that lookup hears of everything that is referred to.
	for i, source := range sources {
		var err error
		switch {
		case source.Inline != nil:
			layers[i].Data = source.Inline.Raw
		case source.SecretRef != nil:
			layers[i], err = fromSecret(ctx, lookup, *source.SecretRef)
			layers[i].Path = source.TargetPath
		case source.ProviderRef != nil:
			layers[i], err = fromProvider(ctx, lookup, *source.ProviderRef)
		}
		if first == nil {
			first = err
		}
	}
	return layers, first
}

func fromSecret(ctx context.Context, lookup objectref.Lookup, at fleet.KeyReference) (Layer, error) {
	data, err := lookup.Value(ctx, objectref.SecretKind(), at, FileKey)
	return Layer{Data: data, Secret: wording.Describe("Secret", at.Namespace, at.Name)}, err
}

func fromProvider(ctx context.Context, lookup objectref.Lookup, at fleet.ProviderReference) (Layer, error) {
	name := wording.Describe(at.Kind, at.Namespace, at.Name)
	provider, err := lookup.IfServed(ctx, schema.GroupKind{Group: at.APIGroup, Kind: at.Kind}, at.Reference)
	if err != nil {
		return Layer{}, err
	}
	if provider == nil {
		return Layer{}, reason.Waitf(reason.ValuesPending, "waits for its values provider %s of group %s to exist", name, at.APIGroup)
	}
	secret, _, _ := unstructured.NestedString(provider.Object, "status", "secretRef")
	if secret == "" {
		secret, _, _ = unstructured.NestedString(provider.Object, "status", "secretRef", "name")
	}
	if secret == "" {
		return Layer{}, reason.Waitf(reason.ValuesPending, "waits for its values provider %s to name a Secret in status.secretRef", name)
	}
	layer, err := fromSecret(ctx, lookup, fleet.KeyReference{Reference: fleet.Reference{Namespace: at.Namespace, Name: secret}})
	if fault, ok := errors.AsType[*reason.Outcome](err); ok && fault.Reason == reason.ReferenceNotFound {
		return layer, reason.Waitf(reason.ValuesPending, "waits for its values provider %s: %s", name, fault.Message)
	}
	if err != nil {
		return layer, fmt.Errorf("read the values of %s: %w", name, err)
	}
	return layer, nil
}
