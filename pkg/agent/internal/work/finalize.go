package work

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/klog/v2"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// finalize removes what a deleted work delivered, and then lets the work go.
func (e *Engine) finalize(ctx context.Context, work *workv1.ManifestWork, record *workv1.AppliedManifestWork) (time.Duration, error) {
	if record == nil && !slices.Contains(work.Finalizers, workv1.ManifestWorkFinalizer) {
		return 0, nil
	}
	work, err := e.works.confirm(ctx, work.Name)
	if work == nil || work.DeletionTimestamp == nil {
		return 0, err
	}
	if record != nil {
		t := deletionTerms(work, e.mapper)
		ordered, err := e.isOrder(ctx, work, record, t)
		if err != nil {
			return 0, err
		}
		var waits []string
		if ordered {
			waits, err = e.empty(ctx, record, t)
		}
		if len(waits) > 0 {
			status := withCondition(work, condition.True(workv1.WorkDeleting, "WorkDeleting", "waits for "+wording.FirstFew(waits, ", ")))
			return recheckSince(work.DeletionTimestamp.Time), errors.Join(err, e.works.setStatus(ctx, work, status))
		}
		if err != nil {
			return 0, err
		}
	}
	_, err = e.works.setFinalizer(ctx, work, false)
	return 0, err
}

// isOrder reports whether a work's deletion is meant for its objects. It is not if it may be one from the past, or if the
// hub is losing a part of itself. The record then stays, and notes why; the work may go, so that it can be made again.
func (e *Engine) isOrder(ctx context.Context, work *workv1.ManifestWork, record *workv1.AppliedManifestWork, t terms) (bool, error) {
	if len(record.Status.AppliedResources) == 0 {
		return true, nil
	}
	if seen := e.appraise(work, e.lastSighting(record)); seen.doubted() {
		return false, e.spare(ctx, record, t, seen.store)
	}
	if state.AwaitsReturn.Of(record) == string(work.UID) {
		return false, nil // The hub may have been mended since an earlier pass decided this.
	}
	lost, err := e.lostPart(ctx, work)
	if lost == "" || err != nil {
		return err == nil, err
	}
	klog.FromContext(ctx).Info("The work was deleted with a part of the hub, so its objects stay", "part", lost)
	return false, e.spare(ctx, record, t, func(next *workv1.AppliedManifestWork) {
		// Without a sighting, the work is trusted when it returns.
		state.LastSeen.Remove(next)
		state.AwaitsReturn.Write(next, string(work.UID))
	})
}

// spare keeps a record beyond its work. An eviction will not know the work's orphans, so they lose their owner now.
func (e *Engine) spare(ctx context.Context, record *workv1.AppliedManifestWork, t terms, note func(*workv1.AppliedManifestWork)) error {
	for _, item := range record.Status.AppliedResources {
		if !t.orphan(item.ResourceIdentifier) {
			continue
		}
		if err := e.dropOwner(ctx, record, item); err != nil {
			return err
		}
	}
	_, err := e.records.update(ctx, record, note)
	return err
}

// recheckSince slows down for a removal that drags on; its objects are watched meanwhile.
func recheckSince(start time.Time) time.Duration {
	return min(max(time.Since(start)/2, removalRecheck), time.Minute)
}

// empty sheds all of a record, and drops it once nothing is left to wait for.
func (e *Engine) empty(ctx context.Context, record *workv1.AppliedManifestWork, t terms) (waits []string, err error) {
	l := ledgerOf(record)
	if waits, err = e.deleteOrRelease(ctx, record, l, l.sorted(), t); len(waits) == 0 {
		e.forget(record.Name)
		return nil, e.records.drop(ctx, record)
	}
	var interests []interest
	for _, left := range l {
		interests = append(interests, interest{entry: left})
	}
	e.watches.set(record.Name, interests)
	_, saveErr := e.records.setStatus(ctx, record, l, record.Status.EvictionStartTime)
	return waits, errors.Join(err, saveErr)
}

// dissolve handles a record that was deleted, which is no order to delete its objects. They are released
// before it goes. If its work is wanted, the next pass makes a new record, which takes them up.
func (e *Engine) dissolve(ctx context.Context, record *workv1.AppliedManifestWork) error {
	_, err := e.empty(ctx, record, letGo)
	return ignoreNotFound(err)
}
