package membership

import (
	"cmp"
	"slices"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// ConfigsOf returns a member's configs, each with its namespace.
func ConfigsOf(member fleet.BundleMember, namespace string) []addonv1beta1.AddOnConfig {
	configs := slices.Clone(member.Configs)
	for i := range configs {
		if configs[i].ConfigGroupResource != ocm.Templates() {
			configs[i].Namespace = cmp.Or(configs[i].Namespace, namespace)
		}
	}
	return revision.Effective(configs)
}

// PersonsConfigs are those in an add-on's spec that no bundle put there. They win over a release's.
func PersonsConfigs(addOn *addonv1beta1.ManagedClusterAddOn) ([]addonv1beta1.AddOnConfig, error) {
	member, err := state.Membership.ReadOrZero(addOn)
	if err != nil {
		return nil, err
	}
	fromBundle := func(c addonv1beta1.AddOnConfig) bool { return slices.Contains(member.Configs, c) }
	return slices.DeleteFunc(revision.Effective(addOn.Spec.Configs), fromBundle), nil
}
