package staging

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// History is what an add-on or a bundle remembers of revisions, by their ID, for as long as its configs give them.
type History struct {
	// rejected revisions are not tried again. A failure on a proven one is the
	// cluster's, and rolls nothing back. Each Placement proves a revision for itself.
	rejected, proven     map[string]bool
	automatic, requested bool
}

// HistoryOf reads it from annotations.
func HistoryOf(definition metav1.Object) *History {
	annotations := definition.GetAnnotations()
	ids := func(key string) map[string]bool {
		set := map[string]bool{}
		for _, id := range strings.Fields(annotations[key]) {
			set[id] = true
		}
		return set
	}
	_, requested := annotations[fleet.AnnotationRollbackRequested]
	return &History{
		rejected: ids(fleet.AnnotationRejected), proven: ids(fleet.AnnotationProven),
		automatic: annotations[fleet.AnnotationRollback] == fleet.RollbackAutomatic, requested: requested,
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
func (h *History) Store(definition *metav1.ObjectMeta) {
	delete(definition.Annotations, fleet.AnnotationRollbackRequested)
	for key, ids := range map[string]map[string]bool{fleet.AnnotationRejected: h.rejected, fleet.AnnotationProven: h.proven} {
		if delete(definition.Annotations, key); len(ids) > 0 {
			metav1.SetMetaDataAnnotation(definition, key, strings.Join(slices.Sorted(maps.Keys(ids)), " "))
		}
	}
}

func provenKey(r *revision.Revision) string {
	return strings.TrimSuffix(r.ID()+"@"+r.From, "@")
}

func (h *History) proves(m *Member) bool {
	return m.Desired != nil && h.proven[provenKey(m.Desired)]
}

// Rejects reports whether the member's desired revision was rolled back.
func (h *History) Rejects(m *Member) bool {
	return m.Desired != nil && h.rejected[m.Desired.ID()] && !h.proves(m)
}

// blame rejects the configs that changed on culprit, whatever other configs they come with.
// Where they are proven it does so only on request.
func (h *History) blame(culprit *Member, members []*Member) {
	changed := func(c revision.Config) bool {
		return !slices.Contains(culprit.LastGood.Configs, c) && slices.Contains(culprit.Desired.Configs, c)
	}
	undoProven := h.requested && h.proves(culprit)
	var hit []*Member
	for _, m := range members {
		if m.Desired == nil || h.proves(m) && !undoProven || m.Admitted.Same(m.Desired) && !m.changed() {
			continue
		}
		if m.Desired.Same(culprit.Desired) || slices.ContainsFunc(m.Desired.Configs, changed) {
			hit = append(hit, m)
		}
	}
	for _, m := range hit {
		h.rejected[m.Desired.ID()] = true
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
		if s.View.Problem != "" {
			return
		}
		revisions := []*revision.Revision{s.Base}
		for _, m := range s.Members {
			if m.Desired == nil || m.Held && m.Own {
				return
			}
			revisions = append(revisions, m.Desired)
		}
		for _, r := range revisions {
			if r != nil {
				current[r.ID()], current[provenKey(r)] = true, true
			}
		}
	}
	for _, ids := range []map[string]bool{h.rejected, h.proven} {
		maps.DeleteFunc(ids, func(id string, _ bool) bool { return len(current) > 0 && !current[id] })
	}
}
