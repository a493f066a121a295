package staging

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout/planner"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
)

const (
	// failurePatience outlasts an agent's retry, so that a passing error halts a rollout but rejects nothing.
	failurePatience = 15 * time.Second
	// suspiciousLosses is how many clusters must go silent on a revision before that is no coincidence.
	suspiciousLosses = 3
)

// Decide sets each member's next revision, and updates h.
func Decide(scopes []*Scope, h *History, now time.Time) {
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
		for _, m := range s.Members {
			if s.Plan.Done && s.Trouble == "" && !m.Held && !m.Lost() && !h.Rejects(m) && m.Admitted.Same(m.Desired) && m.Record.Ran {
				h.proven[provenKey(m.Desired)] = true
			}
		}
	}
	// Only now, because what one scope rejects holds for all.
	for _, s := range scopes {
		s.admit(h)
	}
}

func (s *Scope) planRollout(h *History, now time.Time) {
	var planned []planner.Member
	for _, m := range s.Members {
		if m.Desired == nil || m.Held && (!m.StillCounts || !m.Admitted.Same(m.Desired)) || h.Rejects(m) {
			continue
		}
		state, since := m.Progress(now)
		if h.proves(m) && (m.Admitted == nil || state != planner.ToApply && (m.Record.Ran || m.LastGood == nil)) {
			continue // No longer, or never, a part of the rollout.
		}
		planned = append(planned, planner.Member{Name: m.Cluster.Name, GroupIndex: m.Seat.Index, GroupName: m.Seat.Name, State: state, Since: since, Lost: m.Lost()})
	}
	var err error
	if s.Plan, err = planner.Decide(s.Strategy, planned, s.View.GroupSize, now); err != nil {
		s.Trouble = err.Error()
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
		s.Trouble = fmt.Sprintf("the rollout is paused, because most clusters that got the new revision went silent (%s): bring them back, detach them or roll back", wording.FirstFew(lost, ", "))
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
		state, since := m.Progress(now)
		left := failurePatience - now.Sub(since)
		if state != planner.Failed || left <= 0 {
			return m
		}
		s.Plan.RecheckIn = timing.Sooner(s.Plan.RecheckIn, left)
	}
	return nil
}

func (s *Scope) admit(h *History) {
	admit := map[string]bool{}
	for _, name := range s.Plan.Admit {
		admit[name] = true
	}
	earlier := s.earlier()
	for _, m := range s.Members {
		if m.Held {
			m.Waiting = cmp.Or(m.Doubt, "its Placement does not select this cluster just now") + "; it stays as it is"
		}
		if m.Desired == nil || m.Held {
			continue
		}
		id, fallback := m.Desired.ID(), m.fallback(earlier)
		switch {
		case h.Rejects(m):
			m.Waiting = fmt.Sprintf("revision %s was rolled back, and is not tried again until the config changes", id)
			s.Trouble = m.Waiting
			if m.Admitted == nil || m.Admitted.Same(m.Desired) {
				m.Next = cmp.Or(m.LastGood, fallback)
			}
		case m.Admitted.Same(m.Desired):
		case m.Admitted != nil && m.Unhashed:
			m.Waiting = "its manager has not given the hash of a config yet: check that the manager runs and that the config exists"
		case admit[m.Cluster.Name] || m.Urgent || m.Admitted == nil && h.proves(m):
			m.Next = m.Desired
		case s.Plan.OverBudget:
			m.Waiting = fmt.Sprintf("the rollout of revision %s has halted, because too many clusters failed: correct the config, or roll back", id)
			if m.Admitted == nil {
				m.Next = fallback
			}
		default:
			m.Waiting = cmp.Or(s.Trouble, "waits for its turn in the rollout of revision "+id)
		}
		if m.Next.Same(m.Admitted) {
			m.Next = nil
		}
	}
}

// earlier are the revisions before the current ones, each once.
func (s *Scope) earlier() (revisions []*revision.Revision) {
	for _, m := range s.Members {
		for _, candidate := range []*revision.Revision{m.good(), m.LastGood} {
			if !m.Own && m.Desired != nil && candidate != nil && candidate.Stored && !candidate.Same(m.Desired) && !slices.ContainsFunc(revisions, candidate.Same) {
				revisions = append(revisions, new(*candidate))
			}
		}
	}
	return revisions
}

// fallback is for a cluster that has no earlier revision of its own. Those of others lack a cluster's own configs.
func (m *Member) fallback(earlier []*revision.Revision) *revision.Revision {
	if at := slices.IndexFunc(earlier, func(r *revision.Revision) bool { return m.Fits == nil || m.Fits(r) }); at >= 0 && !m.Own {
		return earlier[at]
	}
	return nil
}
