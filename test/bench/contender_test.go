//go:build bench

package bench

import (
	"encoding/base64"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/stock"
)

// contender is a hub and its agent.
type contender struct {
	name string
	// stock is false for Espalier. flags go to the hub's controllers.
	stock bool
	flags []string
}

var (
	espalier    = contender{name: "Espalier"}
	ocmDefaults = contender{name: "OCM", stock: true}
	ocmLifted   = contender{name: "OCM, limits lifted", stock: true, flags: []string{"--kube-api-qps=1000", "--kube-api-burst=2000"}}
)

// forEach runs a scenario for one contender after another, each on fresh control planes of the same programs and flags.
func forEach(t *testing.T, scenario func(t *testing.T, c contender), contenders ...contender) {
	for _, c := range contenders {
		if !c.stock || os.Getenv("OCM_BIN") != "" {
			t.Run(c.name, func(t *testing.T) { scenario(t, c) })
		}
	}
}

// site is a contender's hub at work.
type site struct {
	Cluster
	lab   Lab
	parts []lab.Part
	// token is one whose clusters are accepted at once.
	token string
	// stoppedMiB is the memory of a part that had to be stopped.
	stoppedMiB float64
}

func (c contender) install(t *testing.T) site {
	t.Helper()
	s := site{lab: NewLab(t, lab.Options{}), parts: []lab.Part{lab.Espalier}}
	s.Cluster = s.lab.Add(lab.HubName)[0]
	if c.stock {
		hub := stock.InstallHub(t, s.Cluster, c.flags...)
		s.parts = hub.Parts
		s.stoppedMiB = hub.OperatorMiB
		s.token = stock.ApprovedToken(t, s.Cluster)
	} else {
		Must(t, s.InstallHub(t.Context(), c.flags...))
		s.token = s.AutoAcceptToken()
	}
	s.Await(s.Exists("managedclustersets/global"))
	s.Apply(Placement("default", "everywhere", ""))
	return s
}

// join runs the contender's own agent with its operator on a real cluster, and returns their processes.
func (c contender) join(t *testing.T, hub site, edge Cluster) []lab.Part {
	t.Helper()
	defer hub.Await(hub.Says("managedclusters/"+edge.Name, `.status.conditions[?(@.type=="`+Available+`")].status`, "True"))
	if c.stock {
		stock.Join(t, hub.Cluster, edge, hub.token)
		return []lab.Part{stock.RunKlusterletOperator(t, edge), stock.RunAgent(t, edge, edge.UID(stock.Klusterlet))}
	}
	edge.Espalier("join", "--image", "agent:1", "--cluster-name", edge.Name, "--hub-apiserver", hub.Config.Host, "--hub-token", hub.token,
		"--hub-ca-data", base64.StdEncoding.EncodeToString(hub.Config.CAData))
	edge.StandInForPod(AgentPods)
	return []lab.Part{lab.Espalier}
}

const (
	// quiet is how long nothing must be written for a step to count as over.
	quiet = 5 * time.Second
	// repose is how long a process is left alone before its memory is read.
	repose = 20 * time.Second
)

func restingMiB(t *testing.T, on Cluster, parts ...lab.Part) float64 {
	t.Helper()
	timing.Pause(t.Context(), repose)
	return on.Usage(parts...).AnonymousMiB
}

// rollOut times a change to the small add-on across a swarm, and adds what it cost. It returns the time until all works were written.
func (s site) rollOut(results *table, column, what string, swarm *Swarm, addOn string, version int) time.Duration {
	rollout := swarm.Follow(addOn)
	meter := s.Meter()
	hub := s.Usage(s.parts...)
	server := s.Usage(lab.APIServer, lab.Etcd)
	started := time.Now()
	s.Apply(TypicalConfig(addOn, version))
	if version == 1 {
		s.Apply(TypicalAddOn(addOn, true))
	}
	rollout.AwaitWorks(fmt.Sprint("web:", version))
	written := time.Since(started)
	results.add(column, what+": all works written, s", written.Seconds())
	rollout.AwaitRunning()
	results.add(column, what+": running everywhere, s", time.Since(started).Seconds())
	spent := meter.Settled(quiet)
	results.add(column, what+": hub CPU, s", (s.Usage(s.parts...).CPU - hub.CPU).Seconds())
	results.add(column, what+": API server and etcd CPU, s", (s.Usage(lab.APIServer, lab.Etcd).CPU - server.CPU).Seconds())
	results.addRequests(column, what, spent, swarm.Size)
	return written
}
