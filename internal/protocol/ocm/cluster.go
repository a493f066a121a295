package ocm

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
)

// MissedPeriods is how many heartbeats a cluster may miss before it is lost.
const MissedPeriods = 3

// LeasePeriod is the time between two of a cluster's heartbeats.
func LeasePeriod(cluster *clusterv1.ManagedCluster) time.Duration {
	if cluster.Spec.LeaseDurationSeconds <= 0 {
		return time.Minute
	}
	return time.Duration(cluster.Spec.LeaseDurationSeconds) * time.Second
}

// Lost reports whether the hub has given up on hearing from the cluster.
func Lost(cluster *clusterv1.ManagedCluster) bool {
	return meta.IsStatusConditionPresentAndEqual(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable, metav1.ConditionUnknown)
}

// Available reports whether the cluster's agent is heard and calls it healthy.
func Available(cluster *clusterv1.ManagedCluster) bool {
	return meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable)
}

// HasNamespace reports whether the hub accepts the cluster, and has made its namespace.
func HasNamespace(cluster *clusterv1.ManagedCluster) bool {
	return cluster.Spec.HubAcceptsClient && meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionHubAccepted)
}

// SetClusterConditions leaves the generation out of those that are true. Each taint raises it, and they would
// have to be written again by hub and agent alike, or "kubectl wait" would pass them over.
func SetClusterConditions(cluster *clusterv1.ManagedCluster, conditions ...metav1.Condition) {
	for _, c := range conditions {
		if c.Status != metav1.ConditionTrue {
			c.ObservedGeneration = cluster.Generation
		}
		meta.SetStatusCondition(&cluster.Status.Conditions, c)
	}
}

// ClockInStep is the condition of a cluster whose clock agrees with the hub's.
func ClockInStep() metav1.Condition {
	return metav1.Condition{
		Type: clusterv1.ManagedClusterConditionClockSynced, Status: metav1.ConditionTrue,
		Reason: "ManagedClusterClockSynced", Message: "the agent's clock is in step with the hub's",
	}
}
