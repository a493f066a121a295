package helm

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

var clusterScopedKinds = map[string]string{
	"":                             "Namespace Node PersistentVolume",
	"admissionregistration.k8s.io": "MutatingWebhookConfiguration ValidatingWebhookConfiguration MutatingAdmissionPolicy MutatingAdmissionPolicyBinding ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding",
	"apiextensions.k8s.io":         "CustomResourceDefinition",
	"apiregistration.k8s.io":       "APIService",
	"certificates.k8s.io":          "CertificateSigningRequest ClusterTrustBundle",
	"flowcontrol.apiserver.k8s.io": "FlowSchema PriorityLevelConfiguration",
	"networking.k8s.io":            "IngressClass IPAddress ServiceCIDR",
	"node.k8s.io":                  "RuntimeClass",
	"rbac.authorization.k8s.io":    "ClusterRole ClusterRoleBinding",
	"resource.k8s.io":              "DeviceClass ResourceSlice",
	"scheduling.k8s.io":            "PriorityClass",
	"storage.k8s.io":               "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass",
}

// clusterScoped returns the kinds known to have no namespace. The agent takes the namespace off any other.
func clusterScoped(crds []*unstructured.Unstructured) map[schema.GroupKind]bool {
	kinds := map[schema.GroupKind]bool{}
	for group, names := range clusterScopedKinds {
		for _, kind := range strings.Fields(names) {
			kinds[schema.GroupKind{Group: group, Kind: kind}] = true
		}
	}
	for _, crd := range crds {
		scope, _, _ := unstructured.NestedString(crd.Object, "spec", "scope")
		kinds[manifest.KindDefinedBy(crd)] = scope == "Cluster"
	}
	return kinds
}
