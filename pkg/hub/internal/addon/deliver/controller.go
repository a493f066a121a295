// Package deliver delivers one add-on to one cluster, and reports how it is doing.
//
// An add-on goes through load, render, split, seal, deliver and report, at the revision
// that addonfleet admitted the cluster to. A fault at any step keeps what was delivered,
// and is named in the add-on's conditions. For an external manager's add-on only the
// hub's share of the status is written.
package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/addonaccess"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/refwatch"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/renderqueue"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/staging"
)

type reconciler struct {
	Parts
	hub     *control.Hub
	key     hashKey
	charts  *renderqueue.Service
	watcher *refwatch.Watcher
}

// subject is one add-on with what belongs to it. All but addOn may be nil.
type subject struct {
	addOn      *addonv1beta1.ManagedClusterAddOn
	definition *addonv1beta1.ClusterManagementAddOn
	cluster    *clusterv1.ManagedCluster
	works      []*workv1.ManifestWork
	admitted   *revision.Revision
	verdict    staging.Verdict
	references *refwatch.Pass
	// owners are those of its definition and its Bundle that exist. They may hold answers to its deletions.
	owners []metav1.Object
}

func (r reconciler) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	references := r.watcher.Pass(request)
	defer references.Done()
	defer r.charts.EndPass(request)
	addOn, addOnErr := control.Find[addonv1beta1.ManagedClusterAddOn](ctx, r.hub, request.Namespace, request.Name)
	definition, definitionErr := control.Find[addonv1beta1.ClusterManagementAddOn](ctx, r.hub.Cache, "", request.Name)
	cluster, clusterErr := control.Find[clusterv1.ManagedCluster](ctx, r.hub.Cache, "", request.Namespace)
	works, worksErr := removal.WorksOf(ctx, r.hub, request.NamespacedName)
	if err := errors.Join(addOnErr, definitionErr, clusterErr, worksErr); err != nil {
		return ctrl.Result{}, err
	}
	if addOn == nil || cluster == nil || !cluster.Spec.HubAcceptsClient {
		if err := r.Access.Revoke(ctx, request.NamespacedName); err != nil {
			return ctrl.Result{}, err
		}
	}
	if addOn == nil {
		return ctrl.Result{}, r.withdraw(ctx, request.NamespacedName, works)
	}

	s := subject{addOn: addOn, definition: definition, cluster: cluster, works: works, admitted: revision.Of(addOn, fleet.AnnotationRevision), references: references}
	var err error
	if s.owners, err = removal.OwnersOf(ctx, r.hub, addOn); err != nil {
		return ctrl.Result{}, err
	}
	if err := r.reportWaits(ctx, s); err != nil {
		return ctrl.Result{}, err
	}
	return r.settle(ctx, s)
}

func (r reconciler) settle(ctx context.Context, s subject) (ctrl.Result, error) {
	addOn, definition, cluster := s.addOn, s.definition, s.cluster
	var judged bool
	s.verdict, judged = r.Verdicts.Of(client.ObjectKey{Name: addOn.Name}, addOn)
	switch {
	case addOn.DeletionTimestamp != nil && controllerutil.ContainsFinalizer(addOn, fleet.FinalizerHandOver):
		return ctrl.Result{}, nil // Another owner may take it over, and then nothing is removed.
	case addOn.DeletionTimestamp != nil && controllerutil.ContainsFinalizer(addOn, fleet.FinalizerGardenlet):
		return r.removeGardenlet(ctx, s)
	case addOn.DeletionTimestamp != nil:
		return r.remove(ctx, s)
	case cluster == nil || cluster.DeletionTimestamp != nil:
		return ctrl.Result{}, nil
	case definition == nil:
		return ctrl.Result{}, r.report(ctx, addOn, func() {}, condition.False(configured, reason.AddOnNotDefined,
			fmt.Sprintf("ClusterManagementAddOn %s does not exist, and what was delivered stays: create it", addOn.Name)))
	case !revision.Rendered(definition, addOn.Spec.Configs...):
		return ctrl.Result{}, r.reconcileExternal(ctx, s, judged)
	case !judged:
		return ctrl.Result{}, nil // The verdict wakes us.
	}
	return r.reconcileRendered(ctx, s)
}

func (r reconciler) reconcileExternal(ctx context.Context, s subject, judged bool) error {
	access, err := r.Access.Settle(ctx, s.addOn, s.cluster, nil)
	if err != nil {
		return err
	}
	return r.report(ctx, s.addOn, func() {
		status := &s.addOn.Status
		if c := meta.FindStatusCondition(status.Conditions, configured); c != nil && c.Reason == string(reason.AddOnNotDefined) {
			meta.RemoveStatusCondition(&status.Conditions, configured)
		}
		s.setShared(access)
		if !judged || revision.SelfManaged(s.definition) {
			return
		}
		condition.Set(&status.Conditions, s.addOn.Generation, configuredCondition(s.verdict))
		if s.admitted == nil {
			return
		}
		status.ConfigReferences = s.admitted.References(status.ConfigReferences)
		progress := externalProgress(s.addOn, s.works)
		if condition.Set(&status.Conditions, s.addOn.Generation, progress); progress.Reason == addonv1beta1.ProgressingReasonCompleted {
			markApplied(status.ConfigReferences)
		}
	})
}

// setShared sets the conditions that any kind of add-on has only at times.
func (s subject) setShared(access addonaccess.Outcome) {
	conditions := &s.addOn.Status.Conditions
	if access.Tokens != nil {
		condition.Set(conditions, s.addOn.Generation, *access.Tokens)
	} else {
		meta.RemoveStatusCondition(conditions, ocm.ConditionTokenInfrastructure)
	}
	if s.verdict.Conflict != "" {
		reason := "MadeByHand"
		if _, bundled := membership.Owner(s.addOn); bundled {
			reason = "OwnedByBundle"
		}
		condition.Set(conditions, s.addOn.Generation, condition.True(fleet.ConditionOwnerConflict, reason, s.verdict.Conflict))
	} else {
		meta.RemoveStatusCondition(conditions, fleet.ConditionOwnerConflict)
	}
}

func (r reconciler) reconcileRendered(ctx context.Context, s subject) (ctrl.Result, error) {
	found := result{verdict: s.verdict, admitted: s.admitted != nil && s.admitted.Stored, clusterHeard: !ocm.Lost(s.cluster)}
	u := r.newUpdate(s)
	var content revision.Content
	var access addonaccess.Outcome
	var retry error
	loaded := false
	if found.admitted {
		var err error
		content, err = r.Store.Load(ctx, s.addOn.Name, s.admitted)
		if loaded = err == nil; loaded {
			if access, err = r.Access.Settle(ctx, s.addOn, s.cluster, content.Access()); err != nil {
				return ctrl.Result{}, err
			}
			if found.accessFault = access.Fault; content.Gardenlet != nil {
				found.gardenlet, err = u.deployer(content).Settle(ctx)
			} else {
				err = u.run(ctx, content)
			}
		}
		if found.deliveryFault, retry = reason.Split(err); errors.Is(retry, renderqueue.ErrQueued) {
			return ctrl.Result{}, nil
		} else if apierrors.IsConflict(retry) || errors.Is(retry, control.ErrOvertaken) {
			return ctrl.Result{}, retry
		}
		if current, _ := s.admitted.Reported(s.addOn.Status.ConfigReferences); current {
			found.earlier = s.addOn.Status.Conditions
		}
	}

	if len(s.works) == 0 && len(u.deployed) > 0 && retry == nil {
		// To the back of the queue, so that a fleet gets its works before its status.
		return ctrl.Result{RequeueAfter: time.Millisecond}, nil
	}
	found.works, found.sealedFor, found.chart = u.deployed, sealedFor(slices.Concat(u.deployed, u.sides)), content.Chart != nil
	if !loaded {
		return r.reportRendered(ctx, s, found, nil, access, retry)
	}
	return r.reportRendered(ctx, s, found, &content, access, retry)
}

// reportRendered takes content as nil if it could not be loaded, and retry as what kept it from being delivered just now.
func (r reconciler) reportRendered(ctx context.Context, s subject, found result, content *revision.Content, access addonaccess.Outcome, retry error) (ctrl.Result, error) {
	conditions, complete := found.conditions()
	var next ctrl.Result
	if found.gardenlet != nil {
		conditions, complete = found.withGardenlet(conditions, complete)
		next.RequeueAfter = found.gardenlet.RecheckIn
	}
	if access.Fault != nil {
		next.RequeueAfter = timing.Sooner(next.RequeueAfter, addonaccess.RecheckEvery)
	}
	if retry != nil {
		// A failed write is named, but is no verdict on the revision.
		message := "cannot deliver it just now, and keeps trying: " + retry.Error()
		conditions, complete = []metav1.Condition{condition.True(progressing, addonv1beta1.ProgressingReasonProgressing, message)}, false
	} else if found.admitted && found.earlier == nil {
		if wait := mayWait(s.addOn.Status.Conditions, conditions, s.admitted.Since, r.hub.Clock.Now()); wait > 0 {
			return ctrl.Result{RequeueAfter: wait}, nil
		}
	}
	err := r.report(ctx, s.addOn, func() {
		status := &s.addOn.Status
		status.HealthCheck.Mode = addonv1beta1.HealthCheckModeCustomized
		if found.admitted {
			status.SupportedConfigs, status.ConfigReferences = s.admitted.Supported(), s.admitted.References(status.ConfigReferences)
		}
		if complete {
			markApplied(status.ConfigReferences)
		}
		if len(found.works) > 0 && content != nil && retry == nil {
			status.Namespace = cmp.Or(receiptOf(found.works[0]).Namespace, status.Namespace)
			status.Registrations = addonaccess.Registrations(s.addOn, s.cluster, content.Access())
			s.setShared(access)
			dropOutdated(&status.Conditions, conditions)
		}
	}, conditions...)
	if err := errors.Join(retry, err); err != nil {
		return ctrl.Result{}, err
	}
	return next, nil
}
