package work

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/time/rate"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/credential"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// pass is one round over one work.
type pass struct {
	*Engine
	work *workv1.ManifestWork
	// assembly has the work's true settings and its manifests, which its own spec may lack.
	assembly *assembly
	// repairOnly is for a generation that the hub has replaced. Such a pass prunes and reports nothing.
	repairOnly bool
	record     *workv1.AppliedManifestWork
	memory     *memory
	ledger     ledger
	// inSync holds the fingerprints from the record, and settled those found good in this pass.
	inSync, settled fingerprints
	// earlierChoices are the credentials that the record says were chosen.
	earlierChoices choices
	// created is set once the pass has made an object, which later ones may have been waiting for.
	created   bool
	started   time.Time
	recheckIn time.Duration
	// pruningHeld says which dropped objects stay and why, if any do.
	pruningHeld *metav1.Condition
}

// manifestResult is how one manifest fared.
type manifestResult struct {
	*target
	// live is nil if the object does not exist or was not read.
	live *unstructured.Unstructured
	// last is the final state of an object that completed and is gone.
	last *unstructured.Unstructured
	// unread is why live says nothing.
	unread error
	// withheld means that the work has never delivered the object, for its executor may not.
	withheld bool
	// failure is why the manifest is not applied.
	failure error
	// finished objects are left alone, whether they exist or not.
	finished bool
	// sealed means that the manifest came in an envelope.
	sealed bool
	// secrets is what the work's envelopes want kept out of its status.
	secrets secrets
	// generated are the values that a chart made up for a Secret, and kept is what the cluster has in their stead.
	generated []credential.Value
	kept      credential.Kept
	// pods says why the object's pods do not run, if that is known.
	pods *metav1.Condition
	// adopted says that Espalier did not make the object, if that is so.
	adopted *metav1.Condition
}

func (o *manifestResult) interest() interest {
	return interest{entry: o.entry(), byName: o.readOnly()}
}

func (o *manifestResult) writable() bool {
	return o.failure == nil && !o.finished && !o.readOnly()
}

func (e *Engine) deliver(ctx context.Context, work *workv1.ManifestWork, record *workv1.AppliedManifestWork) (time.Duration, error) {
	if len(work.Name) > ocm.MaxWorkName {
		return 0, e.works.setStatus(ctx, work, withCondition(work, condition.False(workv1.WorkApplied, reasonWorkFailed,
			fmt.Sprintf("the work's name is longer than %d characters: make it anew under a shorter one", ocm.MaxWorkName))))
	}
	work, err := e.works.setFinalizer(ctx, work, true)
	if work == nil {
		return 0, err
	}
	assembled, lack := e.assemble(ctx, work)
	// The guard comes before any report, for a report would wipe out a sign of a restore.
	seen, held, err := e.admit(ctx, work, assembled, record)
	if err != nil {
		return 0, err
	}
	if lack != nil && !held {
		return e.awaitContent(ctx, work, record, lack)
	}
	record, err = e.records.ensure(ctx, record, &workv1.AppliedManifestWork{
		ObjectMeta: metav1.ObjectMeta{Name: e.recordName(work.Name), Labels: maps.Clone(work.Labels)},
		Spec:       workv1.AppliedManifestWorkSpec{HubHash: e.HubHash, AgentID: e.AgentID, ManifestWorkName: work.Name},
	}, seen)
	if err != nil {
		return 0, err
	}
	if held {
		return e.doubtLeft(seen), errors.Join(lack, e.hold(ctx, work, record, seen))
	}
	p := e.newPass(work, assembled, record)
	err = p.run(ctx)
	e.wakeEarlierHubs()
	return timing.Sooner(p.recheckIn, e.doubtLeft(seen)), err
}

func (e *Engine) newPass(work *workv1.ManifestWork, assembled *assembly, record *workv1.AppliedManifestWork) *pass {
	p := &pass{
		Engine:   e,
		work:     work,
		assembly: assembled,
		record:   record,
		ledger:   ledgerOf(record),
		inSync:   fingerprintsOf(record),
		settled:  fingerprints{},
		started:  time.Now(),
	}
	p.recall()
	return p
}

func (p *pass) recall() {
	stored, _ := p.memories.LoadOrStore(p.record.Name, &memory{})
	p.memory, _ = stored.(*memory)
	if !p.memory.assembly.isOf(p.work) {
		*p.memory = memory{since: time.Now(), objects: map[ref]*history{}}
		p.memory.reports = rate.NewLimiter(rate.Every(progressEvery), reportBurst)
		p.watches.forgetDeleted(p.record.Name)
	}
	p.memory.assembly = new(*p.assembly)
	p.memory.assembly.reader = nil
}

func (p *pass) run(ctx context.Context) error {
	targets, err := p.targets()
	if err != nil {
		return err
	}
	dropped := slices.DeleteFunc(p.ledger.sorted(), func(e entry) bool {
		return slices.ContainsFunc(targets, func(t *target) bool { return t.mayBe(e.ResourceIdentifier) })
	})
	outcomes := p.observe(ctx, targets, dropped)
	p.unseal(outcomes)
	dropped = p.strikeGone(ctx, dropped)
	p.keepCredentials(ctx, outcomes)

	// The record comes first, so that a crash leaves nothing behind unlisted.
	for _, o := range outcomes {
		if o.writable() {
			p.enter(o, o.live != nil && p.ledger[o.ref()].UID == string(o.live.GetUID()))
		}
	}
	if err := p.saveLedger(ctx); err != nil {
		return err
	}

	var errs []error
	for _, t := range inApplyOrder(targets) {
		switch o := outcomes[t.meta.Ordinal]; {
		case o.writable():
			p.settle(ctx, o)
			errs = append(errs, p.enterSettled(ctx, o))
		case o.failure == nil && o.readOnly():
			errs = append(errs, p.disown(ctx, o))
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	notMade := originsOf(p.record)
	for _, o := range outcomes {
		p.noteOrigin(o, notMade)
	}
	if !p.repairOnly {
		errs = append(errs, p.prune(ctx, dropped, outcomes))
	}
	if err := p.saveLedger(ctx); err != nil {
		return err
	}
	_, err = p.records.update(ctx, p.record, func(next *workv1.AppliedManifestWork) {
		p.settled.store(next)
		notMade.store(next)
		if len(dropped) == 0 && missingFromWork(outcomes) == "" {
			state.AwaitsReturn.Remove(next)
		}
		p.storeChoices(next, outcomes)
	})
	if p.repairOnly {
		return errors.Join(append(errs, err)...)
	}
	for _, o := range outcomes {
		o.pods = p.podTrouble(ctx, o)
		p.correct(ctx, o)
	}
	return errors.Join(append(errs, err, p.report(ctx, outcomes))...)
}

// observe checks each manifest against the executor, watches it and reads it.
func (p *pass) observe(ctx context.Context, targets []*target, dropped []entry) []*manifestResult {
	outcomes := make([]*manifestResult, len(targets))
	var interests []interest
	for i, t := range targets {
		o := &manifestResult{target: t, failure: t.err}
		outcomes[i] = o
		if o.failure == nil {
			o.failure = p.executors.authorize(ctx, &p.work.Spec, t)
			o.withheld = errors.As(o.failure, new(deniedError)) && p.ledger[o.ref()].UID == "" && !o.readOnly()
		}
		o.unread = o.failure
		if o.failure != nil {
			p.recheck(p.memory.nextLook(time.Now()))
			continue
		}
		interests = append(interests, o.interest())
	}
	for _, e := range dropped {
		interests = append(interests, interest{entry: e})
	}
	p.watches.set(p.record.Name, interests)

	// A manifest that failed is tried again, however complete its siblings are.
	workComplete := condition.CurrentlyTrue(p.work.Status.Conditions, workv1.WorkComplete, p.work.Generation) &&
		condition.CurrentlyTrue(p.work.Status.Conditions, workv1.WorkApplied, p.work.Generation)
	for _, o := range outcomes {
		if o.failure != nil {
			continue
		}
		o.live, o.unread = p.watches.read(ctx, o.interest())
		if o.unread != nil {
			o.failure = o.unread
			p.recheck(p.memory.nextLook(time.Now()))
		}
		o.finished = workComplete || p.completed(ctx, o)
	}
	return outcomes
}

// completed also catches an object that finished between two passes, and is being cleaned away or is gone.
func (p *pass) completed(ctx context.Context, o *manifestResult) bool {
	earlier := previousOf(p.work, o.meta).Conditions
	if condition.CurrentlyTrue(earlier, workv1.ManifestComplete, p.work.Generation) {
		return true
	}
	if o.live != nil && o.live.GetDeletionTimestamp() != nil {
		// The end of an earlier run, for another work or generation, says nothing of this one.
		thisRun := p.ledger[o.ref()].UID == string(o.live.GetUID()) &&
			(len(earlier) == 0 || condition.CurrentlyTrue(earlier, workv1.ManifestApplied, p.work.Generation))
		return thisRun && p.reporter.rules.complete(ctx, o.config.ConditionRules, o.live)
	}
	last := p.watches.deleted(p.record.Name, o.interest())
	if o.live != nil || last == nil || !p.reporter.rules.complete(ctx, o.config.ConditionRules, last) {
		return false
	}
	o.last = last
	return true
}

// enter lists an object in the ledger, with its UID if that is to be trusted.
func (p *pass) enter(o *manifestResult, withUID bool) {
	e := o.entry()
	if withUID {
		e.UID = string(o.live.GetUID())
	}
	p.ledger[o.ref()] = e
}

// enterSettled lists an object after its turn. One that refused to be adopted is not listed as delivered.
func (p *pass) enterSettled(ctx context.Context, o *manifestResult) error {
	if o.live == nil || o.failure == nil {
		p.enter(o, o.live != nil)
		return nil
	}
	owned := ownedBy(o.live, p.record.UID)
	p.enter(o, owned || lists(p.record, o.live))
	if owned && !o.owned {
		// An orphan must not depend on the rest of its manifest being accepted.
		return p.dropOwner(ctx, p.record, o.entry())
	}
	return nil
}

func (p *pass) saveLedger(ctx context.Context) error {
	record, err := p.records.setStatus(ctx, p.record, p.ledger, nil)
	if err == nil {
		p.record = record
	}
	return err
}

// disown lets go of an object that the work delivered before it became ReadOnly.
func (p *pass) disown(ctx context.Context, o *manifestResult) error {
	e, listed := p.ledger[o.ref()]
	if !listed {
		return nil
	}
	_, err := p.deleteOrRelease(ctx, p.record, p.ledger, []entry{e}, handBack)
	return err
}

func (p *pass) recheck(in time.Duration) {
	p.recheckIn = timing.Sooner(p.recheckIn, in)
}
