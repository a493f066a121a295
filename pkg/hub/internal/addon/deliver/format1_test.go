package deliver

import (
	"testing"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/test/format1"
)

func TestAReceiptOfFormat1IsRead(t *testing.T) {
	const stamp = "l7M1gW-OAFbxLt3WbTqFpg"
	got := receiptOf(t, format1.Get[workv1.ManifestWork](t, format1.Hub, "edge-1/addon-shop-deploy-0"))
	format1.Equal(t, "the hash of the input", got.Input, "nHxW_2kQ5RuOQxfW5NHTTQ")
	format1.Equal(t, "the hash of the spec", got.Spec, "gIF_-gMxOAO0gmwUJ6pS0w")
	format1.Equal(t, "the generation", got.Generation, 3)
	format1.Equal(t, "the number of works", got.Works, 1)
	format1.Equal(t, "the namespace", got.Namespace, "shop")
	format1.Equal(t, "the inventory", got.Inventory, state.Inventory{Version: "1.1.0", Images: []string{"hook:1.1.0", "web:1.1.0"}})
	format1.Equal(t, "whether there are pre-delete hooks", got.Hooks, true)
	format1.Equal(t, "the sealing key", got.SealedFor, format1.SealingKey)
	format1.Equal(t, "the release's stamp", got.Release.Stamp, stamp)
	format1.Equal(t, "the release's number", got.Release.Number, 2)
	format1.Equal(t, "the hooks that it awaits", got.Release.Awaits, "")
}

func TestAHooksReceiptOfFormat1IsRead(t *testing.T) {
	var roles []state.Hook
	for _, object := range format1.Hub.Objects(t) {
		if object.GetKind() != "ManifestWork" {
			continue
		}
		if role := receiptOf(t, format1.Get[workv1.ManifestWork](t, format1.Hub, "/"+object.GetName())).Hook; role.Phase != "" {
			roles = append(roles, role)
		}
	}
	format1.Equal(
		t,
		"the hooks",
		roles,
		[]state.Hook{{Phase: state.BeforeDelivery, Runs: true, Stays: true}, {Phase: state.AfterDelivery, Runs: true, Stays: true}},
	)
}

func receiptOf(t *testing.T, w *workv1.ManifestWork) state.Receipt {
	receipt, err := state.Rendered.ReadOrZero(w)
	format1.Must(t, err)
	return receipt
}
