package bundle

import (
	"testing"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/test/format1"
)

func TestABundlesRevisionOfFormat1GivesItsMembersTheirs(t *testing.T) {
	clusterBundle := format1.Get[fleet.ClusterBundle](t, format1.Hub, "edge-1/platform")
	gateway := format1.Get[addonv1beta1.ManagedClusterAddOn](t, format1.Hub, "edge-1/gateway")
	for _, annotation := range []state.Value[state.Revision]{state.AdmittedRevision, state.LastGoodRevision} {
		t.Run(annotation.Name, func(t *testing.T) {
			p := planOf(format1.Read(t, annotation, clusterBundle))
			if len(p.Members) != 2 {
				t.Fatalf("%s has the members %+v, want two", annotation, p.Members)
			}
			format1.Equal(t, "the release", p.Release, "autumn")
			format1.Equal(t, "the first member", p.Members[0].Name, "network")
			format1.Equal(t, "what the second depends on", p.Members[1].DependsOn, []string{"network"})
			format1.Equal(t, "the configs of the second", p.revisionOf("gateway").Configs, format1.Read(t, annotation, gateway).Configs)
		})
	}
}
