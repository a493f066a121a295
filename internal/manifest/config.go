package manifest

import (
	"path"

	workv1 "open-cluster-management.io/api/work/v1"
)

// ConfigFor takes each setting for an object from the first matching entry that has it.
func ConfigFor(r workv1.ResourceIdentifier, configs []workv1.ManifestConfigOption) workv1.ManifestConfigOption {
	var merged workv1.ManifestConfigOption
	for _, config := range configs {
		id := config.ResourceIdentifier
		if id.Group != r.Group || id.Resource != r.Resource || !matches(id.Namespace, r.Namespace) || !matches(id.Name, r.Name) {
			continue
		}
		if merged.UpdateStrategy == nil {
			merged.UpdateStrategy = config.UpdateStrategy
		}
		if len(merged.FeedbackRules) == 0 {
			merged.FeedbackRules = config.FeedbackRules
		}
		if len(merged.ConditionRules) == 0 {
			merged.ConditionRules = config.ConditionRules
		}
	}
	return merged
}

// matches gives "*" its meaning. Names hold no slashes, so path.Match serves.
func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched || pattern == name
}
