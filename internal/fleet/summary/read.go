package summary

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/util/workqueue"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Reader reads as much of a fleet as its user may see.
type Reader struct {
	client client.Client
	// refused remembers the lists that were forbidden, so that reading again does not ask for each cluster again.
	refused *cache.Expiring
}

// NewReader returns a Reader.
func NewReader(c client.Client) *Reader {
	return &Reader{client: c, refused: cache.NewExpiring()}
}

// Read returns the objects as they are now.
func (r *Reader) Read(ctx context.Context) (Objects, error) {
	var objects Objects
	var err error
	if objects.Clusters, err = r.clusters(ctx); err != nil {
		return Objects{}, fmt.Errorf("read the fleet: %w", err)
	}
	var (
		leases         coordinationv1.LeaseList
		addOns         addonv1beta1.ManagedClusterAddOnList
		clusterBundles fleet.ClusterBundleList
		cmas           addonv1beta1.ClusterManagementAddOnList
		bundles        fleet.BundleList
	)
	sets := ReplicaSetMetadata()
	works := WorkMetadata()
	hidden, addOnsErr := r.listInClusters(ctx, objects.Clusters, &addOns)
	_, leasesErr := r.listInClusters(ctx, objects.Clusters, &leases, client.MatchingFields{"metadata.name": ocm.ClusterLease})
	_, clusterBundlesErr := r.listInClusters(ctx, objects.Clusters, &clusterBundles)
	err = errors.Join(addOnsErr, leasesErr, clusterBundlesErr,
		r.listIfReadable(ctx, &cmas), r.listIfReadable(ctx, &bundles),
		r.listIfReadable(ctx, sets), r.listIfReadable(ctx, works, client.HasLabels{ReplicaSetLabel}))
	if err != nil {
		return Objects{}, fmt.Errorf("read the fleet: %w", err)
	}
	objects.Leases = Pointers(leases.Items)
	objects.AddOns = Pointers(addOns.Items)
	objects.ClusterBundles = Pointers(clusterBundles.Items)
	objects.CMAs = Pointers(cmas.Items)
	objects.Bundles = Pointers(bundles.Items)
	objects.ReplicaSets = AsObjects(sets.Items)
	objects.Works = AsObjects(works.Items)
	objects.Hidden = hidden
	return objects, nil
}

// clusters lists them, or else gets those that the user's rights name.
func (r *Reader) clusters(ctx context.Context) ([]*clusterv1.ManagedCluster, error) {
	var list clusterv1.ManagedClusterList
	refusal := r.client.List(ctx, &list)
	if !apierrors.IsForbidden(refusal) {
		return Pointers(list.Items), refusal
	}
	review := authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: metav1.NamespaceDefault}}
	if err := r.client.Create(ctx, &review); err != nil {
		return nil, errors.Join(refusal, err)
	}
	var clusters []*clusterv1.ManagedCluster
	for _, name := range clustersNamedIn(review.Status.ResourceRules) {
		cluster := &clusterv1.ManagedCluster{}
		switch err := r.client.Get(ctx, client.ObjectKey{Name: name}, cluster); {
		case err == nil:
			clusters = append(clusters, cluster)
		case !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err):
			return nil, err
		}
	}
	if len(clusters) == 0 {
		return nil, refusal
	}
	return clusters, nil
}

func clustersNamedIn(rules []authorizationv1.ResourceRule) (names []string) {
	for _, rule := range rules {
		if slices.Contains(rule.Resources, "managedclusters") || slices.Contains(rule.Resources, "*") {
			names = append(names, rule.ResourceNames...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// listInClusters lists across the fleet, or else in each cluster's namespace. It returns the clusters for which that is forbidden too.
func (r *Reader) listInClusters(
	ctx context.Context,
	clusters []*clusterv1.ManagedCluster,
	into client.ObjectList,
	options ...client.ListOption,
) (hidden []string, err error) {
	switch err := r.list(ctx, into, metav1.NamespaceAll, options); {
	case err == nil || meta.IsNoMatchError(err): // OCM's own hub has no bundles.
		return nil, nil
	case !apierrors.IsForbidden(err):
		return nil, err
	}
	const inFlight = 16
	parts := make([][]runtime.Object, len(clusters))
	errs := make([]error, len(clusters))
	workqueue.ParallelizeUntil(ctx, inFlight, len(clusters), func(i int) {
		part, _ := into.DeepCopyObject().(client.ObjectList)
		errs[i] = r.list(ctx, part, clusters[i].Name, options)
		if errs[i] == nil {
			parts[i], errs[i] = meta.ExtractList(part)
		}
	})
	for i, err := range errs {
		if apierrors.IsForbidden(err) {
			hidden = append(hidden, clusters[i].Name)
		} else if err != nil {
			return nil, err
		}
	}
	return hidden, errors.Join(ctx.Err(), meta.SetList(into, slices.Concat(parts...)))
}

// listIfReadable leaves the list empty for a user who may see the fleet, but not that kind.
func (r *Reader) listIfReadable(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	if err := r.list(ctx, list, metav1.NamespaceAll, options); !Unreadable(err) {
		return err
	}
	return nil
}

func (r *Reader) list(ctx context.Context, into client.ObjectList, namespace string, options []client.ListOption) error {
	key := fmt.Sprintf("%T %s %s", into, into.GetObjectKind().GroupVersionKind().Kind, namespace)
	if cached, refused := r.refused.Get(key); refused {
		err, _ := cached.(error)
		return err
	}
	err := r.client.List(ctx, into, append(slices.Clone(options), client.InNamespace(namespace))...)
	if apierrors.IsForbidden(err) {
		r.refused.Set(key, err, time.Minute)
	}
	return err
}

// poll is Watch for a user who may not watch the whole fleet.
func (r *Reader) poll(ctx context.Context) (func() Objects, error) {
	const every = 2 * time.Second
	first, err := r.Read(ctx)
	if err != nil {
		return nil, err
	}
	var latest atomic.Pointer[Objects]
	latest.Store(&first)
	go func() {
		for timing.Pause(ctx, every) {
			// As with a watch that is cut off, the last picture stands.
			if objects, err := r.Read(ctx); err == nil {
				latest.Store(&objects)
			}
		}
	}()
	return func() Objects { return *latest.Load() }, nil
}

// Pointers points to each item of a list.
func Pointers[T any](items []T) []*T {
	result := make([]*T, len(items))
	for i := range items {
		result[i] = &items[i]
	}
	return result
}
