package addonfleet

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/overview"
	"github.com/espalier-fleet/espalier/internal/revision"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/snapshot"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/staging"
)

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
		condition := s.condition(h)
		progression := addonv1beta1.InstallProgression{PlacementRef: s.strategy.PlacementRef, Conditions: slices.Clone(old.Conditions)}
		kube.SetConditions(&progression.Conditions, definition.Generation, condition)
		for _, c := range revision.Effective(definition.Spec.DefaultConfigs, s.strategy.Configs) {
			reference := addonv1beta1.InstallConfigReference{ConfigGroupResource: c.ConfigGroupResource}
			for _, earlier := range old.ConfigReferences {
				if earlier.ConfigGroupResource == c.ConfigGroupResource && (reference.DesiredConfig == nil || earlier.DesiredConfig != nil && earlier.DesiredConfig.ConfigReferent == c.ConfigReferent) {
					reference = earlier
				}
			}
			if reference.DesiredConfig = desired(c); condition.Reason == addonv1beta1.ProgressingReasonCompleted {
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
		return kube.False(progressing, overview.RolledBack, s.Trouble+"; "+counts.String())
	case problem != "":
		return kube.True(progressing, overview.RolloutStuck, problem+"; nothing is removed")
	case s.Plan.OverBudget:
		return kube.False(progressing, overview.RolloutHalted, "more clusters failed than the rollout allows; "+counts.String())
	case s.Plan.Done && !pending && len(s.members) > 0:
		return kube.False(progressing, addonv1beta1.ProgressingReasonCompleted, counts.String())
	}
	return kube.True(progressing, addonv1beta1.ProgressingReasonProgressing, counts.String())
}
