package work

import (
	"fmt"
	"slices"
	"strings"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

func addOnOf(work *workv1.ManifestWork) string {
	return work.Labels[addonv1beta1.AddonLabelKey]
}

// isDeployWork goes by the names that both our hub and OCM's add-on managers give.
func isDeployWork(work *workv1.ManifestWork) bool {
	return addOnOf(work) != "" && strings.HasPrefix(work.Name, "addon-"+addOnOf(work)+"-deploy-")
}

// siblingsOf returns the other live works that hold the objects of the same add-on, by name.
func siblingsOf(work *workv1.ManifestWork, all []*workv1.ManifestWork) []*workv1.ManifestWork {
	// A hosting cluster gets the works of one add-on for several clusters.
	const cluster = addonv1beta1.AddonNamespaceLabelKey
	var siblings []*workv1.ManifestWork
	for _, other := range all {
		sameAddOn := addOnOf(other) == addOnOf(work) && other.Labels[cluster] == work.Labels[cluster]
		if sameAddOn && isDeployWork(other) && other.Name != work.Name && other.DeletionTimestamp == nil {
			siblings = append(siblings, other)
		}
	}
	slices.SortFunc(siblings, func(a, b *workv1.ManifestWork) int { return strings.Compare(a.Name, b.Name) })
	return siblings
}

// missingFromVersion says what the add-on's other works lack of the version that work has, or is empty.
func missingFromVersion(work *workv1.ManifestWork, all []*workv1.ManifestWork) string {
	if !isDeployWork(work) {
		return ""
	}
	own, err := state.Rendered.ReadOrZero(work)
	if err != nil {
		return err.Error()
	}
	const configs = workv1.ManifestConfigSpecHashAnnotationKey
	arrived := 1
	for _, sibling := range siblingsOf(work, all) {
		theirs, err := state.Rendered.ReadOrZero(sibling)
		switch {
		case err != nil:
			return err.Error()
		case own.Works > 0 && theirs.Input != own.Input:
			// It is either about to be rewritten, which the count shows, or surplus.
		case own.Works == 0 && sibling.Annotations[configs] != work.Annotations[configs]:
			return fmt.Sprintf("work %s has other configs", sibling.Name)
		case !condition.CurrentlyTrue(sibling.Status.Conditions, workv1.WorkApplied, sibling.Generation):
			return fmt.Sprintf("work %s is not applied", sibling.Name)
		default:
			arrived++
		}
	}
	if arrived < own.Works {
		return fmt.Sprintf("only %d of the version's %d works have arrived", arrived, own.Works)
	}
	return ""
}
