package liveness

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/cluster/silence"
)

const reasonLost = "ManagedClusterLeaseUpdateStopped"

func clockCondition(skew time.Duration) metav1.Condition {
	const synced = clusterv1.ManagedClusterConditionClockSynced
	if state := silence.ClockStateOf(skew); state != silence.InSync {
		return condition.False(synced, "ManagedClusterClockOutOfSync",
			fmt.Sprintf("the agent's clock is more than %.0f minutes %s the hub's: check time synchronisation on both", silence.MaxSkew.Minutes(), state))
	}
	return ocm.ClockInStep()
}

func lostCondition(grace time.Duration) metav1.Condition {
	return condition.Unknown(clusterv1.ManagedClusterConditionAvailable, reasonLost,
		fmt.Sprintf("no heartbeat for %s: check that the cluster's agent runs, is accepted and can reach the hub", grace))
}

// Taint gives a cluster the taint for its stored health, if it is meant to send heartbeats.
func Taint(cluster *clusterv1.ManagedCluster, now time.Time) {
	if expected(cluster) {
		cluster.Spec.Taints = taints(cluster, now)
	}
}

// taints returns the cluster's taints with the one for its health, and none for another health.
func taints(cluster *clusterv1.ManagedCluster, now time.Time) []clusterv1.Taint {
	want := clusterv1.ManagedClusterTaintUnreachable
	if available := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable); available != nil {
		switch available.Status {
		case metav1.ConditionTrue:
			want = ""
		case metav1.ConditionFalse:
			want = clusterv1.ManagedClusterTaintUnavailable
		case metav1.ConditionUnknown:
		}
	}
	result := slices.DeleteFunc(slices.Clone(cluster.Spec.Taints), func(taint clusterv1.Taint) bool {
		return taint.Key != want && (taint.Key == clusterv1.ManagedClusterTaintUnreachable || taint.Key == clusterv1.ManagedClusterTaintUnavailable)
	})
	if want != "" && !slices.ContainsFunc(result, func(taint clusterv1.Taint) bool { return taint.Key == want }) {
		result = append(result, clusterv1.Taint{Key: want, Effect: clusterv1.TaintEffectNoSelect, TimeAdded: metav1.NewTime(now)})
	}
	return result
}
