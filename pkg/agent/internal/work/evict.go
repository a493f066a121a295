package work

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// evictNever is the grace from which on nothing is evicted.
const evictNever = 100 * 365 * 24 * time.Hour

// tendLeftover handles a record whose work the hub does not have, because the hub is a new one or has lost it.
// Nobody asked for a deletion, so its objects stay until a person says otherwise or a grace that was set runs out.
func (e *Engine) tendLeftover(ctx context.Context, record *workv1.AppliedManifestWork) (time.Duration, error) {
	ours := record.Spec.AgentID == e.AgentID
	// The records from before the agent lost its identity have another agent's name.
	answerable := ours || record.Spec.HubHash == e.HubHash
	switch {
	case answerable && state.Evict.IsSet(record):
		return e.evict(ctx, record)
	case answerable && record.DeletionTimestamp != nil:
		return 0, e.dissolve(ctx, record)
	case !ours:
		return 0, nil
	}
	l := ledgerOf(record)
	if record.Spec.HubHash != e.HubHash {
		if _, err := e.deleteOrRelease(ctx, record, l, e.takenOver(l), letGo); err != nil {
			return 0, err
		}
		if len(l) == 0 {
			return 0, e.records.drop(ctx, record)
		}
	}
	start := record.Status.EvictionStartTime
	if start == nil {
		start = new(metav1.Now())
		klog.FromContext(ctx).Info("The hub does not have this work; its objects stay "+e.until(start.Time), "record", record.Name)
	}
	record, err := e.records.setStatus(ctx, record, l, start)
	if err != nil || e.EvictionGrace >= evictNever {
		return 0, ignoreNotFound(err)
	}
	if left := e.EvictionGrace - time.Since(start.Time); left > 0 {
		return left, nil
	}
	return e.evict(ctx, record)
}

// takenOver returns the entries of an earlier hub's record that a work of this hub has applied.
// As a second owner, that record would keep this hub from ever deleting them.
func (e *Engine) takenOver(l ledger) []entry {
	var taken []entry
	for _, record := range e.records.mirror.List() {
		if e.workOf(record.Name) == nil {
			continue
		}
		for _, theirs := range record.Status.AppliedResources {
			if item, listed := l[theirs.ResourceIdentifier]; listed && theirs.UID != "" && !slices.Contains(taken, item) {
				taken = append(taken, item)
			}
		}
	}
	return taken
}

// wakeEarlierHubs has the records of earlier hubs look for what was taken over.
func (e *Engine) wakeEarlierHubs() {
	for _, record := range e.records.mirror.List() {
		if record.Spec.HubHash != e.HubHash && record.Spec.AgentID == e.AgentID {
			e.queue.AddAfter(record.Name, eventDelay)
		}
	}
}

// evict deletes what a leftover record made.
func (e *Engine) evict(ctx context.Context, record *workv1.AppliedManifestWork) (time.Duration, error) {
	// This also proves that the hub is there and accepts us, so that what we know of its works is current.
	work, err := e.works.confirm(ctx, record.Spec.ManifestWorkName)
	if err != nil || work != nil && record.Spec.HubHash == e.HubHash {
		return 0, err
	}
	waits, err := e.empty(ctx, record, terms{})
	if len(waits) > 0 {
		return 10 * removalRecheck, err
	}
	return 0, ignoreNotFound(err)
}
