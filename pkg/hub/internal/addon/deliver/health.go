package deliver

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/kapp"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// The names of the values that the hub asks of each workload. OCM's well-known
// ones cannot tell old pods from new, so these go with them.
const (
	valueGeneration = "EspalierGeneration"
	valueObserved   = "EspalierObservedGeneration"
	valueWanted     = "EspalierWanted"
	valueUpdated    = "EspalierUpdated"
	valueTotal      = "EspalierTotal"
	valueReady      = "EspalierReady"
	valueStrategy   = "EspalierStrategy"
	valuePartition  = "EspalierPartition"
	valueProgress   = "EspalierProgress"
	valueFailure    = "EspalierFailure"
)

var progressPaths = map[string][]workv1.JsonPath{
	"Deployment": {
		{Name: valueWanted, Path: ".spec.replicas"},
		{Name: valueUpdated, Path: ".status.updatedReplicas"},
		{Name: valueTotal, Path: ".status.replicas"},
		{Name: valueReady, Path: ".status.availableReplicas"},
		{Name: valueProgress, Path: `.status.conditions[?(@.type=="Progressing")].reason`},
		{Name: valueFailure, Path: `.status.conditions[?(@.type=="ReplicaFailure")].reason`},
	},
	"DaemonSet": {
		{Name: valueWanted, Path: ".status.desiredNumberScheduled"},
		{Name: valueUpdated, Path: ".status.updatedNumberScheduled"},
		{Name: valueTotal, Path: ".status.currentNumberScheduled"},
		{Name: valueReady, Path: ".status.numberAvailable"},
		{Name: valueStrategy, Path: ".spec.updateStrategy.type"},
	},
	"StatefulSet": {
		{Name: valueWanted, Path: ".spec.replicas"},
		{Name: valueUpdated, Path: ".status.updatedReplicas"},
		{Name: valueTotal, Path: ".status.replicas"},
		{Name: valueReady, Path: ".status.availableReplicas"},
		{Name: valueStrategy, Path: ".spec.updateStrategy.type"},
		{Name: valuePartition, Path: ".spec.updateStrategy.rollingUpdate.partition"},
	},
}

func isWorkload(kind schema.GroupKind) bool {
	return kind.Group == "apps" && progressPaths[kind.Kind] != nil || kapp.Is(kind) || kind == klusterletKind
}

// probeRules is nil for a kind that has no pods to wait for.
func probeRules(kind schema.GroupKind) []workv1.FeedbackRule {
	if !isWorkload(kind) {
		return nil
	}
	if kind == klusterletKind {
		return []workv1.FeedbackRule{{Type: workv1.JSONPathsType, JsonPaths: klusterletPaths}}
	}
	if kapp.Is(kind) {
		return []workv1.FeedbackRule{{Type: workv1.JSONPathsType, JsonPaths: kapp.Probes()}}
	}
	paths := append([]workv1.JsonPath{{Name: valueGeneration, Path: ".metadata.generation"}, {Name: valueObserved, Path: ".status.observedGeneration"}}, progressPaths[kind.Kind]...)
	rules := []workv1.FeedbackRule{{Type: workv1.JSONPathsType, JsonPaths: paths}}
	if kind.Kind != "StatefulSet" {
		rules = append(rules, workv1.FeedbackRule{Type: workv1.WellKnownStatusType})
	}
	return rules
}

// workload is how one Deployment, DaemonSet, StatefulSet, App, PackageInstall or Klusterlet is doing.
type workload struct {
	// serving means that it does its job, with old pods or new.
	serving bool
	// done means that the new version runs everywhere.
	done bool
	// failed means that Kubernetes has given up on the rollout.
	failed bool
	// resyncing means that it may only be going over what it has done before.
	resyncing bool
	// detail names it and says how far it is.
	detail string
}

func readWorkload(m workv1.ManifestCondition) workload {
	name := wording.Describe(m.ResourceMeta.Kind, m.ResourceMeta.Namespace, m.ResourceMeta.Name)
	if kapp.Is(schema.GroupKind{Group: m.ResourceMeta.Group, Kind: m.ResourceMeta.Kind}) {
		return readCarvel(name, kapp.Read(m.StatusFeedbacks.Values))
	}
	numbers, texts := manifest.Feedback(m.StatusFeedbacks.Values)
	if (schema.GroupKind{Group: m.ResourceMeta.Group, Kind: m.ResourceMeta.Kind}) == klusterletKind {
		return readKlusterlet(name, numbers, texts)
	}
	wanted, updated, total, ready := numbers[valueWanted], numbers[valueUpdated], numbers[valueTotal], numbers[valueReady]
	if numbers[valueObserved] == 0 {
		return workload{detail: name + " has not started yet"}
	}
	observed := numbers[valueObserved] >= numbers[valueGeneration]
	// Pods that Kubernetes is told to leave as they are cannot be waited for.
	toUpdate := wanted - numbers[valuePartition]
	if texts[valueStrategy] == "OnDelete" {
		toUpdate = 0
	}
	w := workload{
		serving: wanted == 0 || ready > 0 && (m.ResourceMeta.Kind != "DaemonSet" || ready >= wanted),
		done:    observed && updated >= toUpdate && total <= wanted && ready >= wanted,
		detail:  fmt.Sprintf("%s has %d of %d pods ready", name, ready, wanted),
	}
	switch old := total - updated; {
	case !observed:
		w.detail = name + " has not started on the change yet"
	case old > 0 && toUpdate > 0:
		w.detail = fmt.Sprintf("%s has %d of %d new pods ready, and %d old", name, max(0, ready-old), wanted, old)
	}
	if texts[valueFailure] != "" {
		w.detail += ", and cannot make pods (" + texts[valueFailure] + ")"
	}
	if w.failed = observed && !w.done && texts[valueProgress] == "ProgressDeadlineExceeded"; w.failed {
		w.detail += ", and is past its progress deadline"
	}
	if pods := meta.FindStatusCondition(m.Conditions, fleet.ConditionPodsRunning); pods != nil {
		w.detail += ": " + pods.Message
	}
	return w
}

func readCarvel(name string, report kapp.Report) workload {
	switch report.State {
	case kapp.Succeeded:
		return workload{serving: true, done: true, detail: name + " is reconciled"}
	case kapp.Failed:
		const room = 1500
		return workload{failed: true, detail: name + " has failed: " + wording.Shorten(cmp.Or(report.Error, "kapp-controller gives no cause"), room)}
	case "":
		return workload{serving: report.Generation > 1, detail: name + " waits for kapp-controller to start on it"}
	}
	return workload{serving: report.Generation > 1, resyncing: report.Reconciling(), detail: name + " is " + wording.Shorten(report.State, 64)}
}
