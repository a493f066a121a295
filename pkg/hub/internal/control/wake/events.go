// Package wake turns events into passes of a controller.
package wake

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Queue is a controller's work queue.
type Queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// LabelledCluster wakes the cluster that an object is labelled with.
func LabelledCluster() handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []reconcile.Request {
		return Request("", object.GetLabels()[clusterv1.ClusterNameLabelKey])
	})
}

// NamespaceCluster wakes the cluster in whose namespace an object is.
func NamespaceCluster() handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []reconcile.Request {
		return Request("", object.GetNamespace())
	})
}

// Gathered wakes what find names only after a delay, so that a burst of events causes one pass.
func Gathered(delay time.Duration, find handler.MapFunc) handler.EventHandler {
	return forEachFound(find, func(queue Queue, request reconcile.Request) { queue.AddAfter(request, delay) })
}

func forEachFound(find handler.MapFunc, wake func(Queue, reconcile.Request)) handler.EventHandler {
	add := func(ctx context.Context, queue Queue, objects ...client.Object) {
		for _, object := range objects {
			for _, request := range find(ctx, object) {
				wake(queue, request)
			}
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q Queue) { add(ctx, q, e.Object) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q Queue) { add(ctx, q, e.ObjectOld, e.ObjectNew) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q Queue) { add(ctx, q, e.Object) },
	}
}

// WhenChanged lets through creations, deletions, and the updates for which differs is true.
func WhenChanged[T client.Object](differs func(before, after T) bool) builder.Predicates {
	return builder.WithPredicates(predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		before, _ := e.ObjectOld.(T)
		after, _ := e.ObjectNew.(T)
		// A relist reports a deletion and a creation under one name as an update.
		return before.GetUID() != after.GetUID() || differs(before, after)
	}})
}

// Request is the queue entry for one object. An empty name gives none.
func Request(namespace, name string) []reconcile.Request {
	if name == "" {
		return nil
	}
	return []reconcile.Request{{NamespacedName: types.NamespacedName{Namespace: namespace, Name: name}}}
}
