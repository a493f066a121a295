package rollout

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// History is what an add-on or a bundle remembers of revisions, by their ID, for as long as its configs give them.
type History struct {
	// rejected revisions are not tried again. A failure on a proven one is the
	// cluster's, and rolls nothing back. Each Placement proves a revision for itself.
	rejected, proven sets.Set[string]
	// provenLength is that of the stored list. It is zero until it is needed.
	provenLength         int
	automatic, requested bool
}

// HistoryOf reads it from the annotations of a ClusterManagementAddOn or a Bundle.
func HistoryOf(owner metav1.Object) *History {
	return &History{
		rejected:  sets.New(state.Rejected.Of(owner)...),
		proven:    sets.New(state.Proven.Of(owner)...),
		automatic: state.Rollback.Of(owner) == fleet.RollbackAutomatic,
		requested: state.RollbackRequested.On(owner),
	}
}

// Automatic turns automatic rollback on.
func (h *History) Automatic() {
	h.automatic = true
}

// Rejections counts the revisions that were rolled back.
func (h *History) Rejections() int {
	return len(h.rejected)
}

// Store is the inverse of HistoryOf, and takes a request for a rollback as answered.
func (h *History) Store(owner metav1.Object) {
	state.RollbackRequested.Remove(owner)
	state.Rejected.Write(owner, sets.List(h.rejected))
	state.Proven.Write(owner, sets.List(h.proven))
}

// Each cluster with configs of its own has a revision of its own, so the lists would grow with the fleet.
// With these limits, both fit an object's annotations however long a Placement's name is.
const (
	mostRejected     = 4096
	mostProvenLength = 128 << 10
)

// prove leaves a cluster's own revision unproven once the list is full. A later failure there then counts against the rollout.
func (h *History) prove(m *Member) {
	key := provenKey(m.Desired)
	if h.proven.Has(key) {
		return
	}
	if h.provenLength == 0 {
		for known := range h.proven {
			h.provenLength += len(known) + 1
		}
	}
	if !m.Own || h.provenLength+len(key) < mostProvenLength {
		h.proven.Insert(key)
		h.provenLength += len(key) + 1
	}
}

// full means that not every rejection could be noted.
func (h *History) full() bool {
	return len(h.rejected) >= mostRejected
}

func provenKey(r *state.Revision) string {
	return strings.TrimSuffix(r.ID()+"@"+r.From, "@")
}

func (h *History) proves(m *Member) bool {
	return m.Desired != nil && h.proven.Has(provenKey(m.Desired))
}

// Rejects reports whether the member's desired revision was rolled back. With a full list, any of a cluster's own may have been.
func (h *History) Rejects(m *Member) bool {
	return m.Desired != nil && !h.proves(m) && (h.rejected.Has(m.Desired.ID()) || m.Own && h.full())
}

// blame rejects the configs that changed on culprit, whatever other configs they come with.
// Where they are proven it does so only on request.
func (h *History) blame(culprit *Member, members []*Member) {
	changed := func(c state.PinnedConfig) bool {
		return !slices.Contains(culprit.LastGood.Configs, c) && slices.Contains(culprit.Desired.Configs, c)
	}
	undoProven := h.requested && h.proves(culprit)
	var hit []*Member
	for _, m := range members {
		if m.Desired == nil || h.proves(m) && !undoProven || m.arrived() && !m.changed() {
			continue
		}
		if m.Desired.Same(culprit.Desired) || slices.ContainsFunc(m.Desired.Configs, changed) {
			hit = append(hit, m)
		}
	}
	for _, m := range hit {
		if !m.Own || !h.full() {
			h.rejected.Insert(m.Desired.ID())
		}
		delete(h.proven, provenKey(m.Desired))
	}
}

// newestChange is what a rollback by hand undoes: a rollout under way, or else
// the last to complete. It is nil if that was itself a rollback, so asking twice is safe.
func (h *History) newestChange(members []*Member) *Member {
	rank := func(m *Member) int {
		switch {
		case h.Rejects(m):
			return 1
		case h.proves(m):
			return 0
		}
		return 2
	}
	candidates := slices.DeleteFunc(slices.Clone(members), func(m *Member) bool { return m.Admitted == nil || !m.changed() && !h.Rejects(m) })
	if len(candidates) == 0 {
		return nil
	}
	newest := slices.MaxFunc(candidates, func(a, b *Member) int {
		return cmp.Or(rank(a)/2-rank(b)/2, a.Admitted.Since.Compare(b.Admitted.Since), rank(a)-rank(b))
	})
	if h.Rejects(newest) {
		return nil
	}
	return newest
}

// forgetOutdated drops the revisions that the configs no longer give. A config or a
// Placement that is missing for a moment, or a cluster that is away, is no change of config.
func (h *History) forgetOutdated(scopes []*Scope) {
	current := map[string]bool{}
	for _, s := range scopes {
		if s.Problem != "" {
			return
		}
		revisions := []*state.Revision{s.Base}
		for _, m := range s.Members {
			if m.Desired == nil || m.Held != nil && m.Own {
				return
			}
			revisions = append(revisions, m.Desired)
		}
		for _, r := range revisions {
			if r != nil {
				current[r.ID()] = true
				current[provenKey(r)] = true
			}
		}
	}
	for _, ids := range []sets.Set[string]{h.rejected, h.proven} {
		maps.DeleteFunc(ids, func(id string, _ sets.Empty) bool { return len(current) > 0 && !current[id] })
	}
}
