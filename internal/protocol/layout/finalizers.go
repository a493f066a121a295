package layout

import (
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// AddOnFinalizers are all that the hub puts on a ManagedClusterAddOn.
func AddOnFinalizers() []string {
	return []string{addonv1beta1.AddonPreDeleteHookFinalizer, fleet.FinalizerGardenlet, fleet.FinalizerKeep, fleet.FinalizerHandOver}
}
