package work

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/klog/v2"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
)

// removalRecheck covers the waits that no watch ends, such as for another work to adopt an object.
const removalRecheck = time.Second

const waitAdoption = "another work is about to adopt it"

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
	// ours means that the record made it and owns it, or may delete it all the same.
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

// deleteOrRelease deletes or releases entries of a record, and takes those that are done
// with off the ledger. It returns what the others wait for.
func (e *Engine) deleteOrRelease(ctx context.Context, record *workv1.AppliedManifestWork, l ledger, entries []entry, t terms) (waits []string, err error) {
	first := slices.DeleteFunc(slices.Clone(entries), func(item entry) bool { return !kindRules(e.KindRules).removedFirst(item.ResourceIdentifier) })
	if len(first) > 0 && len(first) < len(entries) {
		if waits, err := e.deleteOrRelease(ctx, record, l, first, t); len(waits) > 0 {
			return waits, err
		}
		entries = slices.DeleteFunc(slices.Clone(entries), func(item entry) bool { return slices.Contains(first, item) })
	}
	others := neighbours{engine: e, record: record.Name, works: sync.OnceValue(e.wantedByWorks)}
	// Namespaces and CRDs are decided first, while the ledger still shows what they hold.
	contents := slices.DeleteFunc(slices.Clone(entries), func(item entry) bool { return isContainer(item.ResourceIdentifier) })
	containers := slices.DeleteFunc(slices.Clone(entries), func(item entry) bool { return !isContainer(item.ResourceIdentifier) })
	notMade := originsOf(record)
	var errs []error
	undecided := false
	for i, item := range slices.Concat(containers, contents) {
		if i == len(containers) && undecided {
			break
		}
		r := item.ResourceIdentifier
		keep := t.orphan(r) || deletion.Protected(r)
		var wait string
		var err error
		if !keep && isContainer(r) {
			keep, err = e.holdsWhatStays(ctx, record, r, l, contents, t)
			keep = keep || others.needs(r)
		}
		if err == nil && notMade[item.UID] != "" && !t.keepsOrigin && !t.adoptedToo {
			err = e.returnContainers(ctx, r)
		}
		if err == nil {
			wait, err = e.deleteOrReleaseOne(ctx, record, item, t, keep, others)
		}
		undecided = undecided || err != nil || wait == waitAdoption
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

// holdsWhatStays reports whether a Namespace or CRD holds an object of this record that is not to be deleted.
func (e *Engine) holdsWhatStays(ctx context.Context, record *workv1.AppliedManifestWork, container ref, l ledger, leaving []entry, t terms) (bool, error) {
	for r, item := range l {
		if !holds(container, r) {
			continue
		}
		if t.orphan(r) || !slices.Contains(leaving, item) {
			return true, nil
		}
		live, _, err := e.readAnyVersion(ctx, item)
		if err != nil {
			return false, err
		}
		if live != nil && !t.mayDelete(record, live, e.originIn(record, live)) {
			return true, nil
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

func (e *Engine) deleteOrReleaseOne(
	ctx context.Context,
	record *workv1.AppliedManifestWork,
	item entry,
	t terms,
	keep bool,
	others neighbours,
) (wait string, err error) {
	defer e.locks.lock(item.ResourceIdentifier)()
	live, item, err := e.readAnyVersion(ctx, item)
	if live == nil {
		return "", err
	}
	origin := e.originIn(record, live)
	state := leaving{
		ours:        t.mayDelete(record, live, origin),
		replaced:    item.UID != "" && item.UID != string(live.GetUID()),
		otherOwner:  slices.ContainsFunc(live.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return isRecord(owner) && owner.UID != record.UID }),
		keep:        keep,
		claim:       others.claim(item.ResourceIdentifier),
		terminating: live.GetDeletionTimestamp() != nil,
	}
	switch state.removal() {
	case release:
		inUse := state.otherOwner || state.claim != unclaimed
		return "", e.release(ctx, record, item, live, releasedLabels(live, origin, inUse, t.keepsOrigin))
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
		return "held by the finalizer " + wording.FirstFew(finalizers, ", "), nil
	}
	return "being deleted", nil
}
