// Package fleets generates what a hub holds of a fleet in trouble, for the tests that compare its views.
package fleets

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	clienttesting "k8s.io/client-go/testing"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/explain/why"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/scheme"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Now is the time at which every fleet is seen.
var Now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// Fleet is one generated hub.
type Fleet struct {
	Source  why.Source
	Objects summary.Objects
}

// Generate gives the same fleet for the same seed. About a fifth of the fleets are well.
func Generate(t testing.TB, seed uint64) Fleet {
	t.Helper()
	g := &generator{random: rand.New(rand.NewPCG(seed, 0))}
	g.troubleOneIn = []int{3, 8, 40}[g.random.IntN(3)]
	g.hub()
	g.rollout("web")
	g.rollout("db")
	g.bundle("east")
	g.bundle("west")
	for i := range 1 + g.random.IntN(4) {
		g.cluster(fmt.Sprint("edge-", i))
	}

	// The store only gives the objects back. Nothing here is for a server to decide.
	byName := func(object client.Object) []string { return []string{object.GetName()} }
	store := fake.NewClientBuilder().WithScheme(types).WithObjects(g.objects...).
		WithIndex(&addonv1beta1.ManagedClusterAddOn{}, "metadata.name", byName).
		WithIndex(&coordinationv1.Lease{}, "metadata.name", byName).
		WithObjectTracker(clienttesting.NewObjectTracker(types, serializer.NewCodecFactory(types).UniversalDecoder())).
		Build()
	objects, err := summary.NewReader(store).Read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return Fleet{Source: why.Source{Reader: store, Now: func() time.Time { return Now }}, Objects: objects}
}

var types = scheme.New()

type generator struct {
	random       *rand.Rand
	troubleOneIn int
	objects      []client.Object
}

// trouble mostly returns nothing, and else one of the choices.
func trouble[T any](g *generator, choices ...T) (chosen T) {
	if g.random.IntN(g.troubleOneIn) == 0 {
		return choices[g.random.IntN(len(choices))]
	}
	return chosen
}

func (g *generator) lease(namespace, name string, age time.Duration) {
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	lease.Spec.HolderIdentity = new("holder")
	lease.Spec.RenewTime = new(metav1.NewMicroTime(Now.Add(-age)))
	g.objects = append(g.objects, lease)
}

func (g *generator) hub() {
	g.lease(ocm.HubNamespace, layout.Hub, trouble(g, time.Hour, 0))
}

func (g *generator) rollout(addOn string) {
	cma := &addonv1beta1.ClusterManagementAddOn{ObjectMeta: metav1.ObjectMeta{Name: addOn}}
	if phase := trouble(g, rollout.Stuck, rollout.Halted, rollout.RolledBack); phase != "" {
		state.RolloutProgress.Write(cma, state.Progress{Phase: string(phase), Message: "the cause of " + addOn})
	}
	g.objects = append(g.objects, cma)
}

// bundle makes one of two namesakes.
func (g *generator) bundle(namespace string) {
	bundle := &fleet.Bundle{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "base"}}
	bundle.Spec.Releases = []fleet.BundleRelease{{Name: "autumn", AddOns: []fleet.BundleMember{{Name: "net"}, {Name: "shop", DependsOn: []string{"net"}}}}}
	bundle.Status.Conditions = []metav1.Condition{condition.True(fleet.ConditionReady, "Ready", "")}
	if cause := trouble(g, "Stuck", "Halted", "RolledBack", "ClustersStalled"); cause != "" {
		bundle.Status.Conditions = stalled(cause, "the cause in "+namespace)
	}
	g.objects = append(g.objects, bundle)
	if namespace == "east" {
		for _, member := range bundle.Spec.Releases[0].AddOns {
			g.objects = append(g.objects, &addonv1beta1.ClusterManagementAddOn{ObjectMeta: metav1.ObjectMeta{Name: member.Name}})
		}
	}
}

func stalled[R ~string](r R, message string) []metav1.Condition {
	return []metav1.Condition{condition.False(fleet.ConditionReady, r, message), condition.True(fleet.ConditionStalled, r, message)}
}

func (g *generator) cluster(name string) {
	const available = clusterv1.ManagedClusterConditionAvailable
	cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name}}
	cluster.Spec = clusterv1.ManagedClusterSpec{HubAcceptsClient: true, LeaseDurationSeconds: 10}
	g.objects = append(g.objects, cluster)
	set := func(conditions ...metav1.Condition) { condition.Set(&cluster.Status.Conditions, 0, conditions...) }
	set(
		condition.True(clusterv1.ManagedClusterConditionHubAccepted, "Accepted", "it is accepted"),
		condition.True(clusterv1.ManagedClusterConditionJoined, "Joined", "it has joined"),
		condition.True(available, "Available", "it is heard"),
	)

	var silence time.Duration
	switch trouble(g, "pending", "denied", "lost", "overdue", "unhealthy", "wrong clock") {
	case "pending":
		cluster.Spec.HubAcceptsClient = false
		cluster.Status.Conditions = nil
		return
	case "denied":
		cluster.Spec.HubAcceptsClient = false
		set(condition.False(clusterv1.ManagedClusterConditionHubAccepted, "HubClusterAdminDenied", "it is denied"))
	case "lost":
		set(condition.Unknown(available, "ManagedClusterLeaseUpdateStopped", "it is not heard"))
	case "overdue":
		silence = time.Hour
	case "unhealthy":
		set(condition.False(available, "ManagedClusterKubeAPIServerUnavailable", "its API server fails"))
	case "wrong clock":
		set(condition.False(clusterv1.ManagedClusterConditionClockSynced, "ClockOutOfSync", "its clock is off"))
	}
	g.lease(name, ocm.ClusterLease, silence)

	g.addOn(name, "web", trouble(g, troubles...))
	if g.random.IntN(2) == 0 {
		g.addOn(name, "db", trouble(g, troubles...))
	}
	if g.random.IntN(2) == 0 {
		g.clusterBundle(name)
	}
}

func (g *generator) clusterBundle(cluster string) {
	object := &fleet.ClusterBundle{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: "base"}}
	membership.Own(&object.ObjectMeta, client.ObjectKey{Namespace: "east", Name: "base"})
	g.objects = append(g.objects, object)
	net := fleet.MemberStatus{Name: "net", Phase: fleet.PhaseReady}
	shop := fleet.MemberStatus{Name: "shop", Phase: fleet.PhaseReady}
	behindNet := fleet.MemberStatus{Name: "shop", Phase: fleet.PhaseWaiting, WaitsFor: "net", Message: "waits for net"}
	notReady := func(r reason.Reason) []metav1.Condition {
		return []metav1.Condition{condition.False(fleet.ConditionReady, r, "it is not ready")}
	}
	delivered := map[string]situation{"net": nil, "shop": nil}
	conditions := []metav1.Condition{condition.True(fleet.ConditionReady, "Ready", "")}

	switch what := trouble(g, "WaitingForTurn", "Halted", "RolledBack", "no release", "starting", "failed", "missing config", "conflict", "paused", "skipped"); what {
	case "WaitingForTurn", "Halted", "RolledBack":
		conditions = notReady(reason.Reason(what))
	case "no release":
		object.Status.Conditions = stalled(reason.NoMatchingRelease, "no release covers it")
		return
	case "starting":
		net.Phase = fleet.PhaseProgressing
		shop = behindNet
		delivered = map[string]situation{"net": starting}
		conditions = notReady("Progressing")
	case "failed":
		net.Phase = fleet.PhaseFailed
		shop = behindNet
		delivered = map[string]situation{"net": refused}
		conditions = stalled(reason.MemberFailed, "net has failed")
	case "missing config":
		net.Phase = fleet.PhaseFailed
		shop = behindNet
		delivered = nil
		conditions = stalled(reason.MemberFailed, "net lacks a config")
	case "conflict":
		shop.Phase = fleet.PhaseConflict
		conditions = stalled(reason.OwnerConflict, "shop has another owner")
	case "paused":
		object.Spec.Paused = true
		shop.Phase = fleet.PhaseWaiting
		conditions = notReady(reason.Paused)
	case "skipped":
		shop.Phase = fleet.PhaseSkipped
		delete(delivered, "shop")
	}
	object.Status = fleet.ClusterBundleStatus{Release: "autumn", Conditions: conditions, AddOns: []fleet.MemberStatus{net, shop}}
	for name, s := range delivered {
		g.addOn(cluster, name, s)
	}
}
