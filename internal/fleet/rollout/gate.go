package rollout

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// Gate says whether a cluster may move to its desired revision now. It returns nil for "go".
// It is a pure function, and is asked in each pass about each cluster that has yet to move.
type Gate func(Candidate) *Wait

// Candidate is what a gate knows of a cluster and its rollout. A gate changes none of it.
type Candidate struct {
	*Member
	// Rejected means that the desired revision was rolled back.
	Rejected bool
	// HasTurn means that the planner has a slot for the cluster, or that it needs none.
	HasTurn bool
	// OverBudget means that more clusters have failed than may. Trouble is any other cause for which no cluster gets a turn.
	OverBudget bool
	Trouble    *reason.Outcome
	// Earlier is the revision that the cluster runs, or would run, in place of the desired one. It may be nil.
	Earlier *state.Revision
	Now     time.Time
}

// Wait is a gate's "not now".
type Wait struct {
	// Outcome is shown on the cluster's add-on or ClusterBundle.
	*reason.Outcome
	// RunEarlier has the cluster run its Earlier revision meanwhile. Without it the cluster stays as it is.
	RunEarlier bool
	// RecheckIn is for a wait that time alone ends.
	RecheckIn time.Duration
}

// admit asks the gates in order. The first that makes a cluster wait gives the reason.
func (s *Scope) admit(h *History, gates []Gate, now time.Time) {
	turns := sets.New(s.Plan.Admit...)
	others := s.earlier()
	for _, m := range s.Members {
		rejected := h.Rejects(m)
		if m.Held == nil && (m.Desired == nil || m.arrived() && !rejected) {
			continue
		}
		candidate := Candidate{
			Member:     m,
			Rejected:   rejected,
			HasTurn:    turns.Has(m.Cluster.Name) || m.Urgent || m.Admitted == nil && h.proves(m),
			OverBudget: s.Plan.OverBudget,
			Trouble:    s.Trouble,
			Earlier:    m.Admitted,
			Now:        now,
		}
		if m.Admitted == nil || m.arrived() {
			candidate.Earlier = cmp.Or(m.LastGood, m.fallback(others))
		}
		s.apply(candidate, firstWait(gates, candidate))
	}
}

func firstWait(gates []Gate, candidate Candidate) *Wait {
	for _, gate := range gates {
		if wait := gate(candidate); wait != nil {
			return wait
		}
	}
	return nil
}

func (s *Scope) apply(c Candidate, wait *Wait) {
	next := c.Desired
	if wait != nil {
		next = nil
		if wait.RunEarlier {
			next = c.Earlier
		}
		c.Waiting = wait.Outcome
		s.Plan.RecheckIn = timing.Sooner(s.Plan.RecheckIn, wait.RecheckIn)
	}
	if !next.Same(c.Admitted) {
		c.Next = next
	}
}

// earlier are the revisions before the current ones, each once.
func (s *Scope) earlier() (revisions []*state.Revision) {
	for _, m := range s.Members {
		for _, candidate := range []*state.Revision{m.good(), m.LastGood} {
			if !m.Own && m.Desired != nil && candidate != nil && candidate.Stored && !candidate.Same(m.Desired) && !slices.ContainsFunc(revisions, candidate.Same) {
				revisions = append(revisions, new(*candidate))
			}
		}
	}
	return revisions
}

// fallback is for a cluster that has no earlier revision of its own. Those of others lack a cluster's own configs.
func (m *Member) fallback(earlier []*state.Revision) *state.Revision {
	if at := slices.IndexFunc(earlier, func(r *state.Revision) bool { return m.Fits == nil || m.Fits(r) }); at >= 0 && !m.Own {
		return earlier[at]
	}
	return nil
}
