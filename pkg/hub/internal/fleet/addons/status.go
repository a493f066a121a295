package addons

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/fleet/desired"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// report stores the history, the totals and the status. scopes is nil for an add-on that manages itself.
func (r *reconciler) report(ctx context.Context, cma *addonv1beta1.ClusterManagementAddOn, scopes []*scope, h *rollout.History, now time.Time) error {
	var alarms []metav1.Condition
	if known := rollout.HistoryOf(cma); h.Rejections() > known.Rejections() {
		alarms = append(alarms, condition.False("Rollout", reason.RolledBack, "the add-on is rolled back to its last good revision"))
	}
	waits := waitsOf(cma, membersIn(scopes))
	err := write.Change(ctx, r.hub, cma, func() {
		h.Store(cma)
		if scopes != nil {
			setTotals(cma, scopes, h, waits.Clusters(), now)
		}
	})
	if err != nil {
		return err
	}

	status := r.describe(ctx, cma, scopes, now)
	for i := range status.InstallProgressions {
		progression := &status.InstallProgressions[i]
		if scopes != nil {
			// A ClusterManagementAddOn has no conditions of its own, so each Placement shows all that waits.
			if news := waits.Report(&progression.Conditions, cma.Generation, cma.Name); i == 0 {
				alarms = append(alarms, news...)
			}
		}
		if halt := haltIn(*progression); halt != nil && haltIn(progressionOf(cma, progression.PlacementRef)) == nil {
			alarms = append(alarms, *halt)
		}
	}
	r.hub.Raise(cma, alarms)
	return write.Status(ctx, r.hub, cma, func() { cma.Status = status })
}

// haltIn returns a Placement's condition if that says that the rollout has halted.
func haltIn(progression addonv1beta1.InstallProgression) *metav1.Condition {
	c := meta.FindStatusCondition(progression.Conditions, addonv1beta1.ManagedClusterAddOnConditionProgressing)
	if c == nil || c.Reason != string(rollout.Halted) {
		return nil
	}
	return c
}

// setTotals leaves them as they are while all that is under way has only just begun. held counts the clusters on which a deletion waits.
func setTotals(cma *addonv1beta1.ClusterManagementAddOn, scopes []*scope, h *rollout.History, held int, now time.Time) {
	var counts tally
	var stopped rollout.Status
	for _, s := range scopes {
		counts.add(s.count(now))
		// The configs of a cluster under no Placement are its own affair.
		if s.Status.Cause != nil && (s.placement != nil || !s.Status.OfCluster) && s.Status.Phase.Worse(stopped.Phase) {
			stopped = s.Status
		}
	}
	progress := state.Progress{Total: counts.total, Available: counts.available, Updated: counts.updated, Failed: len(counts.failed)}
	if stopped.Cause != nil {
		const room = 1000
		progress.Phase = string(stopped.Phase)
		progress.Reason = stopped.Cause.Reason
		progress.Message = wording.Shorten(stopped.Cause.Message, room)
	}
	stored, unreadable := state.RolloutProgress.ReadOrZero(cma)
	samePhase := unreadable == nil && stored.Phase == progress.Phase
	if samePhase && totalsMayWait(scopes, now) > 0 && h.Rejections() == 0 && held == 0 {
		return
	}
	totals := counts.String()
	if h.Rejections() > 0 {
		totals += ", rolled back"
	}
	if held > 0 {
		totals += fmt.Sprintf(", deletion held on %d", held)
	}
	state.Totals.Write(cma, totals)
	state.RolloutProgress.Write(cma, progress)
}

// describe returns the add-on's status. Hashes that are an external manager's to give are only carried over.
func (r *reconciler) describe(
	ctx context.Context,
	cma *addonv1beta1.ClusterManagementAddOn,
	scopes []*scope,
	now time.Time,
) addonv1beta1.ClusterManagementAddOnStatus {
	hashed := func(c addonv1beta1.AddOnConfig) *addonv1beta1.ConfigSpecHash {
		hash := desired.ManagersHash(cma, c)
		if revision.Rendered(cma) {
			hash, _ = r.store.Hash(ctx, c) // Empty for a missing config, which each cluster reports.
		}
		return &addonv1beta1.ConfigSpecHash{ConfigReferent: c.ConfigReferent, SpecHash: hash}
	}
	var status addonv1beta1.ClusterManagementAddOnStatus
	for _, c := range revision.Effective(cma.Spec.DefaultConfigs) {
		status.DefaultConfigReferences = append(
			status.DefaultConfigReferences,
			addonv1beta1.DefaultConfigReference{ConfigGroupResource: c.ConfigGroupResource, DesiredConfig: hashed(c)},
		)
	}
	if revision.SelfManaged(cma) {
		status.InstallProgressions = cma.Status.InstallProgressions
	}
	for _, s := range scopes {
		if s.placement == nil {
			continue
		}
		old := progressionOf(cma, s.placement.PlacementRef)
		observed := s.condition(now)
		progression := addonv1beta1.InstallProgression{PlacementRef: s.placement.PlacementRef, Conditions: slices.Clone(old.Conditions)}
		condition.Set(&progression.Conditions, cma.Generation, observed)
		for _, c := range revision.Effective(cma.Spec.DefaultConfigs, s.placement.Configs) {
			reference := addonv1beta1.InstallConfigReference{ConfigGroupResource: c.ConfigGroupResource}
			for _, earlier := range old.ConfigReferences {
				if earlier.ConfigGroupResource == c.ConfigGroupResource &&
					(reference.DesiredConfig == nil || earlier.DesiredConfig != nil && earlier.DesiredConfig.ConfigReferent == c.ConfigReferent) {
					reference = earlier
				}
			}
			reference.DesiredConfig = hashed(c)
			if observed.Reason == addonv1beta1.ProgressingReasonCompleted {
				reference.LastAppliedConfig = reference.DesiredConfig
				reference.LastKnownGoodConfig = reference.DesiredConfig
			}
			progression.ConfigReferences = append(progression.ConfigReferences, reference)
		}
		status.InstallProgressions = append(status.InstallProgressions, progression)
	}
	return status
}

func progressionOf(cma *addonv1beta1.ClusterManagementAddOn, placement addonv1beta1.PlacementRef) addonv1beta1.InstallProgression {
	for _, progression := range cma.Status.InstallProgressions {
		if progression.PlacementRef == placement {
			return progression
		}
	}
	return addonv1beta1.InstallProgression{}
}

func (s *scope) condition(now time.Time) metav1.Condition {
	const progressing = addonv1beta1.ManagedClusterAddOnConditionProgressing
	counts := s.count(now).String()
	switch phase := s.Status.Phase; phase {
	case rollout.RolledBack, rollout.Halted:
		return condition.False(progressing, phase, s.Status.Cause.Message+"; "+counts)
	case rollout.Stuck:
		return condition.True(progressing, phase, s.Status.Cause.Message+"; nothing is removed")
	case rollout.Completed:
		return condition.False(progressing, phase, counts)
	default:
		return condition.True(progressing, phase, counts)
	}
}
