package gardener

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/test/garden"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func TestAGardenletThatCannotReconcileItsSeedDoesNotPassTheCanary(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 2, false)
	hub := f.hub
	// For this long after a start, the new stamp stands beside the old gardenlet's good status.
	canary := garden.RunGardenlet(t, f.edges[0], garden.GardenletOptions{ReconcileDelay: 3 * time.Second})
	garden.RunGardenlet(t, f.edges[1], garden.GardenletOptions{})
	f.parent("v1.155.0", "")
	hub.Apply(Placement("seeds", "all", ""))
	const definition, rollout = "clustermanagementaddons/gardenlet", `.status.installProgressions[0].conditions[0].reason`
	hub.Patch(definition, `spec: {installStrategy: {type: Placements, placements: [{namespace: seeds, name: all,
 rolloutStrategy: {type: Progressive, progressive: {maxConcurrency: 1}}}]}}`)
	hub.Await(hub.Has(definition, rollout, "Completed"))
	spared := f.edges[1].Has(deployment, FirstImage, "registry.example/gardenlet:v1.155.0")

	t.Log("each retry makes the Seed look busy again, and its conditions stay good")
	canary.Break("v1.155.2", garden.Faults{Operation: "the DNS record cannot be made"})
	f.parent("v1.155.2", "")
	failing := hub.Condition(addOn, "Progressing=True", "the DNS record cannot be made")
	hub.Await(hub.Condition(addOn, "Progressing=True", "has not begun to reconcile"), failing)
	Throughout(t, 3*time.Second, All(failing, spared, hub.Condition(addOn, "Available=True")))

	t.Log("an operation that succeeds is not enough either")
	canary.Break("v1.155.2", garden.Faults{Components: "the ingress gateway is down"})
	hub.Await(hub.Condition(addOn, "Progressing=True", "SeedSystemComponentsHealthy", "the ingress gateway is down"))
	Throughout(t, 2*time.Second, spared)

	canary.Break("v1.155.2", garden.Faults{})
	hub.Await(f.garden.Has(garden.Seed("edge-2"), ".status.gardener.version", "v1.155.2"), hub.Has(definition, rollout, "Completed"))
}

func TestWhatWouldCrashAGardenletIsNamed(t *testing.T) {
	needsGardener(t)
	t.Parallel()
	f := newFleet(t, 1, true)
	hub := f.hub
	g := f.garden
	edge := f.edges[0]
	gardenlet := garden.RunGardenlet(t, edge, garden.GardenletOptions{})
	refused := func(parts ...string) {
		t.Helper()
		hub.Await(hub.Condition(addOn, "Degraded=True", parts...))
		hub.Expect(hub.Gone(mainWork), g.Gone(token))
	}
	overlay := func(spec string) { hub.Apply(config("edge-1", "gardenlet", "config: {seedConfig: {spec: "+spec+"}}")) }

	t.Log("the garden lacks what every gardenlet reads")
	g.Delete("configmaps/kube-system/cluster-identity")
	g.Delete("configmaps/gardener-system-public/gardener-info")
	f.parent("v1.155.2", "config: {controllers: {shoot: {concurrentSyncs: -1}}}")
	hub.Espalier("addon", "enable", "gardenlet", "edge-1")
	refused("GardenIncomplete", "kube-system/cluster-identity")
	g.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: kube-system, name: cluster-identity}, data: {cluster-identity: lab}}`)
	refused("GardenIncomplete", "no ConfigMap gardener-system-public/gardener-info")
	g.Announce("unknown")
	refused("GardenIncomplete", "has no version")
	g.Announce(garden.Version)

	t.Log("Gardener's own validation refuses the configuration")
	refused("ConfigurationRefused", "controllers.shoot.concurrentSyncs")

	t.Log("the Seed's networks are not the cluster's")
	overlay(strings.Replace(g.SeedSpec(), "10.96.0.0/16", "10.97.0.0/16", 1))
	f.parent("v1.155.2", "")
	refused("NetworkMismatch", "networks.services", "10.96.0.1")
	edge.Apply(
		`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: kube-system, name: shoot-info}, data: {podNetwork: 10.1.0.0/16, serviceNetwork: 10.96.0.0/16}}`,
	)
	refused("NetworkMismatch", "networks.pods", "10.1.0.0/16")

	t.Log("the hub reaches the garden only under a server name")
	hub.Apply(Secret("default", "garden", "kubeconfig", underServerName(t, g)))
	overlay(g.SeedSpec())
	edge.Delete("configmaps/kube-system/shoot-info")
	refused("GardenAddressUnknown", "tls-server-name", "gardenClusterAddress")

	t.Log("only the pod can tell that a node is outside the Seed's network")
	edge.Patch("nodes/edge-1-node", `status: {addresses: [{type: InternalIP, address: 192.0.2.7}]}`)
	overlay(strings.Replace(g.SeedSpec(), "networks: {", "networks: {nodes: 10.250.0.0/16, ", 1))
	f.parent("v1.155.2", fmt.Sprintf("config: {gardenClientConnection: {gardenClusterAddress: %q}}", g.Config.Host))
	hub.Await(hub.Condition(addOn, "SeedRegistered=False", "CrashLoopBackOff", "192.0.2.7, outside 10.250.0.0/16"))
	why, _ := hub.CLI(t.Context(), "why", "edge-1/gardenlet") // It fails for an add-on that is broken.
	Must(t, Mentions(why, "outside 10.250.0.0/16"))

	t.Log("nothing approves its request")
	g.Kill(garden.ControllerManager)
	overlay(g.SeedSpec())
	hub.Await(hub.Condition(addOn, "SeedRegistered=False", "has not approved", "gardener-controller-manager"))
	g.Revive(garden.ControllerManager)
	hub.Await(f.settled(), bootstrapped(gardenlet, 1))
}

// underServerName is the garden's kubeconfig with an address whose own certificate is from another CA.
func underServerName(t *testing.T, g garden.Garden) string {
	text, err := os.ReadFile(g.Kubeconfig)
	Must(t, err)
	kubeconfig, err := clientcmd.Load(text)
	Must(t, err)
	for _, cluster := range kubeconfig.Clusters {
		cluster.Server = strings.Replace(cluster.Server, "127.0.0.1", "localhost", 1)
		cluster.TLSServerName = "127.0.0.1"
	}
	text, err = clientcmd.Write(*kubeconfig)
	Must(t, err)
	return string(text)
}

func TestAHandOverKeepsWhatTheHubGaveThePods(t *testing.T) {
	needsGardener(t)
	t.Parallel()
	f := newFleet(t, 1, false)
	hub := f.hub
	edge := f.edges[0]
	gardenlet := garden.RunGardenlet(t, edge, garden.GardenletOptions{Chart: f.garden.Chart()})
	settings := func(placement string) {
		hub.Apply(DeploymentConfig("edge-1", "site", `registries: [{source: registry.example, mirror: mirror.example}],
 proxyConfig: {httpsProxy: "http://proxy.example:3128", caBundle: Y2E=}, nodePlacement: {`+placement+`},
 resourceRequirements: [{containerID: "*:*:*", resources: {requests: {memory: 77Mi}}}]`))
	}
	const toleration = "tolerations: [{key: dedicated, operator: Exists}]"
	settings("nodeSelector: {kubernetes.io/os: linux}, " + toleration)
	f.parent("v1.155.2", "")
	hub.Espalier("addon", "enable", "gardenlet", "edge-1", "--config", "edge-1/site")
	hub.Await(f.settled())

	f.parent("v1.155.2", "handOver: true")
	hub.Await(hub.Condition(addOn, "Degraded=True", "would lose its node selector"))
	settings(toleration)
	hub.Await(hub.Gone(mainWork), hub.Condition(addOn, "GardenletDeployed=Unknown", "HandedOver"))

	t.Log("the next self-upgrade is the gardenlet's alone")
	before := gardenlet.SelfUpgrades()
	f.garden.Patch("gardenlets.seedmanagement.gardener.cloud/garden/edge-1", `spec: {deployment: {podLabels: {upgraded: "yes"}}}`)
	const pod = ".spec.template.spec"
	edge.Await(edge.Has(deployment, ".spec.template.metadata.labels.upgraded", "yes"), func() error {
		return Equal("it has upgraded itself", gardenlet.SelfUpgrades() > before, true)
	})
	edge.Expect(
		edge.Has(deployment, FirstImage, "mirror.example/gardenlet:v1.155.2"),
		edge.Has(deployment, pod+`.containers[0].env[?(@.name=="HTTPS_PROXY")].value`, "http://proxy.example:3128"),
		edge.Has(deployment, pod+".containers[0].resources.requests.memory", "77Mi"),
		edge.Says(deployment, pod+".containers[0].volumeMounts", "/managed/proxy-ca"),
		edge.Says(deployment, pod+".tolerations", "dedicated"),
		edge.Exists("configmaps/garden/gardenlet-proxy-ca"),
	)
	hub.Await(f.settled())
}

func TestAManagedSeedsGardenletIsLeftToItsParent(t *testing.T) {
	t.Parallel()
	clusters := NewLab(t, lab.Options{}).Add(lab.Names(1)...)
	// A real garden takes a ManagedSeed only with a whole Shoot behind it.
	f := fleetOn(t, clusters, garden.Simulated(t, clusters[0]), "")
	hub := f.hub
	garden.RunGardenlet(t, f.edges[0], garden.GardenletOptions{})
	hub.Apply(`{apiVersion: seedmanagement.gardener.cloud/v1alpha1, kind: ManagedSeed, metadata: {namespace: garden, name: edge-1}}`)
	f.parent("v1.155.2", "")
	hub.Espalier("addon", "enable", "gardenlet", "edge-1")
	hub.Await(hub.Condition(addOn, "Degraded=True", "ManagedSeedConflict", "garden/edge-1"))
	hub.Expect(hub.Gone(mainWork), hub.Gone(token))
	hub.Delete("managedseeds.seedmanagement.gardener.cloud/garden/edge-1")
	hub.Await(f.settled())
}

func TestAGardenWhoseAPIIsDownAtFirstIsFoundLater(t *testing.T) {
	needsGardener(t)
	t.Parallel()
	f := newFleet(t, 1, true)
	g := f.garden
	garden.RunGardenlet(t, f.edges[0], garden.GardenletOptions{})
	g.Kill(garden.APIServer)
	g.Await(g.Condition("apiservices.apiregistration.k8s.io/v1beta1.core.gardener.cloud", "Available=False"))
	f.parent("v1.155.2", "")
	f.hub.Espalier("addon", "enable", "gardenlet", "edge-1")
	f.hub.Await(f.hub.Condition(addOn, "SeedRegistered=Unknown", "GardenUnavailable"))
	g.Revive(garden.APIServer)
	f.hub.Await(f.settled())
}
