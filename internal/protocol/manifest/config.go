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

// Feedback sorts the values that an agent reported on a manifest by their type.
func Feedback(values []workv1.FeedbackValue) (numbers map[string]int64, texts map[string]string) {
	numbers = map[string]int64{}
	texts = map[string]string{}
	for _, value := range values {
		if value.Value.Integer != nil {
			numbers[value.Name] = *value.Value.Integer
		} else if value.Value.String != nil {
			texts[value.Name] = *value.Value.String
		}
	}
	return numbers, texts
}
