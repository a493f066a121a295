package work

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

var (
	namespaceResource = schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}
	crdResource       = schema.GroupVersionResource{Group: crdKind.Group, Version: "v1", Resource: "customresourcedefinitions"}
	clusterResource   = schema.GroupVersionResource{Group: clusterv1.GroupName, Version: "v1", Resource: "managedclusters"}
)

// awaitsReturn reports whether a record's work went with a part of the hub, and has not been applied in full since.
func awaitsReturn(record *workv1.AppliedManifestWork) bool {
	awaits := state.AwaitsReturn.On(record)
	return awaits
}

// lostPart names a part of the hub whose deletion would take a work with it, and that is going or gone. It is empty for a whole hub.
func (e *Engine) lostPart(ctx context.Context, work *workv1.ManifestWork) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, hubTimeout)
	defer cancel()
	type part struct {
		resource schema.GroupVersionResource
		name     string
	}
	parts := []part{{namespaceResource, e.Cluster}}
	for _, name := range layout.DeliveryCRDs() {
		parts = append(parts, part{crdResource, name})
	}
	for _, p := range parts {
		object, err := e.hub.Resource(p.resource).Get(ctx, p.name, metav1.GetOptions{})
		switch {
		case apierrors.IsForbidden(err):
			return e.lostRole(ctx)
		case apierrors.IsNotFound(err) || err == nil && wentWith(object, work):
			return p.resource.Resource + " " + p.name, nil
		case err != nil:
			return "", fmt.Errorf("ask whether the hub is whole: %w", err)
		}
	}
	return "", nil
}

// wentWith is also true of a part that has been made anew since the work was deleted, as an agent that was away finds it.
func wentWith(part metav1.Object, work *workv1.ManifestWork) bool {
	if part.GetDeletionTimestamp() != nil {
		return true
	}
	made := part.GetCreationTimestamp().Time
	return work.DeletionTimestamp != nil && made.After(work.CreationTimestamp.Time) && !made.Before(work.DeletionTimestamp.Time)
}

// lostRole tells a hub that grants no look at its parts, as OCM's does not, from one that has lost the agent's role.
// On either hub, that role lets the agent read its ManagedCluster.
func (e *Engine) lostRole(ctx context.Context) (string, error) {
	_, err := e.hub.Resource(clusterResource).Get(ctx, e.Cluster, metav1.GetOptions{})
	switch {
	case apierrors.IsForbidden(err) || apierrors.IsNotFound(err):
		return clusterResource.Resource + " " + e.Cluster, nil
	case err != nil:
		return "", fmt.Errorf("ask whether the hub is whole: %w", err)
	}
	return "", nil
}
