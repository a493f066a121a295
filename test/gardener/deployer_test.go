package gardener

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/test/garden"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func TestAGardenletsWholeLife(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 1, false)
	hub := f.hub
	g := f.garden
	edge := f.edges[0]
	gardenlet := garden.RunGardenlet(t, edge, garden.GardenletOptions{ReconcileDelay: 3 * time.Second})
	gardenlet.Pause()
	f.parent("v1.155.0", `config: {logLevel: debug}, domain: "{{CLUSTER_NAME}}.example"`)
	hub.Espalier("addon", "enable", "gardenlet", "edge-1")

	t.Log("ready pods are not a registered Seed")
	hub.Await(hub.Condition(addOn, "GardenletDeployed=True"), hub.Condition(addOn, "SeedRegistered=False", "Bootstrapping"), edge.Exists(bootstrap))
	secret, err := os.ReadFile(filepath.Join(g.Mount(token), "token-secret"))
	Must(t, err)
	hub.Expect(
		hub.Condition(addOn, "Available=False"),
		hub.Condition(addOn, "Progressing=True"),
		hub.Condition(addOn, "SecretsSealed=True"),
		hub.NeverShows(string(secret)),
		edge.Has(deployment, `.spec.template.spec.containers[0].env[?(@.name=="KUBERNETES_SERVICE_HOST")].value`, "api.edge-1.example"),
		edge.Has("namespaces/garden", `.metadata.labels.gardener\.cloud/role`, "garden"),
	)

	t.Log("the credential is withdrawn once used, and no pod restarts for that")
	samePods := edge.Unchanged(deployment, ".metadata.generation")
	gardenlet.Resume()
	hub.Await(f.settled(), edge.Gone(bootstrap), g.Gone(token), samePods, hub.Condition(addOn, "Available=True"))
	Must(t, gardenlet.LastError())
	hub.Expect(hub.NeverShows("client-key-data"))

	t.Log("an expired certificate bootstraps again once, though the Seed shows the old expiry for a while")
	sameSeed := g.Unchanged(seed, UID)
	g.Await(g.Says(seed, ".status.clientCertificateExpirationTimestamp", "T"))
	gardenlet.ExpireCertificate()
	hub.Await(hub.Condition(addOn, "GardenletReady=False", "CertificateExpired"), bootstrapped(gardenlet, 2), f.settled())
	Throughout(t, 2*time.Second, All(bootstrapped(gardenlet, 2), sameSeed, g.Gone(token), edge.Unchanged(stored, UID)))

	t.Log("so does the operation, across a restart of the hub")
	hub.Patch(addOn, `metadata: {annotations: {gardener.cloud/operation: renew-kubeconfig}}`)
	hub.Await(hub.Says(addOn, ".metadata.annotations", `renewal\"`))
	hub.Kill(lab.Espalier)
	hub.Revive(lab.Espalier)
	hub.Await(bootstrapped(gardenlet, 3), f.settled(), hub.Has(addOn, `.metadata.annotations.gardener\.cloud/operation`, ""), sameSeed)

	t.Log("an upgrade is not done on the old gardenlet's heartbeats, and the old pods keep their configuration")
	oldConfig := "configmaps/garden/" + edge.Field(deployment, `.spec.template.spec.volumes[?(@.name=="gardenlet-config")].configMap.name`)
	gardenlet.Pause()
	f.parent("v1.155.2", `config: {logLevel: info}`)
	hub.Await(
		edge.Has(deployment, FirstImage, "registry.example/gardenlet:v1.155.2"),
		hub.Condition(addOn, "Progressing=True", "new gardenlet has not registered"),
		edge.Exists(oldConfig),
	)
	gardenlet.Resume()
	hub.Await(f.settled(), bootstrapped(gardenlet, 3))

	t.Log("a refused config does not keep the gardenlet that runs from a new certificate")
	f.parent("v1.155.2", `config: {logLevl: info}`)
	hub.Await(hub.Condition(addOn, "Degraded=True", "logLevl"), g.Has(seed, ".status.gardener.version", "v1.155.2"))
	gardenlet.ExpireCertificate()
	hub.Await(bootstrapped(gardenlet, 4), hub.Condition(addOn, "GardenletReady=True"), hub.Gone(tokenWork))

	t.Log("the Seed goes first, also when the cluster is detached, and its gardenlet is kept able to release it")
	g.Await(g.Says(seed, ".metadata.finalizers", "gardener"))
	gardenlet.HoldSeed(true)
	hub.Delete("managedclusters/edge-1")
	hub.Await(g.Says(seed, ".metadata.deletionTimestamp", "T"), hub.Condition(addOn, "Progressing=True", "keeps running until Seed edge-1 is gone"))
	Throughout(t, 2*time.Second, All(edge.Has(deployment, ".metadata.deletionTimestamp", ""), g.Gone(token)))
	gardenlet.ExpireCertificate()
	hub.Await(bootstrapped(gardenlet, 5))
	gardenlet.HoldSeed(false)
	hub.Await(hub.Gone("managedclusters/edge-1"))
	edge.Expect(g.Gone(seed), edge.Gone(deployment), edge.Gone(stored), g.Gone(token), edge.Has("namespaces/garden", ".status.phase", "Active"))
}

func TestWhatWouldNotWorkNeverReachesTheCluster(t *testing.T) {
	needsGardener(t)
	t.Parallel()
	f := newFleet(t, 1, true)
	hub := f.hub
	g := f.garden
	edge := f.edges[0]
	refused := func(parts ...string) {
		t.Helper()
		hub.Await(hub.Condition(addOn, "Degraded=True", parts...), hub.Gone(mainWork), g.Gone(token))
	}
	overlay := func(spec string) { hub.Apply(config("edge-1", "gardenlet", "config: {seedConfig: {spec: "+spec+"}}")) }
	withSpec := func(fields string) string { return strings.Replace(g.SeedSpec(), "{", "{"+fields+", ", 1) }

	edge.Apply(Namespace("garden"))
	g.InstallByHand(edge, `{replicaCount: 1, config: {seedConfig: {metadata: {name: stranger}}}}`)
	foreign := edge.Unchanged(deployment, ".metadata.generation")
	g.Apply(`{apiVersion: core.gardener.cloud/v1beta1, kind: Seed, metadata: {name: edge-1}, spec: ` + g.SeedSpec() + `}`)
	f.parent("v1.155.2", "")
	hub.Espalier("addon", "enable", "gardenlet", "edge-1")
	refused("ForeignGardenlet", `"stranger"`)
	hub.Espalier("addon", "disable", "gardenlet", "edge-1", "--wait")
	edge.Expect(foreign, g.Has(seed, ".metadata.deletionTimestamp", ""))
	edge.Delete(deployment)
	g.Patch(seed, `status: {conditions: [`+fmt.Sprintf(ready, "GardenletReady")+`]}`)
	g.Apply(
		`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {namespace: gardener-system-seed-lease, name: edge-1}, spec: {renewTime: "` + time.Now().UTC().Format(
			metav1.RFC3339Micro,
		) + `"}}`,
	)
	hub.Espalier("addon", "enable", "gardenlet", "edge-1")
	refused("SeedInUse")
	hub.Espalier("addon", "disable", "gardenlet", "edge-1", "--wait")
	g.Delete(seed)
	g.Await(g.Gone(seed))

	edge.Apply(strings.NewReplacer("widgets", "verticalpodautoscalers", "Widget", "VerticalPodAutoscaler").Replace(
		WithMetadata(CRD("autoscaling.k8s.io"), "annotations: {api-approved.kubernetes.io: unapproved}")))
	hub.Espalier("addon", "enable", "gardenlet", "edge-1")
	refused("ConflictingVPA")
	const noVPA = "settings: {verticalPodAutoscaler: {enabled: false}}"
	overlay(withSpec(noVPA + ", backup: {provider: local, credentialsRef: {apiVersion: v1, kind: Secret, namespace: garden, name: backup}}"))
	refused("backup Secret garden/backup does not exist")
	f.parent("v1.156.0", "")
	g.Apply(Secret("garden", "backup", "key", "one"))
	refused("newer than the garden's 1.155.2")
	f.parent("v1.155.2", "config: {logLevl: info}")
	refused(`unknown field "logLevl"`)
	overlay(strings.Replace(withSpec(noVPA), "10.244.0.0/16", "nonsense", 1))
	f.parent("v1.155.2", "config: {controllers: {cacheSyncTimeout: 1m}}")
	refused("the garden would refuse its Seed", "spec.networks.pods")
	Must(
		t,
		Refused(hub.TryApply(config("default", "env", `deployment: {env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}`)), "drops valueFrom"),
	)

	overlay(withSpec(noVPA + ", backup: {provider: local, credentialsRef: {apiVersion: v1, kind: Secret, namespace: garden, name: backup}}"))
	edge.Apply(`{apiVersion: v1, kind: Service, metadata: {namespace: garden, name: virtual-garden-kube-apiserver}, spec: {ports: [{port: 443}]}}`)
	const checksum = `.spec.template.metadata.annotations.checksum/seed-backup-secret`
	hub.Await(hub.Condition(addOn, "ChartSupported=False", "controllers.cacheSyncTimeout"), edge.Says(deployment, checksum, "backup-"),
		edge.Says(deployment, ".spec.template.metadata.labels", "to-virtual-garden-kube-apiserver-tcp-443"))
	before := edge.Unchanged(deployment, checksum)
	g.Apply(Secret("garden", "backup", "key", "two"))
	hub.Await(func() error { return Refused(before(), "backup-") })

	t.Log("no accident on the hub takes the gardenlet from its Seed")
	same := edge.Unchanged(deployment, UID)
	work := hub.UID(mainWork)
	hub.Delete(mainWork)
	hub.Await(func() error { return Refused(hub.Has(mainWork, UID, work)(), "want") }, hub.Condition(mainWork, "Applied=True"), same)

	t.Log("an outage of the garden is named, and a removal in the foreground is a removal too")
	g.Kill(lab.APIServer)
	hub.Await(hub.Condition(addOn, "SeedRegistered=Unknown", "GardenUnavailable"))
	g.Revive(lab.APIServer)
	Must(t, hub.API.Delete(t.Context(), hub.Ref(addOn), client.PropagationPolicy(metav1.DeletePropagationForeground)))
	hub.Await(hub.Gone(addOn), edge.Gone(deployment), g.Gone(token))
}

func TestTheOtherBootstrapModesAndTheWaysOut(t *testing.T) {
	needsGardener(t)
	t.Parallel()
	f := newFleet(t, 1, true)
	hub := f.hub
	g := f.garden
	edge := f.edges[0]
	gardenlet := garden.RunGardenlet(t, edge, garden.GardenletOptions{})
	const account = "serviceaccounts/garden/gardenlet-bootstrap-edge-1"
	gardenlet.Pause()
	f.parent("v1.155.2", "bootstrap: ServiceAccount, deleteNamespace: true")
	hub.Espalier("addon", "enable", "gardenlet", "edge-1")
	hub.Await(g.Exists(account), edge.Exists(bootstrap), g.Gone(token))
	gardenlet.Resume()
	hub.Await(f.settled(), g.Gone(account), g.Gone("clusterrolebindings/gardener.cloud:system:seed-bootstrapper:garden:gardenlet-bootstrap-edge-1"))
	Must(t, gardenlet.LastError())
	kubeconfig, err := os.ReadFile(filepath.Join(edge.Mount(stored), "kubeconfig"))
	Must(t, err)

	t.Log("a Shoot holds the removal up, and a Seed that comes back is released too")
	shoot := g.AddShoot(garden.Shoot{Name: "tenant", Seed: "edge-1"})
	hub.Espalier("addon", "disable", "gardenlet", "edge-1")
	hub.Await(hub.Condition(addOn, "Progressing=True", "still used by shoot"), edge.Exists(deployment))
	edge.Patch(deployment, `metadata: {finalizers: [example.com/slow]}`)
	g.Delete(shoot)
	hub.Await(g.Gone(seed), edge.Says(deployment, ".metadata.deletionTimestamp", "T"))
	gardenlet.Pause()
	g.Apply(`{apiVersion: core.gardener.cloud/v1beta1, kind: Seed, metadata: {name: edge-1, finalizers: [gardener]}, spec: ` + g.SeedSpec() + `}`)
	edge.Patch(deployment, `metadata: {finalizers: []}`)
	hub.Await(g.Says(seed, ".metadata.deletionTimestamp", "T"), edge.Has(deployment, ".metadata.deletionTimestamp", ""))
	gardenlet.Resume()
	hub.Await(hub.Gone(addOn), g.Gone(seed), edge.Gone("namespaces/garden"))

	t.Log("in the mode None the kubeconfig needs a certificate, and travels sealed")
	hub.Apply(
		Secret(
			"default",
			"own",
			"kubeconfig",
			`{current-context: c, contexts: [{name: c, context: {cluster: c, user: c}}], clusters: [{name: c, cluster: {server: "https://127.0.0.1:1"}}], users: [{name: c, user: {token: t}}]}`,
		),
	)
	f.parent("v1.155.2", "bootstrap: None, gardenletKubeconfigSecretRef: {name: own}")
	hub.Espalier("addon", "enable", "gardenlet", "edge-1")
	hub.Await(hub.Condition(addOn, "Degraded=True", "inline client certificate"))
	hub.Apply(Secret("default", "own", "kubeconfig", string(kubeconfig)))
	hub.Await(f.settled(), hub.NeverShows(string(kubeconfig)), hub.Condition(addOn, "SecretsSealed=True"), bootstrapped(gardenlet, 1))

	t.Log("after a hand-over there is one writer, and nothing is deleted")
	same := All(edge.Unchanged(deployment, UID), g.Unchanged(seed, UID))
	f.parent("v1.155.2", "bootstrap: None, gardenletKubeconfigSecretRef: {name: own}, handOver: true")
	hub.Await(hub.Condition(addOn, "Degraded=True", "another bootstrap mode"))
	f.parent("v1.155.2", "handOver: true")
	const selfUpgrade = "gardenlets.seedmanagement.gardener.cloud/garden/edge-1"
	hub.Await(g.Exists(selfUpgrade), hub.Gone(mainWork), hub.Condition(addOn, "GardenletDeployed=Unknown", "HandedOver"), f.settled(), same)
	own, err := g.Get(selfUpgrade)
	Must(t, err)
	f.parent("v1.155.2", "")
	hub.Await(hub.Condition(addOn, "Degraded=True", "SelfUpgradeConflict"), hub.Gone(mainWork))
	edge.Await(edge.Gone("configmaps/garden/gardenlet-selfupgrade-config"))
	g.Delete(selfUpgrade)
	hub.Await(hub.Exists(mainWork), f.settled(), same, g.Gone(selfUpgrade))

	t.Log("no Seed is deleted from under a Gardenlet resource, which Gardener's operator would then install at home")
	own.SetResourceVersion("")
	Must(t, g.API.Create(t.Context(), own))
	hub.Await(hub.Condition(addOn, "Degraded=True", "SelfUpgradeConflict"))
	hub.Espalier("addon", "disable", "gardenlet", "edge-1")
	hub.Await(hub.Condition(addOn, "Progressing=True", "Deleting", "the garden has the Gardenlet"), g.Has(seed, ".metadata.deletionTimestamp", ""))

	t.Log("without its garden the removal waits, until the add-on is abandoned")
	hub.Delete("secrets/default/garden")
	hub.Await(hub.Condition(addOn, "Progressing=True", "Secret default/garden does not exist", "abandon"))
	hub.Patch(addOn, `metadata: {annotations: {fleet.espalier.dev/abandon: "true"}}`)
	hub.Await(hub.Gone(addOn), hub.Gone(mainWork), same)
}

func TestAnUpgradeWaitsForEachGardenlet(t *testing.T) {
	needsGardener(t)
	t.Parallel()
	f := newFleet(t, 2, false)
	hub := f.hub
	first := garden.RunGardenlet(t, f.edges[0], garden.GardenletOptions{})
	second := garden.RunGardenlet(t, f.edges[1], garden.GardenletOptions{})
	f.source += ", garden: {lifecycle: {monitorPeriod: 8s}}"
	f.parent("v1.155.0", "")
	hub.Apply(Placement("seeds", "all", ""))
	hub.Patch(
		"clustermanagementaddons/gardenlet",
		`spec: {installStrategy: {type: Placements, placements: [{namespace: seeds, name: all, rolloutStrategy: {type: Progressive, progressive: {maxConcurrency: 1}}}]}}`,
	)
	const rollout = `.status.installProgressions[0].conditions[0].reason`
	hub.Await(hub.Has("clustermanagementaddons/gardenlet", rollout, "Completed"))

	first.Pause()
	f.parent("v1.155.2", "")
	hub.Await(f.edges[0].Has(deployment, FirstImage, "registry.example/gardenlet:v1.155.2"), hub.Condition(addOn, "GardenletDeployed=True"),
		hub.Condition(addOn, "GardenletReady=False", "GardenletSilent", "StatusUnknown"), hub.Condition(addOn, "SeedRegistered=True"))
	hub.Expect(f.edges[1].Has(deployment, FirstImage, "registry.example/gardenlet:v1.155.0"))
	first.Resume()
	hub.Await(f.garden.Has(garden.Seed("edge-2"), ".status.gardener.version", "v1.155.2"), hub.Has("clustermanagementaddons/gardenlet", rollout, "Completed"))

	second.Pause()
	f.edges[1].Kill(lab.Espalier)
	hub.Await(hub.Condition("managedclusteraddons/edge-2/gardenlet", "GardenletReady=Unknown", "ClusterLost"))
	hub.Espalier("addon", "disable", "gardenlet", "edge-2")
	hub.Await(hub.Condition("managedclusteraddons/edge-2/gardenlet", "Progressing=True", "Seed stays until the cluster's agent is heard"))
	hub.Espalier("detach", "edge-2", "--force")
	hub.Expect(f.garden.Has(garden.Seed("edge-2"), ".metadata.deletionTimestamp", ""), f.edges[1].Exists(deployment))
}

func TestTheExampleGivesARegisteredSeed(t *testing.T) {
	needsGardener(t)
	t.Parallel()
	f := newFleet(t, 1, false)
	garden.RunGardenlet(t, f.edges[0], garden.GardenletOptions{})
	example, err := os.ReadFile(Root + "/deploy/examples/gardenlet/addon.yaml")
	Must(t, err)
	published := regexp.MustCompile(`oci:\s+ref: \S+`)
	Must(t, Equal("the example names its chart", published.Match(example), true))
	f.hub.Apply(published.ReplaceAllString(string(example), "configMapRef: {namespace: default, name: chart}"), ChartHolder("chart", f.garden.Chart()))
	f.hub.Espalier("addon", "enable", "gardenlet", "edge-1", "--wait")
	f.hub.Expect(f.garden.Condition(seed, "GardenletReady=True"))
	Must(t, Mentions(f.hub.Espalier("addon", "render", "gardenlet", "--cluster", "edge-1"), "region: north"))
}
