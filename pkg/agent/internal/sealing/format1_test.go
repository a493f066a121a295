package sealing

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	"github.com/espalier-fleet/espalier/test/format1"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

func TestKeysOfFormat1OpenItsEnvelopes(t *testing.T) {
	keys, err := Load(t.Context(), format1.Edge.AgentSecrets(t), func() string { return format1.Agent })
	format1.Must(t, err)
	format1.Equal(t, "the current key", keys.All()[0].Public().ID(), format1.SealingKey)
	delivered := format1.Get[corev1.Secret](t, format1.Edge, "shop/login")
	want := map[string]any{"password": string(delivered.Data["password"]), "token": "from-a-values-secret"}

	for name, recording := range map[string]format1.Recording{"the current key": format1.Hub, "the previous key": format1.BeforeRekey} {
		t.Run(name, func(t *testing.T) {
			var opened []any
			for _, m := range nonempty.Slice(t, format1.Get[workv1.ManifestWork](t, recording, "edge-1/addon-shop-deploy-0").Spec.Workload.Manifests) {
				object, err := manifest.Decode(m.Raw)
				format1.Must(t, err)
				if seal.IsSealed(object) {
					_, err := seal.Open(object, "edge-1", keys.All())
					format1.Must(t, err)
					opened = append(opened, object.Object["stringData"])
				}
			}
			format1.Equal(t, "what the envelopes hold", opened, []any{want})
		})
	}
}
