package work

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/carvel"
	"github.com/espalier-fleet/espalier/internal/kube"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// removalRecheck covers the waits that no watch ends, such as for another work to adopt an object.
const removalRecheck = time.Second

const waitAdoption = "another work is about to adopt it"

var orphanAll = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}

// claim is another work's interest in an object.
type claim int

const (
	unclaimed claim = iota
	// claimSettled means that the other work has had its turn to adopt the object.
	claimSettled
	claimPending
)

// leaving is what is known of an existing object that a record no longer wants.
type leaving struct {
	ours bool
	// replaced means that it is not the object that the record lists.
	replaced    bool
	otherOwner  bool
	keep        bool
	claim       claim
	terminating bool
}

type removal int

const (
	release removal = iota
	awaitAdoption
	awaitDeletion
	deleteNow
)

func (l leaving) removal() removal {
	switch {
	case !l.ours || l.replaced || l.otherOwner || l.keep || l.claim == claimSettled:
		return release
	case l.claim == claimPending:
		return awaitAdoption
	case l.terminating:
		return awaitDeletion
	}
	return deleteNow
}

// shed deletes or releases entries of a record, and takes those that are done
// with off the ledger. It returns what the others wait for.
func (e *Engine) shed(ctx context.Context, record *workv1.AppliedManifestWork, l ledger, entries []entry, option *workv1.DeleteOption) (waits []string, err error) {
	// kapp-controller needs an App's account and its rights to remove what the App made.
	apps := slices.DeleteFunc(slices.Clone(entries), func(item entry) bool { return !carvel.IsResource(item.ResourceIdentifier) })
	if len(apps) > 0 && len(apps) < len(entries) {
		if waits, err := e.shed(ctx, record, l, apps, option); len(waits) > 0 {
			return waits, err
		}
		entries = slices.DeleteFunc(slices.Clone(entries), func(item entry) bool { return slices.Contains(apps, item) })
	}
	others := neighbours{engine: e, record: record.Name, works: sync.OnceValue(e.wantedByWorks)}
	// Namespaces and CRDs are decided first, while the ledger still shows what they hold.
	contents := slices.DeleteFunc(slices.Clone(entries), func(item entry) bool { return isContainer(item.ResourceIdentifier) })
	containers := slices.DeleteFunc(slices.Clone(entries), func(item entry) bool { return !isContainer(item.ResourceIdentifier) })
	var errs []error
	for i, item := range slices.Concat(containers, contents) {
		if i == len(containers) && (len(errs) > 0 || slices.ContainsFunc(waits, func(wait string) bool { return strings.Contains(wait, waitAdoption) })) {
			break
		}
		r, wait := item.ResourceIdentifier, ""
		keep, err := orphans(option, r) || protected(r), error(nil)
		if !keep && isContainer(r) {
			keep, err = e.holdsWhatStays(ctx, record, r, l, contents, option)
			keep = keep || others.needs(r)
		}
		if err == nil {
			wait, err = e.shedOne(ctx, record, item, keep, others)
		}
		switch {
		case err != nil:
			errs = append(errs, fmt.Errorf("remove %s: %w", describeEntry(item), err))
			waits = append(waits, fmt.Sprintf("%s (%v)", describeEntry(item), err))
		case wait != "":
			waits = append(waits, fmt.Sprintf("%s (%s)", describeEntry(item), wait))
		default:
			delete(l, r)
		}
	}
	return waits, errors.Join(errs...)
}

// holdsWhatStays reports whether a Namespace or CRD holds an object of this
// record that is not to be deleted. An earlier orphaning shows only in the object's owners.
func (e *Engine) holdsWhatStays(ctx context.Context, record *workv1.AppliedManifestWork, container ref, l ledger, leaving []entry, option *workv1.DeleteOption) (bool, error) {
	for r, item := range l {
		if !holds(container, r) {
			continue
		}
		if orphans(option, r) || !slices.Contains(leaving, item) {
			return true, nil
		}
		if live, _, err := e.readAnyVersion(ctx, item); err != nil || live != nil && !ownedBy(live, record.UID) {
			return err == nil, err
		}
	}
	return false, nil
}

// readAnyVersion does not take a version that is no longer served for a missing object. It also returns the entry as it was found.
func (e *Engine) readAnyVersion(ctx context.Context, item entry) (*unstructured.Unstructured, entry, error) {
	live, err := readLive(ctx, e.spoke, item)
	if live != nil || err != nil || item.Group == "" {
		return live, item, err
	}
	// The mapper never forgets a version, so the server is asked.
	var group metav1.APIGroup
	if err := e.discovery.Get().AbsPath("/apis", item.Group).Do(ctx).Into(&group); err != nil {
		return nil, item, ignoreNotFound(err)
	}
	for _, served := range group.Versions {
		if other := item; served.Version != item.Version {
			other.Version = served.Version
			if live, err := readLive(ctx, e.spoke, other); live != nil || err != nil {
				return live, other, err
			}
		}
	}
	return nil, item, nil
}

func (e *Engine) shedOne(ctx context.Context, record *workv1.AppliedManifestWork, item entry, keep bool, others neighbours) (wait string, err error) {
	defer e.locks.lock(item.ResourceIdentifier)()
	live, item, err := e.readAnyVersion(ctx, item)
	if live == nil {
		return "", err
	}
	state := leaving{
		ours:        ownedBy(live, record.UID),
		replaced:    item.UID != "" && item.UID != string(live.GetUID()),
		otherOwner:  slices.ContainsFunc(live.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return isRecord(owner) && owner.UID != record.UID }),
		keep:        keep,
		claim:       others.claim(item.ResourceIdentifier),
		terminating: live.GetDeletionTimestamp() != nil,
	}
	switch state.removal() {
	case release:
		return "", e.release(ctx, record, item, live, !state.otherOwner && state.claim == unclaimed)
	case awaitAdoption:
		return waitAdoption, nil
	case deleteNow:
		if err := deleteObject(ctx, e.spoke.Resource(resourceOf(item)).Namespace(item.Namespace), live); err != nil && !apierrors.IsNotFound(err) {
			return "", err
		}
		klog.FromContext(ctx).Info("Deleted an object", "object", describeEntry(item))
		if live, err = readLive(ctx, e.spoke, item); live == nil {
			return "", err
		}
	case awaitDeletion:
	}
	if finalizers := live.GetFinalizers(); len(finalizers) > 0 {
		return "held by the finalizer " + kube.FirstFew(finalizers, ", "), nil
	}
	return "being deleted", nil
}

// release takes our marks off an object that stays.
func (e *Engine) release(ctx context.Context, record *workv1.AppliedManifestWork, item entry, live *unstructured.Unstructured, unlabel bool) error {
	var patch mergePatch
	if ownedBy(live, record.UID) {
		patch.Metadata.OwnerReferences = new(withOwner(live.GetOwnerReferences(), ownerRef(record), false))
	}
	if _, labelled := live.GetLabels()[fleet.LabelDelivered]; labelled && unlabel {
		patch.Metadata.Labels = map[string]*string{fleet.LabelDelivered: nil}
	}
	if patch.Metadata.OwnerReferences == nil && patch.Metadata.Labels == nil {
		return nil
	}
	_, err := e.spoke.Resource(resourceOf(item)).Namespace(item.Namespace).
		Patch(ctx, item.Name, types.MergePatchType, patch.at(live), metav1.PatchOptions{FieldManager: workv1.DefaultFieldManager})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
