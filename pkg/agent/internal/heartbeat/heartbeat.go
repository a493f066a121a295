// Package heartbeat tells the hub that the cluster is alive, and what it is like.
//
// A heartbeat is one write to the cluster's Lease. The ManagedCluster's status
// is written only when something in it changes.
package heartbeat

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	clusterclient "open-cluster-management.io/api/client/cluster/clientset/versioned/typed/cluster/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// Config is what a Heartbeat needs.
type Config struct {
	Hub, Spoke *rest.Config
	HubHash    string
	Cluster    string
	// Self mirrors the cluster's own ManagedCluster. Its owner calls ClusterChanged.
	Self   *watchcache.Mirror[*clusterv1.ManagedCluster]
	Claims ClaimRules
	// Describe adds the agent's settings to its ManagedCluster.
	Describe func(*clusterv1.ManagedCluster) (changed bool)
	// Certificate gives the conditions about the agent's certificate.
	Certificate func() []metav1.Condition
	// SealingKey gives the claim that offers the agent's key.
	SealingKey func(context.Context, *clusterv1.ManagedCluster) clusterv1.ManagedClusterClaim
	// Doubts keeps the condition about works that the hub has forgotten.
	Doubts func(conditions *[]metav1.Condition, generation int64)
	// Outcome hears how each heartbeat went.
	Outcome func(error)
}

// Heartbeat renews the lease and reports the cluster's status.
type Heartbeat struct {
	Config
	leases     coordinationclient.LeaseInterface
	clusters   clusterclient.ManagedClusterInterface
	spoke      *observer
	namespaces *namespaces

	clusterChanged, statusDue timing.Signal
	// heard is whether the last renewal succeeded, and reported whether a status is on the hub.
	heard, reported atomic.Bool
	// inStep is whether the hub's API server stamped that renewal with about our time.
	inStep atomic.Bool
	clones cloneWatch
	// statusWrites bounds what the cluster costs the hub while something keeps changing its status back.
	statusWrites *rate.Limiter
}

// New prepares a Heartbeat.
func New(config Config) (*Heartbeat, error) {
	h := &Heartbeat{Config: config, clusterChanged: timing.NewSignal(), statusDue: timing.NewSignal()}
	h.clones.calmSince = time.Now()
	h.statusWrites = rate.NewLimiter(rate.Every(statusEvery), statusBurst)
	leases, leasesErr := coordinationclient.NewForConfig(config.Hub)
	clusters, clustersErr := clusterclient.NewForConfig(config.Hub)
	spoke, spokeErr := newObserver(config.Spoke, config.Claims, h.statusDue)
	if err := errors.Join(leasesErr, clustersErr, spokeErr); err != nil {
		return nil, err
	}
	h.leases = leases.Leases(config.Cluster)
	h.clusters = clusters.ManagedClusters()
	h.spoke = spoke
	h.namespaces = newNamespaces(spoke.core.CoreV1().Namespaces(), config.HubHash, h.statusDue)
	return h, nil
}

// ClusterChanged reports a change to the ManagedCluster.
func (h *Heartbeat) ClusterChanged() {
	h.clusterChanged.Notify()
	h.statusDue.Notify()
}

// Run works until ctx ends.
func (h *Heartbeat) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { h.spoke.run(ctx) })
	running.Go(func() { h.namespaces.mirror.Run(ctx) })
	running.Go(func() { h.reportStatus(ctx) })
	running.Go(func() { h.describe(ctx) })

	var lease *coordinationv1.Lease
	for ctx.Err() == nil {
		started := time.Now()
		period := h.period()
		var err error
		lease, err = h.renew(ctx, lease, period)
		if ctx.Err() != nil {
			return
		}
		h.heard.Store(err == nil)
		if err != nil || h.reported.Load() {
			h.Outcome(err)
		}
		h.statusDue.Notify()

		// Up to a tenth early, so that a fleet that started together drifts apart.
		interval := period - rand.N(period/10)
		if err != nil {
			interval = min(interval, time.Second+rand.N(time.Second))
		}
		for due := started.Add(interval); time.Now().Before(due) && h.period() == period; {
			if !h.clusterChanged.Wait(ctx, max(time.Until(due), time.Millisecond)) {
				return
			}
		}
	}
}

// describe writes the agent's settings once in a session, so that it never fights a user of the hub over them.
func (h *Heartbeat) describe(ctx context.Context) {
	for again := true; again; again = timing.Pause(ctx, statusEvery) {
		stored, exists := h.Self.Get("", h.Cluster)
		if !exists {
			continue
		}
		cluster := stored.DeepCopy()
		if !h.Describe(cluster) {
			return
		}
		_, err := h.clusters.Update(ctx, cluster, metav1.UpdateOptions{})
		if err == nil {
			return
		}
		if !apierrors.IsConflict(err) && ctx.Err() == nil {
			klog.FromContext(ctx).Error(err, "Cannot write the cluster's client configs and annotations, will retry")
		}
	}
}

func (h *Heartbeat) period() time.Duration {
	if cluster, ok := h.Self.Get("", h.Cluster); ok {
		return ocm.LeasePeriod(cluster)
	}
	return time.Minute
}

// renew reads the lease only when the copy from the last renewal is missing or outdated.
func (h *Heartbeat) renew(ctx context.Context, last *coordinationv1.Lease, period time.Duration) (*coordinationv1.Lease, error) {
	ctx, cancel := context.WithTimeout(ctx, min(max(period, 5*time.Second), 15*time.Second))
	defer cancel()
	if last != nil {
		if renewed, err := h.update(ctx, last); !apierrors.IsConflict(err) {
			return renewed, err
		}
	}
	lease, err := h.leases.Get(ctx, ocm.ClusterLease, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	if last != nil && lease.Spec.RenewTime != nil && !lease.Spec.RenewTime.Equal(last.Spec.RenewTime) {
		h.clones.sight(time.Now(), period)
	}
	return h.update(ctx, lease)
}

func (h *Heartbeat) update(ctx context.Context, lease *coordinationv1.Lease) (*coordinationv1.Lease, error) {
	lease = lease.DeepCopy()
	lease.Spec.RenewTime = new(metav1.NowMicro())
	lease, err := h.leases.Update(ctx, lease, metav1.UpdateOptions{})
	if err != nil {
		return nil, err
	}
	h.inStep.Store(slices.ContainsFunc(lease.ManagedFields, func(write metav1.ManagedFieldsEntry) bool {
		return write.Time != nil && time.Since(write.Time.Time).Abs() < time.Minute
	}))
	return lease, nil
}
