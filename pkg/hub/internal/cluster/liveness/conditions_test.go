package liveness

import (
	"fmt"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
)

func TestTaintsFollowHealthAndKeepOthers(t *testing.T) {
	for status, want := range map[metav1.ConditionStatus][]string{
		metav1.ConditionTrue:    {"mine"},
		metav1.ConditionFalse:   {"mine", clusterv1.ManagedClusterTaintUnavailable},
		metav1.ConditionUnknown: {clusterv1.ManagedClusterTaintUnreachable, "mine"},
	} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			var cluster clusterv1.ManagedCluster
			cluster.Spec.Taints = []clusterv1.Taint{{Key: clusterv1.ManagedClusterTaintUnreachable}, {Key: "mine"}}
			cluster.Status.Conditions = []metav1.Condition{{Type: clusterv1.ManagedClusterConditionAvailable, Status: status}}
			if got := taints(&cluster, time.Unix(1_000_000, 0)); !slices.EqualFunc(got, want, func(taint clusterv1.Taint, key string) bool { return taint.Key == key }) {
				t.Errorf("%s: got %v, want %v", status, got, want)
			}
		})
	}
}
