package addons

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/meta"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/fleet/desired"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout/planner"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/placement"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
)

// scope is the clusters that share configs and a rollout: those of one Placement, or those under none.
type scope struct {
	rollout.Scope
	// placement is nil for the clusters under no Placement.
	placement *addonv1beta1.PlacementStrategy
	view      placement.View
	members   []*member
	// bystanders are only counted, and told why.
	bystanders []*member
}

func (s *scope) selects(cluster string) bool {
	_, selected := s.view.Selected[cluster]
	return selected
}

// member is one cluster that has the add-on or is to get it.
type member struct {
	rollout.Member
	// addOn is the cache's, and nil until it is made.
	addOn *addonv1beta1.ManagedClusterAddOn
	// bystander means that nothing is decided about it here: a Bundle owns and admits it, or its state is unreadable.
	bystander bool
	// selected means that a Placement selects the cluster.
	selected bool
	// unwanted, if not empty, is why the Placements take the add-on from the cluster. inDoubt means that there is no telling.
	unwanted string
	inDoubt  bool

	// These are set by judge. offered means that a Bundle is to take the add-on over, and removal is nil unless it would go.
	offered bool
	removal *removal.Removal
	// mayHandOver means that a person made the add-on, and that a Placement or a Bundle may want it when that person lets go.
	mayHandOver bool
}

// recall reads what the add-on says of the cluster's revisions.
func (m *member) recall() {
	if m.addOn == nil {
		return
	}
	m.Fault, _ = reason.Split(cmp.Or(m.Recall(m.addOn), state.Membership.Check(m.addOn)))
	_, bundled := membership.Owner(m.addOn)
	m.bystander = bundled || m.Fault != nil
	if bundled {
		m.Desired = m.Admitted
	}
	if m.Admitted == nil {
		return
	}
	conditions := m.addOn.Status.Conditions
	current, ran := m.Admitted.Reported(m.addOn.Status.ConfigReferences)
	down := meta.IsStatusConditionFalse(conditions, addonv1beta1.ManagedClusterAddOnConditionAvailable)
	last := meta.FindStatusCondition(conditions, addonv1beta1.ManagedClusterAddOnConditionProgressing)
	m.Record = rollout.Record{Ran: ran, Broken: down || last != nil && last.Reason == addonv1beta1.ProgressingReasonFailed, State: planner.Progressing}
	if progressing := condition.Current(conditions, addonv1beta1.ManagedClusterAddOnConditionProgressing, m.addOn.Generation); current && progressing != nil {
		m.Record.Since = progressing.LastTransitionTime.Time
		if progressing.Reason == addonv1beta1.ProgressingReasonFailed {
			m.Record.State = planner.Failed
		} else if ran && progressing.Reason == addonv1beta1.ProgressingReasonCompleted && !down {
			m.Record.State = planner.Succeeded
		}
	}
}

// resolve sets the revision that the member's configs give, or else its fault.
func (m *member) resolve(cma *addonv1beta1.ClusterManagementAddOn, placement *addonv1beta1.PlacementStrategy, hash desired.Hasher) error {
	addOn, err := desired.Of(cma, m.Cluster.Name, placement, m.addOn)
	if err != nil {
		return err
	}
	resolved, err := addOn.Resolve(hash)
	m.Desired = resolved.Revision
	m.Own = resolved.Own
	m.Unhashed = resolved.Unhashed
	if resolved.Withheld {
		m.Desired = m.Admitted
	}
	m.Fault, err = reason.Split(err)
	return err
}
