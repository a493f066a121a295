//go:build bench

package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/rancher"
)

var realClusters = flag.Int("real-clusters", 16, "how many real clusters get a chart beside Rancher Fleet; each is a control plane on this machine")

const (
	// certManager names the chart, its release, its namespace and its controller's Deployment.
	certManager = "cert-manager"
	// realFleetPatience is long because every cluster's API server takes in the chart's CRDs at once, on the same few cores.
	realFleetPatience = 10 * Patience
)

// realFleet is a contender's hub with real clusters, each of which runs the contender's own agent.
type realFleet struct {
	hub        Cluster
	hubParts   []lab.Part
	edges      []Cluster
	agentParts []lab.Part
	// submit asks for cert-manager on every cluster, with values in JSON. It returns a check that the hub calls that done.
	submit func(values string) (reported func() error)
}

// TestAChartBesideRancherFleet installs cert-manager on real clusters, and then changes one label of its controller's pods.
// The lab simulates those pods, so no time goes to images or start-up, and nothing answers cert-manager's webhooks.
func TestAChartBesideRancherFleet(t *testing.T) {
	archive := chartFile(t, certManager+".tgz")
	results := newTable(t)
	measure := func(column string, start func(t *testing.T, archive string) realFleet) {
		t.Run(column, func(t *testing.T) {
			values := valuesOf(t, certManager)
			site := start(t, archive)
			site.hub.Meter().Settled(quiet)
			site.addMemory(t, results, column, "Before the chart")

			site.addChange(t, results, column, "An install", values, "")
			values["podLabels"] = map[string]any{"version": "2"}
			site.addChange(t, results, column, "An update", values, "2")
		})
	}
	measure(espalier.name, realFleetOfEspalier)
	if os.Getenv("FLEET_BIN") != "" {
		measure("Rancher Fleet", realFleetOfRancher)
	}
}

func realFleetOfEspalier(t *testing.T, archive string) realFleet {
	chart, err := os.ReadFile(archive)
	Must(t, err)
	hub := espalier.install(t)
	fleet := realFleet{hub: hub.Cluster, hubParts: hub.parts, edges: hub.lab.Add(lab.Names(*realClusters)[1:]...)}
	for _, edge := range fleet.edges {
		fleet.agentParts = espalier.join(t, hub, edge)
	}
	hub.Await(hub.Has("placements/default/everywhere", ".status.numberOfSelectedClusters", fmt.Sprint(*realClusters)))

	const (
		addOn = "clustermanagementaddons/" + certManager
		// The hub sets this hash when a rollout has succeeded on every cluster.
		rolledOut = ".status.installProgressions[0].configReferences[0].lastAppliedConfig.specHash"
	)
	fleet.submit = func(values string) func() error {
		addOnPackage := Package("default", certManager, HeldChart(certManager)+", valuesFrom: [{inline: "+values+"}]")
		earlier := ""
		if hub.Exists(addOn)() == nil {
			earlier = hub.Field(addOn, rolledOut)
			hub.Apply(addOnPackage)
		} else {
			hub.Apply(ChartHolder(certManager, chart), addOnPackage, PackageDefinition(certManager, everywhere))
		}
		checks := []func() error{func() error {
			if hub.Field(addOn, rolledOut) == earlier {
				return fmt.Errorf("the rollout is not complete: %s", hub.Field(addOn, ".status.installProgressions"))
			}
			return nil
		}}
		for _, edge := range fleet.edges {
			checks = append(checks, hub.Condition("managedclusteraddons/"+edge.Name+"/"+certManager, "Available=True"))
		}
		return All(checks...)
	}
	return fleet
}

func realFleetOfRancher(t *testing.T, archive string) realFleet {
	clusters := NewLab(t, lab.Options{}).Add(lab.Names(*realClusters)...)
	hub := rancher.InstallHub(t, clusters[0])
	fleet := realFleet{hub: hub.Cluster, hubParts: hub.Parts, edges: clusters[1:]}
	for _, edge := range fleet.edges {
		fleet.agentParts = hub.Register(t, edge)
	}
	// An agent whose registration fails waits a minute before it tries again.
	Within(t, 3*Patience, hub.Registered(*realClusters))

	bundle := hub.NewBundle(t, certManager, archive)
	fleet.submit = func(values string) func() error {
		bundle.Apply(t, values)
		return bundle.Ready(*realClusters)
	}
	return fleet
}

// addChange submits values, waits for pods with that label "version" everywhere, and adds what that cost.
func (f realFleet) addChange(t *testing.T, results *table, column, what string, values common.Values, version string) {
	encoded, err := json.Marshal(values)
	Must(t, err)
	clusters := float64(len(f.edges))
	processes := f.processIDs()
	storedBefore := liveBytesByResource(t, f.hub)
	before := f.cpuSoFar(t)
	meter := f.hub.Meter()

	started := time.Now()
	reported := f.submit(string(encoded))
	results.add(column, what+": submitted, s", time.Since(started).Seconds())
	for _, edge := range f.edges {
		Within(t, realFleetPatience, certManagerRuns(t, edge, version))
	}
	results.add(column, what+": running everywhere, s", time.Since(started).Seconds())
	Within(t, realFleetPatience, reported)
	results.add(column, what+": running everywhere and the hub says so, s", time.Since(started).Seconds())

	// Fleet puts off some of its work by as long as quiet.
	results.addRequests(column, what, meter.Settled(2*quiet), len(f.edges))
	after := f.cpuSoFar(t)
	results.add(column, what+": hub CPU, s", (after.hub - before.hub).Seconds())
	results.add(column, what+": the hub's API server and etcd CPU, s", (after.hubServers - before.hubServers).Seconds())
	results.add(column, what+": agent CPU for each cluster, s", (after.agents-before.agents).Seconds()/clusters)

	growth := liveBytesByResource(t, f.hub).minus(storedBefore)
	fmt.Printf("%s, %s: bytes added on the hub: %v\n", column, what, growth)
	results.add(column, what+": live data added on the hub, KiB", float64(growth.total())/(1<<10))
	f.addMemory(t, results, column, what)

	// The lab restarts a program that exits, and the new process would show too little CPU and memory.
	Must(t, Equal("the list of the hub's and the agents' processes", f.processIDs(), processes))
}

func (f realFleet) addMemory(t *testing.T, results *table, column, what string) {
	results.add(column, what+": hub at rest, MiB", restingMiB(t, f.hub, f.hubParts...))
	// The agents have rested meanwhile. Each is one sample.
	for _, edge := range f.edges {
		results.add(column, what+": agent at rest, MiB", edge.Usage(f.agentParts...).AnonymousMiB)
	}
}

func (f realFleet) processIDs() string {
	var ids []int
	for _, part := range f.hubParts {
		ids = append(ids, f.hub.PID(part))
	}
	for _, edge := range f.edges {
		for _, part := range f.agentParts {
			ids = append(ids, edge.PID(part))
		}
	}
	return fmt.Sprint(ids)
}

// realFleetCPU is what a realFleet's processes have used since they started.
type realFleetCPU struct {
	hub, hubServers, agents time.Duration
}

func (f realFleet) cpuSoFar(t *testing.T) realFleetCPU {
	var used realFleetCPU
	used.hub = cpuWithEndedChildren(t, f.hub, f.hubParts...)
	used.hubServers = f.hub.Usage(lab.APIServer, lab.Etcd).CPU
	for _, edge := range f.edges {
		used.agents += edge.Usage(f.agentParts...).CPU
	}
	return used
}

// certManagerRuns is a check that the chart's Deployments have only current and ready pods, and that the controller's have that label "version".
func certManagerRuns(t *testing.T, edge Cluster, version string) func() error {
	return func() error {
		for _, name := range []string{certManager, certManager + "-cainjector", certManager + "-webhook"} {
			var deployment appsv1.Deployment
			if err := edge.API.Get(t.Context(), client.ObjectKey{Namespace: certManager, Name: name}, &deployment); err != nil {
				return fmt.Errorf("on %s: %w", edge.Name, err)
			}
			if got := deployment.Spec.Template.Labels["version"]; name == certManager && got != version {
				return fmt.Errorf("the pods of %s on %s have the version %q, want %q", name, edge.Name, got, version)
			}
			status := deployment.Status
			wanted := *deployment.Spec.Replicas
			current := status.ObservedGeneration == deployment.Generation && status.UpdatedReplicas == wanted
			if !current || status.Replicas != wanted || status.AvailableReplicas != wanted {
				return fmt.Errorf("%s on %s is not rolled out: %+v", name, edge.Name, status)
			}
		}
		return nil
	}
}
