package monitoring

import (
	"fmt"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// idle is the state of an add-on that has nothing to roll out.
const idle = ""

// rollout is one add-on across the fleet, by what addonfleet has written on its definition.
type rollout struct {
	// state is the worst of its Placements', and cause that one's message.
	state                  summary.RolloutState
	cause                  string
	total, updated, failed int
}

func rolloutOf(definition *addonv1beta1.ClusterManagementAddOn) (r rollout) {
	var available int
	if _, err := fmt.Sscanf(definition.Annotations[fleet.AnnotationTotals], "%d/%d available, %d updated, %d failed", &available, &r.total, &r.updated, &r.failed); err != nil {
		r = rollout{}
	}
	r.state, r.cause = summary.WorstRollout(definition)
	switch placed := r.state != idle; {
	case definition.Annotations[fleet.AnnotationRejected] != "":
		r.state = summary.RolledBack
	case r.total == 0 && r.state != summary.RolloutStuck:
		r.state = idle
	case placed:
	case r.updated < r.total:
		r.state = summary.RolloutProgressing
	default:
		r.state = summary.RolloutCompleted
	}
	return r
}
