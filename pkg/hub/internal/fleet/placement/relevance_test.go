package placement

import (
	"testing"

	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

const addOnLabel = ocm.AddOnLabelPrefix + "web"

func TestMayReadAddOnLabels(t *testing.T) {
	for _, tc := range []struct {
		name, spec string
		want       bool
	}{
		{"a Placement of every cluster does not", `{}`, false},
		{"nor one that selects on other labels", `predicates: [{requiredClusterSelector: {labelSelector: {matchLabels: {region: north}}}}]`, false},
		{"a predicate that names one does", `predicates: [{requiredClusterSelector: {labelSelector: {matchExpressions: [{key: ` + addOnLabel + `, operator: DoesNotExist}]}}}]`, true},
		{"so does a decision group", `decisionStrategy: {groupStrategy: {decisionGroups: [{groupName: a, groupClusterSelector: {labelSelector: {matchLabels: {` + addOnLabel + `: available}}}}]}}`, true},
		{"any expression may", `predicates: [{requiredClusterSelector: {celSelector: {celExpressions: ["size(managedCluster.metadata.labels) > 3"]}}}]`, true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := mayReadAddOnLabels(new(parse[clusterv1beta1.PlacementSpec](t, tc.spec))); got != tc.want {
				t.Errorf("got %v, want %v", got, tc.want)
			}
		})
	}
}

func TestBeyondAddOnLabels(t *testing.T) {
	for _, tc := range []struct {
		name, after string
		want        bool
	}{
		{"an add-on's label alone is not", `metadata: {labels: {` + addOnLabel + `: available}}`, false},
		{"another label with it is", `metadata: {labels: {region: north, ` + addOnLabel + `: available}}`, true},
		{"so is the spec", `metadata: {generation: 2}`, true},
		{"an annotation", `metadata: {annotations: {owner: team}}`, true},
		{"and the status", `status: {version: {kubernetes: v1.34.0}}`, true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := beyondAddOnLabels(&clusterv1.ManagedCluster{}, new(parse[clusterv1.ManagedCluster](t, tc.after))); got != tc.want {
				t.Errorf("got %v, want %v", got, tc.want)
			}
		})
	}
}
