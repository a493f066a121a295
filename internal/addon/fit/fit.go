// Package fit says what is too large to deliver. The hub and "addon diff" both ask it, before anything is delivered.
package fit

import (
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/schemacache"
	"github.com/espalier-fleet/espalier/internal/kube/scheme"
)

// DefaultWorkBytes is the default of the hub's --max-work-bytes.
const DefaultWorkBytes = 512_000

// The limits of a Kubernetes API server, and of an etcd with default settings.
const (
	requestBytes = 3 << 20
	storedBytes  = 3 << 19
	dataBytes    = corev1.MaxSecretSize
)

// Works is how much the works for one cluster can carry.
type Works struct {
	// Bytes is the hub's --max-work-bytes.
	Bytes int
	// References means that the cluster's agent reads shared content, which does not count against Bytes.
	References bool
}

// Output refuses a render with an object or a hook that cannot reach the cluster, or that the cluster cannot store.
func (w Works) Output(out *render.Output) error {
	sizes := map[*unstructured.Unstructured]int{}
	for _, object := range out.All() {
		raw, err := schemacache.Encode(object)
		if err == nil {
			err = OnCluster(object, len(raw))
		}
		if err == nil {
			err = w.Object(len(raw))
		}
		if err != nil {
			name, _ := out.Describe(object)
			return fmt.Errorf("%s %w", name, err)
		}
		sizes[object] = len(raw)
	}
	for _, step := range slices.Concat(out.Before, out.After, out.Removal) {
		size := 0
		for _, object := range step.Objects {
			size += sizes[object]
		}
		if err := w.Step(size, step.Runs); err != nil {
			name, _ := out.Describe(step.Objects[0])
			return fmt.Errorf("the hook %s %w", name, err)
		}
	}
	return nil
}

// Object refuses a manifest of that size. Its error is to follow the object's name.
func (w Works) Object(size int) error {
	if w.References || size <= w.Bytes {
		return nil
	}
	return fmt.Errorf("has %d bytes, and a work holds at most %d: run the current Espalier agent on the cluster, which reads shared content, "+
		"or raise the hub's --max-work-bytes", size, w.Bytes)
}

// Step is Object for hooks that go into one work. Those that run are never shared.
func (w Works) Step(size int, runs bool) error {
	if w.References && !runs || size <= w.Bytes {
		return nil
	}
	return fmt.Errorf("and what goes with it have %d bytes, and a work holds at most %d: make them smaller, or raise the hub's --max-work-bytes", size, w.Bytes)
}

// OnCluster refuses an object that a cluster could not store. It takes the object's size as JSON, and its error is to follow the object's name.
func OnCluster(object *unstructured.Unstructured, size int) error {
	const remedy = "make it smaller, or split it"
	if validation.ValidateAnnotationsSize(object.GetAnnotations()) != nil {
		return fmt.Errorf("has more than the %d bytes of annotations that a cluster takes: %s", validation.TotalAnnotationSizeLimitB, remedy)
	}
	if size <= dataBytes {
		return nil
	}
	stored, data := asStored(object, size)
	switch {
	case data > dataBytes:
		return fmt.Errorf("has %d bytes of data, and a cluster takes at most %d: %s", data, dataBytes, remedy)
	case size > requestBytes:
		return fmt.Errorf("has %d bytes, and a cluster's API server takes at most %d: %s", size, requestBytes, remedy)
	case stored > storedBytes:
		return fmt.Errorf("takes %d bytes in a cluster's etcd, which stores at most %d: %s", stored, storedBytes, remedy)
	}
	return nil
}

var kinds = sync.OnceValue(scheme.New)

// asStored returns an object's size in etcd, and for a ConfigMap or a Secret that of its data. Kubernetes stores its own kinds as protobuf.
func asStored(object *unstructured.Unstructured, jsonSize int) (stored, data int) {
	typed, err := kinds().New(object.GroupVersionKind())
	protobuf, isBuiltIn := typed.(interface{ Size() int })
	if err != nil || !isBuiltIn || runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed) != nil {
		return jsonSize, 0
	}
	switch typed := typed.(type) {
	case *corev1.ConfigMap:
		data = sizeOfValues(typed.Data) + sizeOfValues(typed.BinaryData)
	case *corev1.Secret:
		data = sizeOfValues(typed.Data) + sizeOfValues(typed.StringData)
	}
	return protobuf.Size(), data
}

func sizeOfValues[V string | []byte](values map[string]V) (size int) {
	for _, value := range values {
		size += len(value)
	}
	return size
}
