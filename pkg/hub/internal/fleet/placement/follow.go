package placement

import (
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// WatchBounds wakes a controller that follows Placements for the sets and bindings that bound them.
// A Placement that is scheduled from outside does not change with those.
func WatchBounds(b *builder.Builder, wake handler.EventHandler) *builder.Builder {
	edited := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return b.Watches(&clusterv1beta2.ManagedClusterSet{}, wake, edited).Watches(&clusterv1beta2.ManagedClusterSetBinding{}, wake, edited)
}
