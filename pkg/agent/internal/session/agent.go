// Package session is all that the leading agent does for its cluster: it keeps a certificate, and under each serves the hub.
package session

import (
	"context"
	"errors"
	"sync"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/connection"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/identity"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/monitoring"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/sealing"
)

// Agent is what does not change while the process runs.
type Agent struct {
	Cluster string
	Spoke   *rest.Config
	Core    kubernetes.Interface

	Settings
	Metrics *monitoring.Metrics
	// WorkTurns is for a process with many agents, and otherwise nil. See work.Config.
	WorkTurns chan struct{}
}

// Run holds a session with the hub for each credential in turn.
func (a Agent) Run(ctx context.Context) error {
	report := connection.NewReport(a.Core.CoreV1().ConfigMaps(ocm.AgentNamespace))
	keeper, err := identity.NewKeeper(ctx, a.Core.CoreV1().Secrets(ocm.AgentNamespace), a.Cluster, a.CertificateLifetime, report)
	if err != nil {
		return err
	}
	description, err := a.describe(a.Spoke)
	if err != nil {
		return err
	}
	keeper.Describe = description.applyTo
	keys, err := sealing.Load(ctx, a.Core.CoreV1().Secrets(ocm.AgentNamespace), keeper.CertifiedName)
	if err != nil {
		return err
	}
	klog.FromContext(ctx).Info("Starting", "cluster", a.Cluster, "agent", keeper.AgentName())
	defer a.Metrics.Resign()
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { report.Run(ctx) })
	running.Go(func() { keeper.Run(ctx) })

	var current background
	defer current.stop()
	for keeper.Changed.Wait(ctx, 0) {
		current.stop()
		s := session{Agent: a, description: description, link: keeper.Link(), keeper: keeper, keys: keys, report: report}
		a.Metrics.Uses(s.link.Cert)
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
