package removal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Summary gathers the deletions that wait, for a condition. The zero value has none.
type Summary struct {
	groups []group
	newest time.Time
}

// group is the clusters on which the same would happen for the same cause.
type group struct {
	text     string
	check    reason.Reason
	clusters []string
}

// Add takes the unanswered waits of a carrier. subject, if not empty, names the member of a bundle that they are about.
func (s *Summary) Add(subject string, carrier metav1.Object, owners ...metav1.Object) {
	waits, err := deletion.Unanswered(carrier, owners...)
	if err != nil {
		s.add(carrier.GetNamespace(), reason.PartOfAWaitingChange, err.Error())
	}
	for _, wait := range waits {
		text := wait.String()
		if subject != "" {
			text = subject + ": " + text
		}
		s.add(carrier.GetNamespace(), wait.Reason, text)
		if wait.Since.After(s.newest) {
			s.newest = wait.Since
		}
	}
}

func (s *Summary) add(cluster string, check reason.Reason, text string) {
	at := slices.IndexFunc(s.groups, func(g group) bool { return g.text == text })
	if at < 0 {
		s.groups = append(s.groups, group{text: text, check: check})
		at = len(s.groups) - 1
	}
	s.groups[at].clusters = append(s.groups[at].clusters, cluster)
}

// Clusters counts those on which something waits.
func (s *Summary) Clusters() int {
	clusters := map[string]bool{}
	for _, g := range s.groups {
		for _, cluster := range g.clusters {
			clusters[cluster] = true
		}
	}
	return len(clusters)
}

// Report sets the condition DeletionHeld, or removes it. target is what "espalier confirm" takes to answer these waits.
// It returns the condition if that says something new, for an event.
func (s *Summary) Report(conditions *[]metav1.Condition, generation int64, target string) []metav1.Condition {
	if len(s.groups) == 0 {
		meta.RemoveStatusCondition(conditions, fleet.ConditionDeletionHeld)
		return nil
	}
	held := s.condition(target)
	var news []metav1.Condition
	if old := meta.FindStatusCondition(*conditions, held.Type); old == nil || old.Message != held.Message {
		news = append(news, held)
	}
	condition.Set(conditions, generation, held)
	return news
}

func (s *Summary) condition(target string) metav1.Condition {
	gravity := []reason.Reason{reason.DataWouldStayBehind, reason.DataWouldBeDeleted, reason.TooManyClusters, reason.PartOfAWaitingChange}
	slices.SortFunc(s.groups, func(a, b group) int {
		return cmp.Or(slices.Index(gravity, a.check)-slices.Index(gravity, b.check), strings.Compare(a.text, b.text))
	})
	const shown = 2
	var parts []string
	for _, g := range s.groups[:min(len(s.groups), shown)] {
		slices.Sort(g.clusters)
		parts = append(parts, "on "+wording.FirstFew(g.clusters, ", ")+", "+g.text)
	}
	if len(s.groups) > shown {
		parts = append(parts, fmt.Sprintf("%d further deletions wait", len(s.groups)-shown))
	}
	message := fmt.Sprintf(`%s: undo that change, or run "espalier confirm %s" to go ahead, with --keep to delete nothing (as an annotation: %s=%s)`,
		strings.Join(parts, "; "), target, state.DeletionConfirmed.Name, deletion.Stamp(s.newest))
	return condition.True(fleet.ConditionDeletionHeld, string(s.groups[0].check), message)
}

// Changed reports whether two states of a carrier or an owner differ in a wait or an answer.
func Changed(before, after metav1.Object) bool {
	return slices.ContainsFunc([]string{
		state.HeldRemoval.Name, state.HeldPruning.Name,
		state.DeletionConfirmed.Name, state.DeletionKept.Name, state.ConfirmDeletions.Name,
	}, func(key string) bool { return before.GetAnnotations()[key] != after.GetAnnotations()[key] })
}
