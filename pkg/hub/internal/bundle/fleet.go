package bundle

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/membership"
	"github.com/espalier-fleet/espalier/internal/overview"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/placement"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/staging"
)

type fleetReconciler struct {
	resolver
	placements *placement.Service
	verdicts   *staging.Verdicts
	absences   placement.Absences
}

func (r *fleetReconciler) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	key := request.NamespacedName
	bundle, err := control.Find[fleet.Bundle](ctx, r.hub, key.Namespace, key.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	if bundle == nil || bundle.DeletionTimestamp != nil && bundle.Annotations[fleet.AnnotationAbandon] == "true" {
		return ctrl.Result{}, r.letGo(ctx, key, bundle)
	}
	f, err := r.gather(ctx, bundle)
	if err != nil {
		return ctrl.Result{}, err
	}
	if bundle.DeletionTimestamp != nil && len(f.clusters) == 0 {
		return ctrl.Result{}, r.letGo(ctx, key, bundle)
	}

	now, h := r.hub.Clock.Now(), staging.HistoryOf(bundle)
	if bundle.Spec.Rollback == fleet.RollbackAutomatic {
		h.Automatic()
	}
	staging.Decide([]*staging.Scope{&f.scope}, h, now)
	// A rejection is stored before any cluster returns, or a restart would send it forward again.
	if err := control.Change(ctx, r.hub, bundle, func() {
		if h.Store(&bundle.ObjectMeta); bundle.DeletionTimestamp == nil {
			controllerutil.AddFinalizer(bundle, fleet.FinalizerBundle)
		}
	}); err != nil {
		return ctrl.Result{}, err
	}
	confirmed, recheckIn := r.absences.Confirm(key.String(), f.unwanted, now)
	for _, c := range f.clusters {
		c.leaving = c.leaving || slices.Contains(confirmed, c.Cluster.Name)
	}
	writeErr := r.write(ctx, key, f.clusters, now)

	status := f.status(bundle, h)
	alarms := control.NewAlarms(bundle.Status.Conditions, status.Conditions, func(c metav1.Condition) bool {
		return c.Type == fleet.ConditionStalled && (c.Reason == overview.RolloutHalted || c.Reason == overview.RolledBack)
	})
	if err := errors.Join(writeErr, control.ChangeStatus(ctx, r.hub, bundle, func() { bundle.Status = status })); err != nil {
		return ctrl.Result{}, err
	}
	r.hub.Raise(bundle, alarms)
	return ctrl.Result{RequeueAfter: kube.Sooner(recheckIn, f.scope.Plan.RecheckIn)}, nil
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
		errs = append(errs, r.release(ctx, addOns[i].DeepCopy(), membership.Anyone, membership.Of(&addOns[i]).Orphan))
	}
	if err := errors.Join(errs...); err != nil || bundle == nil {
		return err
	}
	return control.Change(ctx, r.hub, bundle, func() { controllerutil.RemoveFinalizer(bundle, fleet.FinalizerBundle) })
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

	var writing errgroup.Group
	const atOnce = 8
	writing.SetLimit(atOnce)
	for _, c := range clusters {
		writing.Go(func() error { return r.writeCluster(ctx, key, c, now) })
	}
	err := writing.Wait()
	verdicts := map[string]staging.Verdict{}
	for _, c := range clusters {
		verdicts[c.Cluster.Name] = staging.VerdictOn(&c.Member, c.object)
	}
	r.verdicts.Publish(key, verdicts)
	return err
}

func (r *fleetReconciler) writeCluster(ctx context.Context, key client.ObjectKey, c *cluster, now time.Time) error {
	want := metav1.ObjectMeta{Annotations: maps.Clone(c.object.Annotations)}
	membership.Own(&want, key)
	c.Annotate(&want, c.selected, now)
	if delete(want.Annotations, fleet.AnnotationLeaving); c.leaving {
		want.Annotations[fleet.AnnotationLeaving] = "true"
	}
	if maps.Equal(want.Annotations, c.object.Annotations) {
		return nil
	}
	c.object = c.object.DeepCopy()
	if c.object.UID != "" {
		return control.Change(ctx, r.hub, c.object, func() { c.object.Annotations = want.Annotations })
	}
	c.object.Annotations = want.Annotations
	if err := r.hub.Create(ctx, c.object); apierrors.IsAlreadyExists(err) {
		return control.ErrOvertaken
	} else if err != nil {
		return fmt.Errorf("bring the bundle to cluster %q: %w", c.Cluster.Name, err)
	}
	return nil
}
