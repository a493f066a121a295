// Package install puts Espalier on a cluster and takes it off again.
package install

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/manifest"
	"github.com/espalier-fleet/espalier/internal/ocm"
	"github.com/espalier-fleet/espalier/manifests"
)

const (
	fieldManager = "espalier"
	pollEvery    = 100 * time.Millisecond
)

// load reads one folder of the embedded manifests, in order.
func load(folder string) ([]*unstructured.Unstructured, error) {
	files, err := fs.Glob(manifests.Files, folder+"/*.yaml")
	if err != nil {
		return nil, err
	}
	var objects []*unstructured.Unstructured
	for _, file := range files {
		data, err := manifests.Files.ReadFile(file)
		if err != nil {
			return nil, err
		}
		decoded, err := manifest.DecodeAll(data)
		if err != nil {
			return nil, fmt.Errorf("read the embedded %s: %w", file, err)
		}
		objects = append(objects, decoded...)
	}
	return objects, nil
}

// Apply creates or updates objects, in order.
func Apply(ctx context.Context, c client.Client, objects ...*unstructured.Unstructured) error {
	for _, object := range objects {
		if err := awaitRemoval(ctx, c, object); err != nil {
			return err
		}
		if err := c.Apply(ctx, client.ApplyConfigurationFromUnstructured(object.DeepCopy()), client.FieldOwner(fieldManager), client.ForceOwnership); err != nil {
			return fmt.Errorf("apply %s: %w", manifest.IDOf(object), err)
		}
	}
	return nil
}

// awaitRemoval lets an installation follow right upon a removal, whose namespaces and CRDs take a while to go.
func awaitRemoval(ctx context.Context, c client.Client, object *unstructured.Unstructured) error {
	if kind := object.GetKind(); kind != "Namespace" && kind != "CustomResourceDefinition" {
		return nil
	}
	terminating := false
	err := wait.PollUntilContextCancel(ctx, pollEvery, true, func(ctx context.Context) (bool, error) {
		var live metav1.PartialObjectMetadata
		live.SetGroupVersionKind(object.GroupVersionKind())
		if err := c.Get(ctx, client.ObjectKeyFromObject(object), &live); err != nil {
			return true, client.IgnoreNotFound(err)
		}
		terminating = live.DeletionTimestamp != nil
		return !terminating, nil
	})
	if err != nil && terminating {
		return fmt.Errorf("%s is still being deleted: try again when it is gone", manifest.IDOf(object))
	}
	return err
}

func applyCRDs(ctx context.Context, c client.Client, crds []*unstructured.Unstructured) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, crd := range crds {
		group.Go(func() error {
			if err := Apply(ctx, c, crd); err != nil {
				return err
			}
			err := wait.PollUntilContextCancel(ctx, pollEvery, true, func(ctx context.Context) (bool, error) {
				var live apiextensionsv1.CustomResourceDefinition
				err := c.Get(ctx, client.ObjectKeyFromObject(crd), &live)
				return apihelpers.IsCRDConditionTrue(&live, apiextensionsv1.Established), err
			})
			if err != nil {
				return fmt.Errorf("wait for CRD %s to be served: %w", crd.GetName(), err)
			}
			return nil
		})
	}
	return group.Wait()
}

// remove deletes objects in reverse order. Namespaces are left to RemoveNamespaceIfEmpty.
func remove[T client.Object](ctx context.Context, c client.Client, objects ...T) error {
	for _, object := range slices.Backward(objects) {
		if object.GetObjectKind().GroupVersionKind().Kind == "Namespace" {
			continue
		}
		if err := c.Delete(ctx, object); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("delete %q: %w", object.GetName(), err)
		}
	}
	return nil
}

// refuseBesideOCM stops an installation that would fight OCM's operator over the same objects.
func refuseBesideOCM(ctx context.Context, c client.Client, operator string) error {
	var deployment appsv1.Deployment
	if err := c.Get(ctx, client.ObjectKey{Namespace: ocm.TokenNamespace, Name: operator}, &deployment); err != nil {
		return client.IgnoreNotFound(err)
	}
	return fmt.Errorf("this cluster runs OCM's operator (Deployment %s/%s), and both would manage the same objects: use another cluster", ocm.TokenNamespace, operator)
}
