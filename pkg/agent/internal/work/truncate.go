package work

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

const (
	// maxReportBytes leaves room for the largest spec, and for kubectl's copy of it, within the 1.5 MiB that etcd stores.
	maxReportBytes    = 600 << 10
	maxRuleConditions = 32
)

// rank orders the reports on manifests by how much depends on them.
type rank int

const (
	// firstTroubles are enough for a person to start from.
	firstTroubles rank = iota
	// decisive reports are read by the hub, or by the agent's next pass.
	decisive
	furtherTroubles
	routine
)

// fitReports returns the reports that fit a status, in their order. The condition says what is left out, and is nil if nothing is.
func fitReports(reports []workv1.ManifestCondition, isData func(ordinal int) bool) ([]workv1.ManifestCondition, *metav1.Condition) {
	sizes := make([]int, len(reports))
	total := 0
	for i := range reports {
		encoded, _ := json.Marshal(&reports[i]) // API types always encode.
		sizes[i] = len(encoded) + 1
		total += sizes[i]
	}
	if total <= maxReportBytes {
		return reports, nil
	}

	ranks := ranksOf(reports, isData)
	var kept []workv1.ManifestCondition
	room := maxReportBytes
	reason := "TooManyManifests"
	for r := firstTroubles; r <= routine; r++ {
		for i, report := range reports {
			switch {
			case ranks[i] != r:
			case sizes[i] <= room:
				room -= sizes[i]
				kept = append(kept, report)
			case len(report.StatusFeedbacks.Values) > 0:
				reason = fleet.ReasonFeedbackLeftOut
			}
		}
	}
	slices.SortFunc(kept, func(a, b workv1.ManifestCondition) int {
		return cmp.Compare(a.ResourceMeta.Ordinal, b.ResourceMeta.Ordinal)
	})
	return kept, new(condition.True(fleet.ConditionStatusTruncated, reason, fmt.Sprintf(
		"the status has room to list %d of the %d manifests, and the work's conditions cover them all: split the work to see each", len(kept), len(reports))))
}

// briefReports is fitReports for a work with references. It leaves out the reports that say no more than that all is well.
func briefReports(reports []workv1.ManifestCondition, isData func(ordinal int) bool) ([]workv1.ManifestCondition, *metav1.Condition) {
	notable := slices.DeleteFunc(slices.Clone(reports), func(report workv1.ManifestCondition) bool {
		m := report.ResourceMeta
		adoptedData := isData(int(m.Ordinal)) && meta.IsStatusConditionTrue(report.Conditions, fleet.ConditionAdopted)
		return !isTroubled(report) && !saysMore(report) && !adoptedData && !deletion.NeedsReport(schema.GroupKind{Group: m.Group, Kind: m.Kind})
	})
	kept, truncated := fitReports(notable, func(at int) bool { return isData(int(notable[at].ResourceMeta.Ordinal)) })
	if truncated == nil && len(kept) < len(reports) {
		message := fmt.Sprintf("%d of the %d manifests are applied and exist, and have nothing else to report", len(reports)-len(kept), len(reports))
		truncated = new(condition.True(fleet.ConditionStatusTruncated, fleet.ReasonHealthyLeftOut, message))
	}
	return kept, truncated
}

func ranksOf(reports []workv1.ManifestCondition, isData func(ordinal int) bool) []rank {
	const enoughTroubles = 20
	ranks := make([]rank, len(reports))
	troubles := 0
	for i, report := range reports {
		switch {
		case isTroubled(report) && troubles < enoughTroubles:
			troubles++
			ranks[i] = firstTroubles
		case saysMore(report) || isData(i):
			ranks[i] = decisive
		case isTroubled(report):
			ranks[i] = furtherTroubles
		default:
			ranks[i] = routine
		}
	}
	return ranks
}

func isTroubled(report workv1.ManifestCondition) bool {
	return !meta.IsStatusConditionTrue(report.Conditions, workv1.ManifestApplied) || !meta.IsStatusConditionTrue(report.Conditions, workv1.ManifestAvailable)
}

// saysMore reports whether there is feedback, or a condition that not every manifest has.
func saysMore(report workv1.ManifestCondition) bool {
	usual := []string{workv1.ManifestApplied, workv1.ManifestAvailable, conditionFeedback, fleet.ConditionAdopted}
	return len(report.StatusFeedbacks.Values) > 0 || slices.ContainsFunc(report.Conditions, func(c metav1.Condition) bool { return !slices.Contains(usual, c.Type) })
}
