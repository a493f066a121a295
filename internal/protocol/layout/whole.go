package layout

// DeliveryCRDs are the hub's CRDs whose deletion takes works with it. While one of them is missing, a work's deletion is no order.
func DeliveryCRDs() []string {
	return []string{
		"manifestworks.work.open-cluster-management.io",
		"manifestworkreplicasets.work.open-cluster-management.io",
		"managedclusters.cluster.open-cluster-management.io",
		"managedclusteraddons.addon.open-cluster-management.io",
		"clustermanagementaddons.addon.open-cluster-management.io",
		"bundles.fleet.espalier.dev",
		"clusterbundles.fleet.espalier.dev",
	}
}
