package replicaset

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout/planner"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/placement"
)

// part is one Placement's share of a set.
type part struct {
	name    string
	view    placement.View
	members []planner.Member
	plan    planner.Plan
	summary workv1alpha1.ManifestWorkReplicaSetSummary
	// unread means that an error cut the pass over this Placement short.
	unread bool
}

// progress judges a child by its Progressing rule, and without one by whether its objects exist.
func progress(work *workv1.ManifestWork, template string, now time.Time) (planner.State, time.Time) {
	if work == nil || work.DeletionTimestamp != nil || state.ReplicaTemplate.Of(work) != template {
		return planner.ToApply, time.Time{}
	}
	since, err := state.ReplicaSince.ReadOrZero(work)
	if err != nil {
		return planner.ToApply, time.Time{} // Its next turn writes the time anew.
	}
	conditions := work.Status.Conditions
	applied := condition.Current(conditions, workv1.WorkApplied, work.Generation)
	progressing := condition.Current(conditions, workv1.WorkProgressing, work.Generation)
	if progressing != nil {
		since = planner.Latest(now, since, progressing.LastTransitionTime.Time)
	}
	switch {
	case applied == nil:
		return planner.Progressing, since
	case applied.Status == metav1.ConditionFalse:
		return planner.Failed, since
	case progressing != nil && progressing.Status == metav1.ConditionFalse,
		meta.FindStatusCondition(conditions, workv1.WorkProgressing) == nil && condition.CurrentlyTrue(conditions, workv1.WorkAvailable, work.Generation):
		return planner.Succeeded, soakStart(conditions, since, now)
	case condition.CurrentlyTrue(conditions, workv1.WorkDegraded, work.Generation):
		return planner.Failed, since
	}
	return planner.Progressing, since
}

// soakStart is when the last thing that a success needs came true.
func soakStart(conditions []metav1.Condition, since, now time.Time) time.Time {
	for _, c := range conditions {
		if c.Type == workv1.WorkApplied || c.Type == workv1.WorkAvailable {
			since = planner.Latest(now, since, c.LastTransitionTime.Time)
		}
	}
	return since
}

func (p *part) count(work *workv1.ManifestWork, state planner.State) {
	p.summary.DesiredTotal++
	if work == nil {
		return
	}
	p.summary.Total++
	if state != planner.ToApply {
		p.summary.Updated++
	}
	for kind, counter := range map[string]*int{
		workv1.WorkApplied: &p.summary.Applied, workv1.WorkAvailable: &p.summary.Available,
		workv1.WorkProgressing: &p.summary.Progressing, workv1.WorkDegraded: &p.summary.Degraded,
	} {
		if condition.CurrentlyTrue(work.Status.Conditions, kind, work.Generation) {
			*counter++
		}
	}
}

func report(set *replicaSet, parts []part) {
	const (
		verified  = workv1alpha1.ManifestWorkReplicaSetConditionPlacementVerified
		rolledOut = workv1alpha1.ManifestWorkReplicaSetConditionPlacementRolledOut
		applied   = workv1alpha1.ManifestWorkReplicaSetConditionManifestworkApplied
	)
	var sum workv1alpha1.ManifestWorkReplicaSetSummary
	var problem string
	var failed []string
	done := true
	// A rollout does not wait for lost clusters, but it is not complete if it has met no others.
	tried := false
	set.Status.PlacementsSummary = nil
	for _, p := range parts {
		s := p.summary
		sum = workv1alpha1.ManifestWorkReplicaSetSummary{
			Total: sum.Total + s.Total, DesiredTotal: sum.DesiredTotal + s.DesiredTotal, Updated: sum.Updated + s.Updated, Applied: sum.Applied + s.Applied,
			Available: sum.Available + s.Available, Progressing: sum.Progressing + s.Progressing, Degraded: sum.Degraded + s.Degraded,
		}
		groups := map[int]bool{}
		for _, m := range p.members {
			groups[m.GroupIndex] = true
			tried = tried || m.State == planner.Succeeded
		}
		set.Status.PlacementsSummary = append(set.Status.PlacementsSummary, workv1alpha1.PlacementSummary{
			Name: p.name, Summary: s, AvailableDecisionGroups: fmt.Sprintf("%d (%d / %d clusters applied)", len(groups), s.Applied, s.DesiredTotal),
		})
		problem = cmp.Or(problem, p.view.Problem)
		done = done && p.plan.Done
		failed = append(failed, p.plan.Failed...)
	}
	set.Status.Summary = sum

	counts := fmt.Sprintf("%d of %d clusters are updated", sum.Updated, sum.DesiredTotal)
	placements := condition.True(verified, workv1alpha1.ReasonAsExpected, "its Placements select clusters")
	works := condition.True(applied, workv1alpha1.ReasonAsExpected, counts)
	switch {
	case problem != "":
		placements = condition.False(verified, workv1alpha1.ReasonPlacementDecisionNotFound, problem+"; no work is removed")
		works = condition.False(applied, workv1alpha1.ReasonNotAsExpected, placements.Message)
	case sum.DesiredTotal == 0:
		placements = condition.False(verified, workv1alpha1.ReasonPlacementDecisionEmpty, "its Placements select no cluster")
		works = condition.False(applied, workv1alpha1.ReasonPlacementDecisionEmpty, placements.Message)
	case len(failed) > 0:
		counts += ", and it failed on " + wording.FirstFew(failed, ", ")
		works = condition.False(applied, workv1alpha1.ReasonNotAsExpected, counts)
	case sum.Degraded > 0:
		works = condition.False(applied, workv1alpha1.ReasonNotAsExpected, fmt.Sprintf("%s, and %d are degraded", counts, sum.Degraded))
	case min(sum.Updated, sum.Applied, sum.Available) < sum.DesiredTotal || sum.Progressing > 0:
		works = condition.False(applied, workv1alpha1.ReasonProcessing, counts)
	}
	progress := condition.False(rolledOut, workv1alpha1.ReasonProgressing, counts)
	if done && tried && placements.Status == metav1.ConditionTrue {
		progress = condition.True(rolledOut, workv1alpha1.ReasonComplete, counts)
	}
	condition.Set(&set.Status.Conditions, set.Generation, placements, progress, works)
}
