package work

import (
	"context"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube"
)

// evictNever is the grace from which on nothing is evicted.
const evictNever = 100 * 365 * 24 * time.Hour

// finalize removes what a deleted work delivered, and then lets the work go.
func (e *Engine) finalize(ctx context.Context, work *workv1.ManifestWork, record *workv1.AppliedManifestWork) (time.Duration, error) {
	if record == nil && !slices.Contains(work.Finalizers, workv1.ManifestWorkFinalizer) {
		return 0, nil
	}
	work, err := e.works.confirm(ctx, work.Name)
	if work == nil || work.DeletionTimestamp == nil {
		return 0, err
	}
	if seen := e.appraise(work, e.lastSighting(record)); seen.doubted() && len(record.Status.AppliedResources) > 0 {
		// The deletion may be one from the past. The work goes, so that it can be made again, and its objects await eviction.
		if _, err := e.records.update(ctx, record, seen.store); err != nil {
			return 0, err
		}
		_, err = e.works.setFinalizer(ctx, work, false)
		return e.doubtLeft(seen), err
	}
	if record != nil {
		// The option counts as it is now, even if no pass has seen it yet.
		if waits, err := e.empty(ctx, record, work.Spec.DeleteOption); len(waits) > 0 {
			status := withCondition(work, kube.True(workv1.WorkDeleting, "WorkDeleting", "waits for "+kube.FirstFew(waits, ", ")))
			return recheckSince(work.DeletionTimestamp.Time), errors.Join(err, e.works.setStatus(ctx, work, status))
		} else if err != nil {
			return 0, err
		}
	}
	_, err = e.works.setFinalizer(ctx, work, false)
	return 0, err
}

// recheckSince slows down for a removal that drags on; its objects are watched meanwhile.
func recheckSince(start time.Time) time.Duration {
	return min(max(time.Since(start)/2, removalRecheck), time.Minute)
}

// empty sheds all of a record, and drops it once nothing is left to wait for.
func (e *Engine) empty(ctx context.Context, record *workv1.AppliedManifestWork, option *workv1.DeleteOption) (waits []string, err error) {
	l := ledgerOf(record)
	if waits, err = e.shed(ctx, record, l, l.sorted(), option); len(waits) == 0 {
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

// replaceRecord handles a record that was deleted while its work is wanted. Its
// objects are released first, or garbage collection would take them; the next
// pass makes a new record, which adopts them.
func (e *Engine) replaceRecord(ctx context.Context, record *workv1.AppliedManifestWork) error {
	_, err := e.empty(ctx, record, orphanAll)
	return err
}

// evict handles a record whose work the hub does not have, because the hub is a
// new one or has lost it. Nobody asked for a deletion, so it waits out a grace
// period, unless someone deletes the record.
func (e *Engine) evict(ctx context.Context, record *workv1.AppliedManifestWork) (time.Duration, error) {
	if record.Spec.AgentID != e.AgentID {
		return 0, nil
	}
	if record.DeletionTimestamp == nil {
		start := record.Status.EvictionStartTime
		switch {
		case e.EvictionGrace >= evictNever:
			return 0, nil
		case start == nil:
			if _, err := e.records.setStatus(ctx, record, ledgerOf(record), new(metav1.Now())); err != nil {
				return 0, ignoreNotFound(err)
			}
			klog.FromContext(ctx).Info("The hub does not have this work; its objects go unless it returns", "record", record.Name, "grace", e.EvictionGrace)
			return e.EvictionGrace, nil
		case time.Since(start.Time) < e.EvictionGrace:
			return e.EvictionGrace - time.Since(start.Time), nil
		}
	}
	// This also proves that the hub is there and accepts us, so that what we know of its works is current.
	work, err := e.works.confirm(ctx, record.Spec.ManifestWorkName)
	if err != nil || work != nil && record.Spec.HubHash == e.HubHash {
		return 0, err
	}
	waits, err := e.empty(ctx, record, nil)
	if len(waits) > 0 {
		return 10 * removalRecheck, err
	}
	return 0, ignoreNotFound(err)
}
