package addon

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"open-cluster-management.io/addon-framework/pkg/addonmanager/constants"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/render"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

const (
	hookFinalizer      = addonv1beta1.AddonPreDeleteHookFinalizer
	defaultHookTimeout = 10 * time.Minute
)

// runHooks holds a deleted template add-on until its pre-delete hooks have succeeded or their time is up.
func (r reconciler) runHooks(ctx context.Context, s subject) (ctrl.Result, error) {
	if s.admitted == nil || !s.admitted.Stored || !controllerutil.ContainsFinalizer(s.addOn, hookFinalizer) {
		return ctrl.Result{}, nil
	}
	timeout := defaultHookTimeout
	if s.definition != nil {
		if chosen, err := time.ParseDuration(s.definition.Annotations[fleet.AnnotationPreDeleteTimeout]); err == nil {
			timeout = chosen
		}
	}
	pending, err := r.pendingHooks(ctx, s)
	if fault, _ := control.AsFault(err); fault != nil {
		pending, err = []string{fault.Message}, nil
	}
	const completed = addonv1beta1.ManagedClusterAddOnHookManifestCompleted
	deadline := s.addOn.DeletionTimestamp.Add(timeout)
	switch left := deadline.Sub(r.hub.Clock.Now()); {
	case left > 0 && err != nil:
		return ctrl.Result{}, err
	case left > 0 && len(pending) > 0:
		return ctrl.Result{RequeueAfter: left}, r.report(ctx, s.addOn, func() {}, kube.False(completed, "HookManifestIsNotCompleted",
			fmt.Sprintf("its removal waits, until %s at the latest, for its pre-delete hooks: %s", deadline.UTC().Format(time.RFC3339), kube.FirstFew(pending, "; "))))
	case len(pending) > 0 || err != nil:
		r.hub.Raise(s.addOn, []metav1.Condition{kube.False(completed, "PreDeleteHookTimedOut",
			fmt.Sprintf("the add-on is removed, though its hooks did not succeed within %s: %s", timeout, kube.FirstFew(pending, "; ")))})
	}
	return ctrl.Result{}, control.Change(ctx, r.hub, s.addOn, func() { controllerutil.RemoveFinalizer(s.addOn, hookFinalizer) })
}

// pendingHooks starts the hooks, and describes those that have not succeeded.
func (r reconciler) pendingHooks(ctx context.Context, s subject) ([]string, error) {
	name := constants.PreDeleteHookWorkName(s.addOn.Name)
	if at := slices.IndexFunc(s.works, func(work *workv1.ManifestWork) bool { return work.Name == name && metav1.IsControlledBy(work, s.addOn) }); at >= 0 {
		return unfinished(s.works[at]), nil
	}
	if s.cluster == nil {
		return nil, nil
	}
	content, err := r.Store.Load(ctx, s.addOn.Name, s.admitted)
	if err != nil {
		return nil, err
	}
	output, err := render.Template(s.renderInput(content))
	if err != nil {
		return nil, renderFault(err)
	}
	pieces, err := encode(output.Hooks)
	if err != nil || len(pieces) == 0 {
		return nil, err
	}
	var configs []workv1.ManifestConfigOption
	for _, id := range []workv1.ResourceIdentifier{{Group: "batch", Resource: "jobs"}, {Resource: "pods"}} {
		id.Namespace, id.Name = "*", "*"
		configs = append(configs, workv1.ManifestConfigOption{
			ResourceIdentifier: id,
			FeedbackRules:      []workv1.FeedbackRule{{Type: workv1.WellKnownStatusType}},
			// A hook that is cleaned away after it has run must not run again.
			ConditionRules: []workv1.ConditionRule{{Condition: workv1.ManifestComplete, Type: workv1.WellKnownConditionsType, CelExpressions: []string{}}},
		})
	}
	work := newWork(s.addOn, name, workSpec(pieces, configs))
	receipt{Input: "hooks"}.attach(work)
	if err := r.hub.Create(ctx, work); err != nil {
		return nil, fmt.Errorf("start the pre-delete hooks: %w", err)
	}
	return unfinished(work), nil
}

func unfinished(work *workv1.ManifestWork) []string {
	applied := kube.Current(work.Status.Conditions, workv1.WorkApplied, work.Generation)
	if applied == nil {
		return []string{"the cluster's agent has not started them"}
	}
	if applied.Status != metav1.ConditionTrue {
		return []string{applied.Message}
	}
	var pending []string
	for _, m := range work.Status.ResourceStatus.Manifests {
		if !slices.ContainsFunc(m.StatusFeedbacks.Values, func(v workv1.FeedbackValue) bool {
			return v.Value.String != nil && (v.Name == "JobComplete" && *v.Value.String == "True" || v.Name == "PodPhase" && *v.Value.String == "Succeeded")
		}) {
			pending = append(pending, kube.Describe(m.ResourceMeta.Kind, m.ResourceMeta.Namespace, m.ResourceMeta.Name)+" has not succeeded")
		}
	}
	return pending
}
