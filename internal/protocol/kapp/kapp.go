// Package kapp knows how kapp-controller's objects report on themselves.
//
// They have one condition at a time, and every periodic resync passes through
// Reconciling. Taken as it comes, that would flap health and cost two writes
// on the hub for each package, cluster and period.
package kapp

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// The states that end a pass of kapp-controller's.
const (
	Succeeded = "ReconcileSucceeded"
	Failed    = "ReconcileFailed"
)

const (
	valueUID        = "EspalierUID"
	valueGeneration = "EspalierGeneration"
	valueObserved   = "EspalierObservedGeneration"
	valueState      = "EspalierState"
	valueError      = "EspalierError"
)

// App is the kind of that name.
func App() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "kappctrl.k14s.io", Version: "v1alpha1", Kind: "App"}
}

// PackageInstall is the kind of that name.
func PackageInstall() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "packaging.carvel.dev", Version: "v1alpha1", Kind: "PackageInstall"}
}

// Is reports whether kind is App or PackageInstall.
func Is(kind schema.GroupKind) bool {
	return kind == App().GroupKind() || kind == PackageInstall().GroupKind()
}

// Probes are what the hub asks of such an object.
func Probes() []workv1.JsonPath {
	return []workv1.JsonPath{
		{Name: valueUID, Path: ".metadata.uid"},
		{Name: valueGeneration, Path: ".metadata.generation"},
		{Name: valueObserved, Path: ".status.observedGeneration"},
		{Name: valueState, Path: ".status.conditions[*].type"},
		{Name: valueError, Path: ".status.usefulErrorMessage"},
	}
}

// Report is the answer to Probes.
type Report struct {
	uid        string
	Generation int64
	// State is empty until kapp-controller has started on this generation.
	State, Error string
}

// Read makes a Report of a manifest's feedback.
func Read(values []workv1.FeedbackValue) Report {
	numbers, texts := manifest.Feedback(values)
	r := Report{uid: texts[valueUID], Generation: numbers[valueGeneration]}
	if numbers[valueObserved] == r.Generation {
		r.State = texts[valueState]
		r.Error = texts[valueError]
	}
	return r
}

// Reconciling reports whether a pass is under way.
func (r Report) Reconciling() bool {
	return r.State == "Reconciling"
}

// Repeats reports whether r is only a further pass over what earlier gave a verdict on.
func (r Report) Repeats(earlier Report) bool {
	return r.Reconciling() && r.uid == earlier.uid && r.Generation == earlier.Generation && (earlier.State == Succeeded || earlier.State == Failed)
}

// Rule tells the agent's work engine about these kinds.
type Rule struct{}

// RemovedFirst is true of them, because kapp-controller needs an App's account and its rights to remove what the App made.
func (Rule) RemovedFirst(r workv1.ResourceIdentifier) bool {
	return r.Group == App().Group && r.Resource == "apps" || r.Group == PackageInstall().Group && r.Resource == "packageinstalls"
}

// QuotingField is where the errors of ytt and kapp are, which quote values.
func (Rule) QuotingField(kind schema.GroupKind) []string {
	if !Is(kind) {
		return nil
	}
	return []string{"status", "usefulErrorMessage"}
}

// Repeats is true of a periodic resync.
func (Rule) Repeats(kind schema.GroupKind, feedback, earlier []workv1.FeedbackValue) bool {
	return Is(kind) && Read(feedback).Repeats(Read(earlier))
}
