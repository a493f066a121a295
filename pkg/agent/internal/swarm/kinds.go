package main

import (
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// served lists the resources by their API version. A CRD adds none.
var served = map[string][]metav1.APIResource{
	"v1":                              slices.Concat(namespaced("ConfigMap Secret ServiceAccount Pod Service"), global("Namespace Node")),
	"apps/v1":                         namespaced("Deployment"),
	"batch/v1":                        namespaced("Job"),
	"coordination.k8s.io/v1":          namespaced("Lease"),
	"policy/v1":                       namespaced("PodDisruptionBudget"),
	"rbac.authorization.k8s.io/v1":    slices.Concat(namespaced("Role RoleBinding"), global("ClusterRole ClusterRoleBinding")),
	"apiextensions.k8s.io/v1":         global("CustomResourceDefinition"),
	"apiregistration.k8s.io/v1":       global("APIService"),
	"flowcontrol.apiserver.k8s.io/v1": global("FlowSchema PriorityLevelConfiguration"),
	"admissionregistration.k8s.io/v1": global(
		"MutatingWebhookConfiguration ValidatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding",
	),
	"work.open-cluster-management.io/v1":          global("AppliedManifestWork"),
	"cluster.open-cluster-management.io/v1alpha1": global("ClusterClaim"),
}

func global(kinds string) (list []metav1.APIResource) {
	for _, kind := range strings.Fields(kinds) {
		resource, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
		list = append(list, metav1.APIResource{Name: resource.Resource, Kind: kind})
	}
	return list
}

func namespaced(kinds string) []metav1.APIResource {
	list := global(kinds)
	for i := range list {
		list[i].Namespaced = true
	}
	return list
}

// outlined are the resources of which only the metadata and the count of replicas are kept. Thousands of clusters in one process have no room for more.
var outlined = []string{
	"customresourcedefinitions", "deployments", "services", "roles", "rolebindings", "clusterroles", "clusterrolebindings",
	"mutatingwebhookconfigurations", "validatingwebhookconfigurations",
}

func outline(manifest []byte) ([]byte, error) {
	var kept struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        json.RawMessage `json:"metadata,omitempty"`
		Spec            struct {
			Replicas *int64 `json:"replicas,omitempty"`
		} `json:"spec,omitzero"`
	}
	if err := json.Unmarshal(manifest, &kept); err != nil {
		return nil, err
	}
	return json.Marshal(kept)
}

// readyStatus is that of a workload whose pods have done all that was asked, or nil for any other object.
func readyStatus(resource string, o object) map[string]any {
	switch resource {
	case "deployments":
		replicas, given, _ := unstructured.NestedInt64(o.Object, "spec", "replicas")
		if !given {
			replicas = 1
			_ = unstructured.SetNestedField(o.Object, replicas, "spec", "replicas") // A spec is a map, or is absent.
		}
		return map[string]any{
			"observedGeneration": o.GetGeneration(), "replicas": replicas, "updatedReplicas": replicas, "readyReplicas": replicas, "availableReplicas": replicas,
		}
	case "jobs":
		return map[string]any{"succeeded": int64(1), "conditions": []any{map[string]any{"type": "Complete", "status": "True"}}}
	}
	return nil
}
