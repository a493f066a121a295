package control

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Ordered reports whether the deletion of one of our objects was meant for that object.
// It was not if the object merely goes with its namespace or with its CRD.
func (h *Hub) Ordered(ctx context.Context, object client.Object) (bool, error) {
	kind, err := h.GroupVersionKindFor(object)
	if err != nil {
		return false, err
	}
	mapping, err := h.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return false, err
	}
	crd := apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")
	if stays, err := h.stays(ctx, crd, mapping.Resource.GroupResource().String()); !stays || object.GetNamespace() == "" {
		return stays, err
	}
	return h.stays(ctx, corev1.SchemeGroupVersion.WithKind("Namespace"), object.GetNamespace())
}

// stays asks the server, because a cache may show the contents' deletion before that of their container.
func (h *Hub) stays(ctx context.Context, kind schema.GroupVersionKind, name string) (bool, error) {
	container := &metav1.PartialObjectMetadata{}
	container.SetGroupVersionKind(kind)
	err := h.Live.Get(ctx, client.ObjectKey{Name: name}, container)
	if client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("read %s %s: %w", kind.Kind, name, err)
	}
	return err == nil && container.DeletionTimestamp == nil, nil
}
