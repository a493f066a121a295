// Package deliver brings one add-on to one cluster, and reports how it is doing.
//
// A pass gathers a target, installs the revision that the cluster is admitted to, and reports. Each step takes values and
// returns values. A fault at any step keeps what was delivered, and is named in the add-on's conditions.
// For an external manager's add-on only the hub's part of the status is written.
package deliver

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/cache"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/addonaccess"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/contentstore"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/refwatch"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/renderqueue"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/gardener/gardenlet"
)

type reconciler struct {
	Parts
	hub      *control.Hub
	key      hashKey
	charts   *renderqueue.Service
	watcher  *refwatch.Watcher
	contents *contentstore.Store
	variety  *variety
	// written holds the time at which each add-on's works were written, for as long as progressPatience.
	written *cache.Expiring
}

func (r reconciler) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	references := r.watcher.Pass(request)
	defer references.Done()
	defer r.charts.EndPass(request)

	t, err := r.gather(ctx, request.NamespacedName, references)
	if err != nil {
		return ctrl.Result{}, err
	}
	if t.addOn == nil || t.cluster == nil || !t.cluster.Spec.HubAcceptsClient {
		if err := r.Access.Revoke(ctx, request.NamespacedName); err != nil {
			return ctrl.Result{}, err
		}
	}
	if t.addOn == nil {
		return ctrl.Result{}, r.withdraw(ctx, request.NamespacedName, t.works.all())
	}
	if err := r.reportWaits(ctx, t); err != nil {
		return ctrl.Result{}, err
	}
	return r.dispatch(ctx, t)
}

func (r reconciler) dispatch(ctx context.Context, t target) (ctrl.Result, error) {
	deleted := t.addOn.DeletionTimestamp != nil
	switch {
	case t.unreadable != nil:
		return ctrl.Result{}, r.report(ctx, t.addOn, conditionsOnly(
			condition.True(degraded, t.unreadable.Reason, t.unreadable.Message),
			condition.False(progressing, addonv1beta1.ProgressingReasonFailed, t.unreadable.Message)))
	case deleted && controllerutil.ContainsFinalizer(t.addOn, fleet.FinalizerHandOver):
		return ctrl.Result{}, nil // Another owner may take it over, and then nothing is removed.
	case deleted && controllerutil.ContainsFinalizer(t.addOn, fleet.FinalizerGardenlet):
		return r.removeGardenlet(ctx, t)
	case deleted:
		return r.remove(ctx, t)
	case t.cluster == nil || t.cluster.DeletionTimestamp != nil:
		return ctrl.Result{}, nil
	case t.cma == nil:
		message := fmt.Sprintf("ClusterManagementAddOn %s does not exist, and what was delivered stays: create it", t.addOn.Name)
		return ctrl.Result{}, r.report(ctx, t.addOn, conditionsOnly(condition.False(configured, reason.AddOnNotDefined, message)))
	case !revision.Rendered(t.cma, t.addOn.Spec.Configs...):
		return ctrl.Result{}, r.reconcileExternal(ctx, t)
	case !t.judged:
		return ctrl.Result{}, nil // The verdict wakes us.
	}
	return r.reconcileRendered(ctx, t)
}

func (r reconciler) reconcileExternal(ctx context.Context, t target) error {
	access, err := r.Access.Settle(ctx, t.addOn, t.cluster, nil)
	if err != nil {
		return err
	}
	return r.report(ctx, t.addOn, externalStatus(t, access))
}

func (r reconciler) reconcileRendered(ctx context.Context, t target) (ctrl.Result, error) {
	d, err := r.deliver(ctx, t)
	switch {
	case err != nil:
		return ctrl.Result{}, err
	case errors.Is(d.retry, renderqueue.ErrQueued):
		return ctrl.Result{}, nil // Its turn wakes us.
	case apierrors.IsConflict(d.retry) || errors.Is(d.retry, control.ErrOvertaken):
		return ctrl.Result{}, d.retry
	case d.retry == nil && len(d.works) > 0 && len(t.works.all()) == 0:
		// This goes to the back of the queue, so that a fleet gets its works before its status.
		return ctrl.Result{RequeueAfter: time.Millisecond, Priority: new(0)}, nil
	case d.retry == nil && len(d.works) > 0 && len(t.addOn.Status.Conditions) == 0 && assess(d.works).reports == 0 && r.charts.Queues(t.addOn.Name):
		// The same goes for the clusters that wait outside the queue, for their turn to be rendered.
		return ctrl.Result{RequeueAfter: progressPatience}, nil
	}

	status := renderedStatus(t, d)
	if wait := r.reportMayWait(t, d, status); wait > 0 {
		return ctrl.Result{RequeueAfter: wait}, nil
	}
	if err := errors.Join(d.retry, r.report(ctx, t.addOn, status)); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: d.recheckIn()}, nil
}

// delivery is how far one pass has brought the admitted revision.
type delivery struct {
	// content is nil if the cluster has no revision yet, or if that cannot be loaded.
	content *revision.Content
	access  addonaccess.Status
	// works are the deploy works as they are after the pass.
	works []work
	// outcome is why the revision is not delivered, and retry an error that the next pass may not meet.
	outcome *reason.Outcome
	retry   error
	// gardenlet is nil for any other add-on.
	gardenlet *gardenlet.Report
}

func (d delivery) recheckIn() time.Duration {
	var recheckIn time.Duration
	if d.gardenlet != nil {
		recheckIn = d.gardenlet.RecheckIn
	}
	if d.access.Fault != nil {
		recheckIn = timing.Sooner(recheckIn, addonaccess.RecheckEvery)
	}
	return recheckIn
}

// deliver loads the admitted revision, grants its access to the hub, and installs it.
func (r reconciler) deliver(ctx context.Context, t target) (delivery, error) {
	d := delivery{works: t.works.deploy}
	if !t.rendered() {
		return d, nil
	}
	content, err := r.Store.Load(ctx, t.addOn.Name, t.Admitted)
	if err != nil {
		d.outcome, d.retry = reason.Split(err)
		return d, nil
	}
	d.content = &content
	if d.access, err = r.Access.Settle(ctx, t.addOn, t.cluster, content.Access()); err != nil {
		return delivery{}, err
	}
	if content.Gardenlet != nil {
		d.gardenlet, d.works, err = r.deployGardenlet(ctx, t, content)
	} else {
		d.works, err = r.install(ctx, t, installation{content: content})
	}
	d.outcome, d.retry = reason.Split(err)
	return d, nil
}
