package deliver

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

const valueFailed = "EspalierFailed"

// hookConfigs asks how Jobs and Pods end.
func hookConfigs() (configs []workv1.ManifestConfigOption) {
	for _, id := range []workv1.ResourceIdentifier{{Group: "batch", Resource: "jobs"}, {Resource: "pods"}} {
		id.Namespace = "*"
		id.Name = "*"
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

// hookWorkName follows from the step's first object, so that a Job which several phases share is gone before it runs again.
func hookWorkName(addOn string, step render.Step) string {
	if step.Work != "" {
		return step.Work
	}
	sum := sha256.Sum256(fmt.Append(nil, manifest.IDOf(step.Objects[0]), step.Foundation))
	return fmt.Sprintf("addon-%s-hook-%x", addOn, sum[:5])
}

// inPhase reports whether a hook work is the job's own, for that phase of its release.
func inPhase(j job, w work, phase state.HookPhase) bool {
	sameRelease := w.receipt.Release.Release == j.release.Release
	return sameRelease && w.receipt.Hook.Phase == phase && w.DeletionTimestamp == nil && metav1.IsControlledBy(w, j.addOn)
}

// runningHook says what a Job or Pod of the phase is doing that has not succeeded, and is as it should be. It needs no render.
func runningHook(j job, phase state.HookPhase) *reason.Outcome {
	for _, w := range j.works.hooks {
		current := phase == state.BeforeRemoval || w.receipt.Input == j.inputHash
		if !inPhase(j, w, phase) || !w.receipt.Hook.Runs || !current {
			continue
		}
		if outcome := unfinished(w, helmEvent(j.release, phase)); outcome != nil {
			return outcome
		}
	}
	return nil
}

// servedHooks are the hook works that must go before a phase, whose works have those names.
func servedHooks(j job, phase state.HookPhase, names []string) []work {
	return slices.DeleteFunc(slices.Clone(j.works.hooks), func(w work) bool {
		stays := inPhase(j, w, w.receipt.Hook.Phase) && w.receipt.Hook.Stays && !slices.Contains(names, w.Name)
		return stays || inPhase(j, w, phase)
	})
}

// clearHooks removes the hook works that have served, and says what it waits for if steps are to follow.
func (r reconciler) clearHooks(ctx context.Context, j job, phase state.HookPhase, names []string) error {
	var errs []error
	var leaving []string
	for _, w := range servedHooks(j, phase, names) {
		errs = append(errs, write.Remove(ctx, r.hub, w.ManifestWork, "its hooks have served"))
		leaving = append(leaving, w.Name)
	}
	if err := errors.Join(errs...); err != nil || len(names) == 0 || len(leaving) == 0 {
		return err
	}
	return reason.Waitf(reason.HookPending, "waits for the cluster's agent to remove the earlier hooks in work %s", wording.FirstFew(leaving, ", "))
}

// runHooks starts each step when the one before it has succeeded, and returns nil when all have.
func (r reconciler) runHooks(ctx context.Context, p product, phase state.HookPhase, steps []render.Step) error {
	var names []string
	for _, step := range steps {
		names = append(names, hookWorkName(p.addOn.Name, step))
	}
	if err := r.clearHooks(ctx, p.job, phase, names); err != nil {
		return err
	}
	event := helmEvent(p.release, phase)
	for i, step := range steps {
		have := findWork(p.works.hooks, names[i])
		if have != nil && step.Runs && unfinished(*have, event) == nil {
			continue // A change to its work would run it again.
		}
		d, err := wholeDraft(p, hookDraft(p, phase, step), step.Objects, r.MaxWorkBytes)
		if err != nil {
			return renderFault(err)
		}
		written, err := r.writeDraft(ctx, p, d, have)
		if err != nil {
			return err
		}
		if outcome := unfinished(written, event); outcome != nil {
			return outcome
		}
	}
	return nil
}

func hookDraft(p product, phase state.HookPhase, step render.Step) draft {
	d := draft{name: hookWorkName(p.addOn.Name, step)}
	d.receipt.Release.Release = p.release.Release
	d.receipt.Hook = state.Hook{Phase: phase, Runs: step.Runs, Stays: step.Stays, Foundation: step.Foundation}
	switch {
	case step.Foundation:
		d.configs = render.CreatedOnly(step.Objects)
	case step.Runs:
		d.configs = hookConfigs()
	default:
		d.configs = slices.Concat(p.output.Configs, render.AppliedServerSide(step.Objects))
	}
	return d
}

// helmEvent is Helm's word for a phase.
func helmEvent(release state.ReleaseProgress, phase state.HookPhase) string {
	change := "upgrade"
	if release.Number == 1 {
		change = "install"
	}
	switch phase {
	case state.BeforeDelivery:
		return "pre-" + change
	case state.AfterDelivery:
		return "post-" + change
	default:
		return "pre-delete"
	}
}

// unfinished is nil for a hook work that has succeeded.
func unfinished(w work, event string) *reason.Outcome {
	applied := condition.Current(w.Status.Conditions, workv1.WorkApplied, w.Generation)
	switch {
	case applied == nil:
		return reason.Waitf(reason.HookPending, "waits for the cluster's agent to start its %s hooks in work %s", event, w.Name)
	case content.Awaited(applied):
		return reason.Waitf(reason.HookPending, "waits to start its %s hooks: %s", event, applied.Message)
	case applied.Status != metav1.ConditionTrue:
		return reason.Faultf(reason.HookFailed, "a %s hook is not applied: %s", event, applied.Message)
	case !w.receipt.Hook.Runs:
		return nil
	}
	var pending []string
	for _, m := range w.Status.ResourceStatus.Manifests {
		name := wording.Describe(m.ResourceMeta.Kind, m.ResourceMeta.Namespace, m.ResourceMeta.Name)
		switch _, texts := manifest.Feedback(m.StatusFeedbacks.Values); {
		case texts["JobComplete"] == "True" || texts["PodPhase"] == "Succeeded":
		case texts[valueFailed] != "" || texts["PodPhase"] == "Failed":
			return reason.Faultf(reason.HookFailed, `its %s hook %s has failed (%s): correct the config, or run it again with "kubectl delete manifestwork -n %s %s"`,
				event, name, cmp.Or(texts[valueFailed], "a container failed"), w.Namespace, w.Name)
		default:
			pending = append(pending, name+" has not succeeded")
		}
	}
	if len(pending) > 0 {
		return reason.Waitf(reason.HookPending, "waits for its %s hooks: %s", event, wording.FirstFew(pending, "; "))
	}
	return nil
}
