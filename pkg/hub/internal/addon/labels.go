package addon

import (
	"context"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

const featurePrefix = "feature.open-cluster-management.io/addon-"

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
	return ctrl.Result{}, control.Change(ctx, r.hub, cluster, func() {
		maps.DeleteFunc(cluster.Labels, func(key, _ string) bool { return strings.HasPrefix(key, featurePrefix) })
		for _, addOn := range addOns.Items {
			health := "unreachable"
			if meta.IsStatusConditionTrue(addOn.Status.Conditions, available) {
				health = "available"
			} else if meta.IsStatusConditionFalse(addOn.Status.Conditions, available) {
				health = "unhealthy"
			}
			if key := featurePrefix + addOn.Name; addOn.DeletionTimestamp == nil && len(validation.IsQualifiedName(key)) == 0 {
				metav1.SetMetaDataLabel(&cluster.ObjectMeta, key, health)
			}
		}
	})
}
