package heartbeat

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
)

// DefaultMaxCustomClaims is OCM's.
const DefaultMaxCustomClaims = 20

const (
	spokeOnlyLabel = "open-cluster-management.io/spoke-only"
	// maxClaimValue is the ManagedCluster's limit. A ClusterProperty may be longer, and would have the whole status refused.
	maxClaimValue = 1024
)

// ClaimRules say which of a cluster's claims the hub learns.
type ClaimRules struct {
	// MaxCustom bounds those that are not reserved.
	MaxCustom        int
	ReservedSuffixes []string
	// Properties makes ClusterProperties count as claims.
	Properties bool
}

// expose returns the reserved claims and then a bounded number of others, each part by name.
func (r ClaimRules) expose(values map[string]string) []clusterv1.ManagedClusterClaim {
	var reserved, custom []clusterv1.ManagedClusterClaim
	for _, name := range slices.Sorted(maps.Keys(values)) {
		claim := clusterv1.ManagedClusterClaim{Name: name, Value: values[name]}
		hasSuffix := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
		switch {
		case claim.Value == "" || len(claim.Value) > maxClaimValue:
		case slices.Contains(clusterv1alpha1.ReservedClusterClaimNames[:], name) || slices.ContainsFunc(r.ReservedSuffixes, hasSuffix):
			reserved = append(reserved, claim)
		case len(custom) < r.MaxCustom:
			custom = append(custom, claim)
		}
	}
	return append(reserved, custom...)
}

// claims follows the cluster's ClusterClaims and ClusterProperties, which have the same shape.
type claims struct {
	rules ClaimRules
	// mirrors are in the order in which they override one another.
	mirrors []*watchcache.Mirror[*unstructured.Unstructured]
}

func newClaims(spoke *rest.Config, rules ClaimRules, changed timing.Signal) (*claims, error) {
	spoke = rest.CopyConfig(spoke)
	spoke.WarningHandlerWithContext = rest.NoWarnings{}
	api, err := dynamic.NewForConfig(spoke)
	if err != nil {
		return nil, err
	}
	sources := []dynamic.ResourceInterface{api.Resource(schema.GroupVersionResource{Group: clusterv1.GroupName, Version: "v1alpha1", Resource: "clusterclaims"})}
	if rules.Properties {
		sources = append(sources, optional{api.Resource(schema.GroupVersionResource{Group: "about.k8s.io", Version: "v1alpha1", Resource: "clusterproperties"})})
	}
	c := &claims{rules: rules}
	for _, source := range sources {
		mirror := watchcache.NewMirror(source, &unstructured.Unstructured{}, watchcache.Selection{Labels: "!" + spokeOnlyLabel})
		mirror.OnChange(func(*unstructured.Unstructured) { changed.Notify() })
		c.mirrors = append(c.mirrors, mirror)
	}
	return c, nil
}

func (c *claims) start(ctx context.Context) {
	for _, mirror := range c.mirrors {
		go mirror.Run(ctx)
	}
}

func (c *claims) waitSynced(ctx context.Context) {
	for _, mirror := range c.mirrors {
		mirror.WaitSynced(ctx)
	}
}

func (c *claims) exposed() (list []clusterv1.ManagedClusterClaim, known bool) {
	values := map[string]string{}
	for _, mirror := range c.mirrors {
		if !mirror.Synced() {
			return nil, false
		}
		for _, object := range mirror.List() {
			values[object.GetName()], _, _ = unstructured.NestedString(object.Object, "spec", "value")
		}
	}
	return c.rules.expose(values), true
}

// optional is a resource that has no objects for as long as it is not served.
type optional struct {
	dynamic.ResourceInterface
}

func (o optional) List(ctx context.Context, options metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	list, err := o.ResourceInterface.List(ctx, options)
	if apierrors.IsNotFound(err) {
		return &unstructured.UnstructuredList{}, nil
	}
	return list, err
}

func (o optional) Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	opened, err := o.ResourceInterface.Watch(ctx, options)
	switch {
	case !apierrors.IsNotFound(err):
		return opened, err
	case options.SendInitialEvents != nil:
		return nil, apierrors.NewBadRequest("list it instead") // A mirror would wait for it to be served.
	}
	// When this watch of nothing ends, the mirror lists again.
	const lookAgain = 15 * time.Second
	return watch.NewProxyWatcher(closedAfter(lookAgain)), nil
}

func closedAfter(delay time.Duration) chan watch.Event {
	events := make(chan watch.Event)
	time.AfterFunc(delay, func() { close(events) })
	return events
}
