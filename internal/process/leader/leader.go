// Package leader runs a job on one replica at a time.
//
// Losing the lease ends the job but not the process, which stands for election
// again. A process that restarts in the same place keeps its identity, so it
// does not wait out its own lease.
package leader

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/klog/v2"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
)

// A standby takes over within leaseDuration, which must stay below the 30 s
// after which the hub gives up on a cluster.
const (
	leaseDuration = 15 * time.Second
	renewDeadline = 10 * time.Second
)

// Election describes a lease to compete for.
type Election struct {
	Config    *rest.Config
	Namespace string
	Name      string
	Labels    map[string]string
	// RenewEvery is also the time between attempts to take the lease.
	RenewEvery time.Duration
	// HoldWhileCutOff keeps the job running when the lease cannot be renewed,
	// until another holder is seen. The agent needs it to report that its own
	// API server is down.
	HoldWhileCutOff bool
}

// Run calls job whenever this process leads, until ctx ends. A job that fails is started again.
func (e Election) Run(ctx context.Context, job func(context.Context) error) error {
	identity, release := claimIdentity(e.Config.Host + "/" + e.Name)
	defer release()

	config := rest.CopyConfig(e.Config)
	config.Timeout = renewDeadline / 2 // One hung request must not cost the lease.
	leases, err := coordinationclient.NewForConfig(config)
	if err != nil {
		return fmt.Errorf("connect for leader election: %w", err)
	}

	var (
		oneTerm sync.Mutex
		endTerm atomic.Pointer[context.CancelFunc]
		endJob  atomic.Pointer[context.CancelFunc]
		elector *leaderelection.LeaderElector
	)
	serveTerm := func(leading context.Context) {
		oneTerm.Lock()
		defer oneTerm.Unlock()
		if leading.Err() != nil {
			return
		}
		term, end := context.WithCancel(ctx)
		defer end()
		endTerm.Store(&end)
		if !e.HoldWhileCutOff {
			context.AfterFunc(leading, end)
		}
		keepRunning(term, func(ctx context.Context) error {
			ctx, end := context.WithCancel(ctx)
			defer end()
			endJob.Store(&end)
			if err := job(ctx); ctx.Err() == nil {
				return err
			}
			return nil
		})
	}
	elector, err = leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: &witness{Interface: &resourcelock.LeaseLock{
			LeaseMeta:  metav1.ObjectMeta{Namespace: e.Namespace, Name: e.Name},
			Labels:     e.Labels,
			Client:     leases,
			LockConfig: resourcelock.ResourceLockConfig{Identity: identity},
		}, wentBack: func() {
			if end := endJob.Load(); end != nil {
				klog.FromContext(ctx).Info("The cluster was restored to an earlier state, so all caches are filled anew")
				(*end)()
			}
		}},
		LeaseDuration:   leaseDuration,
		RenewDeadline:   renewDeadline,
		RetryPeriod:     e.RenewEvery,
		ReleaseOnCancel: true,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: serveTerm,
			OnStoppedLeading: func() {},
			OnNewLeader: func(string) {
				// Notices arrive late, so ask who leads now.
				if holder, end := elector.GetLeader(), endTerm.Load(); holder != identity && holder != "" && end != nil {
					(*end)()
				}
			},
		},
	})
	if err != nil {
		return fmt.Errorf("set up leader election: %w", err)
	}

	// The lease is given up only after the job has stopped.
	electing, stopElecting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopElecting()
	context.AfterFunc(ctx, func() {
		oneTerm.Lock()
		defer oneTerm.Unlock()
		stopElecting()
	})
	for electing.Err() == nil {
		elector.Run(electing)
	}
	return nil
}

// Each runs jobs side by side until ctx ends. One that fails is started again, and the others go on.
func Each(ctx context.Context, jobs ...func(context.Context) error) error {
	var running sync.WaitGroup
	for _, job := range jobs {
		running.Go(func() { keepRunning(ctx, job) })
	}
	running.Wait()
	return ctx.Err()
}

func keepRunning(ctx context.Context, job func(context.Context) error) {
	for ctx.Err() == nil {
		if err := job(ctx); err != nil && ctx.Err() == nil {
			klog.FromContext(ctx).Error(err, "Stopped, will start again")
		}
		timing.Pause(ctx, time.Second)
	}
}
