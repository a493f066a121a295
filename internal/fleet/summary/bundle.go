package summary

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Bundle is one across the fleet.
type Bundle struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// State is the reason of its condition Ready.
	State    State               `json:"state"`
	Message  string              `json:"message,omitempty"`
	Clusters fleet.BundleTotals  `json:"clusters"`
	Slowest  []fleet.SlowCluster `json:"slowest,omitempty"`
	// Stalled means that it needs a person.
	Stalled bool `json:"stalled,omitempty"`
}

// ClusterBundle is one bundle on one cluster.
type ClusterBundle struct {
	Name    string `json:"name"`
	Release string `json:"release,omitempty"`
	// State is the reason of its condition Ready.
	State   State                `json:"state"`
	Message string               `json:"message,omitempty"`
	Members []fleet.MemberStatus `json:"members,omitempty"`
	// Owner is its Bundle.
	Owner client.ObjectKey `json:"-"`
	Finding
}

func readiness(list conditions, generation int64) (State, string) {
	switch ready := list.get(fleet.ConditionReady); {
	case ready.ObservedGeneration != generation:
		return Progressing, "the hub has not acted on it yet"
	case ready.Status == metav1.ConditionTrue:
		return State(ready.Reason), ""
	default:
		return State(ready.Reason), ready.Message
	}
}

func ofBundles(objects []*fleet.Bundle) (bundles []Bundle) {
	for _, object := range objects {
		b := Bundle{Namespace: object.Namespace, Name: object.Name, Clusters: object.Status.Clusters, Slowest: object.Status.Slowest}
		b.State, b.Message = readiness(object.Status.Conditions, object.Generation)
		b.Stalled = condition.CurrentlyTrue(object.Status.Conditions, fleet.ConditionStalled, object.Generation)
		bundles = append(bundles, b)
	}
	slices.SortFunc(bundles, func(a, b Bundle) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return bundles
}

// ofClusterBundles sorts them by cluster.
func ofClusterBundles(objects []*fleet.ClusterBundle) map[string][]ClusterBundle {
	byCluster := map[string][]ClusterBundle{}
	for _, object := range slices.SortedFunc(slices.Values(objects), func(a, b *fleet.ClusterBundle) int { return cmp.Compare(a.Name, b.Name) }) {
		b := ClusterBundle{Name: object.Name, Release: object.Status.Release, Members: object.Status.AddOns, Finding: JudgeBundle(object)}
		b.Owner, _ = membership.Owner(object)
		b.State, b.Message = readiness(object.Status.Conditions, object.Generation)
		byCluster[object.Namespace] = append(byCluster[object.Namespace], b)
	}
	return byCluster
}
