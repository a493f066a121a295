package rollout

import (
	"slices"
	"time"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout/planner"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
)

const (
	// failurePatience outlasts an agent's retry, so that a passing error halts a rollout but rejects nothing.
	failurePatience = 15 * time.Second
	// suspiciousLosses is how many clusters must go silent on a revision before that is no coincidence.
	suspiciousLosses = 3
)

// Decide sets each member's next revision and each scope's status, and updates h. It returns when to decide again, or zero.
func Decide(scopes []*Scope, h *History, gates []Gate, now time.Time) (recheckIn time.Duration) {
	var all []*Member
	for _, s := range scopes {
		all = append(all, s.Members...)
	}
	h.forgetOutdated(scopes)
	if culprit := h.newestChange(all); h.requested && culprit != nil {
		h.blame(culprit, all)
	}
	for _, s := range scopes {
		s.planRollout(h, now)
		s.pauseIfClustersVanish(h, all)
		if culprit := s.culprit(h, now); culprit != nil {
			h.blame(culprit, all)
		}
		s.proveIfDone(h)
	}
	// Clusters are admitted only now, because what one scope rejects holds for all.
	for _, s := range scopes {
		s.admit(h, gates, now)
		s.Status = s.status(h)
		recheckIn = timing.Sooner(recheckIn, s.Plan.RecheckIn)
	}
	return recheckIn
}

func (s *Scope) proveIfDone(h *History) {
	if !s.Plan.Done || s.Trouble != nil {
		return
	}
	for _, m := range s.Members {
		if m.Held == nil && !m.Lost() && !h.Rejects(m) && m.arrived() && m.Record.Ran {
			h.prove(m)
		}
	}
}

func (s *Scope) planRollout(h *History, now time.Time) {
	var planned []planner.Member
	for _, m := range s.Members {
		if m.Desired == nil || m.Held != nil && (!m.StillCounts || !m.arrived()) || h.Rejects(m) {
			continue
		}
		progress, since := m.Progress(now)
		if h.proves(m) && (m.Admitted == nil || progress != planner.ToApply && (m.Record.Ran || m.LastGood == nil)) {
			continue // No longer, or never, a part of the rollout.
		}
		planned = append(
			planned,
			planner.Member{Name: m.Cluster.Name, GroupIndex: m.Seat.Index, GroupName: m.Seat.Name, State: progress, Since: since, Lost: m.Lost()},
		)
	}
	var err error
	if s.Plan, err = planner.Decide(s.Strategy, planned, s.GroupSize, now); err != nil {
		s.Trouble = reason.Faultf(reason.InvalidStrategy, "%v", err)
	}
}

// pauseIfClustersVanish stops a revision that cuts clusters off, which would
// otherwise free its own slots. The lost may no longer be among the scope's members.
func (s *Scope) pauseIfClustersVanish(h *History, all []*Member) {
	if !planner.Staged(s.Strategy) {
		return
	}
	underWay := map[string]bool{}
	for _, m := range s.Members {
		if m.Desired != nil && !h.proves(m) {
			underWay[provenKey(m.Desired)] = true
		}
	}
	if len(underWay) == 0 {
		return
	}
	var lost []string
	heard := 0
	for _, m := range all {
		switch {
		case m.Admitted == nil || !underWay[provenKey(m.Admitted)]:
		case m.Lost():
			lost = append(lost, m.Cluster.Name)
		default:
			heard++
		}
	}
	if len(lost) >= suspiciousLosses && len(lost) > heard {
		s.Plan.Admit = nil
		s.Trouble = reason.Faultf(
			reason.ClustersWentSilent,
			"the rollout is paused, because most clusters that got the new revision went silent (%s): bring them back, detach them or roll back",
			wording.FirstFew(lost, ", "),
		)
	}
}

// culprit is a cluster whose failure calls for an automatic rollback, if there is one.
func (s *Scope) culprit(h *History, now time.Time) *Member {
	if !h.automatic || !s.Plan.OverBudget {
		return nil
	}
	for _, m := range s.Members {
		if !m.changed() || h.proves(m) || !slices.Contains(s.Plan.Failed, m.Cluster.Name) {
			continue
		}
		progress, since := m.Progress(now)
		left := failurePatience - now.Sub(since)
		if progress != planner.Failed || left <= 0 {
			return m
		}
		s.Plan.RecheckIn = timing.Sooner(s.Plan.RecheckIn, left)
	}
	return nil
}
