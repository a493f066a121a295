package deliver

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// credentialsCondition gathers what the agent says about the credentials that it keeps. It is absent if it keeps none.
func credentialsCondition(works []work) []metav1.Condition {
	var doubtful, sound []string
	for _, work := range works {
		for _, m := range work.Status.ResourceStatus.Manifests {
			c := meta.FindStatusCondition(m.Conditions, fleet.ConditionCredentialsKept)
			if c == nil {
				continue
			}
			const room = 600
			message := wording.Describe(m.ResourceMeta.Kind, m.ResourceMeta.Namespace, m.ResourceMeta.Name) + ": " + wording.Shorten(c.Message, room)
			if c.Reason == fleet.ReasonMayNotMatch {
				doubtful = append(doubtful, message)
			} else {
				sound = append(sound, message)
			}
		}
	}
	switch {
	case len(doubtful) > 0:
		return []metav1.Condition{condition.True(fleet.ConditionCredentialsKept, fleet.ReasonMayNotMatch, wording.FirstFew(append(doubtful, sound...), "; "))}
	case len(sound) > 0:
		return []metav1.Condition{condition.True(fleet.ConditionCredentialsKept, fleet.ReasonFoundOnCluster, wording.FirstFew(sound, "; "))}
	}
	return nil
}
