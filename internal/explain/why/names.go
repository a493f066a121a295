package why

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
)

// NameError is about a name that is ill-formed, or that the hub knows nothing of.
type NameError string

func (e NameError) Error() string { return string(e) }

func checkNames(cluster, addOn string) error {
	const room = 80
	if len(validation.IsDNS1123Label(cluster)) > 0 {
		return NameError(fmt.Sprintf("%q is no cluster's name, which has up to 63 lower-case letters, digits and inner hyphens", wording.Shorten(cluster, room)))
	}
	if addOn != "" && len(validation.IsDNS1123Subdomain(addOn))+len(validation.IsValidLabelValue(addOn)) > 0 {
		return NameError(
			fmt.Sprintf("%q is no add-on's name, which has up to 63 lower-case letters, digits, and inner hyphens or dots", wording.Shorten(addOn, room)),
		)
	}
	return nil
}

// checkKnown refuses a name that is more likely mistyped than on its way.
func (s Source) checkKnown(ctx context.Context, f *Facts, addOn string) error {
	if f.Cluster == nil {
		if len(f.Requests) > 0 || find(f.Tokens, func(t *join.Token) bool { return t.Cluster == f.Name }) != nil {
			return nil
		}
		var clusters metav1.PartialObjectMetadataList
		clusters.SetGroupVersionKind(schema.FromAPIVersionAndKind(clusterv1.GroupVersion.String(), "ManagedClusterList"))
		_ = s.List(ctx, &clusters) // It only serves the suggestion.
		var names []string
		for _, cluster := range clusters.Items {
			names = append(names, cluster.Name)
		}
		return NameError(
			fmt.Sprintf(
				`the hub has no cluster %q%s, and no token or request for that name: run "espalier why" on the cluster if it should have joined, or begin with "espalier token create --cluster %s"`,
				f.Name,
				suggestion(f.Name, names),
				f.Name,
			),
		)
	}
	a := f.addOnFactsOf(addOn)
	if addOn == "" || a.addOn != nil || a.cma != nil || a.member != nil || len(a.works) > 0 || a.mayBeForgotten() || len(f.bundlesOf(addOn)) > 0 ||
		f.Unread[StepConfig] != "" {
		return nil
	}
	var names []string
	for _, cma := range f.CMAs {
		names = append(names, cma.Name)
	}
	return NameError(
		fmt.Sprintf(
			`the hub has no add-on %q%s: apply its ClusterManagementAddOn, or make one of a chart with "espalier addon install"`,
			addOn,
			suggestion(addOn, names),
		),
	)
}

// suggestion is empty unless a name is at most two slips away.
func suggestion(typed string, names []string) string {
	best := ""
	fewest := 3
	for _, name := range names {
		if slips := distance(typed, name); slips < fewest {
			best = fmt.Sprintf(" (did you mean %q?)", name)
			fewest = slips
		}
	}
	return best
}

// distance is Levenshtein's.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
