package control

import (
	"slices"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/lru"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
)

// dropManifests keeps the bulk of the fleet's works out of memory. A cached
// work must therefore be patched, never updated.
func dropManifests(item any) (any, error) {
	if work, ok := item.(*workv1.ManifestWork); ok {
		work.ManagedFields = nil
		work.Spec = workv1.ManifestWorkSpec{DeleteOption: work.Spec.DeleteOption}
		delete(work.Annotations, corev1.LastAppliedConfigAnnotation)
		shareMetadata(&work.ObjectMeta)
		work.Status.Conditions = shareConditions(work.Status.Conditions)
		work.Status.ResourceStatus.Manifests = slices.Clone(work.Status.ResourceStatus.Manifests)
		for i := range work.Status.ResourceStatus.Manifests {
			m := &work.Status.ResourceStatus.Manifests[i]
			m.Conditions, m.StatusFeedbacks.Values = shareConditions(m.Conditions), slices.Clone(m.StatusFeedbacks.Values)
		}
	}
	return item, nil
}

// dropArchive keeps charts out of memory between renders.
func dropArchive(item any) (any, error) {
	if part, ok := item.(*corev1.ConfigMap); ok {
		part.ManagedFields, part.BinaryData = nil, nil
	}
	return item, nil
}

// dropFinishedRequest keeps only the name of an add-on's request once that is issued.
func dropFinishedRequest(item any) (any, error) {
	if csr, ok := item.(*certificatesv1.CertificateSigningRequest); ok {
		if csr.ManagedFields = nil; csr.Labels[addonv1beta1.AddonLabelKey] != "" && len(csr.Status.Certificate) > 0 {
			csr.Spec, csr.Status.Certificate = certificatesv1.CertificateSigningRequestSpec{}, []byte("issued")
		}
	}
	return item, nil
}

func compactAddOn(item any) (any, error) {
	if addOn, ok := item.(*addonv1beta1.ManagedClusterAddOn); ok {
		shareMetadata(&addOn.ObjectMeta)
		addOn.Status.Conditions = shareConditions(addOn.Status.Conditions)
	}
	return item, nil
}

// texts holds the latest of the texts that most clusters have in common, so that they are in memory once.
var texts = lru.New(2048)

func share(text string) string {
	known, _ := texts.Get(text)
	if same, ok := known.(string); ok {
		return same
	}
	texts.Add(text, text)
	return text
}

func shareMetadata(object *metav1.ObjectMeta) {
	object.ManagedFields = nil
	for key, value := range object.Annotations {
		object.Annotations[key] = share(value)
	}
}

// shareConditions also drops the room that decoding leaves at the end of the list.
func shareConditions(conditions []metav1.Condition) []metav1.Condition {
	conditions = slices.Clone(conditions)
	for i := range conditions {
		c := &conditions[i]
		c.Type, c.Reason, c.Message = share(c.Type), share(c.Reason), share(c.Message)
	}
	return conditions
}
