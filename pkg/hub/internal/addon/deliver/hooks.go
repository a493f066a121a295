package deliver

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"open-cluster-management.io/addon-framework/pkg/addonmanager/constants"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// hookRole is what a hook work is for. Each step has a work of its own, because
// a change to a work would run a Job again that has been cleaned away.
type hookRole struct {
	Phase      phase `json:"phase"`
	Runs       bool  `json:"runs,omitempty"`
	Stays      bool  `json:"stays,omitempty"`
	Foundation bool  `json:"foundation,omitempty"`
}

const valueFailed = "EspalierFailed"

// hookConfigs asks how Jobs and Pods end.
func hookConfigs() (configs []workv1.ManifestConfigOption) {
	for _, id := range []workv1.ResourceIdentifier{{Group: "batch", Resource: "jobs"}, {Resource: "pods"}} {
		id.Namespace, id.Name = "*", "*"
		configs = append(configs, workv1.ManifestConfigOption{
			ResourceIdentifier: id,
			FeedbackRules: []workv1.FeedbackRule{
				{Type: workv1.WellKnownStatusType},
				{Type: workv1.JSONPathsType, JsonPaths: []workv1.JsonPath{{Name: valueFailed, Path: `.status.conditions[?(@.type=="Failed")].reason`}}},
			},
			FeedbackScrapeType: workv1.FeedbackWatchType,
			// A hook that is cleaned away after it has run must not run again.
			ConditionRules: []workv1.ConditionRule{{Condition: workv1.ManifestComplete, Type: workv1.WellKnownConditionsType, CelExpressions: []string{}}},
		})
	}
	return configs
}

// stepName follows from the step's first object, so that a Job which several phases share is gone before it runs again.
func (u *update) stepName(step render.Step) string {
	if u.input.Template != nil {
		return constants.PreDeleteHookWorkName(u.addOn.Name)
	}
	sum := sha256.Sum256(fmt.Append(nil, manifest.IDOf(step.Objects[0]), step.Foundation))
	return fmt.Sprintf("addon-%s-hook-%x", u.addOn.Name, sum[:5])
}

func (u *update) ofPhase(work *workv1.ManifestWork, p phase) bool {
	r := receiptOf(work)
	return r.Release.Release == u.release.Release && r.Hook.Phase == p && work.DeletionTimestamp == nil && metav1.IsControlledBy(work, u.addOn)
}

// runningHook says what a Job or Pod of the phase is doing that has not succeeded, and is as it should be. It needs no render.
func (u *update) runningHook(p phase) error {
	for _, work := range u.hooks {
		if r := receiptOf(work); u.ofPhase(work, p) && r.Hook.Runs && (p == leaving || r.Input == u.inputHash) {
			if fault := unfinished(work, u.release.event(p)); fault != nil {
				return fault
			}
		}
	}
	return nil
}

// clearHooks removes the hook works that have served, and says what it waits for if steps are to follow.
func (u *update) clearHooks(ctx context.Context, p phase, names []string) error {
	var errs []error
	var leaving []string
	for _, work := range u.hooks {
		r := receiptOf(work)
		if u.ofPhase(work, p) || u.ofPhase(work, r.Hook.Phase) && r.Hook.Stays && !slices.Contains(names, work.Name) {
			continue
		}
		errs, leaving = append(errs, write.Remove(ctx, u.hub, work)), append(leaving, work.Name)
	}
	if err := errors.Join(errs...); err != nil || len(names) == 0 || len(leaving) == 0 {
		return err
	}
	return reason.Waitf(reason.HookPending, "waits for the cluster's agent to remove the earlier hooks in work %s", wording.FirstFew(leaving, ", "))
}

// runSteps starts each step when the one before it has succeeded, and returns nil when all have.
func (u *update) runSteps(ctx context.Context, p phase, steps []render.Step) error {
	var names []string
	for _, step := range steps {
		names = append(names, u.stepName(step))
	}
	if err := u.clearHooks(ctx, p, names); err != nil {
		return err
	}
	for i, step := range steps {
		var work *workv1.ManifestWork
		if at := slices.IndexFunc(u.hooks, func(work *workv1.ManifestWork) bool { return work.Name == names[i] }); at >= 0 {
			work = u.hooks[at]
		}
		if work == nil || !step.Runs || unfinished(work, "") != nil {
			configs := hookConfigs()
			if step.Foundation {
				configs = render.CreatedOnly(step.Objects)
			} else if !step.Runs {
				configs = slices.Concat(u.output.Configs, render.AppliedServerSide(step.Objects))
			}
			var err error
			proof := receipt{Release: release{Release: u.release.Release}, Hook: hookRole{p, step.Runs, step.Stays, step.Foundation}}
			if work, err = u.deliverApart(ctx, names[i], work, step.Objects, configs, proof); err != nil {
				return err
			}
		}
		if fault := unfinished(work, u.release.event(p)); fault != nil {
			return fault
		}
	}
	return nil
}

// event is Helm's word for a phase.
func (r release) event(p phase) string {
	change := "upgrade"
	if r.Number == 1 {
		change = "install"
	}
	return map[phase]string{before: "pre-" + change, after: "post-" + change, leaving: "pre-delete"}[p]
}

// unfinished is nil for a hook work that has succeeded.
func unfinished(work *workv1.ManifestWork, event string) *reason.Outcome {
	applied := condition.Current(work.Status.Conditions, workv1.WorkApplied, work.Generation)
	switch {
	case applied == nil:
		return reason.Waitf(reason.HookPending, "waits for the cluster's agent to start its %s hooks in work %s", event, work.Name)
	case applied.Status != metav1.ConditionTrue:
		return reason.Faultf(reason.HookFailed, "a %s hook is not applied: %s", event, applied.Message)
	case !receiptOf(work).Hook.Runs:
		return nil
	}
	var pending []string
	for _, m := range work.Status.ResourceStatus.Manifests {
		name := wording.Describe(m.ResourceMeta.Kind, m.ResourceMeta.Namespace, m.ResourceMeta.Name)
		switch _, texts := manifest.Feedback(m.StatusFeedbacks.Values); {
		case texts["JobComplete"] == "True" || texts["PodPhase"] == "Succeeded":
		case texts[valueFailed] != "" || texts["PodPhase"] == "Failed":
			return reason.Faultf(reason.HookFailed, `its %s hook %s has failed (%s): correct the config, or run it again with "kubectl delete manifestwork -n %s %s"`,
				event, name, cmp.Or(texts[valueFailed], "a container failed"), work.Namespace, work.Name)
		default:
			pending = append(pending, name+" has not succeeded")
		}
	}
	if len(pending) > 0 {
		return reason.Waitf(reason.HookPending, "waits for its %s hooks: %s", event, wording.FirstFew(pending, "; "))
	}
	return nil
}
