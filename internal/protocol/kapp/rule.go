package kapp

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"
)

// Rule tells the agent's work engine about these kinds.
type Rule struct{}

// RemovedFirst is true of an App and a PackageInstall, because kapp-controller needs an App's account and its rights to remove what the App made.
func (Rule) RemovedFirst(r workv1.ResourceIdentifier) bool {
	return r.Group == App().Group && r.Resource == "apps" || r.Group == PackageInstall().Group && r.Resource == "packageinstalls"
}

// Redact covers the errors of ytt and kapp, which quote values.
func (Rule) Redact(object *unstructured.Unstructured, redact func(string) string) *unstructured.Unstructured {
	if !Is(object.GroupVersionKind().GroupKind()) {
		return object
	}
	object = object.DeepCopy()
	status, _ := object.Object["status"].(map[string]any)
	redactField := func(fields map[string]any, name string) {
		if text, _ := fields[name].(string); text != "" {
			fields[name] = redact(text)
		}
	}
	redactField(status, "usefulErrorMessage")
	for _, condition := range conditionsOf(object) {
		redactField(condition, "message")
	}
	return object
}

// Repeats is true of a periodic resync.
func (Rule) Repeats(kind schema.GroupKind, feedback, earlier []workv1.FeedbackValue) bool {
	return Is(kind) && Read(feedback).Repeats(Read(earlier))
}

// Correct holds a PackageInstall's first verdict on a generation against its App. A kapp-controller from before
// August 2025 copies the App's last verdict under the new generation, just before it gives the App the new spec.
func (Rule) Correct(
	object *unstructured.Unstructured,
	earlier []workv1.FeedbackValue,
	read func(workv1.AppliedManifestResourceMeta) (*unstructured.Unstructured, error),
) *unstructured.Unstructured {
	if object.GroupVersionKind().GroupKind() != PackageInstall().GroupKind() {
		return nil
	}
	now := reportOn(object)
	reported := Read(earlier)
	if !now.isVerdict() || reported.isVerdict() && reported.uid == now.uid && reported.Generation == now.Generation {
		return nil
	}
	app, err := read(workv1.AppliedManifestResourceMeta{
		ResourceIdentifier: workv1.ResourceIdentifier{Group: App().Group, Resource: "apps", Namespace: object.GetNamespace(), Name: object.GetName()},
		Version:            App().Version,
	})
	if err == nil && (app == nil || bearsOut(reportOn(app), now)) {
		return nil
	}
	object = object.DeepCopy()
	object.Object["status"] = map[string]any{
		"observedGeneration": object.GetGeneration(),
		"conditions":         []any{map[string]any{"type": reconciling, "status": "True"}},
	}
	return object
}

// bearsOut lets a PackageInstall fail beside an App that has succeeded, as it does when its Package is missing.
func bearsOut(app, install Report) bool {
	return app.State == Succeeded || app.State == Failed && install.State == Failed
}

// reportOn is Read for the object itself, without the error.
func reportOn(object *unstructured.Unstructured) Report {
	r := Report{uid: string(object.GetUID()), Generation: object.GetGeneration()}
	observed, _, _ := unstructured.NestedInt64(object.Object, "status", "observedGeneration")
	if conditions := conditionsOf(object); len(conditions) > 0 && observed == r.Generation {
		r.State, _ = conditions[0]["type"].(string)
	}
	return r
}

func conditionsOf(object *unstructured.Unstructured) (conditions []map[string]any) {
	found, _, _ := unstructured.NestedFieldNoCopy(object.Object, "status", "conditions")
	items, _ := found.([]any)
	for _, item := range items {
		if fields, isMap := item.(map[string]any); isMap {
			conditions = append(conditions, fields)
		}
	}
	return conditions
}
