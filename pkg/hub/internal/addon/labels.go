package addon

import (
	"context"
	"maps"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/ocm"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// startPatience lets a new add-on come up before it gets a label, so that most are labelled once.
const startPatience = 20 * time.Second

// labelCluster shows each add-on's health as a label of its cluster, for Placements to select on.
func (r reconciler) labelCluster(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	cluster, err := control.Find[clusterv1.ManagedCluster](ctx, r.hub, "", request.Name)
	if cluster == nil || cluster.DeletionTimestamp != nil || meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable) == nil {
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
		key, health := ocm.AddOnLabelPrefix+addOn.Name, ocm.AddOnUnreachable
		if meta.IsStatusConditionTrue(addOn.Status.Conditions, available) {
			health = ocm.AddOnAvailable
		} else if meta.IsStatusConditionFalse(addOn.Status.Conditions, available) {
			health = ocm.AddOnUnhealthy
		}
		switch left := startPatience - r.hub.Clock.Since(addOn.CreationTimestamp.Time).Abs(); {
		case addOn.DeletionTimestamp != nil || len(validation.IsQualifiedName(key)) > 0:
		case health != ocm.AddOnAvailable && before.Labels[key] == "" && left > 0:
			result.RequeueAfter = kube.Sooner(result.RequeueAfter, left)
		default:
			metav1.SetMetaDataLabel(&cluster.ObjectMeta, key, health)
		}
	}
	if maps.Equal(before.Labels, cluster.Labels) {
		return result, nil
	}
	// No lock is needed, for a merge patch touches only these labels.
	return ctrl.Result{}, client.IgnoreNotFound(r.hub.Patch(ctx, cluster, client.MergeFrom(before)))
}
