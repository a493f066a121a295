package addonfleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/kube"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/revision"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/rollout"
)

// history is what an add-on remembers of revisions, by their ID, for as long as its configs give them.
type history struct {
	// rejected revisions are not tried again. A failure on a proven one is the cluster's, and rolls nothing back.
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

// decide sets each member's next revision, and updates h.
func decide(scopes []*scope, h *history, now time.Time) {
	desired, complete := map[string]bool{}, true
	for _, s := range scopes {
		s.planRollout(h, now)
		complete = complete && s.view.Problem == ""
		for _, m := range s.members {
			if complete = complete && m.desired != nil; m.desired != nil {
				desired[m.desired.ID()] = true
			}
		}
	}
	// A config or Placement that is missing for a moment is no change of config.
	if complete && len(desired) > 0 {
		for _, ids := range []map[string]bool{h.rejected, h.proven} {
			maps.DeleteFunc(ids, func(id string, _ bool) bool { return !desired[id] })
		}
	}
	// Only now, because what one scope rejects holds for all.
	for _, s := range scopes {
		s.admit(h)
	}
}

func (s *scope) planRollout(h *history, now time.Time) {
	var planned []rollout.Member
	for _, m := range s.members {
		if m.desired == nil || m.held || h.rejected[m.desired.ID()] {
			continue
		}
		state, since := m.progress()
		if h.proven[m.desired.ID()] && (m.admitted == nil || state != rollout.ToApply && (m.ran() || m.lastGood == nil)) {
			continue // No longer, or never, a part of the rollout.
		}
		planned = append(planned, rollout.Member{Name: m.cluster.Name, GroupIndex: m.seat.Index, GroupName: m.seat.Name, State: state, Since: since, Lost: m.lost()})
	}
	var err error
	if s.plan, err = rollout.Decide(s.strategy.RolloutStrategy, planned, s.view.GroupSize, now); err != nil {
		s.trouble = err.Error()
		return
	}
	s.remember(h)
}

// remember rejects the revisions that are to be rolled back, and notes those that have completed.
func (s *scope) remember(h *history) {
	// Only a change can be blamed, and only where there is something to return to.
	changed := func(m *member) bool {
		return m.admitted.Same(m.desired) && m.desired.Stored && m.lastGood != nil && !m.lastGood.Same(m.desired)
	}
	blamed := s.plan.OverBudget && h.automatic && slices.ContainsFunc(s.members, func(m *member) bool {
		return changed(m) && !h.proven[m.desired.ID()] && slices.Contains(s.plan.Failed, m.cluster.Name)
	})
	reject := blamed || h.requested && slices.ContainsFunc(s.members, changed)
	for _, m := range s.members {
		switch {
		case m.desired == nil:
		case reject && (h.requested || !h.proven[m.desired.ID()]) && (changed(m) || !m.admitted.Same(m.desired)):
			h.rejected[m.desired.ID()] = true
		case s.plan.Done && !m.lost() && m.admitted.Same(m.desired) && m.ran():
			h.proven[m.desired.ID()] = true
		}
	}
	maps.DeleteFunc(h.proven, func(id string, _ bool) bool { return h.rejected[id] })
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
		case h.rejected[id]:
			m.waiting = fmt.Sprintf("revision %s was rolled back, and is not tried again until the config changes", id)
			s.trouble = m.waiting
			if m.admitted == nil || m.admitted.Same(m.desired) {
				m.next = cmp.Or(m.lastGood, fallback)
			}
		case m.admitted.Same(m.desired):
		case m.admitted != nil && m.unhashed:
			m.waiting = "its manager has not given the hash of a config yet: check that the manager runs and that the config exists"
		case admit[m.cluster.Name] || m.admitted == nil && h.proven[id]:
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

// tally counts a scope's or an add-on's clusters.
type tally struct {
	total, updated, available int
	failed                    []string
}

func (t *tally) add(s *scope) {
	for _, m := range s.members {
		t.total++
		if m.addOn != nil && !m.lost() && meta.IsStatusConditionTrue(m.addOn.Status.Conditions, addonv1beta1.ManagedClusterAddOnConditionAvailable) {
			t.available++
		}
		if m.addOn == nil || m.desired == nil {
			continue
		}
		if state, _ := m.progress(); state == rollout.Succeeded {
			t.updated++
		} else if state == rollout.Failed || slices.Contains(s.plan.Failed, m.cluster.Name) {
			t.failed = append(t.failed, m.cluster.Name)
		}
	}
}

func (t *tally) String() string {
	text := fmt.Sprintf("%d/%d available, %d updated, %d failed", t.available, t.total, t.updated, len(t.failed))
	if len(t.failed) > 0 {
		text += " (" + kube.FirstFew(t.failed, ", ") + ")"
	}
	return text
}
