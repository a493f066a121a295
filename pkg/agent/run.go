package agent

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/espalier-fleet/espalier/internal/join"
	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/layout"
	"github.com/espalier-fleet/espalier/internal/leader"
	"github.com/espalier-fleet/espalier/internal/ocm"
	"github.com/espalier-fleet/espalier/internal/operator"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/connection"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/identity"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/sealing"
)

// agent is what does not change while the process runs.
type agent struct {
	options
	cluster string
	spoke   *rest.Config
	core    kubernetes.Interface
}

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
	a := agent{options: o, cluster: settings.Data[ocm.ClusterNameKey], spoke: spoke, core: core}
	if err := join.CheckName(a.cluster); err != nil {
		return fmt.Errorf(`%w, and run "espalier join" again`, err)
	}

	mirror := kube.NewMirror(configMaps, &corev1.ConfigMap{}, kube.Selection{Name: layout.Agent})
	mirror.OnEvent(func(*corev1.ConfigMap) {}, func(*corev1.ConfigMap) {
		klog.FromContext(ctx).Info("The cluster was unjoined, so the agent stops")
		stop()
	})
	go mirror.Run(ctx)

	election := leader.Election{Config: spoke, Namespace: ocm.AgentNamespace, Name: layout.Agent, RenewEvery: 3 * time.Second, HoldWhileCutOff: true}
	jobs := []func(context.Context) error{a.lead}
	if o.operator {
		jobs = append(jobs, func(ctx context.Context) error { return operator.KeepAgent(ctx, spoke, a.cluster) })
	}
	defer signalReady()()
	return election.Run(ctx, func(term context.Context) error { return leader.Each(term, jobs...) })
}

// lead holds a session with the hub for each credential in turn.
func (a agent) lead(ctx context.Context) error {
	report := connection.NewReport(a.core.CoreV1().ConfigMaps(ocm.AgentNamespace))
	keeper, err := identity.NewKeeper(ctx, a.core.CoreV1().Secrets(ocm.AgentNamespace), a.cluster, report)
	if err != nil {
		return err
	}
	keys, err := sealing.Load(ctx, a.core.CoreV1().Secrets(ocm.AgentNamespace), keeper.CertifiedName)
	if err != nil {
		return err
	}
	klog.FromContext(ctx).Info("Starting", "cluster", a.cluster, "agent", keeper.AgentName())
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { report.Run(ctx) })
	running.Go(func() { keeper.Run(ctx) })

	var current background
	defer current.stop()
	for keeper.Changed.Wait(ctx, 0) {
		current.stop()
		s := session{agent: a, link: keeper.Link(), keeper: keeper, keys: keys, report: report}
		current.start(ctx, func(ctx context.Context) {
			if err := s.run(ctx); err != nil && !errors.Is(err, context.Canceled) {
				report.Session(connection.State{Reason: "SessionFailed", Message: err.Error()})
			}
		})
	}
	return nil
}

// background runs jobs together, and waits for them to end when stopped.
type background struct {
	cancel context.CancelFunc
	done   sync.WaitGroup
}

func (b *background) start(ctx context.Context, jobs ...func(context.Context)) {
	ctx, b.cancel = context.WithCancel(ctx)
	for _, job := range jobs {
		b.done.Go(func() { job(ctx) })
	}
}

func (b *background) running() bool {
	return b.cancel != nil
}

func (b *background) stop() {
	if b.running() {
		b.cancel()
		b.done.Wait()
		b.cancel = nil
	}
}
