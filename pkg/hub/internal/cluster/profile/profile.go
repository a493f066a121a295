package profile

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	inventory "sigs.k8s.io/cluster-inventory-api/apis/v1alpha1"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// ours is false of another manager's profile, which is never touched.
func ours(profile *inventory.ClusterProfile) bool {
	return profile.Spec.ClusterManager.Name == ocm.ClusterManagerName
}

func newProfile(namespace string, cluster *clusterv1.ManagedCluster) *inventory.ClusterProfile {
	profile := &inventory.ClusterProfile{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: cluster.Name},
		Spec:       inventory.ClusterProfileSpec{DisplayName: cluster.Name, ClusterManager: inventory.ClusterManager{Name: ocm.ClusterManagerName}},
	}
	setLabels(profile, cluster)
	return profile
}

func setLabels(profile *inventory.ClusterProfile, cluster *clusterv1.ManagedCluster) {
	metav1.SetMetaDataLabel(&profile.ObjectMeta, inventory.LabelClusterManagerKey, ocm.ClusterManagerName)
	metav1.SetMetaDataLabel(&profile.ObjectMeta, inventory.LabelClusterSetKey, cluster.Labels[clusterv1beta2.ClusterSetLabel])
	metav1.SetMetaDataLabel(&profile.ObjectMeta, clusterv1.ClusterNameLabelKey, cluster.Name)
}

// setStatus leaves the access providers and any further conditions to those who write them. It writes no time of observation, which would never rest.
func setStatus(status *inventory.ClusterProfileStatus, cluster *clusterv1.ManagedCluster) {
	status.Version.Kubernetes = cluster.Status.Version.Kubernetes
	status.Properties = nil
	for _, claim := range cluster.Status.ClusterClaims {
		status.Properties = append(status.Properties, inventory.Property{Name: claim.Name, Value: claim.Value})
	}
	for _, copied := range []struct{ from, to string }{
		{clusterv1.ManagedClusterConditionAvailable, inventory.ClusterConditionControlPlaneHealthy},
		{clusterv1.ManagedClusterConditionJoined, "Joined"},
	} {
		if c := meta.FindStatusCondition(cluster.Status.Conditions, copied.from); c != nil {
			meta.SetStatusCondition(&status.Conditions, metav1.Condition{
				Type: copied.to, Status: c.Status, Reason: c.Reason, Message: c.Message, LastTransitionTime: c.LastTransitionTime,
			})
		}
	}
}
