package clusteraccess

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// releaseNamespace lets a cluster's namespace go if it is being deleted, so that it can be made anew.
// That deletion is no order to uninstall, so no add-on waits for its hooks, and no work for its agent.
func (r reconciler) releaseNamespace(ctx context.Context, cluster string) error {
	namespace, err := control.Find[corev1.Namespace](ctx, r.hub, "", cluster)
	if namespace == nil || namespace.DeletionTimestamp == nil || namespace.Labels[clusterv1.ClusterNameLabelKey] != cluster {
		return err
	}
	// Kubernetes waits 5 s before it empties a namespace. An agent that has lost its rights by then cannot act on the deleted works.
	if err := r.unbind(ctx, cluster); err != nil {
		return err
	}
	contents, err := r.contents(ctx, cluster)
	if err != nil {
		return err
	}
	var errs []error
	for _, item := range contents {
		errs = append(errs, r.dropOwnFinalizers(ctx, item))
	}
	return errors.Join(errs...)
}
