package render

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/espalier-fleet/espalier/internal/manifest"
	"github.com/espalier-fleet/espalier/internal/seal"
	"github.com/espalier-fleet/espalier/internal/values"
)

// quoted returns the secrets that text holds. Short ones turn up by chance, so they count only as the whole text.
func quoted(text string, secrets []string) (found []string) {
	const whole, part = 6, 10
	for _, secret := range secrets {
		if len(secret) >= whole && text == secret || len(secret) >= part && strings.Contains(text, secret) {
			found = append(found, secret)
		}
	}
	return found
}

// withoutSecrets returns a copy of an object with secrets hidden, and whether it had any.
func withoutSecrets(object *unstructured.Unstructured, secrets []string) (masked *unstructured.Unstructured, had bool) {
	fields, _ := values.MapLeaves(object.Object, func(leaf any) any {
		text, _ := leaf.(string)
		if found := quoted(text, secrets); len(found) > 0 {
			had = true
			return seal.Redact(text, found)
		}
		return leaf
	}).(map[string]any)
	return &unstructured.Unstructured{Object: fields}, had
}

// exposed names the objects that carry a secret outside an envelope.
func (out *Output) exposed() (names []string) {
	for _, object := range out.All() {
		if len(out.secrets) == 0 || seal.HasData(object) || isCRD(object) {
			continue
		}
		if masked, had := withoutSecrets(object, out.secrets); had {
			names = append(names, manifest.IDOf(masked).String())
		}
	}
	slices.Sort(names)
	return names
}

// Masked is All for people to read: Secrets keep only their keys, and values from Secrets are hidden elsewhere too.
func (out *Output) Masked() []*unstructured.Unstructured {
	all := out.All()
	for i, object := range all {
		if all[i], _ = withoutSecrets(object, out.secrets); !seal.HasData(object) {
			continue
		}
		unstructured.RemoveNestedField(all[i].Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
		for _, field := range []string{"data", "stringData"} {
			if data := object.Object[field]; data != nil {
				all[i].Object[field] = values.MapLeaves(data, func(any) any { return seal.Hidden })
			}
		}
	}
	return all
}
