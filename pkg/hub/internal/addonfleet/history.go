package addonfleet

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/revision"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// history is what an add-on remembers of revisions, by their ID, for as long as its configs give them.
type history struct {
	// rejected revisions are not tried again. A failure on a proven one is the
	// cluster's, and rolls nothing back. Each Placement proves a revision for itself.
	rejected, proven     map[string]bool
	automatic, requested bool
}

func historyOf(definition metav1.Object) *history {
	annotations := definition.GetAnnotations()
	ids := func(key string) map[string]bool {
		set := map[string]bool{}
		for _, id := range strings.Fields(annotations[key]) {
			set[id] = true
		}
		return set
	}
	_, requested := annotations[fleet.AnnotationRollbackRequested]
	return &history{
		rejected: ids(fleet.AnnotationRejected), proven: ids(fleet.AnnotationProven),
		automatic: annotations[fleet.AnnotationRollback] == fleet.RollbackAutomatic, requested: requested,
	}
}

func (h *history) store(definition *metav1.ObjectMeta) {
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

func (h *history) proves(m *member) bool {
	return m.desired != nil && h.proven[provenKey(m.desired)]
}

func (h *history) rejects(m *member) bool {
	return m.desired != nil && h.rejected[m.desired.ID()] && !h.proves(m)
}

// blame rejects the configs that changed on culprit, whatever other configs they come with.
// Where they are proven it does so only on request.
func (h *history) blame(culprit *member, members []*member) {
	changed := func(c revision.Config) bool {
		return !slices.Contains(culprit.lastGood.Configs, c) && slices.Contains(culprit.desired.Configs, c)
	}
	undoProven := h.requested && h.proves(culprit)
	var hit []*member
	for _, m := range members {
		if m.desired == nil || h.proves(m) && !undoProven || m.admitted.Same(m.desired) && !m.changed() {
			continue
		}
		if m.desired.Same(culprit.desired) || slices.ContainsFunc(m.desired.Configs, changed) {
			hit = append(hit, m)
		}
	}
	for _, m := range hit {
		h.rejected[m.desired.ID()] = true
		delete(h.proven, provenKey(m.desired))
	}
}

// newestChange is what a rollback by hand undoes: a rollout under way, or else
// the last to complete. It is nil if that was itself a rollback, so asking twice is safe.
func (h *history) newestChange(members []*member) *member {
	rank := func(m *member) int {
		switch {
		case h.rejects(m):
			return 1
		case h.proves(m):
			return 0
		}
		return 2
	}
	candidates := slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return m.admitted == nil || !m.changed() && !h.rejects(m) })
	if len(candidates) == 0 {
		return nil
	}
	newest := slices.MaxFunc(candidates, func(a, b *member) int {
		return cmp.Or(rank(a)/2-rank(b)/2, a.admitted.Since.Compare(b.admitted.Since), rank(a)-rank(b))
	})
	if h.rejects(newest) {
		return nil
	}
	return newest
}

// forgetOutdated drops the revisions that the configs no longer give. A config or a
// Placement that is missing for a moment, or a cluster that is away, is no change of config.
func (h *history) forgetOutdated(scopes []*scope) {
	current := map[string]bool{}
	for _, s := range scopes {
		if s.view.Problem != "" {
			return
		}
		revisions := []*revision.Revision{s.base}
		for _, m := range s.members {
			if m.desired == nil || m.held && len(m.own) > 0 {
				return
			}
			revisions = append(revisions, m.desired)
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
