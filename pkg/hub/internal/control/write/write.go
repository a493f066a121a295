// Package write changes and deletes objects for controllers, and only where that makes a difference.
package write

import (
	"context"
	"fmt"
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/decision"
)

// Change patches object with what change does to it, if anything.
func Change(ctx context.Context, h *control.Hub, object client.Object, change func()) error {
	return patchIfChanged(object, change, func(patch client.Patch) error { return h.Patch(ctx, object, patch) })
}

// Status is Change for the status.
func Status(ctx context.Context, h *control.Hub, object client.Object, change func()) error {
	return patchIfChanged(object, change, func(patch client.Patch) error { return h.Status().Patch(ctx, object, patch) })
}

func patchIfChanged(object client.Object, change func(), send func(client.Patch) error) error {
	before, _ := object.DeepCopyObject().(client.Object)
	change()
	if equality.Semantic.DeepEqual(before, object) {
		return nil
	}
	// A merge patch replaces whole lists, which agents also write. The lock turns a lost update into a retry.
	err := send(client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	return describe("update", object, client.IgnoreNotFound(err))
}

// Ensure creates want, or brings the object of its name in line: with want's
// labels, and whatever align does. want's labels must put it in the cache.
func Ensure[T any, P control.Pointer[T]](ctx context.Context, h *control.Hub, want P, align func(have P)) error {
	have, err := control.Find[T, P](ctx, h, want.GetNamespace(), want.GetName())
	if have == nil && err == nil {
		if err = h.Create(ctx, want); !apierrors.IsAlreadyExists(err) {
			return describe("create", want, err)
		}
		// It has lost the label that the cache selects on.
		have = P(new(T))
		err = h.Live.Get(ctx, client.ObjectKeyFromObject(want), have)
	}
	if err != nil {
		return describe("read", want, err)
	}
	before := have.DeepCopyObject()
	if len(want.GetLabels()) > 0 {
		labels := map[string]string{}
		maps.Copy(labels, have.GetLabels())
		maps.Copy(labels, want.GetLabels())
		have.SetLabels(labels)
	}
	align(have)
	if equality.Semantic.DeepEqual(before, have) {
		return nil
	}
	return describe("update", want, h.Update(ctx, have))
}

// Remove deletes the very object that was read, unless that is under way, and logs the cause.
func Remove(ctx context.Context, h *control.Hub, object client.Object, cause string) error {
	return remove(ctx, h, object, cause, client.Preconditions{UID: new(object.GetUID())})
}

// RemoveUnchanged is Remove for a decision that any change of the object would undo.
func RemoveUnchanged(ctx context.Context, h *control.Hub, object client.Object, cause string) error {
	return remove(ctx, h, object, cause, client.Preconditions{ResourceVersion: new(object.GetResourceVersion())})
}

func remove(ctx context.Context, h *control.Hub, object client.Object, cause string, guard client.Preconditions) error {
	if object.GetDeletionTimestamp() != nil {
		return nil
	}
	if err := h.Delete(ctx, object, guard); err != nil {
		return describe("delete", object, client.IgnoreNotFound(err))
	}
	decision.Log(decision.Deleted, object, cause)
	return nil
}

// RemoveNamed deletes the cached object of that name, if there is one.
func RemoveNamed[T any, P control.Pointer[T]](ctx context.Context, h *control.Hub, namespace, name, cause string) error {
	object, err := control.Find[T, P](ctx, h, namespace, name)
	if object == nil {
		return err
	}
	return Remove(ctx, h, object, cause)
}

func describe(verb string, object client.Object, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %s %q: %w", verb, reflect.TypeOf(object).Elem().Name(), object.GetName(), err)
}
