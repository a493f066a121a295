package deliver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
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
func (r reconciler) remove(ctx context.Context, t target) (ctrl.Result, error) {
	hooked := t.rendered() && controllerutil.ContainsFinalizer(t.addOn, hookFinalizer)
	keeps := controllerutil.ContainsFinalizer(t.addOn, fleet.FinalizerKeep)
	switch {
	case (hooked || keeps) && removal.Abandoned(t.addOn):
		return ctrl.Result{}, r.handBack(ctx, t, hooked)
	case keeps:
		return ctrl.Result{}, write.Change(ctx, r.hub, t.addOn, func() { controllerutil.RemoveFinalizer(t.addOn, fleet.FinalizerKeep) })
	case !hooked:
		return ctrl.Result{}, nil
	}
	ordered, err := r.ordered(ctx, t)
	if err != nil {
		return ctrl.Result{}, err
	}
	if !ordered {
		return ctrl.Result{}, r.holdForHooks(ctx, t.addOn, false) // Its objects stay, so there is nothing to clean up after.
	}
	return r.awaitHooks(ctx, t)
}

// ordered is false for an add-on that only goes with its namespace, with one of our CRDs, or with a cluster that is detached by force.
func (r reconciler) ordered(ctx context.Context, t target) (bool, error) {
	ordered, err := r.hub.Ordered(ctx, t.addOn)
	if ordered && t.cluster != nil && t.cluster.DeletionTimestamp != nil {
		if state.ForceDetach.IsSet(t.cluster) {
			return false, nil // A watch that the agent still has open would show it the hooks.
		}
		return r.hub.Ordered(ctx, t.cluster)
	}
	return ordered, err
}

// handBack lets the add-on go, without its hooks, once its agent knows that the objects stay.
func (r reconciler) handBack(ctx context.Context, t target, hooked bool) error {
	var pending []string
	for _, work := range t.works.all() {
		if work.receipt.Hook.Runs {
			continue // A hook's Job is no part of what the cluster keeps.
		}
		done, err := removal.Release(ctx, r.hub, work.ManifestWork)
		if err != nil {
			return err
		}
		if !done {
			pending = append(pending, work.Name)
		}
	}
	if len(pending) > 0 && t.cluster != nil {
		message := "waits for the cluster's agent to let go of the objects in work " + wording.FirstFew(pending, ", ")
		return r.report(ctx, t.addOn, conditionsOnly(condition.True(progressing, fleet.ReasonDeleting, message)))
	}
	return write.Change(ctx, r.hub, t.addOn, func() {
		controllerutil.RemoveFinalizer(t.addOn, fleet.FinalizerKeep)
		if hooked {
			controllerutil.RemoveFinalizer(t.addOn, hookFinalizer)
		}
	})
}

func (r reconciler) awaitHooks(ctx context.Context, t target) (ctrl.Result, error) {
	endingSince, err := r.endingSince(ctx, t)
	if err != nil {
		return ctrl.Result{}, err
	}
	deadline := hookDeadline(t.addOn, t.cma, endingSince)
	var next ctrl.Result
	until := fmt.Sprintf("its removal is held until its hooks succeed, or until the annotation %s=0s skips them", state.PreDeleteTimeout.Name)
	if !deadline.IsZero() {
		next.RequeueAfter = deadline.Sub(r.hub.Clock.Now())
		until = fmt.Sprintf("its removal is held until %s at the latest", deadline.UTC().Format(time.RFC3339))
	}

	const completed = addonv1beta1.ManagedClusterAddOnHookManifestCompleted
	pending := r.runRemovalHooks(ctx, t)
	fault, err := reason.Split(pending)
	switch {
	case pending == nil:
	case !deadline.IsZero() && next.RequeueAfter <= 0:
		r.hub.Raise(t.addOn, []metav1.Condition{condition.False(completed, "PreDeleteHookTimedOut",
			fmt.Sprintf("the add-on is removed, though its hooks did not succeed in time: %v", pending))})
	case errors.Is(err, renderqueue.ErrQueued):
		return next, nil
	case err != nil:
		return ctrl.Result{}, err
	default:
		return next, r.report(ctx, t.addOn, conditionsOnly(condition.False(completed, "HookManifestIsNotCompleted", until+": "+fault.Message)))
	}
	return ctrl.Result{}, r.holdForHooks(ctx, t.addOn, false)
}

// endingSince is zero unless the cluster is being detached, or Cluster API is deleting it.
func (r reconciler) endingSince(ctx context.Context, t target) (time.Time, error) {
	if t.cluster != nil && t.cluster.DeletionTimestamp != nil {
		return t.cluster.DeletionTimestamp.Time, nil
	}
	bundle, bundled := membership.Owner(t.addOn)
	if !bundled {
		return time.Time{}, nil
	}
	clusterBundle, err := control.Find[fleet.ClusterBundle](ctx, r.hub.Cache, t.addOn.Namespace, bundle.Name)
	if clusterBundle == nil || !clusterBundle.Status.ClusterDeleted {
		return time.Time{}, err
	}
	return t.addOn.DeletionTimestamp.Time, nil
}

// hookDeadline is the earliest that a person has set, or else the one for a cluster that ends. It is zero if there is none.
func hookDeadline(addOn *addonv1beta1.ManagedClusterAddOn, cma *addonv1beta1.ClusterManagementAddOn, endingSince time.Time) time.Time {
	holders := []metav1.Object{addOn}
	if cma != nil {
		holders = append(holders, cma)
	}
	var timeouts []time.Duration
	for _, holder := range holders {
		// Admission refuses a value that is no duration. One that is stored anyway sets no deadline, which deletes nothing.
		if timeout, err := state.PreDeleteTimeout.Read(holder); timeout != nil && err == nil {
			timeouts = append(timeouts, *timeout)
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

// asDelivered returns the target at the revision that its works hold, because an upgrade that never arrived has no say in the removal of what runs.
func (t target) asDelivered() target {
	if t.LastGood != nil && slices.ContainsFunc(t.works.deploy, func(w work) bool { return configsOf(w) == t.LastGood.Hashes() }) {
		t.Admitted = t.LastGood
	}
	return t
}

// runRemovalHooks returns nil once they have all succeeded.
func (r reconciler) runRemovalHooks(ctx context.Context, t target) error {
	if t.cluster == nil {
		return nil
	}
	t = t.asDelivered()
	release := deliveredRelease(t.works.deploy)
	if outcome := runningHook(job{target: t, release: release}, state.BeforeRemoval); outcome != nil {
		return outcome
	}
	content, err := r.Store.Load(ctx, t.addOn.Name, t.Admitted)
	if err != nil {
		return err
	}
	j, err := r.prepare(ctx, t, installation{content: content})
	if err != nil {
		return err
	}
	// The hooks must not start over if values change meanwhile.
	j.release = release
	p, err := r.render(ctx, j, nil)
	if err != nil {
		return err
	}
	return r.runHooks(ctx, p, state.BeforeRemoval, p.output.Removal)
}

// withdraw deletes the works of a deleted add-on. Garbage collection would too,
// but it learns of new CRDs only twice a minute.
func (r reconciler) withdraw(ctx context.Context, key client.ObjectKey, works []work) error {
	// A work that lost its owner was orphaned on purpose.
	works = slices.DeleteFunc(works, func(work work) bool {
		return work.receipt.Input == "" || work.DeletionTimestamp != nil || metav1.GetControllerOf(work) == nil
	})
	if len(works) == 0 {
		return nil
	}
	if addOn, err := control.Find[addonv1beta1.ManagedClusterAddOn](ctx, r.hub.Live, key.Namespace, key.Name); addOn != nil || err != nil {
		return err
	}
	for _, work := range works {
		if err := write.RemoveUnchanged(ctx, r.hub, work.ManifestWork, "its add-on was deleted"); err != nil {
			return err
		}
	}
	return nil
}
