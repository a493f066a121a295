package work

import (
	"slices"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
)

// neighbours answers what the other works still need, before one of them removes something.
type neighbours struct {
	engine *Engine
	record string
	works  func() []wanted
}

// wanted is what one work asks for.
type wanted struct {
	record  string
	targets []*target
	// applied means that the agent has acted on this generation.
	applied bool
}

func (e *Engine) wantedByWorks() []wanted {
	var all []wanted
	for _, work := range e.works.mirror.List() {
		if work.DeletionTimestamp == nil {
			applied := condition.Current(work.Status.Conditions, workv1.WorkApplied, work.Generation)
			all = append(all, wanted{
				record:  e.recordName(work.Name),
				targets: slices.DeleteFunc(resolve(content.Listed(&work.Spec), e.mapper), func(t *target) bool { return t.want == nil }),
				applied: applied != nil && !content.Awaited(applied),
			})
		}
	}
	return all
}

// claim lets an object move from one work to another without being deleted on the way.
func (n neighbours) claim(r ref) claim {
	result := unclaimed
	for _, work := range n.works() {
		if work.record == n.record || !slices.ContainsFunc(work.targets, func(t *target) bool { return t.mayBe(r) && !t.readOnly() }) {
			continue
		}
		if !work.applied {
			return claimPending
		}
		result = claimSettled
	}
	return result
}

// needs reports whether a Namespace or CRD holds an object that a work still wants, or that another record leaves in place.
func (n neighbours) needs(container ref) bool {
	inside := func(r ref) bool { return holds(container, r) }
	for _, work := range n.works() {
		if slices.ContainsFunc(work.targets, func(t *target) bool { return inside(t.ref()) && !t.readOnly() }) {
			return true
		}
	}
	for _, record := range n.engine.records.mirror.List() {
		if record.Name == n.record {
			continue
		}
		// What a work is about to delete anyway does not count.
		work := n.engine.workOf(record.Name)
		notMade := originsOf(record)
		if slices.ContainsFunc(record.Status.AppliedResources, func(e entry) bool {
			stays := work == nil || deletion.Orphans(work.Spec.DeleteOption, e.ResourceIdentifier) || notMade[e.UID] != ""
			return stays && inside(e.ResourceIdentifier)
		}) {
			return true
		}
	}
	return false
}
