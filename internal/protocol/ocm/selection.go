package ocm

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
)

// SetSelector returns what a set's members' labels match.
func SetSelector(set *clusterv1beta2.ManagedClusterSet) (labels.Selector, error) {
	if set.Spec.ClusterSelector.SelectorType == clusterv1beta2.LabelSelector {
		return metav1.LabelSelectorAsSelector(set.Spec.ClusterSelector.LabelSelector)
	}
	return labels.ValidatedSelectorFromSet(labels.Set{clusterv1beta2.ClusterSetLabel: set.Name})
}

// InSet reports whether cluster is a member of set. An invalid set has none.
func InSet(set *clusterv1beta2.ManagedClusterSet, cluster metav1.Object) bool {
	selector, err := SetSelector(set)
	return err == nil && selector.Matches(labels.Set(cluster.GetLabels()))
}

// IsHealthTaint tells the taints that the hub gives a lost or unavailable cluster from a person's.
func IsHealthTaint(taint clusterv1.Taint) bool {
	return taint.Key == clusterv1.ManagedClusterTaintUnreachable || taint.Key == clusterv1.ManagedClusterTaintUnavailable
}

// Tolerates reports whether a Placement may have a cluster with these taints, and how long that stays true, or zero for ever.
func Tolerates(tolerations []clusterv1beta1.Toleration, taints []clusterv1.Taint, selected bool, now time.Time) (tolerated bool, expiresIn time.Duration) {
	for _, taint := range taints {
		if taint.Effect == clusterv1.TaintEffectPreferNoSelect || taint.Effect == clusterv1.TaintEffectNoSelectIfNew && selected {
			continue
		}
		forEver := false
		longest := time.Duration(0)
		for _, t := range tolerations {
			switch {
			case t.Key != "" && t.Key != taint.Key, t.Effect != "" && t.Effect != taint.Effect:
			case t.Operator != clusterv1beta1.TolerationOpExists && t.Value != taint.Value:
			case t.TolerationSeconds == nil:
				forEver = true
			default:
				const century = 100 * 365 * 24 * 3600
				longest = max(longest, taint.TimeAdded.Add(time.Duration(min(*t.TolerationSeconds, century))*time.Second).Sub(now))
			}
		}
		if forEver {
			continue
		}
		if longest == 0 {
			return false, 0
		}
		expiresIn = timing.Sooner(expiresIn, longest)
	}
	return true, expiresIn
}
