package replicaset

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/fleet/selection"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/placement"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
)

func describe(set *replicaSet) string {
	return wording.Describe("ManifestWorkReplicaSet", set.Namespace, set.Name)
}

// absenceOf sums up what the set's Placements say of a cluster that none of them selects.
func absenceOf(ctx context.Context, parts []part, cluster *clusterv1.ManagedCluster, child *workv1.ManifestWork, now time.Time) placement.Absence {
	sum := placement.Absence{Standing: placement.Excluded, Cause: "none of the set's Placements selects the cluster any more"}
	for _, p := range parts {
		absence := p.view.AbsenceOf(ctx, cluster, child, now)
		cameFromIt := child.Labels[placementLabel] == p.name
		switch {
		case absence.Standing == placement.Entitled, p.view.Problem != "", cameFromIt && !absence.RulesOut():
			return absence
		case cameFromIt:
			sum = absence
		}
	}
	return sum
}

// removeUnwanted judges the works on the clusters that the Placements rule out, and returns when to look again.
func (r *reconciler) removeUnwanted(
	ctx context.Context,
	set *replicaSet,
	parts []part,
	children map[string]*workv1.ManifestWork,
	taken map[string]bool,
) (time.Duration, error) {
	causes := map[*workv1.ManifestWork]string{}
	var errs []error
	for name, child := range children {
		cluster, err := control.Find[clusterv1.ManagedCluster](ctx, r.hub.Cache, "", name)
		if err != nil {
			return 0, err
		}
		// A cluster that is detached removes its works itself, or keeps them.
		if child.DeletionTimestamp != nil || cluster == nil || cluster.DeletionTimestamp != nil {
			continue
		}
		absence := placement.Absence{Standing: placement.Entitled}
		if !taken[name] {
			absence = absenceOf(ctx, parts, cluster, child, r.hub.Clock.Now())
		}
		if absence.RulesOut() {
			causes[child] = absence.Cause
			continue
		}
		errs = append(errs, write.Change(ctx, r.hub, child, func() {
			if absence.Standing != placement.Uncertain || removal.OwnerWasDeleted(child) {
				state.Removal.Write(&child.ObjectMeta, nil)
			}
			if taken[name] {
				state.Held.Remove(child)
			} else if selection.Unhealthy(cluster) {
				state.Held.Set(child)
			}
		}))
	}
	removals := removalsOf(set, causes, len(children))
	settleIn, err := r.carryOut(ctx, set, removals)
	return settleIn, errors.Join(append(errs, err)...)
}

func removalsOf(set *replicaSet, causes map[*workv1.ManifestWork]string, total int) map[*workv1.ManifestWork]*removal.Removal {
	removals := map[*workv1.ManifestWork]*removal.Removal{}
	for child, cause := range causes {
		final := *child
		final.Spec.DeleteOption = finalOption(set, child)
		removals[child] = &removal.Removal{Carrier: child, Total: total, Cause: cause, Data: deletion.DataIn(&final), Answers: deletion.AnswersOn(child, set)}
	}
	return removals
}

// finalOption keeps what the template says is to stay, though its turn in the rollout has not come.
func finalOption(set *replicaSet, child *workv1.ManifestWork) *workv1.DeleteOption {
	wish := deletion.KeepingBoth(set.Spec.ManifestWorkTemplate.DeleteOption, nil)
	if wish == nil {
		return child.Spec.DeleteOption
	}
	return deletion.KeepingBoth(child.Spec.DeleteOption, wish)
}

// carryOut has the gate judge the removals, and returns how long they must wait for a lull.
func (r *reconciler) carryOut(ctx context.Context, set *replicaSet, removals map[*workv1.ManifestWork]*removal.Removal) (time.Duration, error) {
	if settleIn := r.lulls.Judge(labelOf(set), slices.Collect(maps.Values(removals)), r.hub.Clock.Now()); settleIn > 0 {
		return settleIn, nil
	}
	return 0, removal.Each(slices.Collect(maps.Keys(removals)), func(child *workv1.ManifestWork) error {
		leaving := removals[child]
		if leaving.Fate == removal.HandBack {
			if done, err := removal.Release(ctx, r.hub, child); !done {
				return err // The agent's report wakes us.
			}
			return write.Remove(ctx, r.hub, child, leaving.Cause+", and its objects stay on the cluster")
		}
		// The set may be gone by the time that somebody answers, so its wish is written down at once.
		err := write.Change(ctx, r.hub, child, func() {
			leaving.Annotate(&child.ObjectMeta)
			if leaving.Fate == removal.Delete || leaving.OwnerDeleted {
				child.Spec.DeleteOption = finalOption(set, child)
			}
		})
		if err != nil || leaving.Fate == removal.Stay {
			return err
		}
		return write.Remove(ctx, r.hub, child, leaving.Cause)
	})
}

// removeAll judges the works of a deleted set. It reports whether any waits for a person, and when to look again.
func (r *reconciler) removeAll(ctx context.Context, set *replicaSet, children map[string]*workv1.ManifestWork) (waits bool, settleIn time.Duration, err error) {
	causes := map[*workv1.ManifestWork]string{}
	for _, child := range children {
		if child.DeletionTimestamp == nil {
			causes[child] = describe(set) + " was deleted"
		}
	}
	removals := removalsOf(set, causes, len(causes))
	for _, removal := range removals {
		removal.OwnerDeleted = true
	}
	settleIn, err = r.carryOut(ctx, set, removals)
	return removal.Waits(slices.Collect(maps.Values(removals))), settleIn, err
}

// finalize lets a deleted set go, and returns when to look again. One whose works wait goes at once, so that it can be applied again.
func (r *reconciler) finalize(ctx context.Context, set *replicaSet, children map[string]*workv1.ManifestWork) (time.Duration, error) {
	letGo := func() { controllerutil.RemoveFinalizer(set, workv1alpha1.ManifestWorkReplicaSetFinalizer) }
	ordered, err := r.hub.Ordered(ctx, set)
	if err != nil {
		return 0, err
	}
	if !ordered {
		return 0, write.Change(ctx, r.hub, set, letGo)
	}
	waits, settleIn, err := r.removeAll(ctx, set, children)
	if err != nil || settleIn > 0 {
		return settleIn, err
	}
	if !waits && len(children) > 0 && set.Spec.CascadeDeletionPolicy == workv1alpha1.Foreground {
		return 0, write.Status(ctx, r.hub, set, func() {
			condition.Set(&set.Status.Conditions, set.Generation, condition.True(workv1.WorkDeleting, "WorksRemaining",
				"waits for its works on "+wording.FirstFew(slices.Sorted(maps.Keys(children)), ", ")+": set cascadeDeletionPolicy to Background not to wait"))
		})
	}
	return 0, write.Change(ctx, r.hub, set, letGo)
}
