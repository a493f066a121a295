package admission

import (
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

func checkSet(set *clusterv1beta2.ManagedClusterSet) error {
	if set.DeletionTimestamp != nil {
		return nil
	}
	if len(validation.IsValidLabelValue(set.Name)) > 0 {
		return fmt.Errorf("set name %q cannot be the value of label %s: use at most 63 characters", set.Name, clusterv1beta2.ClusterSetLabel)
	}
	if _, err := ocm.SetSelector(set); err != nil {
		return fmt.Errorf("spec.clusterSelector is not valid: %w", err)
	}
	return nil
}

func checkBinding(c change[clusterv1beta2.ManagedClusterSetBinding]) ([]right, error) {
	if c.after.Name != c.after.Spec.ClusterSet {
		return nil, fmt.Errorf("a binding must be named after its set: name it %q", c.after.Spec.ClusterSet)
	}
	if c.before != nil {
		return nil, nil
	}
	return []right{setRight(c.after.Name, "bind", "bind a set to a namespace")}, nil
}

func setRight(set, subresource, purpose string) right {
	return right{
		authorizationv1.ResourceAttributes{Group: clusterv1beta2.GroupName, Resource: "managedclustersets", Subresource: subresource, Verb: "create", Name: set},
		purpose,
	}
}
