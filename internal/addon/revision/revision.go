// Package revision pins an add-on's configs by content, so that an edit in
// place can be rolled out in stages and undone.
package revision

import (
	"cmp"
	"slices"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// Effective lets, for each type of config, the last level that names it replace the whole list.
func Effective(levels ...[]addonv1beta1.AddOnConfig) []addonv1beta1.AddOnConfig {
	var result []addonv1beta1.AddOnConfig
	for _, level := range levels {
		var named []addonv1beta1.AddOnConfig
		for _, c := range level {
			if c.ConfigGroupResource == ocm.Templates() {
				c.Namespace = ""
			}
			if c.Name != "" && c.Name != addonv1beta1.ReservedNoDefaultConfigName && !slices.Contains(named, c) {
				named = append(named, c)
			}
		}
		result = append(slices.DeleteFunc(result, func(lower addonv1beta1.AddOnConfig) bool {
			return slices.ContainsFunc(named, func(c addonv1beta1.AddOnConfig) bool { return c.ConfigGroupResource == lower.ConfigGroupResource })
		}), named...)
	}
	slices.SortStableFunc(result, func(a, b addonv1beta1.AddOnConfig) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Resource, b.Resource))
	})
	return result
}
