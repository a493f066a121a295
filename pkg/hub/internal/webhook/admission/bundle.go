package admission

import (
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/bundle"
)

// checkBundle holds an author to what the bundle will do in their name.
func checkBundle(c change[fleet.Bundle]) ([]right, error) {
	if c.before != nil && equality.Semantic.DeepEqual(c.before.Spec, c.after.Spec) {
		return nil, nil
	}
	rights := rightsToUse(c, membership.ConfigsOfBundle)
	enable := authorizationv1.ResourceAttributes{Verb: "create", Group: addonv1beta1.GroupName, Resource: "managedclusteraddons"}
	return append(rights, right{enable, "put add-ons on the clusters of a bundle"}), bundle.Check(&c.after.Spec)
}
