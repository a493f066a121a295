package monitoring

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

const actionObserve = "Observe"

func normal(reason, message string) change {
	return change{notice: notice{corev1.EventTypeNormal, actionObserve, reason, message}}
}

func routine(reason, message string) change {
	return change{notice: normal(reason, message).notice, summed: true}
}

func warning(reason, message string) change {
	return change{notice: notice{corev1.EventTypeWarning, actionObserve, reason, message}}
}

func transition(from, to summary.State, detail string) string {
	if detail == "" {
		return fmt.Sprintf("it was %s, and is %s", from, to)
	}
	return fmt.Sprintf("it was %s, and is %s: %s", from, to, detail)
}

// turned returns a condition if it has that status now, and had not before.
func turned(before, after []metav1.Condition, kind string, status metav1.ConditionStatus) *metav1.Condition {
	if meta.IsStatusConditionPresentAndEqual(before, kind, status) || !meta.IsStatusConditionPresentAndEqual(after, kind, status) {
		return nil
	}
	return meta.FindStatusCondition(after, kind)
}

func summaryOf(cluster *clusterv1.ManagedCluster) summary.Cluster {
	return summary.Of(summary.Objects{Clusters: []*clusterv1.ManagedCluster{cluster}}, time.Time{}).Clusters[0]
}

func clusterChange(before, after *clusterv1.ManagedCluster) change {
	if after == nil {
		return normal("Detached", "the cluster is removed from the hub")
	}
	now := summaryOf(after)
	if before == nil {
		return routine(string(now.State), "the cluster is new to the hub")
	}
	if doubt := turned(before.Status.Conditions, after.Status.Conditions, fleet.ConditionWorksInDoubt, metav1.ConditionTrue); doubt != nil {
		return warning(doubt.Reason, doubt.Message)
	}
	was := summaryOf(before).State
	switch failure := turned(before.Status.Conditions, after.Status.Conditions, ocm.ConditionCertificateRotated, metav1.ConditionFalse); {
	case failure != nil:
		return warning(failure.Reason, failure.Message)
	case now.State == was, now.State == summary.Unknown && was == summary.Available: // The cluster's controller raises the loss of a cluster.
		return change{}
	case now.State == summary.Joining:
		return routine(string(now.State), transition(was, now.State, now.Message))
	case now.State == summary.Unavailable:
		return warning(string(now.State), transition(was, now.State, now.Message))
	}
	return normal(string(now.State), transition(was, now.State, now.Message))
}

func addOnChange(before, after *addonv1beta1.ManagedClusterAddOn) change {
	switch {
	case before == nil:
		return routine("Enabled", "the add-on is enabled on this cluster")
	case after == nil:
		return routine("Disabled", "the add-on is disabled on this cluster")
	}
	const available = addonv1beta1.ManagedClusterAddOnConditionAvailable
	was := summary.OfAddOn(before).State
	now := summary.OfAddOn(after)
	old := before.Status.Conditions
	conditions := after.Status.Conditions
	down := turned(old, conditions, available, metav1.ConditionFalse)
	renewal := turned(old, conditions, ocm.ConditionCertificateRotated, metav1.ConditionFalse)
	switch {
	case now.State == summary.Degraded && was != now.State:
		// In the words of the hub's own alarm, so that there is one event whether the hub or another manager found the fault.
		degraded := meta.FindStatusCondition(conditions, addonv1beta1.ManagedClusterAddOnConditionDegraded)
		return warning(degraded.Reason, degraded.Message)
	case down != nil && was == summary.Available && now.State != summary.Removing && reflect.DeepEqual(before.Status.ConfigReferences, after.Status.ConfigReferences):
		return warning(string(summary.Unavailable), transition(was, summary.Unavailable, down.Message))
	case renewal != nil:
		return warning(renewal.Reason, renewal.Message)
	case was == now.State:
		return change{}
	case was == summary.Degraded || now.State == summary.Available && meta.IsStatusConditionFalse(old, available) && hasRun(before):
		// Whoever saw the warning looks for its end, however large the fleet.
		return normal(string(now.State), transition(was, now.State, now.Message))
	}
	return routine(string(now.State), transition(was, now.State, now.Message))
}

// hasRun reports whether the add-on has had its current configs running.
func hasRun(addOn *addonv1beta1.ManagedClusterAddOn) bool {
	references := addOn.Status.ConfigReferences
	return len(references) > 0 && !slices.ContainsFunc(references, func(r addonv1beta1.ConfigReference) bool {
		return !reflect.DeepEqual(r.LastAppliedConfig, r.DesiredConfig)
	})
}

// passedQuarter reports whether a large rollout has passed a further quarter of its clusters, short of the last.
func passedQuarter(before, after, total int) bool {
	return total > fewClusters && after < total && 4*after/total > 4*before/total
}

func rolloutChange(before, after *addonv1beta1.ClusterManagementAddOn) change {
	if before == nil || after == nil {
		return change{}
	}
	was := summary.RolloutOf(before)
	now := summary.RolloutOf(after)
	totals := state.Totals.Of(after)
	switch {
	case was.State == rollout.Progressing && now.State == rollout.Progressing && passedQuarter(was.Updated, now.Updated, now.Total):
		return normal("RolloutProgressing", totals)
	case now.State == was.State || now.State == "":
	case now.State == rollout.Stuck:
		return warning("RolloutStuck", now.Message)
	case now.State == rollout.Progressing:
		return normal("RolloutStarted", "a change is on its way to the add-on's clusters") // The totals may still be the last rollout's.
	case now.State == rollout.Completed:
		return normal("RolloutCompleted", totals)
	}
	return change{} // The add-on's controller raises a halt and a rollback.
}

func bundleChange(before, after *fleet.Bundle) change {
	if before == nil || after == nil {
		return change{}
	}
	old := cmp.Or(meta.FindStatusCondition(before.Status.Conditions, fleet.ConditionReady), &metav1.Condition{})
	ready := meta.FindStatusCondition(after.Status.Conditions, fleet.ConditionReady)
	switch {
	case ready == nil:
	case ready.Reason == old.Reason && !passedQuarter(int(before.Status.Clusters.Ready), int(after.Status.Clusters.Ready), int(after.Status.Clusters.Total)):
	case !meta.IsStatusConditionTrue(after.Status.Conditions, fleet.ConditionStalled):
		return normal(ready.Reason, ready.Message)
	case ready.Reason != old.Reason:
		return warning(ready.Reason, ready.Message) // As the hub's own alarm, if it raises one.
	}
	return change{}
}

func clusterBundleChange(before, after *fleet.ClusterBundle) change {
	if before == nil || after == nil || before.Status.Phase == after.Status.Phase {
		return change{}
	}
	ready := cmp.Or(meta.FindStatusCondition(after.Status.Conditions, fleet.ConditionReady), &metav1.Condition{})
	return routine(string(after.Status.Phase), transition(summary.State(cmp.Or(before.Status.Phase, "new")), summary.State(after.Status.Phase), ready.Message))
}
