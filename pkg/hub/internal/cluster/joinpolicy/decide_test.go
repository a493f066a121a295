package joinpolicy

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

func TestNext(t *testing.T) {
	const (
		endpoint = "controlPlaneEndpoint: {host: api.example, port: 6443}"
		ours     = "metadata: {name: edge, annotations: {cluster.x-k8s.io/cluster: clusters/edge}}"
		joined   = ours + `, status: {conditions: [{type: ManagedClusterJoined, status: "True"}]}`
		foreign  = "metadata: {name: edge, annotations: {cluster.x-k8s.io/cluster: others/edge}}"
	)
	for _, tc := range []struct {
		name          string
		spec, managed string
		marked        bool
		want          step
		refusal       string
	}{
		{name: "a Cluster without an address gets no token yet", want: await},
		{name: "one with an address gets its ManagedCluster", spec: endpoint, want: register},
		{name: "and then its agent", spec: endpoint, managed: ours, want: deliver},
		{name: "its token goes when it has joined", spec: endpoint, managed: joined, want: finish},
		{name: "after that it needs nothing", spec: endpoint, managed: joined, marked: true, want: done},
		{name: "one that was detached or moved here does not join again", spec: endpoint, marked: true, want: leave},
		{name: "a paused one is left alone", spec: endpoint + ", paused: true", want: leave},
		{name: "another cluster's name is not taken", spec: endpoint, managed: foreign, refusal: "another cluster's"},
		{name: "nor is that of one which joined by hand", spec: endpoint, managed: "metadata: {name: edge}", refusal: "another cluster's"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var cluster unstructured.Unstructured
			if err := yaml.Unmarshal([]byte("{kind: Cluster, metadata: {namespace: clusters, name: edge}, spec: {"+tc.spec+"}}"), &cluster); err != nil {
				t.Fatal(err)
			}
			if tc.marked {
				state.Joined.Set(&cluster)
			}
			var managed *clusterv1.ManagedCluster
			if tc.managed != "" {
				if err := yaml.Unmarshal([]byte("{"+tc.managed+"}"), &managed); err != nil {
					t.Fatal(err)
				}
			}
			got, err := next(&cluster, managed)
			if got != tc.want || (err != nil) != (tc.refusal != "") || err != nil && !strings.Contains(err.Error(), tc.refusal) {
				t.Errorf("got %q and %v, want %q and %q", got, err, tc.want, tc.refusal)
			}
		})
	}
}
