package admission

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// completeCluster fills in what the hub would otherwise need further writes for.
func completeCluster(c clusterChange, leaseDuration time.Duration, now metav1.Time) *clusterv1.ManagedCluster {
	cluster := c.after.DeepCopy()
	metav1.SetMetaDataLabel(&cluster.ObjectMeta, clusterv1beta2.ClusterSetLabel, setOf(cluster))
	var earlier []clusterv1.Taint
	if c.before != nil {
		earlier = c.before.Spec.Taints
	} else {
		controllerutil.AddFinalizer(cluster, clusterv1.ManagedClusterFinalizer)
		unreachable := clusterv1.Taint{Key: clusterv1.ManagedClusterTaintUnreachable, Effect: clusterv1.TaintEffectNoSelect}
		if sameTaint(cluster.Spec.Taints, unreachable) == nil {
			cluster.Spec.Taints = append(cluster.Spec.Taints, unreachable)
		}
		if c.by.FromSpoke() {
			cluster.Spec.LeaseDurationSeconds = int32(leaseDuration.Seconds())
		}
	}
	for i := range cluster.Spec.Taints {
		taint := &cluster.Spec.Taints[i]
		taint.TimeAdded = now
		if known := sameTaint(earlier, *taint); known != nil && !known.TimeAdded.IsZero() {
			taint.TimeAdded = known.TimeAdded
		}
	}
	return cluster
}
