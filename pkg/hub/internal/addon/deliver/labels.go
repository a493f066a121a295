package deliver

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// startPatience lets a new add-on come up before it gets a label, so that most are labelled once.
const startPatience = 20 * time.Second

// labelCluster shows each add-on's health as a label of its cluster, for Placements to select on.
func (r reconciler) labelCluster(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	cluster, err := control.Find[clusterv1.ManagedCluster](ctx, r.hub, "", request.Name)
	if cluster == nil || cluster.DeletionTimestamp != nil ||
		meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable) == nil {
		return ctrl.Result{}, err
	}
	var addOns addonv1beta1.ManagedClusterAddOnList
	if err := r.hub.Cache.List(ctx, &addOns, client.InNamespace(cluster.Name), client.UnsafeDisableDeepCopy); err != nil {
		return ctrl.Result{}, err
	}
	before := cluster.DeepCopy()
	maps.DeleteFunc(cluster.Labels, func(key, _ string) bool { return strings.HasPrefix(key, ocm.AddOnLabelPrefix) })
	var result ctrl.Result
	for _, addOn := range addOns.Items {
		key := ocm.AddOnLabelPrefix + addOn.Name
		if addOn.DeletionTimestamp != nil || len(validation.IsQualifiedName(key)) > 0 {
			continue
		}
		health := healthLabel(&addOn)
		if starting, left := stillStarting(&addOn, r.hub.Clock.Now()); starting && health != ocm.AddOnAvailable && before.Labels[key] == "" {
			result.RequeueAfter = timing.Sooner(result.RequeueAfter, left)
		} else {
			metav1.SetMetaDataLabel(&cluster.ObjectMeta, key, health)
		}
	}
	if maps.Equal(before.Labels, cluster.Labels) {
		return result, nil
	}
	// No lock is needed, for a merge patch touches only these labels.
	return ctrl.Result{}, client.IgnoreNotFound(r.hub.Patch(ctx, cluster, client.MergeFrom(before)))
}

func healthLabel(addOn *addonv1beta1.ManagedClusterAddOn) string {
	switch {
	case meta.IsStatusConditionTrue(addOn.Status.Conditions, available):
		return ocm.AddOnAvailable
	case meta.IsStatusConditionFalse(addOn.Status.Conditions, available):
		return ocm.AddOnUnhealthy
	}
	return ocm.AddOnUnreachable
}

// stillStarting reports whether an add-on is within startPatience. Its time in the queue of a busy hub
// does not count: that grows with the fleet, and every cluster of a large one would be labelled twice.
func stillStarting(addOn *addonv1beta1.ManagedClusterAddOn, now time.Time) (starting bool, left time.Duration) {
	since := addOn.CreationTimestamp.Time
	if admitted, unreadable := state.AdmittedRevision.ReadOrZero(addOn); admitted.Stored || unreadable != nil {
		if len(addOn.Status.Conditions) == 0 {
			return true, 0 // The first report wakes us.
		}
		since = slices.MinFunc(addOn.Status.Conditions, func(a, b metav1.Condition) int {
			return a.LastTransitionTime.Compare(b.LastTransitionTime.Time)
		}).LastTransitionTime.Time
	}
	left = max(0, startPatience-now.Sub(since).Abs())
	return left > 0, left
}
