package agent

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/klog/v2"

	"github.com/espalier-fleet/espalier/internal/install/operator"
	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/process/leader"
	"github.com/espalier-fleet/espalier/internal/process/memory"
	"github.com/espalier-fleet/espalier/internal/process/metrics"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/monitoring"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/session"
)

func run(ctx context.Context, o options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	spoke, err := o.connect(ctx, stop)
	if err != nil {
		return err
	}
	core, err := kubernetes.NewForConfig(spoke)
	if err != nil {
		return fmt.Errorf("connect to the managed cluster: %w", err)
	}
	configMaps := core.CoreV1().ConfigMaps(ocm.AgentNamespace)
	settings, err := configMaps.Get(ctx, layout.Agent, metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf(`read the agent's settings at %s: %w: check that the cluster is up and that "espalier join" has run on it`, spoke.Host, err)
	}
	a := session.Agent{Cluster: settings.Data[ocm.ClusterNameKey], Spoke: spoke, Core: core, Settings: o.settings, Metrics: monitoring.New()}
	if err := join.CheckName(a.Cluster); err != nil {
		return fmt.Errorf(`%w, and run "espalier join" again`, err)
	}
	if err := metrics.Serve(ctx, o.metricsListen, spoke, a.Metrics); err != nil {
		return err
	}

	mirror := watchcache.NewMirror(configMaps, &corev1.ConfigMap{}, watchcache.Selection{Name: layout.Agent})
	mirror.OnEvent(func(*corev1.ConfigMap) {}, func(*corev1.ConfigMap) {
		klog.FromContext(ctx).Info("The cluster was unjoined, so the agent stops")
		stop()
	})
	go mirror.Run(ctx)
	go memory.ReturnWhenCalm(ctx)

	election := leader.Election{Config: spoke, Namespace: ocm.AgentNamespace, Name: layout.Agent, RenewEvery: 3 * time.Second, HoldWhileCutOff: true}
	jobs := []func(context.Context) error{a.Run}
	if o.operator {
		jobs = append(jobs, func(ctx context.Context) error { return operator.KeepAgent(ctx, spoke, a.Cluster) })
	}
	defer signalReady()()
	return election.Run(ctx, func(term context.Context) error { return leader.Each(term, jobs...) })
}
