// Package kapp knows how kapp-controller's objects report on themselves.
//
// They have one condition at a time, and every periodic resync passes through
// Reconciling. Taken as it comes, that would flap health and cost two writes
// on the hub for each package, cluster and period.
package kapp

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// The states that end a pass of kapp-controller's.
const (
	Succeeded = "ReconcileSucceeded"
	Failed    = "ReconcileFailed"
)

const reconciling = "Reconciling"

const (
	valueUID        = "EspalierUID"
	valueGeneration = "EspalierGeneration"
	valueObserved   = "EspalierObservedGeneration"
	valueState      = "EspalierState"
	valueError      = "EspalierError"
	valueMessage    = "EspalierMessage"
)

// App is the kind of that name.
func App() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "kappctrl.k14s.io", Version: "v1alpha1", Kind: "App"}
}

// PackageInstall is the kind of that name.
func PackageInstall() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "packaging.carvel.dev", Version: "v1alpha1", Kind: "PackageInstall"}
}

// PackageRepository is the kind of that name.
func PackageRepository() schema.GroupVersionKind {
	return PackageInstall().GroupVersion().WithKind("PackageRepository")
}

// Is reports whether kind is App, PackageInstall or PackageRepository.
func Is(kind schema.GroupKind) bool {
	return kind == App().GroupKind() || kind == PackageInstall().GroupKind() || kind == PackageRepository().GroupKind()
}

// Probes are what the hub asks of such an object.
func Probes() []workv1.JsonPath {
	return []workv1.JsonPath{
		{Name: valueUID, Path: ".metadata.uid"},
		{Name: valueGeneration, Path: ".metadata.generation"},
		{Name: valueObserved, Path: ".status.observedGeneration"},
		{Name: valueState, Path: ".status.conditions[*].type"},
		{Name: valueError, Path: ".status.usefulErrorMessage"},
		{Name: valueMessage, Path: ".status.conditions[*].message"},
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
		// The condition only points at the useful message, where there is one.
		r.Error = cmp.Or(texts[valueError], texts[valueMessage])
	}
	return r
}

// Reconciling reports whether a pass is under way.
func (r Report) Reconciling() bool {
	return r.State == reconciling
}

// Repeats reports whether r is only a further pass over what earlier gave a verdict on.
func (r Report) Repeats(earlier Report) bool {
	return r.Reconciling() && r.uid == earlier.uid && r.Generation == earlier.Generation && earlier.isVerdict()
}

func (r Report) isVerdict() bool {
	return r.State == Succeeded || r.State == Failed
}

// Answered is false if the object's work does not ask for the Probes.
func (r Report) Answered() bool {
	return r.uid != ""
}

// FailedDeploying tells a failure of kapp's from one before it, in fetching or templating, which leaves the cluster as it was.
func (r Report) FailedDeploying() bool {
	return r.State == Failed && strings.Contains(r.Error, "kapp: Error")
}
