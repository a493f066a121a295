// Package workttl deletes a ManifestWork when its ttlSecondsAfterFinished has passed.
package workttl

import (
	"context"
	"math"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// SetUp adds the controller.
func SetUp(hub *control.Hub) error {
	expires := predicate.NewPredicateFuncs(func(object client.Object) bool {
		work, ok := object.(*workv1.ManifestWork)
		return ok && !expiry(work).IsZero()
	})
	return hub.Controller("workttl").
		For(&workv1.ManifestWork{}, builder.WithPredicates(expires)).
		Complete(control.Quietly(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			work, err := control.Find[workv1.ManifestWork](ctx, hub, request.Namespace, request.Name)
			if work == nil || expiry(work).IsZero() {
				return ctrl.Result{}, err
			}
			if left := expiry(work).Sub(hub.Clock.Now()); left > 0 {
				return ctrl.Result{RequeueAfter: left}, nil
			}
			// The version guards against an edit that made the work incomplete again.
			return ctrl.Result{}, write.RemoveUnchanged(ctx, hub, work, "it is complete, and its time to live is over")
		}))
}

// expiry is zero for a work that stays.
func expiry(work *workv1.ManifestWork) time.Time {
	_, ofReplicaSet := work.Labels[workv1alpha1.ManifestWorkReplicaSetControllerNameLabelKey]
	complete := condition.Current(work.Status.Conditions, workv1.WorkComplete, work.Generation)
	options := work.Spec.DeleteOption
	if ofReplicaSet || work.DeletionTimestamp != nil || options == nil || options.TTLSecondsAfterFinished == nil ||
		complete == nil || complete.Status != metav1.ConditionTrue || !condition.CurrentlyTrue(work.Status.Conditions, workv1.WorkApplied, work.Generation) {
		return time.Time{}
	}
	return complete.LastTransitionTime.Add(time.Duration(min(*options.TTLSecondsAfterFinished, math.MaxInt32)) * time.Second)
}
