package workload

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// A Klusterlet counts as a workload, so that an add-on can upgrade agents in stages.
var (
	klusterletKind  = schema.GroupKind{Group: operatorv1.GroupName, Kind: "Klusterlet"}
	klusterletPaths = []workv1.JsonPath{
		{Name: valueGeneration, Path: ".metadata.generation"},
		{Name: valueObserved, Path: ".status.observedGeneration"},
		{Name: valueProgress, Path: `.status.conditions[?(@.type=="Progressing")].reason`},
		{Name: valueFailure, Path: `.status.conditions[?(@.type=="Progressing")].message`},
	}
)

func judgeKlusterlet(name string, m workv1.ManifestCondition) Readiness {
	numbers, texts := manifest.Feedback(m.StatusFeedbacks.Values)
	return readKlusterlet(name, numbers, texts)
}

func readKlusterlet(name string, numbers map[string]int64, texts map[string]string) Readiness {
	// That a report arrives shows that an agent runs.
	r := Readiness{Serving: true, Detail: name + " has not started on the change yet"}
	if numbers[valueObserved] < max(1, numbers[valueGeneration]) {
		return r
	}
	const room = 600
	// OCM's operator reports no progress, so there is none to wait for.
	progress := cmp.Or(texts[valueProgress], layout.ReasonAgentUpToDate)
	r.Done = progress == layout.ReasonAgentUpToDate
	r.Failed = progress == layout.ReasonRolloutFailed
	r.Detail = name + ": " + wording.Shorten(texts[valueFailure], room)
	return r
}
