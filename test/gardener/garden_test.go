//go:build gardener

// Package gardener_test runs against Gardener's own API server, controller manager and gardenlet chart.
package gardener_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/test/garden"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func TestMain(m *testing.M) { Main(m) }

func TestAGardenletInstalledByHandServesItsSeed(t *testing.T) {
	clusters := NewLab(t, lab.Options{}).Add("garden", "edge-1")
	g, edge, seed := garden.Real(t, clusters[0]), clusters[1], garden.Seed("edge-1")
	gardenlet := garden.RunGardenlet(t, edge, garden.GardenletOptions{})
	install := func(tag, connection, more string) {
		g.InstallByHand(edge, fmt.Sprintf(`{image: {tag: %s}, config: {gardenClientConnection: {%s}, seedConfig: {metadata: {name: edge-1}, spec: %s}}, %s}`, tag, connection, g.SeedSpec(), more))
	}
	const bootstrap = `kubeconfigSecret: {namespace: garden, name: gardenlet-kubeconfig}, bootstrapKubeconfig: {secretRef: {namespace: garden, name: gardenlet-kubeconfig-bootstrap}}`

	token := g.BootstrapByHand(edge, "edge-1")
	install("v1.155.0", bootstrap, "")
	g.Await(g.Condition(seed, "GardenletReady=True"), g.Has(seed, ".status.gardener.version", "v1.155.0"))
	g.Expect(g.Gone(token), edge.Gone("secrets/garden/gardenlet-kubeconfig-bootstrap"), g.Has("leases/gardener-system-seed-lease/edge-1", ".spec.holderIdentity", "edge-1"))
	Must(t, gardenlet.LastError())

	kubeconfig, err := os.ReadFile(edge.Mount("secrets/garden/gardenlet-kubeconfig") + "/kubeconfig")
	Must(t, err)
	install("v1.155.1", fmt.Sprintf("kubeconfig: %q", kubeconfig), "")
	g.Await(g.Has(seed, ".status.gardener.version", "v1.155.1"))

	install(garden.Version, bootstrap, `imageVectorOverwrite: "images: []", selfUpgrade: {deployment: {helm: {ociRepository: {ref: "registry.example/gardenlet:v1.155.2"}}}}`)
	g.Await(g.Exists("gardenlets.seedmanagement.gardener.cloud/garden/edge-1"), edge.Gone("configmaps/garden/gardenlet-selfupgrade-config"))

	shoots := []string{g.AddShoot(garden.Shoot{Name: "full", Seed: "edge-1"}), g.AddShoot(garden.Shoot{Name: "bare", Seed: "edge-1", Workerless: true})}
	g.AddShoot(garden.Shoot{Name: "own", SelfHosted: true})
	Must(t, Equal("Shoots on the Seed", len(g.List("shoots.core.gardener.cloud", client.MatchingFields{"status.seedName": "edge-1"})), 2))

	g.MonitorSeeds(garden.Periods{Seed: 3 * time.Second, Shoot: time.Second})
	gardenlet.Pause()
	g.Await(g.Condition(seed, "GardenletReady=Unknown"), g.Condition(shoots[0], "EveryNodeReady=Unknown"))
	gardenlet.Resume()
	g.Await(g.Condition(seed, "GardenletReady=True"))

	Must(t, Refused(g.API.Delete(t.Context(), g.Ref(seed)), "still used by shoot"))
	for _, shoot := range shoots {
		g.Delete(shoot)
	}
	g.Await(func() error { return g.API.Delete(t.Context(), g.Ref(seed)) }, g.Gone(seed))
}
