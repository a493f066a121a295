package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// TestWriteBudgets holds the hub to what docs/performance.md says that each cluster costs. The slack is
// for the totals of the whole fleet, which a busy machine writes more often.
func TestWriteBudgets(t *testing.T) {
	t.Parallel()
	const clusters, quiet = 10, 4 * time.Second
	hub := NewLab(t, lab.Options{}).Add(lab.HubName)[0]
	metrics := NewMetrics(t).From(hub)
	Must(t, hub.InstallHub(t.Context(), metrics.Flag()))
	hub.Await(hub.Condition("managedclustersets/default", "ClusterSetEmpty=True"))
	swarm := NewSwarm(hub, BuildSwarm(t), hub.AutoAcceptToken())
	var all Tally
	// The lower bounds are what the step cannot be done without, so a meter that sees nothing fails too.
	type budget struct{ leastWrites, mostWrites, leastReads, mostReads float64 }
	within := func(what string, b budget, act func()) {
		t.Helper()
		meter := hub.Meter()
		act()
		spent := meter.Settled(quiet)
		t.Logf("%s on %d clusters: %s", what, clusters, spent)
		if writes := float64(spent.Writes) / clusters; writes < b.leastWrites || writes > b.mostWrites {
			t.Errorf("%s took %v writes for each cluster, want %v to %v", what, writes, b.leastWrites, b.mostWrites)
		}
		if reads := float64(spent.Reads) / clusters; reads < b.leastReads || reads > b.mostReads {
			t.Errorf("%s took %v reads for each cluster, want %v to %v", what, reads, b.leastReads, b.mostReads)
		}
		all.Writes += spent.Writes
		all.Conflicts += spent.Conflicts
	}

	within("a join", budget{leastWrites: 8, mostWrites: 15, leastReads: 1, mostReads: 12}, func() { swarm.GrowTo(clusters) })
	hub.Apply(Placement("default", "everywhere", ""), TypicalConfig("typical", 1))
	hub.Await(hub.Has("placements/default/everywhere", ".status.numberOfSelectedClusters", fmt.Sprint(clusters)))
	rollout := swarm.Follow("typical")
	within("an install", budget{leastWrites: 6, mostWrites: 12, mostReads: 1}, func() {
		hub.Apply(TypicalAddOn("typical", true))
		rollout.AwaitRunning()
		hub.Await(func() error {
			return Equal(
				"labelled clusters",
				len(hub.List("managedclusters", client.MatchingLabels{"feature.open-cluster-management.io/addon-typical": "available"})),
				clusters,
			)
		})
	})
	within("an update", budget{leastWrites: 3, mostWrites: 6.5, mostReads: 0.5}, func() {
		hub.Apply(TypicalConfig("typical", 2))
		rollout.AwaitWorks("web:2")
		rollout.AwaitRunning()
	})
	within("a restart of the hub", budget{leastReads: 0.1, mostReads: 3}, func() {
		hub.Kill(lab.Espalier)
		hub.Revive(lab.Espalier)
		hub.Await(metrics.CaughtUp(1, clusters))
	})
	if 50*all.Conflicts > all.Writes {
		t.Errorf("%d of %d writes met a conflict, and 2%% may", all.Conflicts, all.Writes)
	}
}

func TestHeartbeatsHaveTheirOwnPriorityLevel(t *testing.T) {
	hub, edge := Shared(t)
	agent, err := clientcmd.BuildConfigFromFlags("", filepath.Join(edge.Mount(Credential), "kubeconfig"))
	Must(t, err)
	transport, err := rest.HTTPClientFor(agent)
	Must(t, err)
	levelOf := func(path string) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, agent.Host+path, nil)
		Must(t, err)
		response, err := transport.Do(request)
		Must(t, err)
		Must(t, errors.Join(response.Body.Close(), Equal("the status", response.StatusCode, http.StatusOK)))
		return response.Header.Get(flowcontrolv1.ResponseHeaderMatchedPriorityLevelConfigurationUID)
	}
	const levels = "prioritylevelconfigurations.flowcontrol.apiserver.k8s.io/"
	Must(
		t,
		Equal("a heartbeat's level", levelOf("/apis/coordination.k8s.io/v1/namespaces/edge-1/leases/managed-cluster-lease"), hub.UID(levels+"espalier-heartbeats")),
	)
	Must(t, Equal("that of the rest", levelOf("/apis/cluster.open-cluster-management.io/v1/managedclusters/edge-1"), hub.UID(levels+"global-default")))
}
