// Package clusteraccess gives an accepted cluster its namespace, rights and lease,
// and takes them away again when it is denied or detached.
//
// It decides that from a cluster's spec and annotations, never from its status,
// which the agent can write. Approval, taints and the sealing key are steps of
// the same pass, so that they share its writes and do not race for them.
package clusteraccess

import (
	"cmp"
	"context"
	"slices"
	"strings"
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

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/salvage"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/cluster/approval"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/cluster/clusterset"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/cluster/liveness"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/decision"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

type reconciler struct {
	hub       *control.Hub
	approvals approval.Service
}

// SetUp adds the cluster controller.
func SetUp(ctx context.Context, hub *control.Hub) error {
	approvals, err := approval.SetUp(ctx, hub)
	if err != nil {
		return err
	}
	r := reconciler{hub, approvals}
	everyCluster := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request {
		return hub.Requests(ctx, &clusterv1.ManagedClusterList{})
	})
	notOfAddOns := predicate.NewPredicateFuncs(func(binding client.Object) bool { return strings.HasPrefix(binding.GetName(), ocm.ClusterRoleStem) })
	notHeartbeats := wake.WhenChanged(func(_, _ *coordinationv1.Lease) bool { return false })
	return approvals.Watch(hub.Controller("cluster")).
		For(&clusterv1.ManagedCluster{}).
		Watches(&corev1.Namespace{}, wake.LabelledCluster()).
		Watches(&rbacv1.ClusterRole{}, wake.LabelledCluster()).
		Watches(&rbacv1.ClusterRoleBinding{}, wake.LabelledCluster()).
		Watches(&rbacv1.RoleBinding{}, wake.LabelledCluster(), builder.WithPredicates(notOfAddOns)).
		Watches(&coordinationv1.Lease{}, wake.LabelledCluster(), notHeartbeats).
		Watches(&addonv1beta1.ManagedClusterAddOn{}, handler.EnqueueRequestsFromMapFunc(r.leavingCluster)).
		Watches(&workv1.ManifestWork{}, handler.EnqueueRequestsFromMapFunc(r.leavingCluster)).
		Watches(&clusterv1beta2.ManagedClusterSet{}, everyCluster, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Complete(control.Quietly(r.reconcile))
}

// leavingCluster finds the cluster of an add-on or a work, if the cluster or its namespace is being deleted.
func (r reconciler) leavingCluster(ctx context.Context, content client.Object) []ctrl.Request {
	for _, holder := range []client.Object{&clusterv1.ManagedCluster{}, &corev1.Namespace{}} {
		err := r.hub.Cache.Get(ctx, client.ObjectKey{Name: content.GetNamespace()}, holder, client.UnsafeDisableDeepCopy)
		if err == nil && holder.GetDeletionTimestamp() != nil {
			return wake.Request("", holder.GetName())
		}
	}
	return nil
}

func (r reconciler) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	cluster, err := control.Find[clusterv1.ManagedCluster](ctx, r.hub, "", request.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	if err := r.releaseNamespace(ctx, request.Name); err != nil {
		return ctrl.Result{}, err
	}
	// A fault in answering must not keep a cluster from being cut off.
	requests, approvalErr := r.approvals.Answer(ctx, request.Name, cluster)
	var recheckIn time.Duration
	if cluster == nil {
		recheckIn, err = r.afterCluster(ctx, request.Name)
	} else {
		recheckIn, err = r.settle(ctx, cluster, requests)
	}
	if err := cmp.Or(approvalErr, err); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: timing.Sooner(recheckIn, requests.RecheckIn)}, nil
}

func (r reconciler) settle(ctx context.Context, cluster *clusterv1.ManagedCluster, requests approval.Result) (recheckIn time.Duration, err error) {
	// A taint raises the generation, so this goes before the status.
	if err := write.Change(ctx, r.hub, cluster, func() {
		// Taints are written as a whole list, so one that was not read whole would be spoilt.
		if salvage.Skipped(cluster) == nil {
			liveness.Taint(cluster, r.hub.Clock.Now())
		}
		pinKey(cluster)
		if cluster.DeletionTimestamp != nil {
			return
		}
		controllerutil.AddFinalizer(cluster, clusterv1.ManagedClusterFinalizer)
		if cluster.Labels[clusterv1beta2.ClusterSetLabel] == "" {
			metav1.SetMetaDataLabel(&cluster.ObjectMeta, clusterv1beta2.ClusterSetLabel, ocm.DefaultSet)
		}
	}); err != nil {
		return 0, err
	}
	if cluster.DeletionTimestamp != nil {
		return 0, r.detach(ctx, cluster)
	}
	acceptance, err := r.settleAccess(ctx, cluster)
	if err != nil {
		return 0, err
	}
	const accepted = clusterv1.ManagedClusterConditionHubAccepted
	if c := meta.FindStatusCondition(acceptance, accepted); c != nil && c.Reason == reasonError {
		recheckIn = 10 * time.Second // An unlabelled namespace is not watched.
	} else if requests.Signing && meta.FindStatusCondition(cluster.Status.Conditions, accepted) == nil {
		return time.Second, nil // The agent can do nothing without its certificate, so one write will tell of both.
	}
	return recheckIn, r.report(ctx, cluster, slices.Concat(acceptance, requests.Conditions, keyDoubt(cluster)))
}

func (r reconciler) report(ctx context.Context, cluster *clusterv1.ManagedCluster, conditions []metav1.Condition) error {
	var sets clusterv1beta2.ManagedClusterSetList
	if err := r.hub.Cache.List(ctx, &sets, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	passing := []string{fleet.ConditionIdentityConflict, fleet.ConditionSealingKeyTrusted}
	alarms := control.NewAlarms(cluster.Status.Conditions, conditions, func(c metav1.Condition) bool {
		return slices.Contains(passing, c.Type) || c.Reason == join.ReasonNotIssued
	})
	wasDenied := denial(cluster) != nil
	err := write.Status(ctx, r.hub, cluster, func() {
		for _, kind := range passing {
			stored := meta.FindStatusCondition(cluster.Status.Conditions, kind)
			// A clone is the agent's to report, and to withdraw.
			if stored != nil && stored.Reason != fleet.ReasonClonedAgent && meta.FindStatusCondition(conditions, kind) == nil {
				meta.RemoveStatusCondition(&cluster.Status.Conditions, kind)
			}
		}
		ocm.SetClusterConditions(cluster, conditions...)
		if cluster.Spec.HubAcceptsClient {
			cluster.Status.ManagedNamespaces = clusterset.ManagedNamespaces(cluster, sets.Items)
		}
	})
	if err != nil {
		return err
	}
	r.hub.Raise(cluster, alarms)
	switch denied := denial(cluster); {
	case denied != nil && !wasDenied:
		decision.Log(decision.CutOff, cluster, denied.Message)
	case denied == nil && wasDenied:
		decision.Log(decision.Admitted, cluster, "it was denied, and is accepted again")
	}
	return nil
}

const (
	reasonError  = "Error"
	reasonDenied = "HubClusterAdminDenied"
)

// denial is the condition that says that the cluster is denied, or nil.
func denial(cluster *clusterv1.ManagedCluster) *metav1.Condition {
	accepted := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionHubAccepted)
	if accepted == nil || accepted.Reason != reasonDenied {
		return nil
	}
	return accepted
}

// settleAccess returns the acceptance condition, or none for a cluster that still waits for a decision.
func (r reconciler) settleAccess(ctx context.Context, cluster *clusterv1.ManagedCluster) ([]metav1.Condition, error) {
	const accepted = clusterv1.ManagedClusterConditionHubAccepted
	if cluster.Spec.HubAcceptsClient {
		obstacle, err := r.ensureNamespace(ctx, cluster.Name)
		if err != nil {
			return nil, err
		}
		if obstacle != "" {
			return []metav1.Condition{condition.False(accepted, reasonError, obstacle)}, nil
		}
		return []metav1.Condition{condition.True(accepted, "HubClusterAdminAccepted", "the hub accepts this cluster")}, r.grant(ctx, cluster)
	}

	hadAccess, err := r.restrict(ctx, cluster.Name)
	if err != nil || !hadAccess && !state.Denied.IsSet(cluster) {
		return nil, err
	}
	message := "the hub denies this cluster, whose workloads stay as they are: undo that with \"espalier accept " + cluster.Name + "\""
	return []metav1.Condition{condition.False(accepted, reasonDenied, message)}, nil
}
