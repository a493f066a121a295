// Package rancher runs Rancher Fleet v0.16.1 in a lab, from the programs and charts in $FLEET_BIN.
//
// A suite that uses it must run under IsolatedMain, because Fleet's programs open a profiling port that cannot be moved.
package rancher

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

const (
	// systemNamespace is where Fleet's charts must be installed, on the hub and on a cluster.
	systemNamespace = "cattle-fleet-system"
	// workspace is the namespace on the hub that holds the Clusters and their Bundles.
	workspace = "fleet-default"
)

func path(name string) string {
	return filepath.Join(os.Getenv("FLEET_BIN"), name)
}

// Hub is Fleet's hub at work.
type Hub struct {
	Cluster
	// Parts are the controller, the cleanup and the agent management.
	Parts []lab.Part

	// agentValues are what the hub gives out for the agent's chart, with a registration token.
	agentValues common.Values
}

// InstallHub installs Fleet's charts, runs the controller's containers as processes, and returns when clusters can register.
func InstallHub(t *testing.T, hub Cluster) Hub {
	t.Helper()
	installChart(t, hub, "fleet-crd", nil)
	for _, crd := range hub.List("customresourcedefinitions") {
		hub.Await(hub.Condition("customresourcedefinitions/"+crd.GetName(), "Established=True"))
	}
	installChart(t, hub, "fleet", common.Values{
		"apiServerURL": hub.Config.Host,
		"apiServerCA":  string(hub.Config.CAData),
		// A Bundle is delivered without the controllers that make Bundles from Git and from Helm repositories.
		"gitops":  map[string]any{"enabled": false},
		"helmops": map[string]any{"enabled": false},
		// The hub would register itself as one more cluster, which no other contender's hub does.
		"bootstrap": map[string]any{"enabled": false},
	})
	parts := runDeployment(t, hub, "fleet-controller",
		"FLEET_METRICS_BIND_ADDRESS="+FreeAddress(t),
		"FLEET_HEALTHPROBE_BIND_ADDRESS="+FreeAddress(t))
	return Hub{Cluster: hub, Parts: parts, agentValues: createRegistrationToken(t, hub)}
}

// createRegistrationToken returns the values for the agent's chart that Fleet writes for a new token.
func createRegistrationToken(t *testing.T, hub Cluster) common.Values {
	t.Helper()
	const secret = "secrets/" + workspace + "/lab"
	hub.Apply(Namespace(workspace), fmt.Sprintf(
		`{apiVersion: fleet.cattle.io/v1alpha1, kind: ClusterRegistrationToken, metadata: {namespace: %s, name: lab}, spec: {ttl: 2h}}`, workspace))
	hub.Await(hub.Exists(secret))
	values, err := common.ReadValuesFile(filepath.Join(hub.Mount(secret), "values"))
	Must(t, err)
	return values
}

// Register installs the agent's chart on a cluster and runs the agent, which then registers by itself. It returns the agent's processes.
func (h Hub) Register(t *testing.T, edge Cluster) []lab.Part {
	t.Helper()
	installChart(t, edge, "fleet-agent", h.agentValues)
	return runDeployment(t, edge, "fleet-agent",
		"FLEET_AGENT_METRICS_BIND_ADDRESS="+FreeAddress(t),
		"FLEET_AGENT_PROBE_BIND_ADDRESS="+FreeAddress(t))
}

// Registered is a check that the hub has that many clusters, and that their registration has no step left.
// The last steps are the agent's first check-in, and the Bundle by which the hub takes over the agent's Deployment.
func (h Hub) Registered(clusters int) func() error {
	return func() error {
		registered := h.List("clusters.fleet.cattle.io/" + workspace)
		for _, cluster := range registered {
			name := "clusters.fleet.cattle.io/" + workspace + "/" + cluster.GetName()
			done := All(
				h.Says(name, ".status.agent.lastSeen", "Z"),
				h.Has(name, ".status.display.readyBundles", "1/1"),
			)
			if err := done(); err != nil {
				return err
			}
		}
		return Equal("the number of Fleet's clusters", len(registered), clusters)
	}
}
