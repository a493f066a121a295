package why

import (
	"fmt"
	"slices"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// configWaits are the reasons for which a config, and not the rollout, keeps a cluster from its revision though nothing is wrong.
var configWaits = []reason.Reason{reason.ChartPending, reason.ChartUnused, reason.HashPending}

// hold is why the rollout keeps the cluster where it is. It is empty if the rollout does not.
func (s addOnFacts) hold() reason.Reason {
	r := reason.Reason(s.held.Reason)
	if !s.held.isTrue() || s.configFails() || slices.Contains(configWaits, r) {
		return ""
	}
	return r
}

// configFails reports whether the cluster's configs give no revision.
func (s addOnFacts) configFails() bool {
	return s.held.isTrue() && s.degraded.isTrue() && s.degraded.Reason == s.held.Reason
}

// waitsForOthers reports whether other clusters hold this one up.
func (s addOnFacts) waitsForOthers() bool {
	return s.hold() == reason.WaitingForTurn || s.hold() == reason.Halted || s.hold() == reason.ClustersWentSilent
}

func (s addOnFacts) rolloutLink() Link {
	if s.unreadable != nil {
		return link(StepRollout, Broken, s.unreadable.Error(), s.editAddOn("remove the annotation"))
	}
	hold := s.hold()
	if hold == "" {
		if s.revisions.Admitted == nil || s.member != nil {
			return Link{}
		}
		return link(StepRollout, OK, "it is admitted to revision "+s.revisions.Admitted.ID())
	}

	l := s.held.link(StepRollout, summary.HoldVerdict(hold))
	switch {
	case s.waitsForOthers():
		l = s.withBlockers(l)
		if l.State == Broken && s.rendered() {
			l.Remedies = append(l.Remedies, s.rollBack())
		}
	case hold == reason.RolledBack:
		// The admitted revision is the healthy one, so the hub names the config that failed.
		if failed := s.relatedConfig(); failed != nil {
			l.Remedies = []Remedy{edit("correct the config", *failed)}
		}
		l.Remedies = append(l.Remedies, onHub("try it again as it is", "kubectl", "annotate", "clustermanagementaddon", s.name, state.Rejected.Name+"-"))
	case hold == reason.InvalidStrategy:
		l.Remedies = []Remedy{onHub("correct the strategy", "kubectl", "edit", "clustermanagementaddon", s.name)}
	case hold == reason.NotSelected:
		for _, strategy := range s.strategies() {
			_, remedies := s.exclusion(keyOf(strategy.PlacementRef))
			l.Remedies = append(l.Remedies, remedies...)
		}
	}
	return l
}

func (s addOnFacts) rollBack() Remedy {
	if bundle, bundled := membership.Owner(s.addOn); bundled {
		return rollBackBundle(bundle)
	}
	return onHub("return every cluster to the last good revision", "espalier", "addon", "rollback", s.name)
}

// canRollBack reports whether another revision has run here.
func (s addOnFacts) canRollBack() bool {
	good := s.revisions.LastGood
	return s.rendered() && good != nil && !good.Same(s.revisions.Admitted)
}

// withBlockers adds the clusters that went ahead and have not finished.
func (s addOnFacts) withBlockers(l Link) Link {
	var ahead []addonv1beta1.ManagedClusterAddOn
	for _, wanted := range []summary.State{summary.Degraded, summary.Progressing, summary.Unavailable} {
		ahead = append(ahead, slices.DeleteFunc(slices.Clone(s.Elsewhere), func(other addonv1beta1.ManagedClusterAddOn) bool {
			return other.Name != s.name || summary.OfAddOn(&other).State != wanted || !conditionOf(other.Status.Conditions, s.configured.Type).isTrue()
		})...)
	}
	if len(ahead) == 0 {
		return l
	}
	var names []string
	for _, other := range ahead {
		names = append(names, other.Namespace)
	}
	l.Message += fmt.Sprintf("; it has not finished on %s; on %s: %s", wording.FirstFew(names, ", "), names[0], summary.OfAddOn(&ahead[0]).Message)
	l.Remedies = append(l.Remedies, onHub("see what holds up "+names[0], "espalier", "why", names[0]+"/"+s.name))
	return l
}
