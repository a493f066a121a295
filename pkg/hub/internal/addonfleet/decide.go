package addonfleet

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/revision"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/rollout"
)

const (
	// failurePatience outlasts an agent's retry, so that a passing error halts a rollout but rejects nothing.
	failurePatience = 15 * time.Second
	// suspiciousLosses is how many clusters must go silent on a revision before that is no coincidence.
	suspiciousLosses = 3
)

// decide sets each member's next revision, and updates h.
func decide(scopes []*scope, h *history, now time.Time) {
	var all []*member
	for _, s := range scopes {
		all = append(all, s.members...)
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
		for _, m := range s.members {
			if s.plan.Done && s.trouble == "" && !m.held && !m.lost() && !h.rejects(m) && m.admitted.Same(m.desired) && m.ran() {
				h.proven[provenKey(m.desired)] = true
			}
		}
	}
	// Only now, because what one scope rejects holds for all.
	for _, s := range scopes {
		s.admit(h)
		s.counts = s.count(now)
	}
}

func (s *scope) planRollout(h *history, now time.Time) {
	var planned []rollout.Member
	for _, m := range s.members {
		if m.desired == nil || m.held || h.rejects(m) {
			continue
		}
		state, since := m.progress(now)
		if h.proves(m) && (m.admitted == nil || state != rollout.ToApply && (m.ran() || m.lastGood == nil)) {
			continue // No longer, or never, a part of the rollout.
		}
		planned = append(planned, rollout.Member{Name: m.cluster.Name, GroupIndex: m.seat.Index, GroupName: m.seat.Name, State: state, Since: since, Lost: m.lost()})
	}
	var err error
	if s.plan, err = rollout.Decide(s.strategy.RolloutStrategy, planned, s.view.GroupSize, now); err != nil {
		s.trouble = err.Error()
	}
}

// pauseIfClustersVanish stops a revision that cuts clusters off, which would
// otherwise free its own slots. The lost may no longer be among the scope's members.
func (s *scope) pauseIfClustersVanish(h *history, all []*member) {
	if !rollout.Staged(s.strategy.RolloutStrategy) {
		return
	}
	underWay := map[string]bool{}
	for _, m := range s.members {
		if m.desired != nil && !h.proves(m) {
			underWay[provenKey(m.desired)] = true
		}
	}
	if len(underWay) == 0 {
		return
	}
	var lost []string
	heard := 0
	for _, m := range all {
		switch {
		case m.admitted == nil || !underWay[provenKey(m.admitted)]:
		case m.lost():
			lost = append(lost, m.cluster.Name)
		default:
			heard++
		}
	}
	if len(lost) >= suspiciousLosses && len(lost) > heard {
		s.plan.Admit = nil
		s.trouble = fmt.Sprintf("the rollout is paused, because most clusters that got the new revision went silent (%s): bring them back, detach them or roll back", kube.FirstFew(lost, ", "))
	}
}

// culprit is a cluster whose failure calls for an automatic rollback, if there is one.
func (s *scope) culprit(h *history, now time.Time) *member {
	if !h.automatic || !s.plan.OverBudget {
		return nil
	}
	for _, m := range s.members {
		if !m.changed() || h.proves(m) || !slices.Contains(s.plan.Failed, m.cluster.Name) {
			continue
		}
		state, since := m.progress(now)
		left := failurePatience - now.Sub(since)
		if state != rollout.Failed || left <= 0 {
			return m
		}
		s.plan.RecheckIn = kube.Sooner(s.plan.RecheckIn, left)
	}
	return nil
}

func (s *scope) admit(h *history) {
	admit := map[string]bool{}
	for _, name := range s.plan.Admit {
		admit[name] = true
	}
	fallback := s.fallback()
	for _, m := range s.members {
		if m.held {
			m.waiting = cmp.Or(m.doubt, "its Placement does not select this cluster just now") + "; the add-on stays as it is"
		}
		if m.desired == nil || m.held {
			continue
		}
		id := m.desired.ID()
		switch {
		case h.rejects(m):
			m.waiting = fmt.Sprintf("revision %s was rolled back, and is not tried again until the config changes", id)
			s.trouble = m.waiting
			if m.admitted == nil || m.admitted.Same(m.desired) {
				m.next = cmp.Or(m.lastGood, fallback)
			}
		case m.admitted.Same(m.desired):
		case m.admitted != nil && m.unhashed:
			m.waiting = "its manager has not given the hash of a config yet: check that the manager runs and that the config exists"
		case admit[m.cluster.Name] || m.admitted == nil && h.proves(m):
			m.next = m.desired
		case s.plan.OverBudget:
			m.waiting = fmt.Sprintf("the rollout of revision %s has halted, because too many clusters failed: correct the config, or run \"espalier addon rollback\"", id)
			if m.admitted == nil {
				m.next = fallback
			}
		default:
			m.waiting = cmp.Or(s.trouble, "waits for its turn in the rollout of revision "+id)
		}
		// The fallback lacks a cluster's own configs.
		if m.next.Same(m.admitted) || m.next == fallback && len(m.own) > 0 {
			m.next = nil
		}
	}
}

// fallback is the revision before the current one, for a cluster that has no earlier one of its own.
func (s *scope) fallback() *revision.Revision {
	for _, m := range s.members {
		for _, candidate := range []*revision.Revision{m.good(), m.lastGood} {
			if len(m.own) == 0 && m.desired != nil && candidate != nil && candidate.Stored && !candidate.Same(m.desired) {
				return new(*candidate)
			}
		}
	}
	return nil
}
