// Package liveness marks the clusters that have gone silent. It only sets conditions and taints, so silence removes nothing.
package liveness

import (
	"context"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/cluster/silence"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

type reconciler struct {
	hub        *control.Hub
	heartbeats *silence.Listener
	addOnGrace time.Duration
}

// SetUp adds the lifecycle controller. Add-ons turn Unknown addOnGrace after their cluster.
func SetUp(hub *control.Hub, addOnGrace time.Duration) error {
	r := reconciler{hub: hub, heartbeats: silence.NewListener(), addOnGrace: addOnGrace}
	// A new add-on of a lost cluster, or one whose own manager calls it available, needs marking too.
	unmarked := wake.WhenChanged(func(before, after *addonv1beta1.ManagedClusterAddOn) bool { return marked(before) && !marked(after) })
	return hub.Controller("lifecycle").
		For(&clusterv1.ManagedCluster{}, wake.WhenChanged(r.clusterChanged)).
		Watches(&coordinationv1.Lease{}, handler.Funcs{UpdateFunc: r.leaseChanged}).
		Watches(&addonv1beta1.ManagedClusterAddOn{}, wake.NamespaceCluster(), unmarked).
		Complete(control.Quietly(r.reconcile))
}

// clusterChanged counts a return from Unknown as a heartbeat: the Lease that came before it may reach the cache later.
func (r reconciler) clusterChanged(before, after *clusterv1.ManagedCluster) bool {
	if ocm.Lost(before) && !ocm.Lost(after) || before.Spec.LeaseDurationSeconds > after.Spec.LeaseDurationSeconds {
		r.heartbeats.NoteAlive(after.Name, r.hub.Clock.Now())
	}
	return true
}

// leaseChanged costs a map entry per heartbeat; the cluster is looked at when its timer runs out.
func (r reconciler) leaseChanged(_ context.Context, e event.UpdateEvent, queue wake.Queue) {
	before, _ := e.ObjectOld.(*coordinationv1.Lease)
	lease, _ := e.ObjectNew.(*coordinationv1.Lease)
	if lease.Spec.RenewTime == nil || lease.Spec.RenewTime.Equal(before.Spec.RenewTime) {
		return
	}
	now := r.hub.Clock.Now()
	switch {
	case lease.Namespace == ocm.HubNamespace && lease.Name == layout.Hub:
		r.heartbeats.NotePulse(now)
	case lease.Name == ocm.ClusterLease && r.heartbeats.NoteHeartbeat(lease.Namespace, lease.Spec.RenewTime.Time, now):
		queue.Add(ctrl.Request{NamespacedName: client.ObjectKey{Name: lease.Namespace}})
	}
}

func (r reconciler) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	cluster, err := control.Find[clusterv1.ManagedCluster](ctx, r.hub, "", request.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	if cluster == nil || !expected(cluster) {
		r.heartbeats.Forget(request.Name)
		return ctrl.Result{}, nil
	}
	now := r.hub.Clock.Now()
	period := ocm.LeasePeriod(cluster)
	grace := ocm.MissedPeriods * period
	heard, skew := r.heartbeats.Hearing(cluster.Name, now)
	ofCluster := silence.Judge(heard, period, grace, now)
	ofAddOns := silence.Judge(heard, period, grace+r.addOnGrace, now)

	var conditions []metav1.Condition
	if ofCluster.Silent {
		conditions = append(conditions, lostCondition(grace))
	}
	// Our agent's first report says so itself if its clock is right.
	if skew != nil &&
		(silence.ClockStateOf(*skew) != silence.InSync || meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable) != nil) {
		conditions = append(conditions, clockCondition(*skew))
	}
	alarms := control.NewAlarms(cluster.Status.Conditions, conditions, func(c metav1.Condition) bool { return c.Status != metav1.ConditionTrue })
	if err := write.Status(ctx, r.hub, cluster, func() { ocm.SetClusterConditions(cluster, conditions...) }); err != nil {
		return ctrl.Result{}, err
	}
	r.hub.Raise(cluster, alarms)

	if ofAddOns.Silent {
		return ctrl.Result{}, r.markAddOns(ctx, cluster.Name, lostCondition(grace))
	}
	return ctrl.Result{RequeueAfter: timing.Sooner(ofCluster.RecheckIn, ofAddOns.RecheckIn)}, nil
}

// expected reports whether the cluster is or ever was meant to send heartbeats.
func expected(cluster *clusterv1.ManagedCluster) bool {
	return cluster.Spec.HubAcceptsClient || meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable) != nil
}

func marked(addOn *addonv1beta1.ManagedClusterAddOn) bool {
	available := meta.FindStatusCondition(addOn.Status.Conditions, addonv1beta1.ManagedClusterAddOnConditionAvailable)
	return available != nil && available.Reason == reasonLost
}

func (r reconciler) markAddOns(ctx context.Context, cluster string, lost metav1.Condition) error {
	var addOns addonv1beta1.ManagedClusterAddOnList
	if err := r.hub.List(ctx, &addOns, client.InNamespace(cluster)); err != nil {
		return fmt.Errorf("list the add-ons of cluster %q: %w", cluster, err)
	}
	lost.Type = addonv1beta1.ManagedClusterAddOnConditionAvailable
	for i := range addOns.Items {
		addOn := &addOns.Items[i]
		if err := write.Status(ctx, r.hub, addOn, func() { condition.Set(&addOn.Status.Conditions, addOn.Generation, lost) }); err != nil {
			return err
		}
	}
	return nil
}
