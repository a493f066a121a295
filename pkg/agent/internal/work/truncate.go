package work

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/workload"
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

// listedReports returns those that the work's status is to have. The condition says what is left out, and is nil if nothing is.
func listedReports(work *workv1.ManifestWork, reports []workv1.ManifestCondition, outcomes []*manifestResult) ([]workv1.ManifestCondition, *metav1.Condition) {
	if content.HasIndex(&work.Spec) {
		return briefReports(reports, outcomes)
	}
	return fitReports(reports, func(ordinal int) bool { return outcomes[ordinal].isData() })
}

// fitReports returns the reports that fit a status, in their order.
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
func briefReports(reports []workv1.ManifestCondition, outcomes []*manifestResult) ([]workv1.ManifestCondition, *metav1.Condition) {
	notable := slices.DeleteFunc(slices.Clone(reports), func(report workv1.ManifestCondition) bool {
		return isRoutine(report, outcomes[report.ResourceMeta.Ordinal])
	})
	kept, truncated := fitReports(notable, func(at int) bool { return outcomes[notable[at].ResourceMeta.Ordinal].isData() })
	if truncated == nil && len(kept) < len(reports) {
		message := fmt.Sprintf("%d of the %d manifests are well, and are not listed", len(reports)-len(kept), len(reports))
		truncated = new(condition.True(fleet.ConditionStatusTruncated, fleet.ReasonHealthyLeftOut, message))
	}
	return kept, truncated
}

// isRoutine reports whether the hub would decide the same without the report.
func isRoutine(report workv1.ManifestCondition, o *manifestResult) bool {
	adoptedData := o.isData() && meta.IsStatusConditionTrue(report.Conditions, fleet.ConditionAdopted)
	if isTroubled(report) || hasUnusualCondition(report) || adoptedData || deletion.NeedsReport(o.groupKind()) {
		return false
	}
	// A workload that has yet to answer its probes has no feedback either, and is not well.
	return len(o.config.FeedbackRules) == 0 || workload.Runs(report, o.config.FeedbackRules)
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
		case hasUnusualCondition(report) || len(report.StatusFeedbacks.Values) > 0 || isData(i):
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

func hasUnusualCondition(report workv1.ManifestCondition) bool {
	usual := []string{workv1.ManifestApplied, workv1.ManifestAvailable, conditionFeedback, fleet.ConditionAdopted}
	return slices.ContainsFunc(report.Conditions, func(c metav1.Condition) bool { return !slices.Contains(usual, c.Type) })
}
