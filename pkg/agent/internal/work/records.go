package work

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	workclient "open-cluster-management.io/api/client/work/clientset/versioned/typed/work/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

const recordKind = "AppliedManifestWork"

// ref identifies an object on the cluster. It leaves the version out, so a change of version removes nothing.
type ref = workv1.ResourceIdentifier

// entry is an object in a record. Its UID is empty from just before the object is made until just after.
type entry = workv1.AppliedManifestResourceMeta

// ledger is the entries of a record.
type ledger map[ref]entry

func ledgerOf(record *workv1.AppliedManifestWork) ledger {
	l := ledger{}
	for _, e := range record.Status.AppliedResources {
		l[e.ResourceIdentifier] = e
	}
	return l
}

func (l ledger) sorted() []entry {
	return slices.SortedFunc(maps.Values(l), func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Version, b.Version), cmp.Compare(a.Resource, b.Resource),
			cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}

func resourceOf(e entry) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: e.Group, Version: e.Version, Resource: e.Resource}
}

func describeEntry(e entry) string {
	return wording.Describe(resourceOf(e).GroupResource().String(), e.Namespace, e.Name)
}

// records is the cluster's AppliedManifestWorks.
type records struct {
	api    workclient.AppliedManifestWorkInterface
	mirror *watchcache.Mirror[*workv1.AppliedManifestWork]
}

func newRecords(api workclient.AppliedManifestWorkInterface) *records {
	return &records{api: api, mirror: watchcache.NewMirror(api, &workv1.AppliedManifestWork{}, watchcache.Selection{})}
}

// ensure creates want if record is nil, and otherwise gives record its spec, labels and finalizer. Either gets the sighting.
func (r *records) ensure(ctx context.Context, record, want *workv1.AppliedManifestWork, seen sighting) (*workv1.AppliedManifestWork, error) {
	if record == nil {
		seen.store(want)
		want.Finalizers = []string{workv1.AppliedManifestWorkFinalizer}
		return r.wrote(r.api.Create(ctx, want, metav1.CreateOptions{}))
	}
	return r.update(ctx, record, func(next *workv1.AppliedManifestWork) {
		seen.store(next)
		next.Spec = want.Spec
		next.Labels = want.Labels
		// The work is there, and an order to evict must not wait for the next time that it is missing.
		state.Evict.Remove(next)
		next.Finalizers, _ = withFinalizer(next.Finalizers, workv1.AppliedManifestWorkFinalizer, true)
	})
}

func (r *records) update(
	ctx context.Context,
	record *workv1.AppliedManifestWork,
	change func(*workv1.AppliedManifestWork),
) (*workv1.AppliedManifestWork, error) {
	next := record.DeepCopy()
	change(next)
	if equality.Semantic.DeepEqual(record, next) {
		return record, nil
	}
	return r.wrote(r.api.Update(ctx, next, metav1.UpdateOptions{}))
}

func (r *records) setStatus(
	ctx context.Context,
	record *workv1.AppliedManifestWork,
	l ledger,
	evictionStart *metav1.Time,
) (*workv1.AppliedManifestWork, error) {
	status := workv1.AppliedManifestWorkStatus{AppliedResources: l.sorted(), EvictionStartTime: evictionStart}
	if equality.Semantic.DeepEqual(record.Status, status) {
		return record, nil
	}
	next := record.DeepCopy()
	next.Status = status
	return r.wrote(r.api.UpdateStatus(ctx, next, metav1.UpdateOptions{}))
}

// drop deletes a record that owns nothing any more. The finalizer goes last, so
// a lagging mirror shows the record as terminating, and nothing is given to it.
func (r *records) drop(ctx context.Context, record *workv1.AppliedManifestWork) error {
	err := r.api.Delete(ctx, record.Name, *metav1.NewPreconditionDeleteOptions(string(record.UID)))
	if err == nil {
		record, err = r.wrote(r.api.Get(ctx, record.Name, metav1.GetOptions{}))
	}
	if err == nil {
		finalizers, _ := withFinalizer(record.Finalizers, workv1.AppliedManifestWorkFinalizer, false)
		patch := mergePatch{Metadata: patchedMetadata{Finalizers: &finalizers}}
		_, err = r.api.Patch(ctx, record.Name, types.MergePatchType, patch.at(record), metav1.PatchOptions{})
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("delete the %s: %w", recordKind, err)
	}
	return nil
}

func (r *records) wrote(record *workv1.AppliedManifestWork, err error) (*workv1.AppliedManifestWork, error) {
	if err != nil {
		return nil, fmt.Errorf("keep the %s: %w", recordKind, err)
	}
	r.mirror.Wrote(record)
	return record, nil
}

func ownerRef(record *workv1.AppliedManifestWork) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: workv1.GroupVersion.String(), Kind: recordKind, Name: record.Name, UID: record.UID}
}

func isRecord(owner metav1.OwnerReference) bool {
	return owner.Kind == recordKind && owner.APIVersion == workv1.GroupVersion.String()
}

func ownedBy(object metav1.Object, record types.UID) bool {
	return slices.ContainsFunc(object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.UID == record })
}

// withOwner adds or removes a record's reference. One to an earlier record of that name goes either way.
func withOwner(owners []metav1.OwnerReference, owner metav1.OwnerReference, present bool) []metav1.OwnerReference {
	owners = slices.DeleteFunc(slices.Clone(owners), func(other metav1.OwnerReference) bool {
		return isRecord(other) && other.Name == owner.Name && (!present || other.UID != owner.UID)
	})
	if present && !slices.ContainsFunc(owners, func(other metav1.OwnerReference) bool { return other.UID == owner.UID }) {
		owners = append(owners, owner)
	}
	return owners
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
