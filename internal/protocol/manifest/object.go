package manifest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
)

// New returns an object with further fields, which may be nil.
func New(apiVersion, kind, namespace, name string, fields map[string]any) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: fields}
	object.SetAPIVersion(apiVersion)
	object.SetKind(kind)
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

// CreateOnly is the setting that leaves an object as it is, if it exists.
func CreateOnly(object *unstructured.Unstructured) workv1.ManifestConfigOption {
	return workv1.ManifestConfigOption{
		ResourceIdentifier: GuessResource(object),
		UpdateStrategy:     &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeCreateOnly},
	}
}

// GuessResource names an object as a work's settings do. Only its cluster knows for sure what its resource is called.
func GuessResource(object *unstructured.Unstructured) workv1.ResourceIdentifier {
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	return workv1.ResourceIdentifier{Group: resource.Group, Resource: resource.Resource, Namespace: object.GetNamespace(), Name: object.GetName()}
}

// KindDefinedBy reads a CRD.
func KindDefinedBy(crd *unstructured.Unstructured) schema.GroupKind {
	group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
	kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
	return schema.GroupKind{Group: group, Kind: kind}
}

// Orphan marks an object to stay when its work goes.
func Orphan(object *unstructured.Unstructured) {
	object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{addonv1beta1.DeletionOrphanAnnotationKey: ""}))
}

// IsOrphan reports whether an object has that mark.
func IsOrphan(object *unstructured.Unstructured) bool {
	_, orphan := object.GetAnnotations()[addonv1beta1.DeletionOrphanAnnotationKey]
	return orphan
}

// Typed reads an object as its Go type. The result is never nil.
func Typed[T any](object *unstructured.Unstructured) (*T, error) {
	typed := new(T)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed); err != nil {
		return typed, fmt.Errorf("read %s: %w", IDOf(object), err)
	}
	return typed, nil
}

// LooksLikeSecret is true also of a Secret whose apiVersion or kind is misspelt. A cluster refuses that, but its data is no less secret.
func LooksLikeSecret(object *unstructured.Unstructured) bool {
	return strings.EqualFold(object.GetKind(), "Secret") && !strings.Contains(object.GroupVersionKind().Group, ".")
}

// ContentFields are those of a Secret that hold its data, however they are spelt.
func ContentFields(secret *unstructured.Unstructured) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(secret.Object)), func(field string) bool {
		return slices.Contains([]string{"apiVersion", "kind", "metadata", "type", "immutable"}, field)
	})
}
