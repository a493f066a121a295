package hubcache

import (
	"slices"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
)

// dropManifests keeps the bulk of the fleet's works out of memory, and leaves an outline of their data and content.
// A cached work must therefore be patched, never updated.
func dropManifests(item any) (any, error) {
	work, ok := item.(*workv1.ManifestWork)
	if !ok {
		return item, nil
	}
	work.Spec = outlineOf(&work.Spec)
	delete(work.Annotations, corev1.LastAppliedConfigAnnotation)
	compactMeta(&work.TypeMeta, &work.ObjectMeta)
	work.Labels = share(&textMaps, work.Labels)
	work.Status.Conditions = shareConditions(work.Status.Conditions)
	// No decision goes by when a single manifest changed, and without that most clusters report the same.
	reports := slices.Clone(work.Status.ResourceStatus.Manifests)
	for i := range reports {
		reports[i].Conditions = slices.Clone(reports[i].Conditions)
		for j := range reports[i].Conditions {
			reports[i].Conditions[j].LastTransitionTime = metav1.Time{}
		}
	}
	work.Status.ResourceStatus.Manifests = share(&manifests, reports)
	return work, nil
}

func compactAddOn(item any) (any, error) {
	if addOn, ok := item.(*addonv1beta1.ManagedClusterAddOn); ok {
		status := &addOn.Status
		addOn.ManagedFields = nil
		addOn.Annotations = share(&textMaps, addOn.Annotations)
		addOn.OwnerReferences = share(&owners, addOn.OwnerReferences)
		status.ConfigReferences = share(&references, status.ConfigReferences)
		status.SupportedConfigs = share(&supported, status.SupportedConfigs)
		status.Conditions = shareConditions(status.Conditions)
		shareText(&addOn.APIVersion, &addOn.Kind, &status.Namespace)
	}
	return item, nil
}

func compactBinding(item any) (any, error) {
	if binding, ok := item.(*rbacv1.RoleBinding); ok {
		compactMeta(&binding.TypeMeta, &binding.ObjectMeta)
		shareText(&binding.RoleRef.APIGroup, &binding.RoleRef.Kind, &binding.RoleRef.Name)
		for i := range binding.Subjects {
			shareText(&binding.Subjects[i].APIGroup, &binding.Subjects[i].Kind)
		}
	}
	return item, nil
}

// dropFinishedRequest keeps only the name of an add-on's request once that is issued.
func dropFinishedRequest(item any) (any, error) {
	csr, ok := item.(*certificatesv1.CertificateSigningRequest)
	if !ok {
		return item, nil
	}
	compactMeta(&csr.TypeMeta, &csr.ObjectMeta)
	if csr.Labels[addonv1beta1.AddonLabelKey] != "" && len(csr.Status.Certificate) > 0 {
		csr.Spec = certificatesv1.CertificateSigningRequestSpec{}
		csr.Status = issued
	}
	return csr, nil
}

var issued = certificatesv1.CertificateSigningRequestStatus{
	Conditions:  []certificatesv1.CertificateSigningRequestCondition{{Type: certificatesv1.CertificateApproved, Status: corev1.ConditionTrue}},
	Certificate: []byte("dropped"),
}

// dropArchive keeps charts out of memory between renders.
func dropArchive(item any) (any, error) {
	if part, ok := item.(*corev1.ConfigMap); ok {
		part.ManagedFields = nil
		part.BinaryData = nil
	}
	return item, nil
}
