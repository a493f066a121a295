package e2e

import (
	"fmt"
	"testing"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// TestPlacementsFollowAddOnLabels has a hub of its own, where nothing else would set off a decision.
func TestPlacementsFollowAddOnLabels(t *testing.T) {
	t.Parallel()
	hub, edge := NewFleet(t, lab.Options{})
	const placement, selected = "placements/default/equipped", ".status.numberOfSelectedClusters"
	follows := func(addOn, spec string) {
		t.Helper()
		hub.Apply(Placement("default", "equipped", spec))
		hub.Await(hub.Condition(placement, "PlacementSatisfied=False"))
		members(hub, "web:1", addOn)
		hub.Espalier("addon", "enable", addOn, edge.Name, "--wait")
		hub.Await(hub.Has(placement, selected, "1"))
		hub.Delete(placement)
		hub.Await(hub.Gone(placement))
	}

	follows("named", selecting(ocm.AddOnLabelPrefix+"named"))
	follows(
		"computed",
		`predicates: [{requiredClusterSelector: {celSelector: {celExpressions: ['managedCluster.metadata.labels.exists(key, key.endsWith("computed"))']}}}]`,
	)
	hub.Apply(fmt.Sprintf(`{apiVersion: %s, kind: ManagedClusterSet, metadata: {name: equipped},
 spec: {clusterSelector: {selectorType: LabelSelector, labelSelector: {matchLabels: {%sgrouped: available}}}}}
---
{apiVersion: %[1]s, kind: ManagedClusterSetBinding, metadata: {namespace: default, name: equipped}, spec: {clusterSet: equipped}}`, "cluster.open-cluster-management.io/v1beta2", ocm.AddOnLabelPrefix))
	follows("grouped", "clusterSets: [equipped]")
}
