// Command swarm runs many agents in one process, for benchmarks and tests.
//
// Each is the real agent, with its own identity, certificate and connection to the hub. Only its cluster is
// simulated, in memory, and it holds no election there.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/espalier-fleet/espalier/internal/kube/restconfig"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/heartbeat"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/monitoring"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/session"
)

// joinsAtOnce keeps a start from being one stampede.
const joinsAtOnce = 16

// memoryLimit is what 2,000 agents with three real charts need.
const memoryLimit = 11 << 30

// workTurns keeps thousands of agents from decoding a large chart at the same time.
var workTurns = make(chan struct{}, 16)

func main() {
	bootstrap := flag.String("bootstrap", "", "the kubeconfig with which the agents ask to join")
	from := flag.Int("from", 1, "the number in the first cluster's name")
	to := flag.Int("to", 1, "that in the last one's")
	flag.Parse()
	kubeconfig, err := os.ReadFile(*bootstrap)
	if err != nil {
		log.Fatal(err)
	}
	// The hub under test shares the cores and the memory.
	debug.SetGCPercent(300)
	debug.SetMemoryLimit(memoryLimit)
	joining := make(chan struct{}, joinsAtOnce)
	for i := *from; i <= *to; i++ {
		joining <- struct{}{}
		go func() {
			if err := runAgent(context.Background(), fmt.Sprintf("sim-%05d", i), kubeconfig, func() { <-joining }); err != nil {
				log.Fatal(err)
			}
		}()
	}
	select {}
}

func runAgent(ctx context.Context, name string, bootstrap []byte, joined func()) error {
	spoke := restconfig.Tuned(
		&rest.Config{Host: "http://" + name + ".invalid", Transport: server{newCluster()}, ContentConfig: rest.ContentConfig{ContentType: runtime.ContentTypeJSON}},
	)
	core, err := kubernetes.NewForConfig(spoke)
	if err != nil {
		return err
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: ocm.BootstrapSecret}, Data: map[string][]byte{ocm.KubeconfigKey: bootstrap}}
	if _, err := core.CoreV1().Secrets(ocm.AgentNamespace).Create(ctx, secret, metav1.CreateOptions{}); err != nil {
		return err
	}
	go func() {
		defer joined()
		for timing.Pause(ctx, 100*time.Millisecond) {
			status, err := core.CoreV1().ConfigMaps(ocm.AgentNamespace).Get(ctx, layout.StatusConfigMap, metav1.GetOptions{})
			if err == nil && status.Data[layout.StatusReason] == layout.ReasonConnected {
				return
			}
		}
	}()
	settings := session.Settings{AddOnAuth: ocm.CSRDriver, Claims: heartbeat.ClaimRules{MaxCustom: heartbeat.DefaultMaxCustomClaims}}
	agent := session.Agent{Cluster: name, Spoke: spoke, Core: core, Settings: settings, Metrics: monitoring.New(), WorkTurns: workTurns}
	return agent.Run(klog.NewContext(ctx, klog.Background().WithValues("cluster", name)))
}
