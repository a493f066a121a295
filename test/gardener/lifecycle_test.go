package gardener

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/test/garden"
	. "github.com/espalier-fleet/espalier/test/harness"
)

const ready = `{type: %s, status: "True", reason: Fine, message: fine, lastTransitionTime: "2026-01-01T00:00:00Z", lastUpdateTime: "2026-01-01T00:00:00Z"}`

// marks is what a lifecycle controller has made of a Shoot.
func marks(g garden.Garden, shoot string) string {
	return g.Field(shoot, `.status.conditions[*]['type', 'status', 'reason']} {.status.constraints[*]['type', 'status', 'reason']`)
}

func TestSilentGardenletsAreMarkedOnlyWhereThatIsSwitchedOn(t *testing.T) {
	t.Parallel()
	clusters := NewLab(t, lab.Options{}).Add(lab.HubName, "garden")
	hub := clusters[0]
	Must(t, hub.InstallHub(t.Context()))
	kubeconfig, err := os.ReadFile(clusters[1].Kubeconfig)
	Must(t, err)
	monitor := func(lifecycle string) {
		hub.Apply(
			Secret("default", "garden", "kubeconfig", string(kubeconfig)),
			config("default", "parent", "garden: {kubeconfigSecretRef: {name: garden}, "+lifecycle+"}"),
		)
	}
	const on, pulse = "lifecycle: {monitorPeriod: 6s, shootMonitorPeriod: 4s}", "leases/gardener-system-seed-lease/hub.fleet.espalier.dev"
	monitor(on) // Gardener's API comes later.
	g := furnish(t, clusters[1])
	g.Await(g.Exists(pulse))

	// The gardenlets' clocks are days behind, which must not matter.
	beat := func(seed string) error {
		now := time.Now().UTC().Add(-100 * time.Hour).Format(metav1.RFC3339Micro)
		return g.TryApply(
			`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {namespace: gardener-system-seed-lease, name: ` + seed + `}, spec: {renewTime: "` + now + `"}}`,
		)
	}
	addSeed := func(name string, hasSpoken bool) string {
		Must(t, beat(name)) // Gardener's own controller looks at a new Seed once, and would mark one without a Lease.
		g.Apply(`{apiVersion: core.gardener.cloud/v1beta1, kind: Seed, metadata: {name: ` + name + `}, spec: ` + g.SeedSpec() + `}`)
		if hasSpoken {
			g.Patch(garden.Seed(name), `status: {conditions: [`+fmt.Sprintf(ready, "GardenletReady")+`]}`)
		}
		return garden.Seed(name)
	}
	addShoot := func(shoot garden.Shoot) string {
		name := g.AddShoot(shoot)
		g.Patch(name, `status: {constraints: [`+fmt.Sprintf(ready, "Other")+`], conditions: [`+fmt.Sprintf(ready, "APIServerAvailable")+`]}`)
		return name
	}
	alive := addSeed("alive", true)
	beating, fallSilent := context.WithCancel(t.Context())
	defer fallSilent()
	go wait.UntilWithContext(beating, func(context.Context) { _ = beat("alive") }, time.Second/2) // It beats on through an outage.
	stillAlive := func(check func() error) func() error {
		return func() error {
			g.Expect(g.Condition(alive, "GardenletReady=True"))
			return check()
		}
	}
	newborn := addSeed("newborn", false)
	silent := addSeed("silent", false)
	full := addShoot(garden.Shoot{Name: "full", Seed: "silent"})
	bare := addShoot(garden.Shoot{Name: "bare", Seed: "silent", Workerless: true})
	spared := addShoot(garden.Shoot{Name: "spared", Seed: "alive"})
	own := addShoot(garden.Shoot{Name: "own", SelfHosted: true})
	addSeed("silent", true)

	g.Await(stillAlive(g.Condition(silent, "GardenletReady=Unknown", "StatusUnknown")))
	g.Expect(g.Condition(full, "APIServerAvailable=True"))
	g.Await(
		stillAlive(
			All(
				g.Condition(full, "EveryNodeReady=Unknown"),
				g.Condition(bare, "APIServerAvailable=Unknown"),
				g.Condition(own, "GardenletReady=Unknown"),
				g.Condition(own, "ControlPlaneHealthy=Unknown"),
			),
		),
	)
	g.Expect(g.Has(full, ".status.constraints[*].status", "True Unknown Unknown"), g.Condition(spared, "APIServerAvailable=True"),
		g.Has(bare, `.status.conditions[?(@.type=="EveryNodeReady")].status`, ""))
	// Gardener's own controllers give a Seed conditions at once, and then it is no longer new.
	if os.Getenv("GARDENER_BIN") == "" {
		g.Expect(g.Has(newborn, ".status.conditions", ""))
	}
	Throughout(t, 2*time.Second, stillAlive(All(g.Unchanged(silent, ".status"), g.Unchanged(full, Version))))

	t.Log("an outage of the garden is nobody's silence")
	g.Kill(lab.APIServer)
	Throughout(t, 8*time.Second, hub.Exists("gardenletconfigs/default/parent"))
	g.Revive(lab.APIServer)
	g.Await(g.Exists(alive))
	Throughout(t, 3*time.Second, stillAlive(g.Exists(alive)))

	monitor("")
	fallSilent()
	Throughout(t, 9*time.Second, g.Condition(alive, "GardenletReady=True"))
	if os.Getenv("GARDENER_BIN") == "" {
		return
	}
	t.Log("Gardener's own controller makes the same marks")
	g.MonitorSeeds(garden.Periods{Seed: 3 * time.Second, Shoot: time.Second})
	g.Await(g.Condition(alive, "GardenletReady=Unknown", "StatusUnknown"), g.Condition(spared, "EveryNodeReady=Unknown"))
	Must(t, Equal("our marks", sorted(marks(g, full)), sorted(marks(g, spared))))
}

func sorted(words string) string {
	return strings.Join(slices.Sorted(strings.FieldsSeq(words)), " ")
}
