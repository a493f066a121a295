package joinpolicy

import (
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/capi"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// step is what a selected Cluster needs next.
type step string

const (
	// leave is for a Cluster that is paused or going, and done for one that has joined.
	leave step = "leave it"
	done  step = "nothing, for it has joined"
	// await is for one that has no address yet. A token would run out while its machines come up.
	await    step = "wait for its control plane"
	register step = "make its ManagedCluster"
	deliver  step = "deliver its agent"
	finish   step = "withdraw its token"
)

// next takes the ManagedCluster that belongs to the Cluster, or else the one of its name, or nil. An error is why the Cluster cannot join.
func next(cluster *unstructured.Unstructured, managed *clusterv1.ManagedCluster) (step, error) {
	key := client.ObjectKeyFromObject(cluster)
	switch {
	case state.Joined.IsSet(cluster) && managed != nil && capi.ClusterOf(managed) == key:
		return done, nil
	case state.Joined.IsSet(cluster):
		return leave, nil // It was detached, or has joined the hub that it was moved from.
	case cluster.GetDeletionTimestamp() != nil || capi.Suspended(cluster):
		return leave, nil
	case managed != nil && capi.ClusterOf(managed) != key:
		return "", fmt.Errorf("the ManagedCluster %s is another cluster's: give the Cluster another name", managed.Name)
	case managed != nil && (managed.DeletionTimestamp != nil || state.ClusterEnded.On(managed)):
		return await, nil
	case managed != nil && meta.IsStatusConditionTrue(managed.Status.Conditions, clusterv1.ManagedClusterConditionJoined):
		return finish, nil
	case managed != nil && state.Denied.IsSet(managed):
		return "", fmt.Errorf(`its ManagedCluster is denied: run "espalier accept %s"`, managed.Name)
	case capi.Fact(cluster, "controlPlaneEndpoint") == nil:
		return await, nil
	case managed == nil:
		return register, join.CheckName(key.Name)
	}
	return deliver, nil
}

// labelsOf lets the policy's own labels beat those that the Cluster's author chose.
func labelsOf(policy *fleet.JoinPolicy, cluster *unstructured.Unstructured) map[string]string {
	labels := map[string]string{}
	for _, key := range policy.Spec.CopyLabels {
		if value, present := cluster.GetLabels()[key]; present {
			labels[key] = value
		}
	}
	maps.Copy(labels, policy.Spec.Labels)
	return labels
}
