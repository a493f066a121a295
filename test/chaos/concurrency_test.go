package chaos

import (
	"fmt"
	"maps"
	"slices"
	"time"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// crowd is too many clusters on their way to one revision, each with the time of its admission.
type crowd map[string]time.Time

// watchRollouts looks at every state that the add-ons pass through. They come in one watch, and so in their true order.
func (v *invariants) watchRollouts(addOns *watchcache.Mirror[*addonv1beta1.ManagedClusterAddOn]) {
	addOns.OnChange(func(*addonv1beta1.ManagedClusterAddOn) {
		v.mu.Lock()
		defer v.mu.Unlock()
		underWay := map[string]crowd{}
		for _, addOn := range addOns.List() {
			// A cluster that joins takes no turn.
			revisions, err := state.RevisionsOf(addOn)
			if err != nil {
				v.t.Error(err)
			}
			admitted := revisions.Admitted
			if admitted == nil || revisions.LastGood == nil || addOn.DeletionTimestamp != nil {
				continue
			}
			id := admitted.ID()
			v.admissions[string(addOn.UID)+id] = true
			if _, ran := admitted.Reported(addOn.Status.ConfigReferences); ran {
				continue
			}
			if underWay[id] == nil {
				underWay[id] = crowd{}
			}
			underWay[id][addOn.Namespace] = admitted.Since
		}
		for _, c := range underWay {
			if len(c) > concurrency {
				v.crowds = append(v.crowds, c)
			}
		}
	})
	start(v.fleet, addOns)
}

// wrongCrowds leaves out a cluster that was unavailable before the last was admitted, for that frees its slot.
func (v *invariants) wrongCrowds() error {
	// Admissions are stamped in whole seconds, and the clusters come in another watch.
	const slack = 2 * time.Second
	for _, c := range v.crowds {
		last := slices.MaxFunc(slices.Collect(maps.Values(c)), time.Time.Compare)
		holders := slices.DeleteFunc(slices.Sorted(maps.Keys(c)), func(cluster string) bool {
			return slices.ContainsFunc(v.unavailable[cluster].all(), func(s span) bool { return s.touches(c[cluster], last.Add(slack)) })
		})
		if len(holders) > concurrency {
			return fmt.Errorf("%s: a rollout had %v under way at once, and may have %d", last.Format(time.TimeOnly), holders, concurrency)
		}
	}
	return nil
}
