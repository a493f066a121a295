package clusteraccess

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/finalizer"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
)

// content is an add-on or a work in a cluster's namespace.
type content struct {
	client.Object
	kind string
}

// detach removes add-ons, then works, and the agent's access last, for it needs
// that to clean up. By force, access goes first, so that the agent removes nothing more.
func (r reconciler) detach(ctx context.Context, cluster *clusterv1.ManagedCluster) error {
	force := state.ForceDetach.IsSet(cluster)
	contents, err := r.contents(ctx, cluster.Name)
	switch {
	case err != nil:
	case force:
		err = r.revoke(ctx, cluster.Name)
	case !cluster.Spec.HubAcceptsClient:
		_, err = r.restrict(ctx, cluster.Name)
	}
	if err != nil {
		return err
	}

	if len(contents) == 0 {
		if err := errors.Join(r.forget(ctx, cluster.Name), r.dropRequests(ctx, cluster.Name)); err != nil {
			return err
		}
		return write.Change(ctx, r.hub, cluster, func() {
			controllerutil.RemoveFinalizer(cluster, clusterv1.ManagedClusterFinalizer)
			controllerutil.RemoveFinalizer(cluster, ocm.ContentFinalizer)
		})
	}

	if err := r.markDetaching(ctx, cluster.Name); err != nil {
		return err
	}
	batch := nextBatch(contents)
	for _, item := range batch {
		if _, bundled := membership.Owner(item); bundled && !force {
			continue // Its bundle removes it in its turn.
		}
		// A bundle's Orphan member stays, because the cluster lives on and may need its network.
		keep := !force && (removal.Abandoned(cluster) || membership.Stays(item))
		if err := r.remove(ctx, item, keep); err != nil {
			return err
		}
		if force && item.GetDeletionTimestamp() != nil {
			if err := write.Change(ctx, r.hub, item.Object, func() { item.SetFinalizers(nil) }); err != nil {
				return err
			}
		}
	}
	return write.Status(ctx, r.hub, cluster, func() {
		condition.Set(&cluster.Status.Conditions, cluster.Generation,
			condition.False(clusterv1.ManagedClusterConditionDeleting, clusterv1.ConditionDeletingReasonResourceRemaining, blockers(cluster, batch)))
	})
}

// markDetaching leaves word of a detachment that outlasts the ManagedCluster, whose finalizer someone may remove.
func (r reconciler) markDetaching(ctx context.Context, cluster string) error {
	lease, err := control.Find[coordinationv1.Lease](ctx, r.hub, cluster, ocm.ClusterLease)
	if lease == nil {
		return err
	}
	return write.Change(ctx, r.hub, lease, func() { state.Detaching.Set(lease) })
}

// afterCluster tidies up for a ManagedCluster that is gone. If it went in the middle of its detachment, that ends without its agent.
// Absence alone removes no add-on and no work: those may have been restored before their cluster.
func (r reconciler) afterCluster(ctx context.Context, cluster string) (recheckIn time.Duration, err error) {
	lease, err := control.Find[coordinationv1.Lease](ctx, r.hub, cluster, ocm.ClusterLease)
	if err != nil {
		return 0, err
	}
	var contents []content
	if lease != nil && state.Detaching.IsSet(lease) {
		if contents, err = r.contents(ctx, cluster); err != nil {
			return 0, err
		}
	}
	if len(contents) == 0 {
		return 0, r.forget(ctx, cluster)
	}
	if err := r.revoke(ctx, cluster); err != nil {
		return 0, err
	}
	// Nothing wakes the controller for a cluster that is gone, and another program's finalizer may take long.
	recheckIn = 10 * time.Second
	for _, item := range nextBatch(contents) {
		before := item.GetResourceVersion()
		if err := r.remove(ctx, item, false); err != nil {
			return 0, err
		}
		if err := r.dropOwnFinalizers(ctx, item); err != nil {
			return 0, err
		}
		if item.GetDeletionTimestamp() == nil || item.GetResourceVersion() != before {
			recheckIn = time.Second
		}
	}
	return recheckIn, nil
}

// dropOwnFinalizers lets a deleted add-on or work go without its hooks and its agent.
func (r reconciler) dropOwnFinalizers(ctx context.Context, item content) error {
	if item.GetDeletionTimestamp() == nil {
		return nil
	}
	own := append(layout.AddOnFinalizers(), workv1.ManifestWorkFinalizer)
	return write.Change(ctx, r.hub, item.Object, func() { finalizer.Remove(item, own...) })
}

// remove deletes an add-on or a work. With keep, its objects stay on the cluster.
func (r reconciler) remove(ctx context.Context, item content, keep bool) error {
	if !keep {
		return write.Remove(ctx, r.hub, item.Object, "its cluster is being detached")
	}
	switch object := item.Object.(type) {
	case *addonv1beta1.ManagedClusterAddOn:
		return removal.Remove(ctx, r.hub, object, removal.HandBack, "its cluster is being detached")
	case *workv1.ManifestWork:
		if done, err := removal.Release(ctx, r.hub, object); !done {
			return err // The agent's report wakes us.
		}
	}
	return write.Remove(ctx, r.hub, item.Object, "its cluster is being detached")
}

// contents lists what must go before the cluster can. A namespace that is not the cluster's holds nothing of it.
func (r reconciler) contents(ctx context.Context, cluster string) ([]content, error) {
	if namespace, err := control.Find[corev1.Namespace](ctx, r.hub, "", cluster); namespace == nil {
		return nil, err
	}
	var addOns addonv1beta1.ManagedClusterAddOnList
	var works workv1.ManifestWorkList
	if err := errors.Join(r.hub.List(ctx, &addOns, client.InNamespace(cluster)), r.hub.List(ctx, &works, client.InNamespace(cluster))); err != nil {
		return nil, fmt.Errorf("list the contents of cluster %q: %w", cluster, err)
	}
	var contents []content
	for i := range addOns.Items {
		contents = append(contents, content{&addOns.Items[i], "ManagedClusterAddOn"})
	}
	for i := range works.Items {
		contents = append(contents, content{&works.Items[i], "ManifestWork"})
	}
	return contents, nil
}

// nextBatch returns the contents that go first: add-ons before works, and
// within each the lowest cleanup priority.
func nextBatch(contents []content) []content {
	const maxPriority = 100
	rank := func(item content) int {
		priority, err := strconv.Atoi(item.GetAnnotations()[clusterv1.CleanupPriorityAnnotationKey])
		if err != nil || priority < 0 || priority > maxPriority {
			priority = 0
		}
		if item.kind == "ManifestWork" {
			priority += maxPriority + 1
		}
		return priority
	}
	first := rank(slices.MinFunc(contents, func(a, b content) int { return rank(a) - rank(b) }))
	return slices.DeleteFunc(slices.Clone(contents), func(item content) bool { return rank(item) != first })
}

func blockers(cluster *clusterv1.ManagedCluster, batch []content) string {
	var names []string
	for _, item := range batch {
		names = append(names, item.kind+" "+item.GetName())
	}
	slices.Sort(names)
	message := "waits for " + wording.FirstFew(names, ", ")
	switch {
	case !cluster.Spec.HubAcceptsClient:
		message += ", which the agent cannot remove while the cluster is denied"
	case !ocm.Available(cluster):
		message += ", which the agent cannot remove while the cluster is not available"
	}
	return fmt.Sprintf("%s: \"espalier detach %s --force\" finishes now and leaves their objects on the cluster", message, cluster.Name)
}
