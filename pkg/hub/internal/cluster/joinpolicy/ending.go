package joinpolicy

import (
	"context"

	"k8s.io/client-go/tools/cache"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/capi"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

func (r reconciler) setUpEndings() error {
	all := func(ctx context.Context) []ctrl.Request { return r.hub.Requests(ctx, &clusterv1.ManagedClusterList{}) }
	ofItsName := func(_ context.Context, cluster client.Object) []ctrl.Request {
		return wake.Request("", cluster.GetName())
	}
	return r.hub.Controller("clusterending").
		For(&clusterv1.ManagedCluster{}).
		WatchesRawSource(r.clusterAPI.Clusters.Source(ofItsName, all)).
		Complete(control.Quietly(r.followEnding))
}

// followEnding detaches a ManagedCluster that the hub made, once its Cluster was seen being deleted and is gone.
// A Cluster that is merely missing, as after a move, proves nothing.
func (r reconciler) followEnding(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	managed, err := control.Find[clusterv1.ManagedCluster](ctx, r.hub, "", request.Name)
	if managed == nil || !state.MadeFor.On(managed) || r.clusterAPI.Unserved() != nil {
		return ctrl.Result{}, err
	}
	namespace, name, err := cache.SplitMetaNamespaceKey(state.MadeFor.Of(managed))
	if err != nil {
		return ctrl.Result{}, err
	}
	cluster, err := r.clusterAPI.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name})
	ended := state.ClusterEnded.Of(managed)
	switch {
	case err != nil:
	case ended == "" && cluster != nil && capi.Ending(cluster):
		err = write.Change(ctx, r.hub, managed, func() { state.ClusterEnded.Write(managed, string(cluster.GetUID())) })
	case ended != "" && (cluster == nil || string(cluster.GetUID()) != ended):
		// Its agent has gone with its nodes, so the detachment cannot wait for that.
		if err = write.Change(ctx, r.hub, managed, func() { state.ForceDetach.Set(managed) }); err == nil {
			err = write.Remove(ctx, r.hub, managed, "its Cluster was deleted")
		}
	}
	return ctrl.Result{}, err
}
