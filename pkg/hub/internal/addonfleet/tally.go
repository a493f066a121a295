package addonfleet

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/rollout"
)

// tally counts a scope's or an add-on's clusters.
type tally struct {
	total, updated, available int
	failed                    []string
}

func (t *tally) add(other tally) {
	t.total, t.updated, t.available = t.total+other.total, t.updated+other.updated, t.available+other.available
	t.failed = append(t.failed, other.failed...)
}

func (s *scope) count(now time.Time) (t tally) {
	for _, m := range slices.Concat(s.members, s.bundled) {
		t.total++
		if m.addOn != nil && !m.Lost() && meta.IsStatusConditionTrue(m.addOn.Status.Conditions, addonv1beta1.ManagedClusterAddOnConditionAvailable) {
			t.available++
		}
		if m.addOn == nil || m.Desired == nil {
			continue
		}
		if state, _ := m.Progress(now); state == rollout.Succeeded {
			t.updated++
		} else if state == rollout.Failed || slices.Contains(s.Plan.Failed, m.Cluster.Name) {
			t.failed = append(t.failed, m.Cluster.Name)
		}
	}
	return t
}

func (t *tally) String() string {
	text := fmt.Sprintf("%d/%d available, %d updated, %d failed", t.available, t.total, t.updated, len(t.failed))
	if len(t.failed) > 0 {
		text += " (" + kube.FirstFew(t.failed, ", ") + ")"
	}
	return text
}
