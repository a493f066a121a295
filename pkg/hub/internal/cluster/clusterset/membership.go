// Package clusterset keeps the built-in cluster sets, and reports on sets and their bindings.
package clusterset

import (
	"cmp"
	"slices"

	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// ManagedNamespaces lists the namespaces that a cluster's sets ask for, keeping what its agent reported of each.
func ManagedNamespaces(cluster *clusterv1.ManagedCluster, sets []clusterv1beta2.ManagedClusterSet) []clusterv1.ClusterSetManagedNamespaceConfig {
	var wanted []clusterv1.ClusterSetManagedNamespaceConfig
	for i := range sets {
		set := &sets[i]
		if len(set.Spec.ManagedNamespaces) == 0 || !ocm.InSet(set, cluster) {
			continue
		}
		for _, namespace := range set.Spec.ManagedNamespaces {
			entry := clusterv1.ClusterSetManagedNamespaceConfig{ManagedNamespaceConfig: namespace, ClusterSet: set.Name}
			for _, reported := range cluster.Status.ManagedNamespaces {
				if compareNamespaces(reported, entry) == 0 {
					entry.Conditions = reported.Conditions
				}
			}
			wanted = append(wanted, entry)
		}
	}
	slices.SortFunc(wanted, compareNamespaces)
	return slices.CompactFunc(wanted, func(a, b clusterv1.ClusterSetManagedNamespaceConfig) bool { return compareNamespaces(a, b) == 0 })
}

func compareNamespaces(a, b clusterv1.ClusterSetManagedNamespaceConfig) int {
	return cmp.Or(cmp.Compare(a.ClusterSet, b.ClusterSet), cmp.Compare(a.Name, b.Name))
}
