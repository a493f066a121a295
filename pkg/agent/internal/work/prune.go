package work

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// strikeGone takes the dropped objects that no longer exist off the ledger, and returns the others.
func (p *pass) strikeGone(ctx context.Context, dropped []entry) []entry {
	var left []entry
	for _, item := range dropped {
		live, err := p.watches.read(ctx, interest{entry: item})
		if live == nil && err == nil {
			live, _, err = p.readAnyVersion(ctx, item)
		}
		if live != nil || err != nil {
			left = append(left, item)
			continue
		}
		delete(p.ledger, item.ResourceIdentifier)
		// The object may have been in the way of its replacement.
		p.memory.retryNow()
	}
	return left
}

// prune removes what the work has dropped, but only once all of the new version is applied.
func (p *pass) prune(ctx context.Context, dropped []entry, outcomes []*manifestResult) error {
	if len(dropped) == 0 {
		return nil
	}
	missing := missingFromWork(outcomes)
	if missing == "" {
		missing = missingFromVersion(p.work, p.works.mirror.List())
	}
	if missing != "" {
		return p.holdPruning(ctx, dropped, missing)
	}
	waits, err := p.deleteOrRelease(ctx, p.record, p.ledger, dropped, pruningTerms(p.work, p.record))
	if len(waits) > 0 {
		p.recheck(removalRecheck)
	}
	return err
}

func missingFromWork(outcomes []*manifestResult) string {
	at := slices.IndexFunc(outcomes, func(o *manifestResult) bool { return o.failure != nil })
	if at < 0 {
		return ""
	}
	return describeManifest(outcomes[at].meta) + " is not applied"
}

func (p *pass) holdPruning(ctx context.Context, dropped []entry, missing string) error {
	var errs []error
	var kept []string
	for _, item := range dropped {
		kept = append(kept, describeEntry(item))
		if deletion.Orphans(p.work.Spec.DeleteOption, item.ResourceIdentifier) {
			// The rule may be gone again by the time that the object is pruned.
			errs = append(errs, p.dropOwner(ctx, p.record, item))
		}
	}
	p.pruningHeld = new(condition.True(fleet.ConditionPruningHeld, fleet.ReasonVersionNotApplied, fmt.Sprintf(
		"what the work dropped (%s) stays, because %s: correct that, or if a dropped object is in the way of its replacement, delete it on the cluster",
		wording.FirstFew(kept, ", "), missing)))
	p.recheck(p.memory.nextLook(time.Now()))
	return errors.Join(errs...)
}
