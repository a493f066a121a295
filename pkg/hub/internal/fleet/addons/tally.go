package addons

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout/planner"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
)

// tally counts a scope's or an add-on's clusters.
type tally struct {
	total, updated, available int
	failed                    []string
}

func (t *tally) add(other tally) {
	t.total += other.total
	t.updated += other.updated
	t.available += other.available
	t.failed = append(t.failed, other.failed...)
}

func (s *scope) count(now time.Time) tally {
	var t tally
	for _, m := range slices.Concat(s.members, s.bystanders) {
		t.total++
		if m.addOn == nil {
			continue
		}
		if !m.Lost() && meta.IsStatusConditionTrue(m.addOn.Status.Conditions, addonv1beta1.ManagedClusterAddOnConditionAvailable) {
			t.available++
		}
		switch s.StandingOf(&m.Member, now) {
		case rollout.Updated:
			t.updated++
		case rollout.Failed:
			t.failed = append(t.failed, m.Cluster.Name)
		case rollout.Pending:
		}
	}
	return t
}

func (t tally) String() string {
	text := fmt.Sprintf("%d/%d available, %d updated, %d failed", t.available, t.total, t.updated, len(t.failed))
	if len(t.failed) > 0 {
		text += " (" + wording.FirstFew(t.failed, ", ") + ")"
	}
	return text
}

// totalsMayWait is for how long the totals need not be written, because all that is under way has only just begun and may soon be over.
func totalsMayWait(scopes []*scope, now time.Time) (wait time.Duration) {
	const patience = 3 * time.Second
	for _, s := range scopes {
		for _, m := range s.members {
			left := patience
			switch {
			case m.Waiting != nil || m.Record.State == planner.Failed && m.Next == nil:
				return 0
			case m.Next != nil:
			case m.Admitted == nil || m.Record.State == planner.Succeeded || m.Lost():
				continue
			default:
				left -= now.Sub(m.Admitted.Since).Abs()
				if left <= 0 {
					return 0
				}
			}
			wait = timing.Sooner(wait, left)
		}
	}
	return wait
}
