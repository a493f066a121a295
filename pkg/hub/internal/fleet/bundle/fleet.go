package bundle

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/driver"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/placement"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
)

type fleetReconciler struct {
	resolver
	placements *placement.Service
	driver     *driver.Driver
	lulls      removal.Lulls
	// tombstones has the key of each deleted Bundle whose add-ons still wait, for a successor may yet appear.
	tombstones sync.Map
}

func (r *fleetReconciler) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	key := request.NamespacedName
	bundle, err := control.Find[fleet.Bundle](ctx, r.hub, key.Namespace, key.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	follows, err := r.stillFollows(ctx, key, bundle)
	if err != nil {
		return ctrl.Result{}, err
	}
	r.tombstones.Delete(key)
	if !follows {
		return ctrl.Result{}, r.letGo(ctx, key, bundle)
	}
	gone := bundle == nil
	if gone {
		bundle = tombstone(key)
		r.tombstones.Store(key, nil)
	}
	f, err := r.gather(ctx, bundle)
	if err != nil {
		return ctrl.Result{}, err
	}
	if !gone && bundle.DeletionTimestamp != nil && len(f.clusters) == 0 {
		return ctrl.Result{}, r.letGo(ctx, key, bundle)
	}

	return r.roll(ctx, bundle, f, gone)
}

// roll takes the bundle's rollout and removals a step further. With gone, the bundle is a tombstone.
func (r *fleetReconciler) roll(ctx context.Context, bundle *fleet.Bundle, f *following, gone bool) (ctrl.Result, error) {
	key := client.ObjectKeyFromObject(bundle)
	now := r.hub.Clock.Now()
	history := rollout.HistoryOf(bundle)
	if bundle.Spec.Rollback == fleet.RollbackAutomatic {
		history.Automatic()
	}
	var settleIn, leaveIn time.Duration
	judged := false
	run := driver.Rollout{
		Owner:    bundle,
		Reported: reportedPhase(bundle),
		History:  history,
		Scopes:   []*rollout.Scope{&f.scope},
		Keep:     r.reserveSnapshots,
		// What would leave a cluster follows from where the rollout takes it, so removals are judged here.
		Record: func(ctx context.Context) error {
			err := r.storeHistory(ctx, bundle, history)
			if err == nil {
				settleIn, err = r.judge(ctx, bundle, f, history)
			}
			judged = err == nil
			if judged {
				leaveIn = r.settleLeaving(key, f, now)
			}
			return err
		},
	}
	if gone {
		run.Reported = rollout.Stuck // A tombstone has no Placement, which is not worth a line in the log.
	}
	for _, c := range f.clusters {
		run.Clusters = append(run.Clusters, clusterWriter{reconciler: r, bundle: key, cluster: c})
	}
	recheckIn, err := r.driver.Drive(ctx, run, now)
	if judged && !gone {
		err = errors.Join(err, r.report(ctx, bundle, f, now))
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	// A deletion cannot be taken back, so the Bundle must be gone before it can be applied again. Its add-ons remember the wait.
	if !gone && bundle.DeletionTimestamp != nil && settleIn == 0 && f.waits() {
		return ctrl.Result{}, write.Change(ctx, r.hub, bundle, func() { controllerutil.RemoveFinalizer(bundle, fleet.FinalizerBundle) })
	}
	return ctrl.Result{RequeueAfter: timing.Sooner(timing.Sooner(settleIn, leaveIn), recheckIn)}, nil
}

func (r *fleetReconciler) storeHistory(ctx context.Context, bundle *fleet.Bundle, history *rollout.History) error {
	if bundle.DeletionTimestamp != nil {
		return nil
	}
	return write.Change(ctx, r.hub, bundle, func() {
		history.Store(bundle)
		controllerutil.AddFinalizer(bundle, fleet.FinalizerBundle)
	})
}

func reportedPhase(bundle *fleet.Bundle) rollout.Phase {
	if ready := meta.FindStatusCondition(bundle.Status.Conditions, fleet.ConditionReady); ready != nil {
		return rollout.Phase(ready.Reason)
	}
	return ""
}

// tombstone stands in for a deleted Bundle whose add-ons still wait.
func tombstone(key client.ObjectKey) *fleet.Bundle {
	return &fleet.Bundle{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, DeletionTimestamp: &metav1.Time{}}}
}

// stillFollows is false if the bundle's add-ons are to be left where they are. bundle is nil if it is gone.
func (r *fleetReconciler) stillFollows(ctx context.Context, key client.ObjectKey, bundle *fleet.Bundle) (bool, error) {
	switch {
	case bundle == nil:
		_, addOns, err := r.owned(ctx, key)
		return slices.ContainsFunc(addOns, func(addOn addonv1beta1.ManagedClusterAddOn) bool { return removal.OwnerWasDeleted(&addOn) }), err
	case bundle.DeletionTimestamp == nil:
		return true, nil
	case removal.Abandoned(bundle):
		return false, nil
	}
	return r.hub.Ordered(ctx, bundle)
}

// settleLeaving lets the bundle leave the clusters that have been ruled out for a while, and returns when to look again.
func (r *fleetReconciler) settleLeaving(key client.ObjectKey, f *following, now time.Time) time.Duration {
	var unwanted []*cluster
	var uids []types.UID
	for _, c := range f.clusters {
		if c.unwanted != "" && !c.leaving {
			unwanted = append(unwanted, c)
			uids = append(uids, c.Cluster.UID)
		}
	}
	left := r.lulls.Left("clusters of "+key.String(), uids, now)
	for _, c := range unwanted {
		c.leaving = left == 0
	}
	return left
}

// waits reports whether the removal of any add-on waits for a person.
func (f *following) waits() bool {
	return slices.ContainsFunc(f.clusters, func(c *cluster) bool { return holds(c.fates()) })
}

func (r *fleetReconciler) report(ctx context.Context, bundle *fleet.Bundle, f *following, now time.Time) error {
	var addOns []*addonv1beta1.ManagedClusterAddOn
	for _, c := range f.clusters {
		addOns = append(addOns, c.addOns...)
	}
	waits, err := r.waitsOn(ctx, addOns)
	if err != nil {
		return err
	}
	status := f.status(bundle, now)
	alarms := control.NewAlarms(bundle.Status.Conditions, status.Conditions, func(c metav1.Condition) bool {
		return c.Type == fleet.ConditionStalled && (c.Reason == string(rollout.Halted) || c.Reason == string(rollout.RolledBack))
	})
	alarms = append(alarms, waits.Report(&status.Conditions, bundle.Generation, confirmTarget(client.ObjectKeyFromObject(bundle)))...)
	if err := write.Status(ctx, r.hub, bundle, func() { bundle.Status = status }); err != nil {
		return err
	}
	r.hub.Raise(bundle, alarms)
	return nil
}

// letGo ends a bundle, which may be gone already, and leaves whatever members it still has where they are.
func (r *fleetReconciler) letGo(ctx context.Context, key client.ObjectKey, bundle *fleet.Bundle) error {
	r.driver.Publish(key, nil)
	objects, addOns, err := r.owned(ctx, key)
	errs := []error{err}
	// The ClusterBundles go first, so that nothing takes the add-ons back.
	for _, object := range objects {
		if owner, _ := membership.Owner(object); owner == key {
			errs = append(errs, r.dissolve(ctx, object.DeepCopy()))
		}
	}
	for i := range addOns {
		addOn := addOns[i].DeepCopy()
		adopter := membership.Anyone
		if membership.Offered(addOn) {
			adopter = membership.Successor
		}
		errs = append(errs, r.release(ctx, addOn, adopter, membership.Stays(addOn)))
	}
	if err := errors.Join(errs...); err != nil || bundle == nil {
		return err
	}
	return write.Change(ctx, r.hub, bundle, func() { controllerutil.RemoveFinalizer(bundle, fleet.FinalizerBundle) })
}
