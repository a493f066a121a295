package conversion

import (
	"testing"

	alpha "open-cluster-management.io/api/addon/v1alpha1"
	beta "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/test/format1"
)

func TestTheV1alpha1FieldsOfFormat1ComeBack(t *testing.T) {
	got, err := definitionDown(format1.Get[beta.ClusterManagementAddOn](t, format1.Hub, "/legacy"))
	format1.Must(t, err)
	format1.Equal(t, "addOnConfiguration", got.Spec.AddOnConfiguration, alpha.ConfigCoordinates{CRDName: "settings.legacy.example", CRName: "main"})
}
