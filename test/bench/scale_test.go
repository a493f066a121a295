//go:build bench

package bench

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

var (
	largest = flag.Int("clusters", 2000, "the size of the large fleet")
	lease   = flag.Duration("lease", time.Minute, "the large fleet's lease; at 10s, the heartbeats of 2,000 clusters would fill two cores")
)

// TestALargeFleet rolls out one more add-on at a tenth, a half and the whole of the fleet's size, so that each cluster ends with three.
func TestALargeFleet(t *testing.T) {
	results := newTable(t)
	metrics := NewMetrics(t)
	hub := contender{flags: []string{fmt.Sprint("--lease-duration=", *lease), metrics.Flag()}}.install(t)
	metrics = metrics.From(hub.Cluster)
	swarm := NewSwarm(hub.Cluster, BuildSwarm(t), hub.token)
	var earlier []Rollout
	var column string
	for i, size := range []int{*largest / 10, *largest / 2, *largest} {
		column = fmt.Sprint(size, " clusters")
		swarm.GrowTo(size)
		for _, rollout := range earlier {
			rollout.AwaitRunning()
		}
		hub.Meter().Settled(quiet)
		name := fmt.Sprint("typical-", i)
		before := metrics.Scrape()
		hub.rollOut(results, column, "An install", swarm, name, 1)
		// Unlike CPU seconds, this hardly depends on what else the machine is doing.
		const allocated = "go_gc_heap_allocs_bytes_total"
		results.add(column, "An install: the hub allocates, GiB", (metrics.Scrape()[allocated]-before[allocated])/(1<<30))
		earlier = append(earlier, swarm.Follow(name))

		hub.Meter().Settled(3 * quiet)
		meter := hub.Meter()
		own := hub.Usage(lab.Espalier)
		server := hub.Usage(lab.APIServer, lab.Etcd)
		timing.Pause(t.Context(), *idle)
		spent := meter.Read()
		results.add(column, "Idle: heartbeats a second", float64(spent.Heartbeats)/idle.Seconds())
		results.add(column, "Idle: other writes and reads", float64(spent.Writes+spent.Reads))
		results.add(column, "Idle: hub, cores", float64(hub.Usage(lab.Espalier).CPU-own.CPU)/float64(*idle))
		results.add(column, "Idle: API server and etcd, cores", float64(hub.Usage(lab.APIServer, lab.Etcd).CPU-server.CPU)/float64(*idle))
		for _, part := range []lab.Part{lab.Espalier, lab.APIServer, lab.Etcd} {
			results.add(column, fmt.Sprintf("Idle: %s, MiB", part), hub.Usage(part).AnonymousMiB)
		}
		results.add(column, "Clusters ever called Unknown", float64(swarm.Losses()))
		results.print() // The next size takes long.
	}

	hub.restart(t, results, column, swarm, metrics, len(earlier))
}

// restart kills the hub of a fleet with that many add-ons. It fails if the new one writes anything, or if a cluster was ever called Unknown.
func (s site) restart(t *testing.T, results *table, column string, swarm *Swarm, metrics Metrics, addOns int) {
	s.Kill(lab.Espalier)
	meter := s.Meter()
	started := time.Now()
	s.Revive(lab.Espalier)
	Within(t, 10*Patience, metrics.CaughtUp(addOns, swarm.Size))
	results.add(column, "A restart: over the whole fleet again, s", time.Since(started).Seconds())
	spent := meter.Settled(8 * quiet)
	results.add(column, "A restart: hub CPU, s", s.Usage(lab.Espalier).CPU.Seconds())
	fmt.Println("A restart:", spent)
	Must(t, Equal("the writes after a restart", spent.Writes, 0))
	Must(t, Equal("the clusters that were called Unknown", swarm.Losses(), 0))
}
