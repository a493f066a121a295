package addon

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

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/membership"
	"github.com/espalier-fleet/espalier/internal/revision"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/charts"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

const (
	hookFinalizer      = addonv1beta1.AddonPreDeleteHookFinalizer
	defaultHookTimeout = 10 * time.Minute
)

func (r reconciler) holdForHooks(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn, hold bool) error {
	return control.Change(ctx, r.hub, addOn, func() {
		if hold {
			controllerutil.AddFinalizer(addOn, hookFinalizer)
		} else {
			controllerutil.RemoveFinalizer(addOn, hookFinalizer)
		}
	})
}

// remove holds a deleted add-on until its pre-delete hooks have succeeded or their time is up.
func (r reconciler) remove(ctx context.Context, s subject) (ctrl.Result, error) {
	if s.admitted == nil || !s.admitted.Stored || !controllerutil.ContainsFinalizer(s.addOn, hookFinalizer) {
		return ctrl.Result{}, nil
	}
	if s.cluster != nil && s.cluster.DeletionTimestamp != nil && membership.Of(s.addOn).Orphan {
		return ctrl.Result{}, r.holdForHooks(ctx, s.addOn, false) // Its objects stay, so there is nothing to clean up after.
	}
	timeout := defaultHookTimeout
	if s.definition != nil {
		if chosen, err := time.ParseDuration(s.definition.Annotations[fleet.AnnotationPreDeleteTimeout]); err == nil {
			timeout = chosen
		}
	}
	const completed = addonv1beta1.ManagedClusterAddOnHookManifestCompleted
	deadline := s.addOn.DeletionTimestamp.Add(timeout)
	left, pending := deadline.Sub(r.hub.Clock.Now()), r.newUpdate(s).runRemovalHooks(ctx)
	switch fault, err := kube.AsFault(pending); {
	case pending == nil:
	case left <= 0:
		r.hub.Raise(s.addOn, []metav1.Condition{kube.False(completed, "PreDeleteHookTimedOut",
			fmt.Sprintf("the add-on is removed, though its hooks did not succeed within %s: %v", timeout, pending))})
	case errors.Is(err, charts.ErrQueued):
		return ctrl.Result{RequeueAfter: left}, nil
	case err != nil:
		return ctrl.Result{}, err
	default:
		return ctrl.Result{RequeueAfter: left}, r.report(ctx, s.addOn, func() {}, kube.False(completed, "HookManifestIsNotCompleted",
			fmt.Sprintf("its removal is held until %s at the latest: %s", deadline.UTC().Format(time.RFC3339), fault.Message)))
	}
	return ctrl.Result{}, r.holdForHooks(ctx, s.addOn, false)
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
	if err := u.runningHook(removal); err != nil {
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
	return u.runSteps(ctx, removal, u.output.Removal)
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
