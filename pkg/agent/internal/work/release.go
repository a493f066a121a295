package work

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// releasedLabels is the change to the labels of an object that stays. A nil value removes a label.
func releasedLabels(live *unstructured.Unstructured, origin fleet.Origin, inUse, keepsOrigin bool) map[string]*string {
	change := map[string]*string{}
	if labelled(live) && !inUse {
		change[state.Delivered.Name] = nil
	}
	marked := state.DeliveredOrigin.On(live)
	switch handedBack := !inUse && !keepsOrigin; {
	case marked && handedBack:
		change[state.DeliveredOrigin.Name] = nil
	case !marked && !handedBack && (labelled(live) || origin == fleet.OriginMade):
		// Only the record that is leaving could tell the origin.
		change[state.DeliveredOrigin.Name] = new(string(origin))
	}
	return change
}

// release takes a record's owner reference off an object, and changes its labels.
func (e *Engine) release(
	ctx context.Context,
	record *workv1.AppliedManifestWork,
	item entry,
	live *unstructured.Unstructured,
	labels map[string]*string,
) error {
	patch := mergePatch{Metadata: patchedMetadata{Labels: labels}}
	if ownedBy(live, record.UID) {
		patch.Metadata.OwnerReferences = new(withOwner(live.GetOwnerReferences(), ownerRef(record), false))
	}
	if patch.Metadata.OwnerReferences == nil && len(labels) == 0 {
		return nil
	}
	_, err := e.spoke.Resource(resourceOf(item)).Namespace(item.Namespace).
		Patch(ctx, item.Name, types.MergePatchType, patch.at(live), metav1.PatchOptions{FieldManager: workv1.DefaultFieldManager})
	return ignoreNotFound(err)
}

// dropOwner makes an orphan of an object that the record goes on listing.
func (e *Engine) dropOwner(ctx context.Context, record *workv1.AppliedManifestWork, item entry) error {
	defer e.locks.lock(item.ResourceIdentifier)()
	live, item, err := e.readAnyVersion(ctx, item)
	if live != nil {
		err = e.release(ctx, record, item, live, nil)
	}
	if err != nil {
		return fmt.Errorf("orphan %s: %w", describeEntry(item), err)
	}
	return nil
}

// returnContainers leaves the Namespace and the CRD of an adopted object to the cluster, if a work made them.
// Once the object is released, nothing else would show that they hold it.
func (e *Engine) returnContainers(ctx context.Context, inner ref) error {
	var errs []error
	for _, record := range e.records.mirror.List() {
		for _, item := range record.Status.AppliedResources {
			if holds(item.ResourceIdentifier, inner) {
				errs = append(errs, e.returnContainer(ctx, record, item))
			}
		}
	}
	return errors.Join(errs...)
}

func (e *Engine) returnContainer(ctx context.Context, record *workv1.AppliedManifestWork, item entry) error {
	defer e.locks.lock(item.ResourceIdentifier)()
	live, err := readLive(ctx, e.spoke, item)
	if live == nil || e.originIn(record, live) != fleet.OriginMade {
		return err
	}
	return e.release(ctx, record, item, live, map[string]*string{state.DeliveredOrigin.Name: new(string(fleet.OriginReturned))})
}
