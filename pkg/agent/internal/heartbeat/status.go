package heartbeat

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

const (
	// After a burst, the status is written at most this often.
	statusBurst, statusEvery = 8, 5 * time.Second
)

var errPaced = errors.New("the status was written too often")

func (h *Heartbeat) reportStatus(ctx context.Context) {
	// Waiting a moment for the facts makes the first report the only one.
	h.spoke.waitForFacts(ctx)
	reportedDown := false
	for retry := time.Duration(0); h.statusDue.Wait(ctx, retry); {
		retry = 0
		cluster, exists := h.Self.Get("", h.Cluster)
		f := h.spoke.facts()
		// If the hub hears well of a cluster that this process called down, a standby has taken over.
		if !exists || !h.heard.Load() || f.health == nil || f.down() && reportedDown && ocm.Available(cluster) {
			continue
		}
		if err := h.writeStatus(ctx, cluster, f); err != nil {
			if !apierrors.IsConflict(err) && !errors.Is(err, errPaced) && ctx.Err() == nil {
				klog.FromContext(ctx).Error(err, "Cannot report the cluster's status, will retry")
			}
			retry = 2 * time.Second
			continue
		}
		reportedDown = f.down()
		if !h.reported.Swap(true) {
			h.Outcome(nil)
		}
	}
}

func (h *Heartbeat) writeStatus(ctx context.Context, cluster *clusterv1.ManagedCluster, f facts) error {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	next := cluster.DeepCopy()
	f.fill(&next.Status)
	offer := h.SealingKey(ctx, cluster)
	capabilities := clusterv1.ManagedClusterClaim{Name: fleet.ClaimCapabilities, Value: fleet.CapabilitySealedFields + "," + fleet.CapabilityReferences}
	for _, own := range []clusterv1.ManagedClusterClaim{offer, capabilities} {
		others := slices.DeleteFunc(next.Status.ClusterClaims, func(c clusterv1.ManagedClusterClaim) bool { return c.Name == own.Name })
		next.Status.ClusterClaims = slices.Concat(others, []clusterv1.ManagedClusterClaim{own})
	}
	h.clones.report(next, time.Now())
	ocm.SetClusterConditions(next,
		condition.True(clusterv1.ManagedClusterConditionJoined, "ManagedClusterJoined", "the agent has joined the hub"), *f.health)
	ocm.SetClusterConditions(next, h.Certificate()...)
	// The hub goes on to judge the clock for itself. This spares it a write at each join.
	if h.inStep.Load() && meta.FindStatusCondition(next.Status.Conditions, clusterv1.ManagedClusterConditionClockSynced) == nil {
		ocm.SetClusterConditions(next, ocm.ClockInStep())
	}
	if !f.down() {
		h.namespaces.settle(ctx, next)
		h.Doubts(&next.Status.Conditions, next.Generation)
	}
	if equality.Semantic.DeepEqual(cluster.Status, next.Status) {
		return nil
	}
	if !h.statusWrites.Allow() {
		return errPaced
	}
	next, err := h.clusters.UpdateStatus(ctx, next, metav1.UpdateOptions{})
	if err == nil {
		h.Self.Wrote(next)
	}
	return err
}

// facts is what is known of the managed cluster. What is not known leaves the status as it is.
type facts struct {
	health                  *metav1.Condition
	version                 string
	nodes                   []*corev1.Node
	claims                  []clusterv1.ManagedClusterClaim
	nodesKnown, claimsKnown bool
}

func (f facts) down() bool {
	return f.health != nil && f.health.Status != metav1.ConditionTrue
}

func (f facts) fill(status *clusterv1.ManagedClusterStatus) {
	status.Version.Kubernetes = cmp.Or(f.version, status.Version.Kubernetes)
	if f.claimsKnown {
		status.ClusterClaims = f.claims
	}
	if !f.nodesKnown {
		return
	}
	capacity := clusterv1.ResourceList{}
	allocatable := clusterv1.ResourceList{}
	for _, node := range f.nodes {
		addResources(capacity, node.Status.Capacity)
		if !node.Spec.Unschedulable {
			addResources(allocatable, node.Status.Allocatable)
		}
	}
	// Others may add capacity keys of their own; these two are surely ours.
	kept := clusterv1.ResourceList{}
	maps.Copy(kept, status.Capacity)
	delete(kept, clusterv1.ResourceCPU)
	delete(kept, clusterv1.ResourceMemory)
	maps.Copy(kept, capacity)
	status.Capacity = kept
	status.Allocatable = allocatable
}

func addResources(total clusterv1.ResourceList, node corev1.ResourceList) {
	for name, amount := range node {
		sum := total[clusterv1.ResourceName(name)]
		sum.Add(amount)
		total[clusterv1.ResourceName(name)] = sum
	}
}
