package work

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/klog/v2"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// establishPatience is how long a kind may take to be served after its CRD is made.
const establishPatience = 5 * time.Second

// contestError means that repairs wait, because another writer undoes each one.
type contestError struct {
	rival string
}

func (e contestError) Error() string {
	return fmt.Sprintf(
		"%s keeps undoing this manifest, so repairs are slowed down: stop that writer, or leave the field to it with ServerSideApply and ignoreFields",
		e.rival,
	)
}

// settle writes an object unless it is in sync, and sets the outcome.
func (p *pass) settle(ctx context.Context, o *manifestResult) {
	h := p.memory.of(o.ref())
	if p.stillSettled(o) {
		p.noteSettled(o, o.crd.fingerprint)
		return
	}
	o.failure = o.complete()
	if o.failure != nil {
		return
	}
	governed, err := without(ctx, o.want.Object, o.serverSide().IgnoreFields)
	o.failure = err
	if err != nil {
		return
	}
	manifest := keyedHash(p.HashKey, o.want.Object, o.config.UpdateStrategy, o.owned)
	fingerprint := func() string {
		if o.live == nil {
			return manifest
		}
		marks := state.Delivered.Of(o.live) + state.DeliveredOrigin.Of(o.live)
		return keyedHash(p.HashKey, manifest, o.live.GetUID(), o.live.GetDeletionTimestamp() != nil,
			marks, ownedBy(o.live, p.record.UID), liveView(o.target, governed, o.live))
	}

	state := fingerprint()
	now := time.Now()
	switch {
	case p.inSync[state]:
	case h.failure != nil && h.failedOn == state && now.Before(h.retryAt) && !p.created:
		o.failure = h.failure
		p.recheck(h.retryAt.Sub(now))
		return
	default:
		o.failure = hideSecret(o.target, p.write(ctx, o, h, func() bool { return p.inSync[fingerprint()] }))
		if o.failure != nil {
			h.noteFailure(fingerprint(), o.failure, now)
			if held := h.heldFor(now); held > 0 && errors.As(o.failure, new(contestError)) {
				h.retryAt = now.Add(held)
			}
			p.recheck(h.retryAt.Sub(now))
			return
		}
		state = fingerprint()
	}
	p.noteSettled(o, state)
}

// write acts on the object as the server has it, and tries again at once if it loses a race.
func (p *pass) write(ctx context.Context, o *manifestResult, h *history, inSync func() bool) error {
	defer p.locks.lock(o.ref())()
	// The watch missed it, so it was read from the server a moment ago.
	known := o.live == nil && o.strategy() != workv1.UpdateStrategyTypeServerSideApply
	for attempt := 1; ; attempt++ {
		if !known {
			live, err := readLive(ctx, p.spoke, o.entry())
			if err != nil {
				return err
			}
			o.live = live
			if inSync() {
				return nil
			}
		}
		known = false
		err := p.attempt(ctx, o, h)
		switch lostRace := apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err) && len(fieldConflicts(err)) == 0; {
		case errors.Is(err, errReplaced) && attempt < 5:
			o.live = nil
		case lostRace && attempt < 5:
		case apierrors.IsNotFound(err) && o.definedHere && p.created && time.Since(p.started) < establishPatience && timing.Pause(ctx, 100*time.Millisecond):
		case lostRace:
			return errors.New("it changes faster than it can be written")
		default:
			return err
		}
	}
}

func (p *pass) attempt(ctx context.Context, o *manifestResult, h *history) error {
	before := o.live
	now := time.Now()
	switch {
	case before != nil && before.GetDeletionTimestamp() != nil:
		return fmt.Errorf("it is being deleted, and is made again once it is gone (finalizers: %s)", wording.FirstFew(before.GetFinalizers(), ", "))
	case before != nil && h.contested(now) && p.onlyAddedTo(o):
		return nil
	case h.heldFor(now) > 0:
		return contestError{rival: lastWriter(before)}
	}
	if err := p.executors.checkEscalation(ctx, &p.work.Spec, o.target); err != nil {
		return err
	}
	// A recorded UID that is about to be wrong would shield the new object from pruning.
	if recorded := p.ledger[o.ref()].UID; recorded != "" && (before == nil || recorded != string(before.GetUID())) {
		p.enter(o, false)
		if err := p.saveLedger(ctx); err != nil {
			return err
		}
	}

	origin := p.originIn(p.record, before)
	after, err := writer{
		target:     o.target,
		api:        p.spoke.Resource(resourceOf(o.entry())).Namespace(o.meta.Namespace),
		owner:      ownerRef(p.record),
		hashKey:    p.HashKey,
		mayReplace: o.owned || p.work.Spec.Executor == nil,
		origin:     origin,
		adoptedToo: deletesAdopted(p.work),
		leftAlone:  p.leavesAlone(o, origin),
	}.write(ctx, before)
	if err != nil {
		return err
	}
	o.live = after
	p.watches.wrote(o.interest(), after)
	p.created = p.created || before == nil
	if h.applied && (before == nil || before.GetResourceVersion() != after.GetResourceVersion()) {
		h.noteRepair(now)
		if p.Repaired != nil {
			p.Repaired()
		}
		klog.FromContext(ctx).Info("Repaired an object", "object", describeEntry(o.entry()))
	}
	return nil
}

// onlyAddedTo reports whether the object holds all that we want of it, and differs only by what others added.
func (p *pass) onlyAddedTo(o *manifestResult) bool {
	owns := o.owned && p.originIn(p.record, o.live) == fleet.OriginMade
	return o.strategy() == workv1.UpdateStrategyTypeUpdate && covers(o.live.Object, o.want.Object) && labelled(o.live) && ownedBy(o.live, p.record.UID) == owns
}

func lastWriter(object *unstructured.Unstructured) string {
	if object == nil {
		return "something that deletes the object"
	}
	rival := "another work or controller"
	latest := time.Time{}
	for _, fields := range object.GetManagedFields() {
		if fields.Time != nil && fields.Subresource != "status" && !strings.HasPrefix(fields.Manager, workv1.DefaultFieldManager) &&
			!fields.Time.Time.Before(latest) {
			rival = fmt.Sprintf("the writer %q", fields.Manager)
			latest = fields.Time.Time
		}
	}
	return rival
}
