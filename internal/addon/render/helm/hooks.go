package helm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/schemacache"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

const (
	annotationHook       = "helm.sh/hook"
	annotationHookWeight = "helm.sh/hook-weight"
	annotationHookPolicy = "helm.sh/hook-delete-policy"
)

func listed(object *unstructured.Unstructured, annotation string) []string {
	return strings.FieldsFunc(strings.ToLower(object.GetAnnotations()[annotation]), func(r rune) bool { return r == ',' || r == ' ' || r == '\n' })
}

func goesOnSuccess(hook *unstructured.Unstructured) bool {
	return slices.Contains(listed(hook, annotationHookPolicy), "hook-succeeded")
}

// arrangeHooks turns a chart's hooks into steps, and names those that will never run, tests apart.
func arrangeHooks(out *render.Output, hooks []*unstructured.Unstructured, upgrade bool) (unsupported []string) {
	weight := func(hook *unstructured.Unstructured) int {
		number, _ := strconv.Atoi(hook.GetAnnotations()[annotationHookWeight]) // Helm takes anything else for 0.
		return number
	}
	slices.SortStableFunc(hooks, func(a, b *unstructured.Unstructured) int {
		return cmp.Or(cmp.Compare(weight(a), weight(b)), cmp.Compare(a.GetName(), b.GetName()))
	})
	change := "install"
	if upgrade {
		change = "upgrade"
	}
	phases := map[string]*[]render.Step{"pre-" + change: &out.Before, "post-" + change: &out.After, "pre-delete": &out.Removal}
	for _, hook := range hooks {
		events := listed(hook, annotationHook)
		slices.Sort(events)
		for _, event := range slices.Compact(events) {
			switch event {
			case "pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-delete":
				if steps := phases[event]; steps != nil {
					*steps = addHook(*steps, hook)
				}
			case "test", "test-success", "test-failure":
			case "pre-rollback", "post-rollback":
				if !slices.Contains(events, strings.Replace(event, "rollback", "upgrade", 1)) {
					unsupported = append(unsupported, fmt.Sprintf("the %s hook %s never runs, for a rollback runs the upgrade hooks", event, manifest.IDOf(hook)))
				}
			default:
				unsupported = append(unsupported, fmt.Sprintf("the %s hook %s never runs", event, manifest.IDOf(hook)))
			}
		}
	}
	return unsupported
}

// addHook gives each Job or Pod a step of its own, and joins the objects between them.
func addHook(steps []render.Step, hook *unstructured.Unstructured) []render.Step {
	if slices.ContainsFunc(steps, func(step render.Step) bool {
		return slices.ContainsFunc(step.Objects, func(other *unstructured.Unstructured) bool { return manifest.IDOf(other) == manifest.IDOf(hook) })
	}) {
		return steps // Subcharts may each bring the same account.
	}
	if render.Runs(hook) {
		// It must be ours to delete, or it could not run for the next release.
		annotations := labels.Merge(hook.GetAnnotations(), labels.Set{state.Recreate.Name: "true"})
		delete(annotations, addonv1beta1.DeletionOrphanAnnotationKey)
		hook.SetAnnotations(annotations)
		return append(steps, render.Step{Objects: []*unstructured.Unstructured{hook}, Runs: true, Stays: !goesOnSuccess(hook)})
	}
	// Helm never deletes such an object, and charts rely on that for what they generate once.
	if !goesOnSuccess(hook) {
		manifest.Orphan(hook)
	}
	if last := len(steps) - 1; last >= 0 && !steps[last].Runs {
		steps[last].Objects = append(steps[last].Objects, hook)
		return steps
	}
	return append(steps, render.Step{Objects: []*unstructured.Unstructured{hook}})
}

// layFoundations has objects made before the first hooks run. The deploy works cannot do
// that, for one that held only these would order an agent to delete all else.
func layFoundations(out *render.Output, objects []*unstructured.Unstructured) {
	if len(out.Before) == 0 {
		return
	}
	const stepBytes = 256 << 10
	var steps []render.Step
	size := stepBytes
	for _, object := range objects {
		encoded, _ := schemacache.Encode(object) // Decoded JSON always encodes.
		size += len(encoded)
		if size > stepBytes {
			steps = append(steps, render.Step{Foundation: true})
			size = len(encoded)
		}
		steps[len(steps)-1].Objects = append(steps[len(steps)-1].Objects, object)
	}
	out.Before = append(steps, out.Before...)
}
