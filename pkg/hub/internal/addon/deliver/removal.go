package deliver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/renderqueue"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
)

const (
	hookFinalizer = addonv1beta1.AddonPreDeleteHookFinalizer
	// endingHookTimeout keeps a hook that cannot run any more from holding up the end of its cluster.
	endingHookTimeout = 10 * time.Minute
)

func (r reconciler) holdForHooks(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn, hold bool) error {
	return write.Change(ctx, r.hub, addOn, func() {
		if hold {
			controllerutil.AddFinalizer(addOn, hookFinalizer)
		} else {
			controllerutil.RemoveFinalizer(addOn, hookFinalizer)
		}
	})
}

// remove holds a deleted add-on until its pre-delete hooks have succeeded, or until its objects are handed back.
func (r reconciler) remove(ctx context.Context, s subject) (ctrl.Result, error) {
	hooked := s.admitted != nil && s.admitted.Stored && controllerutil.ContainsFinalizer(s.addOn, hookFinalizer)
	keeps := controllerutil.ContainsFinalizer(s.addOn, fleet.FinalizerKeep)
	switch {
	case (hooked || keeps) && removal.Abandoned(s.addOn):
		return ctrl.Result{}, r.handBack(ctx, s, hooked)
	case keeps:
		return ctrl.Result{}, write.Change(ctx, r.hub, s.addOn, func() { controllerutil.RemoveFinalizer(s.addOn, fleet.FinalizerKeep) })
	case !hooked:
		return ctrl.Result{}, nil
	}
	ordered, err := r.ordered(ctx, s)
	if err != nil {
		return ctrl.Result{}, err
	}
	if !ordered {
		return ctrl.Result{}, r.holdForHooks(ctx, s.addOn, false) // Its objects stay, so there is nothing to clean up after.
	}
	return r.awaitHooks(ctx, s)
}

// ordered is false for an add-on that only goes with its namespace, with one of our CRDs, or with a cluster that is detached by force.
func (r reconciler) ordered(ctx context.Context, s subject) (bool, error) {
	ordered, err := r.hub.Ordered(ctx, s.addOn)
	if ordered && s.cluster != nil && s.cluster.DeletionTimestamp != nil {
		if s.cluster.Annotations[fleet.AnnotationForceDetach] == "true" {
			return false, nil // A watch that the agent still has open would show it the hooks.
		}
		return r.hub.Ordered(ctx, s.cluster)
	}
	return ordered, err
}

// handBack lets the add-on go, without its hooks, once its agent knows that the objects stay.
func (r reconciler) handBack(ctx context.Context, s subject, hooked bool) error {
	var pending []string
	for _, work := range s.works {
		if receiptOf(work).Hook.Runs {
			continue // A hook's Job is no part of what the cluster keeps.
		}
		done, err := removal.Release(ctx, r.hub, work)
		if err != nil {
			return err
		}
		if !done {
			pending = append(pending, work.Name)
		}
	}
	if len(pending) > 0 && s.cluster != nil {
		message := "waits for the cluster's agent to let go of the objects in work " + wording.FirstFew(pending, ", ")
		return r.report(ctx, s.addOn, func() {}, condition.True(progressing, fleet.ReasonDeleting, message))
	}
	return write.Change(ctx, r.hub, s.addOn, func() {
		controllerutil.RemoveFinalizer(s.addOn, fleet.FinalizerKeep)
		if hooked {
			controllerutil.RemoveFinalizer(s.addOn, hookFinalizer)
		}
	})
}

func (r reconciler) awaitHooks(ctx context.Context, s subject) (ctrl.Result, error) {
	endingSince, err := r.endingSince(ctx, s)
	if err != nil {
		return ctrl.Result{}, err
	}
	deadline := hookDeadline(s.addOn, s.definition, endingSince)
	var next ctrl.Result
	until := fmt.Sprintf("its removal is held until its hooks succeed, or until the annotation %s=0s skips them", fleet.AnnotationPreDeleteTimeout)
	if !deadline.IsZero() {
		next.RequeueAfter = deadline.Sub(r.hub.Clock.Now())
		until = fmt.Sprintf("its removal is held until %s at the latest", deadline.UTC().Format(time.RFC3339))
	}

	const completed = addonv1beta1.ManagedClusterAddOnHookManifestCompleted
	pending := r.newUpdate(s).runRemovalHooks(ctx)
	fault, err := reason.Split(pending)
	switch {
	case pending == nil:
	case !deadline.IsZero() && next.RequeueAfter <= 0:
		r.hub.Raise(s.addOn, []metav1.Condition{condition.False(completed, "PreDeleteHookTimedOut",
			fmt.Sprintf("the add-on is removed, though its hooks did not succeed in time: %v", pending))})
	case errors.Is(err, renderqueue.ErrQueued):
		return next, nil
	case err != nil:
		return ctrl.Result{}, err
	default:
		return next, r.report(ctx, s.addOn, func() {}, condition.False(completed, "HookManifestIsNotCompleted", until+": "+fault.Message))
	}
	return ctrl.Result{}, r.holdForHooks(ctx, s.addOn, false)
}

// endingSince is zero unless the cluster is being detached, or Cluster API is deleting it.
func (r reconciler) endingSince(ctx context.Context, s subject) (time.Time, error) {
	if s.cluster != nil && s.cluster.DeletionTimestamp != nil {
		return s.cluster.DeletionTimestamp.Time, nil
	}
	bundle, bundled := membership.Owner(s.addOn)
	if !bundled {
		return time.Time{}, nil
	}
	share, err := control.Find[fleet.ClusterBundle](ctx, r.hub.Cache, s.addOn.Namespace, bundle.Name)
	if share == nil || !share.Status.ClusterDeleted {
		return time.Time{}, err
	}
	return s.addOn.DeletionTimestamp.Time, nil
}

// hookDeadline is the earliest that a person has set, or else the one for a cluster that ends. It is zero if there is none.
func hookDeadline(addOn *addonv1beta1.ManagedClusterAddOn, definition *addonv1beta1.ClusterManagementAddOn, endingSince time.Time) time.Time {
	settings := []string{addOn.Annotations[fleet.AnnotationPreDeleteTimeout]}
	if definition != nil {
		settings = append(settings, definition.Annotations[fleet.AnnotationPreDeleteTimeout])
	}
	var timeouts []time.Duration
	for _, setting := range settings {
		// A stored value that is no duration sets no deadline, which deletes nothing.
		if timeout, err := time.ParseDuration(setting); err == nil {
			timeouts = append(timeouts, timeout)
		}
	}
	deleted := addOn.DeletionTimestamp.Time
	switch {
	case len(timeouts) > 0:
		return deleted.Add(slices.Min(timeouts))
	case endingSince.IsZero():
		return time.Time{}
	case endingSince.After(deleted):
		return endingSince.Add(endingHookTimeout)
	}
	return deleted.Add(endingHookTimeout)
}

// deliveredContent is what the works hold, for an upgrade that never arrived has no say in the removal of what runs.
func (u *update) deliveredContent(ctx context.Context) (revision.Content, error) {
	if good := revision.Of(u.addOn, fleet.AnnotationLastGoodRevision); good != nil {
		if slices.ContainsFunc(u.deployed, func(work *workv1.ManifestWork) bool {
			return work.Annotations[workv1.ManifestConfigSpecHashAnnotationKey] == good.Hashes()
		}) {
			u.admitted = good
		}
	}
	return u.Store.Load(ctx, u.addOn.Name, u.admitted)
}

// runRemovalHooks returns nil once they have all succeeded.
func (u *update) runRemovalHooks(ctx context.Context) error {
	if u.cluster == nil {
		return nil
	}
	u.release = deliveredRelease(u.deployed)
	if err := u.runningHook(leaving); err != nil {
		return err
	}
	content, err := u.deliveredContent(ctx)
	if err == nil {
		err = u.prepare(ctx, content)
	}
	if err != nil {
		return err
	}
	// The hooks must not start over if values change meanwhile.
	u.release = deliveredRelease(u.deployed)
	if err := u.render(ctx); err != nil {
		return err
	}
	return u.runSteps(ctx, leaving, u.output.Removal)
}

// withdraw deletes the works of a deleted add-on. Garbage collection would too,
// but it learns of new CRDs only twice a minute.
func (r reconciler) withdraw(ctx context.Context, key client.ObjectKey, works []*workv1.ManifestWork) error {
	// A work that lost its owner was orphaned on purpose.
	works = slices.DeleteFunc(works, func(work *workv1.ManifestWork) bool {
		return receiptOf(work).Input == "" || work.DeletionTimestamp != nil || metav1.GetControllerOf(work) == nil
	})
	if len(works) == 0 {
		return nil
	}
	if addOn, err := control.Find[addonv1beta1.ManagedClusterAddOn](ctx, r.hub.Live, key.Namespace, key.Name); addOn != nil || err != nil {
		return err
	}
	for _, work := range works {
		if err := r.hub.Delete(ctx, work, client.Preconditions{ResourceVersion: &work.ResourceVersion}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("delete work %q: %w", work.Name, err)
		}
	}
	return nil
}
