package addons

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/addon/chartstore"
	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/succession"
)

// successorPatience lets a Placement that came in the same commit be decided. A deletion's time is in whole seconds.
const successorPatience = 2 * time.Second

// inherit makes the Placement the owner of an add-on that a Bundle offers.
func (r *reconciler) inherit(ctx context.Context, cached *addonv1beta1.ManagedClusterAddOn) (*addonv1beta1.ManagedClusterAddOn, error) {
	addOn := cached.DeepCopy()
	persons, err := membership.PersonsConfigs(addOn)
	if err != nil {
		return addOn, err
	}
	return addOn, write.Change(ctx, r.hub, addOn, func() {
		addOn.Spec.Configs = persons
		state.Owner.Write(addOn, state.OwnerPlacement)
		state.Membership.Remove(addOn)
		membership.Offer(&addOn.ObjectMeta, false)
		state.Removal.Write(&addOn.ObjectMeta, nil)
	})
}

// finishHandOvers lets go of the deleted add-ons that were held for a possible successor, and returns when to look again.
func (r *reconciler) finishHandOvers(
	ctx context.Context,
	addOns []*addonv1beta1.ManagedClusterAddOn,
	search *succession.Search,
) (recheckIn time.Duration, err error) {
	for _, addOn := range addOns {
		if addOn.DeletionTimestamp == nil || !controllerutil.ContainsFinalizer(addOn, fleet.FinalizerHandOver) {
			continue
		}
		left, err := r.finishHandOver(ctx, addOn.DeepCopy(), search)
		if err != nil {
			return 0, err
		}
		recheckIn = timing.Sooner(recheckIn, left)
	}
	return recheckIn, nil
}

func (r *reconciler) finishHandOver(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn, search *succession.Search) (time.Duration, error) {
	letGo := func() { controllerutil.RemoveFinalizer(addOn, fleet.FinalizerHandOver) }
	cluster, err := control.Find[clusterv1.ManagedCluster](ctx, r.hub.Cache, "", addOn.Namespace)
	if err != nil {
		return 0, err
	}
	if cluster == nil || cluster.DeletionTimestamp != nil || removal.Abandoned(addOn) {
		return 0, write.Change(ctx, r.hub, addOn, letGo)
	}
	successor, err := search.Of(ctx, addOn, cluster)
	if err != nil {
		return 0, err
	}
	if !successor.Found {
		if left := successorPatience - r.hub.Clock.Since(addOn.DeletionTimestamp.Time); left > 0 && left <= successorPatience {
			return left, nil
		}
		return 0, write.Change(ctx, r.hub, addOn, letGo)
	}
	if err := r.leaveWorks(ctx, addOn, cluster); err != nil {
		return 0, err
	}
	return 0, write.Change(ctx, r.hub, addOn, func() {
		letGo()
		controllerutil.RemoveFinalizer(addOn, addonv1beta1.AddonPreDeleteHookFinalizer)
		controllerutil.RemoveFinalizer(addOn, fleet.FinalizerGardenlet)
	})
}

// leaveWorks makes an add-on's works and generated values outlast it, for the next ManagedClusterAddOn of its name.
func (r *reconciler) leaveWorks(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn, cluster *clusterv1.ManagedCluster) error {
	key := client.ObjectKeyFromObject(addOn)
	works, err := removal.WorksOf(ctx, r.hub, key)
	if err != nil {
		return err
	}
	for _, work := range works {
		if !metav1.IsControlledBy(work, addOn) {
			continue
		}
		if err := write.Change(ctx, r.hub, work, func() { work.OwnerReferences = nil }); err != nil {
			return err
		}
	}
	return chartstore.PassOnGenerated(ctx, r.hub.Live, key, ocm.ClusterOwner(cluster))
}
