// Package cluster gives an accepted cluster its namespace, rights and lease,
// and takes them away again when it is denied or detached.
//
// It decides from a cluster's spec and annotations, never from its status,
// which the agent can write.
package cluster

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/ocm"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/clusterset"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

type reconciler struct {
	hub *control.Hub
}

// SetUp adds the cluster controller.
func SetUp(hub *control.Hub) error {
	r := reconciler{hub}
	everyCluster := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request {
		return hub.Requests(ctx, &clusterv1.ManagedClusterList{})
	})
	notHeartbeats := control.WhenChanged(func(_, _ *coordinationv1.Lease) bool { return false })
	return hub.Controller("cluster").
		For(&clusterv1.ManagedCluster{}).
		Watches(&corev1.Namespace{}, control.LabelledCluster()).
		Watches(&rbacv1.ClusterRole{}, control.LabelledCluster()).
		Watches(&rbacv1.ClusterRoleBinding{}, control.LabelledCluster()).
		Watches(&rbacv1.RoleBinding{}, control.LabelledCluster()).
		Watches(&coordinationv1.Lease{}, control.LabelledCluster(), notHeartbeats).
		Watches(&addonv1beta1.ManagedClusterAddOn{}, handler.EnqueueRequestsFromMapFunc(r.leavingCluster)).
		Watches(&workv1.ManifestWork{}, handler.EnqueueRequestsFromMapFunc(r.leavingCluster)).
		Watches(&clusterv1beta2.ManagedClusterSet{}, everyCluster, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Complete(control.Quietly(r.reconcile))
}

func (r reconciler) leavingCluster(ctx context.Context, content client.Object) []ctrl.Request {
	var cluster clusterv1.ManagedCluster
	err := r.hub.Cache.Get(ctx, client.ObjectKey{Name: content.GetNamespace()}, &cluster, client.UnsafeDisableDeepCopy)
	if err != nil || cluster.DeletionTimestamp == nil {
		return nil
	}
	return control.Request("", cluster.Name)
}

func (r reconciler) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	cluster, err := control.Find[clusterv1.ManagedCluster](ctx, r.hub, "", request.Name)
	switch {
	case err != nil:
		return ctrl.Result{}, err
	case cluster == nil:
		// Someone may have removed the finalizer, or the cluster went while no hub ran.
		return ctrl.Result{}, r.forget(ctx, request.Name)
	case cluster.DeletionTimestamp != nil:
		return ctrl.Result{}, r.detach(ctx, cluster)
	}

	if err := control.Change(ctx, r.hub, cluster, func() {
		controllerutil.AddFinalizer(cluster, clusterv1.ManagedClusterFinalizer)
		if cluster.Labels[clusterv1beta2.ClusterSetLabel] == "" {
			metav1.SetMetaDataLabel(&cluster.ObjectMeta, clusterv1beta2.ClusterSetLabel, ocm.DefaultSet)
		}
	}); err != nil {
		return ctrl.Result{}, err
	}
	acceptance, err := r.settleAccess(ctx, cluster)
	if err != nil {
		return ctrl.Result{}, err
	}
	var sets clusterv1beta2.ManagedClusterSetList
	if err := r.hub.Cache.List(ctx, &sets, client.UnsafeDisableDeepCopy); err != nil {
		return ctrl.Result{}, err
	}

	var result ctrl.Result
	if failed := meta.FindStatusCondition(acceptance, clusterv1.ManagedClusterConditionHubAccepted); failed != nil && failed.Reason == reasonError {
		result.RequeueAfter = 10 * time.Second // An unlabelled namespace is not watched.
	}
	return result, control.ChangeStatus(ctx, r.hub, cluster, func() {
		kube.SetConditions(&cluster.Status.Conditions, cluster.Generation, acceptance...)
		if cluster.Spec.HubAcceptsClient {
			cluster.Status.ManagedNamespaces = clusterset.ManagedNamespaces(cluster, sets.Items)
		}
	})
}

const reasonError = "Error"

// settleAccess returns the acceptance condition, or none for a cluster that still waits for a decision.
func (r reconciler) settleAccess(ctx context.Context, cluster *clusterv1.ManagedCluster) ([]metav1.Condition, error) {
	const accepted = clusterv1.ManagedClusterConditionHubAccepted
	if cluster.Spec.HubAcceptsClient {
		obstacle, err := r.ensureNamespace(ctx, cluster.Name)
		if err != nil {
			return nil, err
		}
		if obstacle != "" {
			return []metav1.Condition{kube.False(accepted, reasonError, obstacle)}, nil
		}
		return []metav1.Condition{kube.True(accepted, "HubClusterAdminAccepted", "the hub accepts this cluster")}, r.grant(ctx, cluster)
	}

	hadAccess, err := r.restrict(ctx, cluster.Name)
	if err != nil || !hadAccess && cluster.Annotations[fleet.AnnotationDenied] == "" {
		return nil, err
	}
	message := "the hub denies this cluster, whose workloads stay as they are: undo that with \"espalier accept " + cluster.Name + "\""
	return []metav1.Condition{kube.False(accepted, "HubClusterAdminDenied", message)}, nil
}
