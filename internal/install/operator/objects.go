// Package operator says what an installation consists of, and keeps it that way.
//
// The CLI applies an installation once. A hub or an agent in a pod then goes on
// doing so from its ClusterManager or Klusterlet. The agent links this package,
// so it uses plain clients.
package operator

import (
	"fmt"
	"io/fs"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/manifests"
)

// Kinds that get a treatment of their own.
const (
	KindCRD        = "CustomResourceDefinition"
	KindNamespace  = "Namespace"
	kindDeployment = "Deployment"
)

// The folders of SIG Multicluster's CRDs, which other programs install too.
const (
	HubSharedCRDs   = "crds/hub-shared"
	AgentSharedCRDs = "crds/agent-shared"
)

// IsShared is true of those CRDs.
func IsShared(object *unstructured.Unstructured) bool {
	return object.GetKind() == KindCRD && strings.HasSuffix(object.GetName(), "k8s.io")
}

// OfOthers is true of a shared CRD that another program installed. It is used as it is.
func OfOthers(live *unstructured.Unstructured) bool {
	return IsShared(live) && state.Installed.Of(live) == ""
}

// Load reads folders of the embedded manifests, in order.
func Load(folders ...string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for _, folder := range folders {
		files, err := fs.Glob(manifests.Files, folder+"/*.yaml")
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			data, err := manifests.Files.ReadFile(file)
			if err != nil {
				return nil, err
			}
			decoded, err := manifest.DecodeAll(data)
			if err != nil {
				return nil, fmt.Errorf("read the embedded %s: %w", file, err)
			}
			objects = append(objects, decoded...)
		}
	}
	return objects, nil
}

// IsWebhookConfiguration is true of both kinds.
func IsWebhookConfiguration(object *unstructured.Unstructured) bool {
	return strings.HasSuffix(object.GetKind(), "WebhookConfiguration")
}

// IsGuard is true of the admission policies that refuse dangerous deletions, and of their bindings.
func IsGuard(object *unstructured.Unstructured) bool {
	return strings.HasPrefix(object.GetKind(), "ValidatingAdmissionPolicy")
}

// Own gives owner the program's pods, account and rights. Whatever holds or
// guards data stays without one, so that deleting the owner only stops the program.
func Own(objects []*unstructured.Unstructured, owner metav1.OwnerReference) {
	for _, object := range objects {
		name := object.GetName()
		ofTheProgram := strings.HasPrefix(name, "espalier") && !IsWebhookConfiguration(object) || object.GetKind() == "ClusterClaim" || object.GetKind() == "Secret"
		if ofTheProgram && object.GetKind() != KindCRD && !IsGuard(object) {
			object.SetOwnerReferences([]metav1.OwnerReference{owner})
		}
	}
}

// OwnerReference refers to a ClusterManager or a Klusterlet.
func OwnerReference(kind string, owner metav1.Object) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: operatorv1.GroupVersion.String(), Kind: kind, Name: owner.GetName(), UID: owner.GetUID()}
}

func label(objects []*unstructured.Unstructured, program string) {
	for _, object := range objects {
		object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{state.Installed.Name: program}))
	}
}

func relatedResource(object *unstructured.Unstructured) operatorv1.RelatedResourceMeta {
	id := manifest.GuessResource(object)
	return operatorv1.RelatedResourceMeta{
		Group:     id.Group,
		Version:   object.GroupVersionKind().Version,
		Resource:  id.Resource,
		Namespace: id.Namespace,
		Name:      id.Name,
	}
}

func resourceOf(r operatorv1.RelatedResourceMeta) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: r.Group, Version: r.Version, Resource: r.Resource}
}
