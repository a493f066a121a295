package gates

import (
	"cmp"
	"fmt"
	"slices"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// Rejected keeps every cluster off a revision that was rolled back, and names the config to correct.
func Rejected(c rollout.Candidate) *rollout.Wait {
	if !c.Rejected {
		return nil
	}
	message := fmt.Sprintf("revision %s was rolled back, and is not tried again until the config changes", c.Desired.ID())
	var names []string
	var first reason.Object
	for _, config := range changedConfigs(c.Desired, c.Earlier) {
		names = append(names, revision.Describe(config))
		first = cmp.Or(first, revision.ObjectOf(config))
	}
	if len(names) > 0 {
		message += "; it failed with " + wording.FirstFew(names, ", ")
	}
	if c.Earlier != nil {
		message += "; revision " + c.Earlier.ID() + " serves"
	}
	return &rollout.Wait{Outcome: reason.Faultf(reason.RolledBack, "%s", message).About(first), RunEarlier: true}
}

// changedConfigs are those that the earlier revision lacks, or has at another content. Without one there is no telling.
func changedConfigs(desired, earlier *state.Revision) []addonv1beta1.AddOnConfig {
	if earlier == nil {
		return nil
	}
	var changed []addonv1beta1.AddOnConfig
	for _, config := range desired.Configs {
		if !slices.Contains(earlier.Configs, config) && !slices.Contains(changed, config.AddOnConfig) {
			changed = append(changed, config.AddOnConfig)
		}
	}
	return changed
}
