// Package steps puts Espalier on a cluster and takes it off again.
package steps

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install/operator"
	"github.com/espalier-fleet/espalier/internal/process/program"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

const (
	fieldManager = operator.FieldManager
	pollEvery    = 100 * time.Millisecond
)

// Cluster is one to install on.
type Cluster struct {
	client.Client
	applier operator.Applier
}

// On takes a client and the configuration that it was made from.
func On(c client.Client, config *rest.Config) (Cluster, error) {
	applier, err := operator.NewApplier(config)
	return Cluster{c, applier}, err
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
	if kind := object.GetKind(); kind != operator.KindNamespace && kind != operator.KindCRD {
		return nil
	}
	terminating := false
	progress := program.NewWait(ctx)
	defer progress.End()
	err := wait.PollUntilContextCancel(ctx, pollEvery, true, func(ctx context.Context) (bool, error) {
		var live metav1.PartialObjectMetadata
		live.SetGroupVersionKind(object.GroupVersionKind())
		if err := c.Get(ctx, client.ObjectKeyFromObject(object), &live); err != nil {
			return true, client.IgnoreNotFound(err)
		}
		terminating = live.DeletionTimestamp != nil
		if terminating {
			progress.For(manifest.IDOf(object).String() + " is still being deleted")
		}
		return !terminating, nil
	})
	if err != nil && terminating {
		return fmt.Errorf("%s is still being deleted: try again when it is gone", manifest.IDOf(object))
	}
	return err
}

func (c Cluster) apply(ctx context.Context, objects ...*unstructured.Unstructured) error {
	for _, object := range objects {
		if err := awaitRemoval(ctx, c, object); err != nil {
			return err
		}
		if _, err := c.applier.Apply(ctx, object, 0); err != nil {
			return err
		}
	}
	return nil
}

// found applies the CRDs and Namespaces among objects, and returns the others, which need them.
func (c Cluster) found(ctx context.Context, objects []*unstructured.Unstructured) (others []*unstructured.Unstructured, err error) {
	group, ctx := errgroup.WithContext(ctx)
	for _, object := range objects {
		switch object.GetKind() {
		case operator.KindNamespace:
			group.Go(func() error { return c.apply(ctx, object) })
		case operator.KindCRD:
			group.Go(func() error { return c.applyCRD(ctx, object) })
		default:
			others = append(others, object)
		}
	}
	return others, group.Wait()
}

func (c Cluster) applyCRD(ctx context.Context, crd *unstructured.Unstructured) error {
	if err := c.apply(ctx, crd); err != nil {
		return err
	}
	progress := program.NewWait(ctx)
	defer progress.End()
	if err := wait.PollUntilContextCancel(ctx, pollEvery, true, func(ctx context.Context) (bool, error) {
		progress.For("CRD " + crd.GetName() + " is not served yet")
		var live apiextensionsv1.CustomResourceDefinition
		if err := c.Get(ctx, client.ObjectKeyFromObject(crd), &live); err != nil || !apihelpers.IsCRDConditionTrue(&live, apiextensionsv1.Established) {
			return false, err
		}
		if live.Spec.Group != operatorv1.GroupName {
			return true, nil
		}
		// These kinds are used at once, and discovery follows a moment later.
		_, err := c.RESTMapper().RESTMapping(manifest.KindDefinedBy(crd), operatorv1.GroupVersion.Version)
		return !meta.IsNoMatchError(err), nil
	}); err != nil {
		return fmt.Errorf("wait for CRD %s to be served: %w", crd.GetName(), err)
	}
	return nil
}

// exists reads an object, and takes a kind that is not served for one with no objects.
func exists(ctx context.Context, c client.Client, object client.Object) (bool, error) {
	err := c.Get(ctx, client.ObjectKeyFromObject(object), object)
	if meta.IsNoMatchError(err) {
		return false, nil
	}
	return err == nil, client.IgnoreNotFound(err)
}

// remove deletes objects in reverse order. Namespaces are left to RemoveNamespaceIfEmpty.
func remove[T client.Object](ctx context.Context, c client.Client, objects ...T) error {
	for _, object := range slices.Backward(objects) {
		if object.GetObjectKind().GroupVersionKind().Kind == operator.KindNamespace {
			continue
		}
		if err := c.Delete(ctx, object); client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) {
			return fmt.Errorf("delete %q: %w", object.GetName(), err)
		}
	}
	return nil
}

// removeSharedCRDs deletes those in a folder that Espalier installed, and that have no objects.
func removeSharedCRDs(ctx context.Context, c client.Client, folder string) error {
	crds, err := operator.Load(folder)
	if err != nil {
		return err
	}
	for _, crd := range crds {
		objects := &unstructured.UnstructuredList{}
		objects.SetGroupVersionKind(manifest.KindDefinedBy(crd).WithVersion("v1alpha1"))
		found, err := exists(ctx, c, crd)
		if err != nil {
			return err
		}
		if !found || operator.OfOthers(crd) {
			continue
		}
		if err := c.List(ctx, objects, client.Limit(1)); err != nil {
			return fmt.Errorf("look for objects of CRD %s: %w", crd.GetName(), err)
		}
		// Without the label it is no longer ours, and no guard holds it.
		if err := dropLabel(ctx, c, crd, state.Installed.Name); err != nil {
			return err
		}
		if len(objects.Items) == 0 {
			if err := remove(ctx, c, crd); err != nil {
				return err
			}
		}
	}
	return nil
}
