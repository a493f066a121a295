package workload

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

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

var podPaths = map[string][]workv1.JsonPath{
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

func podsRule(kind string) Rule {
	generations := []workv1.JsonPath{{Name: valueGeneration, Path: ".metadata.generation"}, {Name: valueObserved, Path: ".status.observedGeneration"}}
	probes := byPaths(slices.Concat(generations, podPaths[kind]))
	if kind != "StatefulSet" {
		probes = append(probes, workv1.FeedbackRule{Type: workv1.WellKnownStatusType})
	}
	return Rule{Probes: probes, judge: judgePods}
}

// Pods is what a Deployment, a DaemonSet or a StatefulSet says of its pods.
type Pods struct {
	Generation, Observed          int64
	Wanted, Updated, Total, Ready int64
	// Kept is how many pods Kubernetes is told to leave as they are. Those cannot be waited for.
	Kept int64
}

func podsFrom(numbers map[string]int64, texts map[string]string) Pods {
	p := Pods{
		Generation: numbers[valueGeneration],
		Observed:   numbers[valueObserved],
		Wanted:     numbers[valueWanted],
		Updated:    numbers[valueUpdated],
		Total:      numbers[valueTotal],
		Ready:      numbers[valueReady],
		Kept:       numbers[valuePartition],
	}
	if texts[valueStrategy] == string(appsv1.OnDeleteStatefulSetStrategyType) {
		p.Kept = p.Wanted
	}
	return p
}

// PodsOf reads from the object itself what the hub's probes would. It reports false for any other kind.
func PodsOf(object *unstructured.Unstructured) (Pods, bool) {
	if object == nil || object.GroupVersionKind().Group != appsv1.GroupName || podPaths[object.GetKind()] == nil {
		return Pods{}, false
	}
	numbers := map[string]int64{}
	texts := map[string]string{}
	for _, probe := range podsRule(object.GetKind()).Probes[0].JsonPaths {
		// The paths that search a list find nothing here, and say nothing of the counts.
		field, _, _ := unstructured.NestedFieldNoCopy(object.Object, strings.Split(probe.Path, ".")[1:]...)
		switch field := field.(type) {
		case int64:
			numbers[probe.Name] = field
		case string:
			texts[probe.Name] = field
		}
	}
	return podsFrom(numbers, texts), true
}

// Current reports whether the counts are of the current spec.
func (p Pods) Current() bool {
	return p.Observed >= p.Generation
}

// Done means that the new version runs. Old pods that are still ready never count.
func (p Pods) Done() bool {
	return p.Current() && p.Updated >= p.Wanted-p.Kept && p.Total <= p.Wanted && p.Ready >= p.Wanted
}

// Runs reports whether all that a report's feedback says is that a Deployment, a DaemonSet or a StatefulSet runs as it should.
// rules are those that the feedback answers. Any beyond the hub's probes are somebody's question, whose answer must be kept.
func Runs(m workv1.ManifestCondition, rules []workv1.FeedbackRule) bool {
	kind := m.ResourceMeta.Kind
	if m.ResourceMeta.Group != appsv1.GroupName || podPaths[kind] == nil || !equality.Semantic.DeepEqual(rules, podsRule(kind).Probes) {
		return false
	}
	readiness := judgePods(kind, m)
	return readiness.Done && readiness.Serving
}

func judgePods(name string, m workv1.ManifestCondition) Readiness {
	numbers, texts := manifest.Feedback(m.StatusFeedbacks.Values)
	p := podsFrom(numbers, texts)
	if p.Observed == 0 {
		return Readiness{Detail: name + " has not started yet"}
	}
	r := Readiness{
		Serving:     p.Wanted == 0 || p.Ready > 0 && (m.ResourceMeta.Kind != "DaemonSet" || p.Ready >= p.Wanted),
		Done:        p.Done(),
		Failed:      p.Current() && !p.Done() && texts[valueProgress] == "ProgressDeadlineExceeded",
		PodsRefused: texts[valueFailure] != "",
		Detail:      fmt.Sprintf("%s has %d of %d pods ready", name, p.Ready, p.Wanted),
	}
	switch old := p.Total - p.Updated; {
	case !p.Current():
		r.Detail = name + " has not started on the change yet"
	case old > 0 && p.Wanted > p.Kept:
		r.Detail = fmt.Sprintf("%s has %d of %d new pods ready, and %d old", name, max(0, p.Ready-old), p.Wanted, old)
	}
	if r.PodsRefused {
		r.Detail += ", and cannot make pods (" + texts[valueFailure] + ")"
	}
	if r.Failed {
		r.Detail += ", and is past its progress deadline"
	}
	if pods := meta.FindStatusCondition(m.Conditions, fleet.ConditionPodsRunning); pods != nil {
		r.Detail += ": " + pods.Message
	}
	return r
}
