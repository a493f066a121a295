package addons

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/snapshot"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/staging"
)

func (r *reconciler) report(ctx context.Context, definition *addonv1beta1.ClusterManagementAddOn, scopes []*scope, h *staging.History) error {
	var alarms []metav1.Condition
	if known := staging.HistoryOf(definition); h.Rejections() > known.Rejections() {
		alarms = append(alarms, condition.False("Rollout", summary.RolledBack, "the add-on is rolled back to its last good revision"))
	}
	waits := waitsOf(definition, membersIn(scopes))
	if err := write.Change(ctx, r.hub, definition, func() {
		h.Store(&definition.ObjectMeta)
		if scopes == nil {
			return
		}
		var counts tally
		for _, s := range scopes {
			counts.add(s.counts)
		}
		if totalsMayWait(scopes, r.hub.Clock.Now()) > 0 && h.Rejections() == 0 && waits.Clusters() == 0 {
			return
		}
		totals := counts.String()
		if h.Rejections() > 0 {
			totals += ", rolled back"
		}
		if held := waits.Clusters(); held > 0 {
			totals += fmt.Sprintf(", deletion held on %d", held)
		}
		metav1.SetMetaDataAnnotation(&definition.ObjectMeta, fleet.AnnotationTotals, totals)
	}); err != nil {
		return err
	}
	status := r.describe(ctx, definition, scopes, h)
	for i := range status.InstallProgressions {
		progression := &status.InstallProgressions[i]
		if scopes != nil {
			// A ClusterManagementAddOn has no conditions of its own, so each Placement shows all that waits.
			if news := waits.Report(&progression.Conditions, definition.Generation, definition.Name); i == 0 {
				alarms = append(alarms, news...)
			}
		}
		old := meta.FindStatusCondition(progressionOf(definition, progression.PlacementRef).Conditions, addonv1beta1.ManagedClusterAddOnConditionProgressing)
		if c := meta.FindStatusCondition(progression.Conditions, addonv1beta1.ManagedClusterAddOnConditionProgressing); c != nil && c.Reason == summary.RolloutHalted && (old == nil || old.Reason != summary.RolloutHalted) {
			alarms = append(alarms, *c)
		}
	}
	r.hub.Raise(definition, alarms)
	return write.Status(ctx, r.hub, definition, func() { definition.Status = status })
}

// describe returns the add-on's status. Hashes that are an external manager's to give are only carried over.
func (r *reconciler) describe(ctx context.Context, definition *addonv1beta1.ClusterManagementAddOn, scopes []*scope, h *staging.History) addonv1beta1.ClusterManagementAddOnStatus {
	desired := func(c addonv1beta1.AddOnConfig) *addonv1beta1.ConfigSpecHash {
		hash := snapshot.ManagersHash(definition, c)
		if revision.Rendered(definition) {
			hash, _ = r.store.Hash(ctx, c) // Empty for a missing config, which each cluster reports.
		}
		return &addonv1beta1.ConfigSpecHash{ConfigReferent: c.ConfigReferent, SpecHash: hash}
	}
	var status addonv1beta1.ClusterManagementAddOnStatus
	for _, c := range revision.Effective(definition.Spec.DefaultConfigs) {
		status.DefaultConfigReferences = append(status.DefaultConfigReferences, addonv1beta1.DefaultConfigReference{ConfigGroupResource: c.ConfigGroupResource, DesiredConfig: desired(c)})
	}
	if revision.SelfManaged(definition) {
		status.InstallProgressions = definition.Status.InstallProgressions
	}
	for _, s := range scopes {
		if s.strategy.Name == "" {
			continue
		}
		old := progressionOf(definition, s.strategy.PlacementRef)
		observed := s.condition(h)
		progression := addonv1beta1.InstallProgression{PlacementRef: s.strategy.PlacementRef, Conditions: slices.Clone(old.Conditions)}
		condition.Set(&progression.Conditions, definition.Generation, observed)
		for _, c := range revision.Effective(definition.Spec.DefaultConfigs, s.strategy.Configs) {
			reference := addonv1beta1.InstallConfigReference{ConfigGroupResource: c.ConfigGroupResource}
			for _, earlier := range old.ConfigReferences {
				if earlier.ConfigGroupResource == c.ConfigGroupResource && (reference.DesiredConfig == nil || earlier.DesiredConfig != nil && earlier.DesiredConfig.ConfigReferent == c.ConfigReferent) {
					reference = earlier
				}
			}
			if reference.DesiredConfig = desired(c); observed.Reason == addonv1beta1.ProgressingReasonCompleted {
				reference.LastAppliedConfig, reference.LastKnownGoodConfig = reference.DesiredConfig, reference.DesiredConfig
			}
			progression.ConfigReferences = append(progression.ConfigReferences, reference)
		}
		status.InstallProgressions = append(status.InstallProgressions, progression)
	}
	return status
}

func progressionOf(definition *addonv1beta1.ClusterManagementAddOn, placement addonv1beta1.PlacementRef) addonv1beta1.InstallProgression {
	for _, progression := range definition.Status.InstallProgressions {
		if progression.PlacementRef == placement {
			return progression
		}
	}
	return addonv1beta1.InstallProgression{}
}

func (s *scope) condition(h *staging.History) metav1.Condition {
	const progressing = addonv1beta1.ManagedClusterAddOnConditionProgressing
	counts := &s.counts
	rolledBack, pending := false, false
	problem := cmp.Or(s.View.Problem, s.Trouble)
	for _, m := range s.members {
		if m.Fault.Waits() {
			pending = true
			continue
		} else if m.Fault != nil {
			problem = cmp.Or(problem, m.Fault.Message)
			continue
		}
		rolledBack = rolledBack || h.Rejects(&m.Member)
		pending = pending || !m.Lost() && !m.Held && (!m.Admitted.Same(m.Desired) || !m.Record.Ran)
	}
	switch {
	case rolledBack:
		return condition.False(progressing, summary.RolledBack, s.Trouble+"; "+counts.String())
	case problem != "":
		return condition.True(progressing, summary.RolloutStuck, problem+"; nothing is removed")
	case s.Plan.OverBudget:
		return condition.False(progressing, summary.RolloutHalted, "more clusters failed than the rollout allows; "+counts.String())
	case s.Plan.Done && !pending && len(s.members) > 0:
		return condition.False(progressing, addonv1beta1.ProgressingReasonCompleted, counts.String())
	}
	return condition.True(progressing, addonv1beta1.ProgressingReasonProgressing, counts.String())
}
