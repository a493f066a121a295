package control

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/salvage"
)

// Find returns the object, or nil if there is none. One whose spec is unreadable gives a salvage.SkippedError.
// A ManagedCluster is returned all the same, because it must be possible to cut it off, and whole fleets are read in one pass.
func Find[T any, P Pointer[T]](ctx context.Context, from client.Reader, namespace, name string) (P, error) {
	object := P(new(T))
	if err := from.Get(ctx, types.NamespacedName{Namespace: namespace, Name: name}, object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	_, isCluster := client.Object(object).(*clusterv1.ManagedCluster)
	if err := salvage.Skipped(object); err != nil && !isCluster {
		return nil, err
	}
	return object, nil
}

// Pointer is a pointer to an API type, so that generic code can allocate one.
type Pointer[T any] interface {
	*T
	client.Object
}
