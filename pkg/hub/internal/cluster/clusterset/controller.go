package clusterset

import (
	"context"
	"fmt"
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

const (
	autoUpdateAnnotation = clusterv1.GroupName + "/autoupdate"
	// countDelay lets many joins share one count of the fleet.
	countDelay = time.Second
)

var builtIn = map[string]clusterv1beta2.ManagedClusterSelector{
	ocm.DefaultSet: {SelectorType: clusterv1beta2.ExclusiveClusterSetLabel},
	ocm.GlobalSet:  {SelectorType: clusterv1beta2.LabelSelector, LabelSelector: &metav1.LabelSelector{}},
}

type reconciler struct {
	hub *control.Hub
}

// SetUp adds the controllers for sets and bindings.
func SetUp(hub *control.Hub) error {
	r := reconciler{hub}
	relabelled := wake.WhenChanged(func(before, after *clusterv1.ManagedCluster) bool { return !maps.Equal(before.Labels, after.Labels) })
	if err := hub.Controller("clusterset").
		For(&clusterv1beta2.ManagedClusterSet{}, wake.Edited()).
		Watches(&clusterv1beta2.ManagedClusterSet{}, hub.Paced(countDelay, wake.Itself)).
		Watches(&clusterv1.ManagedCluster{}, hub.Paced(countDelay, r.setsOf), relabelled).
		WatchesRawSource(source.Func(func(_ context.Context, queue wake.Queue) error {
			for name := range builtIn {
				queue.Add(ctrl.Request{NamespacedName: client.ObjectKey{Name: name}})
			}
			return nil
		})).
		Complete(control.Quietly(r.reconcileSet)); err != nil {
		return err
	}
	return hub.Controller("clustersetbinding").
		For(&clusterv1beta2.ManagedClusterSetBinding{}).
		Watches(&clusterv1beta2.ManagedClusterSet{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []ctrl.Request {
			return hub.Requests(ctx, &clusterv1beta2.ManagedClusterSetBindingList{})
		}), wake.WhenChanged(func(_, _ *clusterv1beta2.ManagedClusterSet) bool { return false })).
		Complete(control.Quietly(r.reconcileBinding))
}

func (r reconciler) setsOf(ctx context.Context, cluster client.Object) (requests []ctrl.Request) {
	var sets clusterv1beta2.ManagedClusterSetList
	if r.hub.Cache.List(ctx, &sets, client.UnsafeDisableDeepCopy) != nil {
		return nil // Not synced yet; every set is about to be counted anyway.
	}
	for i := range sets.Items {
		if ocm.InSet(&sets.Items[i], cluster) {
			requests = append(requests, wake.Request("", sets.Items[i].Name)...)
		}
	}
	return requests
}

func (r reconciler) reconcileSet(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	if selector, ok := builtIn[request.Name]; ok {
		want := &clusterv1beta2.ManagedClusterSet{ObjectMeta: metav1.ObjectMeta{Name: request.Name}}
		selector.DeepCopyInto(&want.Spec.ClusterSelector)
		if err := write.Ensure(ctx, r.hub, want, func(have *clusterv1beta2.ManagedClusterSet) {
			if have.Annotations[autoUpdateAnnotation] != "false" {
				selector.DeepCopyInto(&have.Spec.ClusterSelector)
			}
		}); err != nil {
			return ctrl.Result{}, err
		}
	}
	set, err := control.Find[clusterv1beta2.ManagedClusterSet](ctx, r.hub, "", request.Name)
	if set == nil {
		return ctrl.Result{}, err
	}
	const empty = clusterv1beta2.ManagedClusterSetConditionEmpty
	observed := condition.True(empty, "NoClusterMatched", "No ManagedCluster selected")
	if selector, err := ocm.SetSelector(set); err != nil {
		observed = condition.True(empty, "NoClusterMatched", "spec.clusterSelector is not valid: "+err.Error())
	} else if members := r.hub.Requests(ctx, &clusterv1.ManagedClusterList{}, client.MatchingLabelsSelector{Selector: selector}); len(members) > 0 {
		observed = condition.False(empty, "ClustersSelected", fmt.Sprintf("%d ManagedClusters selected", len(members)))
	}
	return ctrl.Result{}, write.Status(ctx, r.hub, set, func() { condition.Set(&set.Status.Conditions, set.Generation, observed) })
}

func (r reconciler) reconcileBinding(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	binding, err := control.Find[clusterv1beta2.ManagedClusterSetBinding](ctx, r.hub, request.Namespace, request.Name)
	if binding == nil {
		return ctrl.Result{}, err
	}
	set, err := control.Find[clusterv1beta2.ManagedClusterSet](ctx, r.hub, "", binding.Spec.ClusterSet)
	if err != nil {
		return ctrl.Result{}, err
	}
	const bound = clusterv1beta2.ClusterSetBindingBoundType
	observed := condition.True(bound, "ClusterSetBound", "this namespace can use the set")
	if set == nil {
		observed = condition.False(bound, "ClusterSetNotFound", fmt.Sprintf("ManagedClusterSet %q does not exist: create it", binding.Spec.ClusterSet))
	}
	return ctrl.Result{}, write.Status(ctx, r.hub, binding, func() { condition.Set(&binding.Status.Conditions, binding.Generation, observed) })
}
