package addons

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout/planner"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/staging"
)

// scope is the clusters that share configs and a rollout: those of one Placement, or those under none.
type scope struct {
	staging.Scope
	// strategy is zero for the clusters under no Placement.
	strategy addonv1beta1.PlacementStrategy
	members  []*member
	// bundled are the clusters whose add-on a Bundle owns and admits. They are only counted.
	bundled []*member
	counts  tally
}

// member is one cluster that has the add-on or is to get it.
type member struct {
	staging.Member
	// addOn is the cache's, and nil until it is made.
	addOn *addonv1beta1.ManagedClusterAddOn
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
	m.Recall(m.addOn)
	if m.Admitted == nil {
		return
	}
	conditions := m.addOn.Status.Conditions
	current, ran := m.Admitted.Reported(m.addOn.Status.ConfigReferences)
	down := meta.IsStatusConditionFalse(conditions, addonv1beta1.ManagedClusterAddOnConditionAvailable)
	last := meta.FindStatusCondition(conditions, addonv1beta1.ManagedClusterAddOnConditionProgressing)
	m.Record = staging.Record{Ran: ran, Broken: down || last != nil && last.Reason == addonv1beta1.ProgressingReasonFailed, State: planner.Progressing}
	if progressing := condition.Current(conditions, addonv1beta1.ManagedClusterAddOnConditionProgressing, m.addOn.Generation); current && progressing != nil {
		m.Record.Since = progressing.LastTransitionTime.Time
		if progressing.Reason == addonv1beta1.ProgressingReasonFailed {
			m.Record.State = planner.Failed
		} else if ran && progressing.Reason == addonv1beta1.ProgressingReasonCompleted && !down {
			m.Record.State = planner.Succeeded
		}
	}
}

func (m *member) verdict(addOn *addonv1beta1.ManagedClusterAddOn) staging.Verdict {
	verdict := staging.VerdictOn(&m.Member, addOn)
	if bundle, bundled := membership.Owner(addOn); m.selected && bundled {
		verdict.Conflict = fmt.Sprintf("a Placement selects this cluster, but Bundle %s owns its add-on and alone configures it: take the cluster out of one of them", bundle)
	} else if m.selected && addOn.Annotations[fleet.AnnotationOwner] == "" {
		verdict.Conflict = "a Placement selects this cluster and configures its add-on, but will never remove it, for a person made it: delete this ManagedClusterAddOn to hand it to the Placement in place"
	}
	return verdict
}
