package heartbeat

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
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

func TestWhichClaimsTheHubLearns(t *testing.T) {
	values := map[string]string{
		"a": "v", "b": "v", "c": "v", "id.k8s.io": "v", "z.example.com": "v",
		"a-blank": "", "a-long": strings.Repeat("x", maxClaimValue+1),
	}
	for _, tc := range []struct {
		name  string
		rules ClaimRules
		want  string
	}{
		{"reserved claims come first, and others are bounded", ClaimRules{MaxCustom: 2}, "id.k8s.io a b"},
		{"a reserved suffix is exempt from the bound", ClaimRules{MaxCustom: 1, ReservedSuffixes: []string{".example.com"}}, "id.k8s.io z.example.com a"},
		{"a value that a ManagedCluster cannot hold is left out", ClaimRules{MaxCustom: 20}, "id.k8s.io a b c z.example.com"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var names []string
			for _, claim := range tc.rules.expose(values) {
				names = append(names, claim.Name)
			}
			if got := strings.Join(names, " "); got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}
