package steps

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// RemoveNamespaceIfEmpty deletes a namespace that holds only what Kubernetes
// puts in every one. Otherwise it returns what keeps it: people store things of
// their own beside ours, such as the Cluster API objects of the very cluster.
func RemoveNamespaceIfEmpty(ctx context.Context, config *rest.Config, c client.Client, name string) (keptFor []string, err error) {
	namespace := &corev1.Namespace{}
	if err := c.Get(ctx, client.ObjectKey{Name: name}, namespace); err != nil || namespace.DeletionTimestamp != nil {
		return nil, client.IgnoreNotFound(err)
	}
	server, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	groups, err := server.ServerPreferredNamespacedResources()
	if err != nil {
		return []string{fmt.Sprintf("kinds that cannot be listed (%v)", err)}, nil
	}
	automatic := []string{"ServiceAccount default", "ConfigMap kube-root-ca.crt"}
	for _, group := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, groups) {
		for _, resource := range group.APIResources {
			if resource.Kind == "Event" {
				continue
			}
			var list metav1.PartialObjectMetadataList
			list.SetGroupVersionKind(schema.FromAPIVersionAndKind(group.GroupVersion, resource.Kind+"List"))
			if err := c.List(ctx, &list, client.InNamespace(name), client.Limit(10)); client.IgnoreNotFound(err) != nil {
				keptFor = append(keptFor, fmt.Sprintf("%s that cannot be listed", resource.Name))
			}
			for _, item := range list.Items {
				if found := resource.Kind + " " + item.Name; !slices.Contains(automatic, found) && !isGarbage(ctx, c, &item) {
					keptFor = append(keptFor, found)
				}
			}
		}
	}
	if len(keptFor) > 0 {
		slices.Sort(keptFor)
		return keptFor, nil
	}
	return nil, client.IgnoreNotFound(c.Delete(ctx, namespace))
}

// isGarbage is true of an object whose owners are all gone, and that Kubernetes is therefore about to delete.
func isGarbage(ctx context.Context, c client.Client, object metav1.Object) bool {
	for _, reference := range object.GetOwnerReferences() {
		owner := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: reference.APIVersion, Kind: reference.Kind}}
		if err := c.Get(ctx, client.ObjectKey{Namespace: object.GetNamespace(), Name: reference.Name}, owner); !apierrors.IsNotFound(err) {
			return false
		}
	}
	return len(object.GetOwnerReferences()) > 0
}
