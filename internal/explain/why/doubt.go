package why

import (
	"time"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// heldInDoubt reports whether the agent holds a work because the hub has gone back. Its manifests' conditions then speak of the past.
func heldInDoubt(work *workv1.ManifestWork) bool {
	return conditionOf(work.Status.Conditions, workv1.WorkApplied).Reason == fleet.ReasonHubWentBack
}

// doubtRemedies are for a hub that was restored. which selects the works to confirm.
func (f *Facts) doubtRemedies(which ...string) []Remedy {
	confirm := append([]string{"kubectl", "annotate", "--overwrite", "manifestworks", "-n", f.Name}, which...)
	return []Remedy{
		onHub("apply again what the hub has forgotten", "kubectl", "apply", "-f", "FILE"),
		onHub("let the cluster follow the hub as it is, even into the past", append(confirm, state.Confirmed.Name+"="+f.Now.UTC().Format(time.RFC3339))...),
	}
}

func (f *Facts) warnOfDoubts(r *Report) {
	if doubts := f.condition(fleet.ConditionWorksInDoubt); doubts.isTrue() {
		r.warn(doubts.Message, f.doubtRemedies("--all")...)
	}
}

// mayBeForgotten reports whether the cluster keeps works that the hub lacks, of which this add-on's may be some.
func (s addOnFacts) mayBeForgotten() bool {
	return s.condition(fleet.ConditionWorksInDoubt).isTrue()
}
