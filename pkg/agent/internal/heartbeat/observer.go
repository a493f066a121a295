package heartbeat

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
)

const (
	probeEvery        = 10 * time.Second
	probeFailingEvery = 2 * time.Second
	// downAfter lets an API server restart without the cluster being called unavailable.
	downAfter = 20 * time.Second
)

// observer gathers the facts about the managed cluster.
type observer struct {
	core    kubernetes.Interface
	nodes   *watchcache.Mirror[*corev1.Node]
	claims  *claims
	changed timing.Signal

	mu      sync.Mutex
	health  *metav1.Condition
	version string
}

func newObserver(spoke *rest.Config, rules ClaimRules, changed timing.Signal) (*observer, error) {
	core, err := kubernetes.NewForConfig(spoke)
	if err != nil {
		return nil, err
	}
	claims, err := newClaims(spoke, rules, changed)
	if err != nil {
		return nil, err
	}
	o := &observer{
		core:    core,
		changed: changed,
		claims:  claims,
		nodes: watchcache.NewMirror(core.CoreV1().Nodes(), &corev1.Node{}, watchcache.Selection{}).Trim(func(node *corev1.Node) {
			*node = corev1.Node{
				ObjectMeta: metav1.ObjectMeta{Name: node.Name, ResourceVersion: node.ResourceVersion},
				Spec:       corev1.NodeSpec{Unschedulable: node.Spec.Unschedulable},
				Status:     corev1.NodeStatus{Capacity: node.Status.Capacity, Allocatable: node.Status.Allocatable},
			}
		}),
	}
	o.nodes.OnChange(func(*corev1.Node) { changed.Notify() })
	return o, nil
}

func (o *observer) run(ctx context.Context) {
	go o.nodes.Run(ctx)
	o.claims.start(ctx)
	const available = clusterv1.ManagedClusterConditionAvailable
	var failingSince time.Time
	for {
		gitVersion, err := o.probe(ctx)
		interval := probeFailingEvery
		switch {
		case err == nil:
			failingSince = time.Time{}
			interval = probeEvery
			o.set(condition.True(available, "ManagedClusterAvailable", "the cluster's API server is healthy"), gitVersion)
		case failingSince.IsZero():
			failingSince = time.Now()
		case time.Since(failingSince) >= downAfter && !o.facts().down():
			o.set(
				condition.False(available, "ManagedClusterKubeAPIServerUnavailable", "the agent runs, but the cluster's API server fails its health check: "+err.Error()),
				"",
			)
		}
		if !timing.Pause(ctx, interval) {
			return
		}
	}
}

func (o *observer) probe(ctx context.Context) (gitVersion string, err error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	get := func(path string) ([]byte, error) {
		return o.core.Discovery().RESTClient().Get().AbsPath(path).DoRaw(ctx)
	}
	if _, err = get("/livez"); apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		_, err = get("/healthz")
	}
	if err != nil {
		return "", err
	}
	var info version.Info
	if body, err := get("/version"); err == nil {
		_ = json.Unmarshal(body, &info) // The version last reported stands.
	}
	return info.GitVersion, nil
}

func (o *observer) set(health metav1.Condition, gitVersion string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.health = &health
	o.version = gitVersion
	o.changed.Notify()
}

func (o *observer) waitForFacts(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	o.nodes.WaitSynced(ctx)
	o.claims.waitSynced(ctx)
}

func (o *observer) facts() facts {
	o.mu.Lock()
	defer o.mu.Unlock()
	f := facts{health: o.health, version: o.version, nodesKnown: o.nodes.Synced()}
	f.nodes = o.nodes.List()
	f.claims, f.claimsKnown = o.claims.exposed()
	return f
}
