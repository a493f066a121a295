// Package sealing pins the key that each cluster's Secrets are sealed for.
//
// The first key that an agent offers is pinned. Another takes its place only after "espalier rekey".
package sealing

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/seal"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

type reconciler struct {
	hub *control.Hub
}

// SetUp adds the controller.
func SetUp(hub *control.Hub) error {
	return hub.Controller("sealing").For(&clusterv1.ManagedCluster{}).Complete(control.Quietly(reconciler{hub}.reconcile))
}

func (r reconciler) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	cluster, err := control.Find[clusterv1.ManagedCluster](ctx, r.hub, "", request.Name)
	if cluster == nil || !cluster.Spec.HubAcceptsClient {
		return ctrl.Result{}, err
	}
	trust := seal.TrustOf(cluster)
	if trust.Pin != "" {
		return ctrl.Result{}, control.Change(ctx, r.hub, cluster, func() {
			metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, fleet.AnnotationSealingKey, trust.Pin)
			delete(cluster.Annotations, fleet.AnnotationRekey)
		})
	}
	if !trust.Mismatch() {
		return ctrl.Result{}, control.ChangeStatus(ctx, r.hub, cluster, func() { meta.RemoveStatusCondition(&cluster.Status.Conditions, fleet.ConditionSealingKeyTrusted) })
	}
	doubt := []metav1.Condition{kube.False(fleet.ConditionSealingKeyTrusted, "KeyChanged", fmt.Sprintf(
		`its agent offers the sealing key %s, and Secrets are still sealed for %s: if the agent has lost that key, run "espalier rekey %s"`, trust.Offered.ID(), trust.Pinned.ID(), cluster.Name))}
	alarms := control.NewAlarms(cluster.Status.Conditions, doubt, func(metav1.Condition) bool { return true })
	if err := control.ChangeStatus(ctx, r.hub, cluster, func() { kube.SetConditions(&cluster.Status.Conditions, cluster.Generation, doubt...) }); err != nil {
		return ctrl.Result{}, err
	}
	r.hub.Raise(cluster, alarms)
	return ctrl.Result{}, nil
}
