package admission

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"

	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// checkJoinPolicy asks for the rights that its author would need to let the same clusters in by hand.
func checkJoinPolicy(c change[fleet.JoinPolicy]) ([]right, error) {
	spec := c.after.Spec
	if c.before != nil && equality.Semantic.DeepEqual(c.before.Spec, spec) {
		return nil, nil
	}
	if _, err := metav1.LabelSelectorAsSelector(spec.ClusterSelector); err != nil {
		return nil, fmt.Errorf("spec.clusterSelector is not valid: %w", err)
	}
	if faults := validation.ValidateLabels(spec.Labels, field.NewPath("spec", "labels")); len(faults) > 0 {
		return nil, faults.ToAggregate()
	}
	if err := (hublink.Endpoint{Server: spec.HubAPIServer, CA: spec.HubCAData}).Check(); err != nil {
		return nil, fmt.Errorf("spec.hubAPIServer or spec.hubCAData: %w", err)
	}
	rights := []right{{acceptance(""), "let clusters join by a policy"}}
	const purpose = "put a policy's clusters into a set"
	if slices.Contains(spec.CopyLabels, clusterv1beta2.ClusterSetLabel) {
		return append(rights, setRight("", "join", purpose)), nil
	}
	if set := spec.Labels[clusterv1beta2.ClusterSetLabel]; set != "" {
		rights = append(rights, setRight(set, "join", purpose))
	}
	return rights, nil
}
