package gardenlet

import (
	"testing"
	"time"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/test/format1"
)

func TestAStateOfFormat1IsRead(t *testing.T) {
	got := *format1.Read(t, state.GardenletState, format1.Get[addonv1beta1.ManagedClusterAddOn](t, format1.Hub, "edge-1/gardenlet"))
	expiry := time.Date(2027, 12, 29, 20, 5, 40, 0, time.UTC)
	format1.Equal(t, "the state", got, state.Gardenlet{Garden: "lab", Expiry: expiry, Retired: "dee5db7d-9acf-4266-9dd5-d13a4ffa2e7f", Renewals: 2})
}
