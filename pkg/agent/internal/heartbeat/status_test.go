package heartbeat

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
)

func TestCapacitySumsAllNodesAndAllocatableTheSchedulable(t *testing.T) {
	two := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("2")}
	node := corev1.NodeStatus{Capacity: two, Allocatable: two}
	status := clusterv1.ManagedClusterStatus{Capacity: clusterv1.ResourceList{"sockets": resource.MustParse("7")}}
	facts{nodesKnown: true, nodes: []*corev1.Node{{Status: node}, {Status: node, Spec: corev1.NodeSpec{Unschedulable: true}}}}.fill(&status)
	facts{}.fill(&status) // What is not known changes nothing.
	if got := fmt.Sprint(new(status.Capacity["cpu"]), new(status.Allocatable["cpu"]), new(status.Capacity["sockets"])); got != "4 2 7" {
		t.Errorf("capacity, allocatable and another's key are %s, want 4 2 7", got)
	}
}

func TestReservedClaimsComeFirstAndOthersAreBounded(t *testing.T) {
	claim := func(name string, labels map[string]string) *clusterv1alpha1.ClusterClaim {
		return &clusterv1alpha1.ClusterClaim{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}, Spec: clusterv1alpha1.ClusterClaimSpec{Value: "v"}}
	}
	claims := []*clusterv1alpha1.ClusterClaim{claim("a-private", map[string]string{spokeOnlyLabel: ""})}
	for i := 40; i > 10; i-- {
		claims = append(claims, claim(fmt.Sprint("c", i), nil))
	}
	got := exposedClaims(append(claims, claim("id.k8s.io", nil)))
	if len(got) != 21 || got[0].Name != "id.k8s.io" || got[1].Name != "c11" {
		t.Errorf("got %v", got)
	}
}
