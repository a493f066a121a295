package rollout

import (
	"cmp"
	"slices"
	"time"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout/planner"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
)

// Phase is one word for a rollout. It is the reason of the condition that reports the rollout.
type Phase string

// The phases.
const (
	Completed   Phase = addonv1beta1.ProgressingReasonCompleted
	Progressing Phase = addonv1beta1.ProgressingReasonProgressing
	Stuck       Phase = "Stuck"
	Halted            = Phase(reason.Halted)
	RolledBack        = Phase(reason.RolledBack)
)

// Phases go from best to worst.
func Phases() []Phase {
	return []Phase{Completed, Progressing, Stuck, Halted, RolledBack}
}

// Worse reports whether a phase is worse than another, which may be empty.
func (p Phase) Worse(than Phase) bool {
	return slices.Index(Phases(), p) > slices.Index(Phases(), than)
}

// Status is how a scope's rollout stands.
type Status struct {
	Phase Phase
	// Cause is nil unless the rollout has stopped.
	Cause *reason.Outcome
	// OfCluster means that the cause is the fault of a cluster's configs, which that cluster reports too.
	OfCluster bool
}

func (s *Scope) status(h *History) Status {
	var rolledBack, fault *reason.Outcome
	pending := false
	// A rollout does not wait for lost clusters, but it is not complete if it has met no others.
	tried := false
	for _, m := range s.Members {
		tried = tried || !m.Lost() || m.arrived() && m.Record.Ran
		switch {
		case m.Fault.Fails():
			fault = cmp.Or(fault, m.Fault)
		case h.Rejects(m) && m.Waiting.Has(reason.RolledBack):
			rolledBack = cmp.Or(rolledBack, m.Waiting)
		case m.Fault.Waits() || !m.Lost() && m.Held == nil && (!m.arrived() || !m.Record.Ran):
			pending = true
		}
	}
	switch {
	case rolledBack != nil:
		return Status{Phase: RolledBack, Cause: rolledBack}
	case s.Problem != "":
		return Status{Phase: Stuck, Cause: reason.Faultf(reason.PlacementUnusable, "%s", s.Problem)}
	case s.Trouble != nil:
		return Status{Phase: Stuck, Cause: s.Trouble}
	case s.Plan.OverBudget && planner.Staged(s.Strategy):
		failed := wording.FirstFew(s.Plan.Failed, ", ")
		return Status{Phase: Halted, Cause: reason.Faultf(reason.Halted, "more clusters failed than the rollout allows: %s", failed)}
	case fault != nil:
		return Status{Phase: Stuck, Cause: fault, OfCluster: true}
	case s.Plan.Done && !pending && tried:
		return Status{Phase: Completed}
	}
	return Status{Phase: Progressing}
}

// Standing is how far one cluster is with the revision that its configs give.
type Standing int

// The standings.
const (
	Pending Standing = iota
	Updated
	Failed
)

// StandingOf counts a cluster that has run out of time as failed.
func (s *Scope) StandingOf(m *Member, now time.Time) Standing {
	progress, _ := m.Progress(now)
	switch {
	case m.Desired == nil:
		return Pending
	case progress == planner.Succeeded:
		return Updated
	case progress == planner.Failed || slices.Contains(s.Plan.Failed, m.Cluster.Name):
		return Failed
	}
	return Pending
}

// Worst is the status of a whole add-on or bundle.
func Worst(scopes []*Scope) Status {
	var worst Status
	for _, s := range scopes {
		if s.Status.Phase.Worse(worst.Phase) {
			worst = s.Status
		}
	}
	return worst
}
