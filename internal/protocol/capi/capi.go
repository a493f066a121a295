// Package capi is what Espalier knows of Cluster API's objects. It holds for the versions v1beta2 and v1beta1 alike.
package capi

import (
	"cmp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
)

// Group is that of Clusters and Machines.
const Group = "cluster.x-k8s.io"

const (
	// ClusterAnnotation is OCM's way to give a ManagedCluster the NAMESPACE/NAME of its Cluster.
	ClusterAnnotation = Group + "/cluster"
	// ClusterNameLabel is on all that belongs to a Cluster.
	ClusterNameLabel = Group + "/cluster-name"
	// MachineHook is the annotation that holds a Machine. Cluster API ignores any other spelling without a word.
	MachineHook = "pre-terminate.delete.hook.machine." + Group + "/espalier"

	pausedAnnotation        = Group + "/paused"
	deleteForMoveAnnotation = "clusterctl." + Group + "/delete-for-move"
)

// Versions are those that Espalier speaks, the preferred one first.
func Versions() []string {
	return []string{"v1beta2", "v1beta1"}
}

// Kind is one of the group's.
func Kind(name string) schema.GroupKind {
	return schema.GroupKind{Group: Group, Kind: name}
}

// ClusterOf names a managed cluster's Cluster. One of its name in any other namespace could be anybody's.
func ClusterOf(managed *clusterv1.ManagedCluster) types.NamespacedName {
	if namespace, name, err := cache.SplitMetaNamespaceKey(managed.Annotations[ClusterAnnotation]); err == nil && name != "" {
		return types.NamespacedName{Namespace: cmp.Or(namespace, managed.Name), Name: name}
	}
	return types.NamespacedName{Namespace: managed.Name, Name: managed.Name}
}

// Suspended reports whether a Cluster is paused, or is being moved to another management cluster. Its deletion then takes no node away.
func Suspended(cluster *unstructured.Unstructured) bool {
	_, annotated := cluster.GetAnnotations()[pausedAnnotation]
	_, moved := cluster.GetAnnotations()[deleteForMoveAnnotation]
	paused, _, _ := unstructured.NestedBool(cluster.Object, "spec", "paused")
	return paused || annotated || moved
}

// Ending reports whether a Cluster is being deleted with its nodes.
func Ending(cluster *unstructured.Unstructured) bool {
	return cluster.GetDeletionTimestamp() != nil && !Suspended(cluster)
}

// HasClass reports whether a Cluster is made from a ClusterClass.
func HasClass(cluster *unstructured.Unstructured) bool {
	topology, _, _ := unstructured.NestedFieldNoCopy(cluster.Object, "spec", "topology")
	return topology != nil
}

// JoinResourceSet names the ClusterResourceSet that delivers a Cluster's agent, and its Secret.
func JoinResourceSet(cluster string) string {
	return cluster + "-espalier-join"
}
