//go:build bench

package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

const runs = 3

// TestOneClusterAtATime has real clusters, and each contender's own agent. No client limit is reached here.
func TestOneClusterAtATime(t *testing.T) {
	results := newTable(t)
	forEach(t, func(t *testing.T, c contender) {
		hub := c.install(t)
		spend := func(what string, act func()) {
			hub.Meter().Settled(quiet / 2)
			meter := hub.Meter()
			act()
			results.addRequests(c.name, what, meter.Settled(quiet), 1)
		}
		hub.Delete("placements/default/everywhere")
		edges := hub.lab.Add(lab.Names(runs)[1:]...)
		var agent []lab.Part
		for _, edge := range edges {
			spend("A join", func() { agent = c.join(t, hub, edge) })
		}
		edge := edges[runs-1]
		for i := range runs {
			name := fmt.Sprint("typical-", i)
			running := func(edge Cluster, image string) {
				addOn := "managedclusteraddons/" + edge.Name + "/" + name
				beside := "/open-cluster-management-agent-addon/" + name
				hub.Await(
					edge.Has("deployments"+beside, FirstImage, image),
					edge.Exists("secrets"+beside+"-hub-kubeconfig"),
					hub.Has(
						addOn,
						`.status.conditions[?(@.type=="Available")].status`,
						"True",
					),
					hub.Has(addOn, `.status.conditions[?(@.type=="Progressing")].reason`, "Completed"),
				)
			}
			install := func(edge Cluster, image string) {
				hub.Apply(
					fmt.Sprintf(
						`{apiVersion: addon.open-cluster-management.io/v1beta1, kind: ManagedClusterAddOn, metadata: {namespace: %s, name: %s}, spec: {}}`,
						edge.Name,
						name,
					),
				)
				running(edge, image)
			}
			hub.Apply(TypicalConfig(name, 1), TypicalAddOn(name, false))
			spend("An add-on's first install", func() { install(edge, "web:1") })
			spend("An update", func() {
				hub.Apply(TypicalConfig(name, 2))
				running(edge, "web:2")
			})
			spend("An install on a further cluster", func() { install(edges[0], "web:2") })
		}

		for _, edge := range edges {
			hub.Patch("managedclusters/"+edge.Name, "spec: {leaseDurationSeconds: 60}")
		}
		hub.Meter().Settled(quiet)
		meter := hub.Meter()
		timing.Pause(t.Context(), *idle)
		spent := meter.Read()
		perMinute := func(what string, count int) {
			results.add(c.name, "Idle with 60 s leases, for each cluster and minute: "+what, float64(count)/runs/idle.Minutes())
		}
		perMinute("heartbeats", spent.Heartbeats)
		perMinute("watch renewals", spent.Watches)
		perMinute("other requests", spent.Writes+spent.Reads+spent.Events+spent.Reviews)
		results.add(c.name, "Agent with its operator and 3 add-ons, MiB", edge.Usage(agent...).AnonymousMiB)
	}, espalier, ocmDefaults)
}

func TestHubMemory(t *testing.T) {
	results := newTable(t)
	program := BuildSwarm(t)
	const empty = "Hub with its operator, idle, MiB"
	t.Run("Espalier with its operator", func(t *testing.T) {
		hub := NewLab(t, lab.Options{}).Add(lab.HubName)[0]
		hub.Espalier("init", "--image", "hub:1")
		hub.StandInForPod(HubPods, "--webhook-url", "https://"+FreeAddress(t))
		hub.Await(hub.Exists("managedclustersets/global"))
		results.add(espalier.name, empty, restingMiB(t, hub, lab.Espalier))
	})
	forEach(t, func(t *testing.T, c contender) {
		hub := c.install(t)
		if c.stock {
			results.add(c.name, empty, restingMiB(t, hub.Cluster, hub.parts...)+hub.stoppedMiB)
		}
		swarm := NewSwarm(hub.Cluster, program, hub.token)
		swarm.GrowTo(50)
		installed := 0
		with := func(addOns int) float64 {
			var rollouts []Rollout
			for ; installed < addOns; installed++ {
				name := fmt.Sprint("typical-", installed)
				hub.Apply(TypicalConfig(name, 1), TypicalAddOn(name, true))
				rollouts = append(rollouts, swarm.Follow(name))
			}
			for _, rollout := range rollouts {
				rollout.AwaitRunning()
			}
			hub.Meter().Settled(quiet)
			size := restingMiB(t, hub.Cluster, hub.parts...)
			results.add(c.name, fmt.Sprintf("Hub with 50 clusters and %d add-ons, MiB", addOns), size)
			return size
		}
		one := with(1)
		ten := with(10)
		results.add(c.name, "For each further add-on, MiB", (ten-one)/9)
	}, espalier, espalier, espalier, ocmDefaults) // Espalier's growth is so small that one run's noise is a tenth of it.
}

// TestAFleetOf200 gives every contender the same agents, which are Espalier's.
func TestAFleetOf200(t *testing.T) {
	results := newTable(t)
	program := BuildSwarm(t)
	forEach(t, func(t *testing.T, c contender) {
		hub := c.install(t)
		swarm := NewSwarm(hub.Cluster, program, hub.token)
		hub.grow(results, c.name, swarm, 200)
		for i := range runs {
			hub.rollOut(results, c.name, "An install", swarm, fmt.Sprint("typical-", i), 1)
		}
		hub.rollOut(results, c.name, "An update", swarm, "typical-0", 2)
	}, espalier, ocmDefaults, ocmLifted)
}

// grow joins clusters to a hub without add-ons, and adds what that cost.
func (s site) grow(results *table, column string, swarm *Swarm, size int) {
	meter := s.Meter()
	started := time.Now()
	added := size - swarm.Size
	swarm.GrowTo(size)
	results.add(column, "All joins, s", time.Since(started).Seconds())
	s.Await(s.Has("placements/default/everywhere", ".status.numberOfSelectedClusters", fmt.Sprint(size)))
	results.addRequests(column, "A join", meter.Settled(quiet), added)
}
