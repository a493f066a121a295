package placement

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"

	"github.com/espalier-fleet/espalier/internal/ocm"
)

func TestALostClustersAddOnLabelsDoNotRuleItOut(t *testing.T) {
	const label = ocm.AddOnLabelPrefix + "network"
	selector := metav1.LabelSelector{MatchLabels: map[string]string{label: ocm.AddOnAvailable}}
	r, err := newRules(&clusterv1beta1.PlacementSpec{Predicates: []clusterv1beta1.ClusterPredicate{{RequiredClusterSelector: clusterv1beta1.ClusterSelector{LabelSelector: selector}}}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	everywhere := clusterv1beta2.ManagedClusterSelector{SelectorType: clusterv1beta2.LabelSelector, LabelSelector: &metav1.LabelSelector{}}
	view := View{rules: r, sets: []*clusterv1beta2.ManagedClusterSet{{Spec: clusterv1beta2.ManagedClusterSetSpec{ClusterSelector: everywhere}}}}
	for health, want := range map[string]Standing{ocm.AddOnUnreachable: Entitled, ocm.AddOnUnhealthy: Excluded} {
		cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{label: health}}}
		if got := view.Standing(t.Context(), cluster, time.Time{}); got != want {
			t.Errorf("with an add-on that is %s the standing is %v, want %v", health, got, want)
		}
	}
}
