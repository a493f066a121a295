package bundle

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/placement"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/staging"
)

type fleetReconciler struct {
	resolver
	placements *placement.Service
	verdicts   *staging.Verdicts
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

	now, h := r.hub.Clock.Now(), staging.HistoryOf(bundle)
	if bundle.Spec.Rollback == fleet.RollbackAutomatic {
		h.Automatic()
	}
	staging.Decide([]*staging.Scope{&f.scope}, h, now)
	// A rejection is stored before any cluster returns, or a restart would send it forward again.
	if bundle.DeletionTimestamp == nil {
		err := write.Change(ctx, r.hub, bundle, func() {
			h.Store(&bundle.ObjectMeta)
			controllerutil.AddFinalizer(bundle, fleet.FinalizerBundle)
		})
		if err != nil {
			return ctrl.Result{}, err
		}
	}
	lull, err := r.judge(ctx, bundle, f, h)
	if err != nil {
		return ctrl.Result{}, err
	}
	leaveIn := r.settleLeaving(key, f, now)
	err = r.write(ctx, key, f.clusters, now)
	if !gone {
		err = errors.Join(err, r.report(ctx, bundle, f, h))
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	// A deletion cannot be taken back, so the Bundle must be gone before it can be applied again. Its add-ons remember the wait.
	if !gone && bundle.DeletionTimestamp != nil && lull == 0 && f.waits() {
		return ctrl.Result{}, write.Change(ctx, r.hub, bundle, func() { controllerutil.RemoveFinalizer(bundle, fleet.FinalizerBundle) })
	}
	return ctrl.Result{RequeueAfter: timing.Sooner(timing.Sooner(lull, leaveIn), f.scope.Plan.RecheckIn)}, nil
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

func (r *fleetReconciler) report(ctx context.Context, bundle *fleet.Bundle, f *following, h *staging.History) error {
	var addOns []*addonv1beta1.ManagedClusterAddOn
	for _, c := range f.clusters {
		addOns = append(addOns, c.addOns...)
	}
	waits, err := r.waitsOn(ctx, addOns)
	if err != nil {
		return err
	}
	status := f.status(bundle, h)
	alarms := control.NewAlarms(bundle.Status.Conditions, status.Conditions, func(c metav1.Condition) bool {
		return c.Type == fleet.ConditionStalled && (c.Reason == summary.RolloutHalted || c.Reason == summary.RolledBack)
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
	r.verdicts.Publish(key, nil)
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
		errs = append(errs, r.release(ctx, addOn, adopter, membership.Of(addOn).Orphan))
	}
	if err := errors.Join(errs...); err != nil || bundle == nil {
		return err
	}
	return write.Change(ctx, r.hub, bundle, func() { controllerutil.RemoveFinalizer(bundle, fleet.FinalizerBundle) })
}

// write makes and annotates the ClusterBundles, and then says why the others wait.
func (r *fleetReconciler) write(ctx context.Context, key client.ObjectKey, clusters []*cluster, now time.Time) error {
	kept := map[string]bool{}
	for _, c := range clusters {
		if c.Next == nil || c.Next != c.Desired || kept[c.Next.ID()] {
			continue
		}
		p := planOf(c.Next)
		for _, member := range p.Members {
			if needed := p.revisionOf(member.Name); needed != nil && needed.Stored {
				if err := r.store.Reserve(ctx, member.Name, needed); err != nil {
					return err
				}
			}
		}
		kept[c.Next.ID()] = true
	}

	err := removal.Each(clusters, func(c *cluster) error {
		return errors.Join(r.markAddOns(ctx, key, c), r.writeCluster(ctx, key, c, now))
	})
	verdicts := map[string]staging.Verdict{}
	for _, c := range clusters {
		verdict := staging.VerdictOn(&c.Member, c.object)
		verdict.Fates = c.fates()
		verdicts[c.Cluster.Name] = verdict
	}
	r.verdicts.Publish(key, verdicts)
	return err
}

func (r *fleetReconciler) writeCluster(ctx context.Context, key client.ObjectKey, c *cluster, now time.Time) error {
	want := metav1.ObjectMeta{Annotations: maps.Clone(c.object.Annotations)}
	membership.Own(&want, key)
	c.Annotate(&want, c.selected, now)
	delete(want.Annotations, fleet.AnnotationLeaving)
	if c.leaving {
		want.Annotations[fleet.AnnotationLeaving] = "true"
	}
	if maps.Equal(want.Annotations, c.object.Annotations) {
		return nil
	}
	c.object = c.object.DeepCopy()
	if c.object.UID != "" {
		return write.Change(ctx, r.hub, c.object, func() { c.object.Annotations = want.Annotations })
	}
	c.object.Annotations = want.Annotations
	if err := r.hub.Create(ctx, c.object); apierrors.IsAlreadyExists(err) {
		return control.ErrOvertaken
	} else if err != nil {
		return fmt.Errorf("bring the bundle to cluster %q: %w", c.Cluster.Name, err)
	}
	return nil
}
