package rollout

import (
	"testing"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/test/format1"
)

func storedHistory(t *testing.T, addOn string) (*History, *state.Revision) {
	history := HistoryOf(format1.Get[addonv1beta1.ClusterManagementAddOn](t, format1.Hub, "/"+addOn))
	admitted, err := state.AdmittedRevision.Read(format1.Get[addonv1beta1.ManagedClusterAddOn](t, format1.Hub, "edge-1/"+addOn))
	format1.Must(t, err)
	return history, admitted
}

func TestWhatFormat1ProvedStaysProven(t *testing.T) {
	for addOn, want := range map[string]bool{"shop": true, "manual": true, "halted-on-edge-1": false} {
		t.Run(addOn, func(t *testing.T) {
			history, admitted := storedHistory(t, addOn)
			format1.Equal(t, "whether the revision of "+addOn+" is proven", history.proves(&Member{Desired: admitted}), want)
		})
	}
}

func TestWhatFormat1RolledBackStaysRejected(t *testing.T) {
	history, desired := storedHistory(t, "undone")
	format1.Equal(t, "whether the revision that runs is rejected", history.Rejects(&Member{Desired: desired}), false)

	template, err := revision.ReadConfig(t.Context(), format1.Hub.Client(t), desired.Configs[0].AddOnConfig)
	format1.Must(t, err)
	_, desired.Configs[0].SpecHash, err = revision.Take(template)
	format1.Must(t, err)
	format1.Equal(t, "whether the template's revision is rejected", history.Rejects(&Member{Desired: desired}), true)
}
