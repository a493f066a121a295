package conversion

import (
	"encoding/json"

	certificatesv1 "k8s.io/api/certificates/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	alpha "open-cluster-management.io/api/addon/v1alpha1"
	beta "open-cluster-management.io/api/addon/v1beta1"

	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

const leftoversAnnotation = fleet.GroupName + "/v1alpha1-fields"

// leftovers are the values that v1beta1 has no place for. This is a stored format.
type leftovers struct {
	AddOnConfiguration alpha.ConfigCoordinates `json:"addOnConfiguration,omitzero"`
	// KubeClientDriver is kept only while there is no kubeClient registration to hold it.
	KubeClientDriver string `json:"kubeClientDriver,omitempty"`
	// Units are the organization units of kubeClient registrations, by position.
	Units map[int][]string `json:"units,omitempty"`
	// Referents are those of configReferences that differ from their desiredConfig, by position.
	Referents map[int]alpha.ConfigReferent `json:"referents,omitempty"`
}

func (l leftovers) store(object *metav1.ObjectMeta) error {
	encoded, err := json.Marshal(l)
	delete(object.Annotations, leftoversAnnotation)
	if err == nil && string(encoded) != "{}" {
		metav1.SetMetaDataAnnotation(object, leftoversAnnotation, string(encoded))
	}
	return err
}

func takeLeftovers(object *metav1.ObjectMeta) leftovers {
	var l leftovers
	// A mangled annotation must not make the object, and every list of its kind, unreadable.
	_ = json.Unmarshal([]byte(object.Annotations[leftoversAnnotation]), &l)
	delete(object.Annotations, leftoversAnnotation)
	return l
}

func definitionUp(in *alpha.ClusterManagementAddOn) (*beta.ClusterManagementAddOn, error) {
	out := &beta.ClusterManagementAddOn{}
	if err := beta.Convert_v1alpha1_ClusterManagementAddOn_To_v1beta1_ClusterManagementAddOn(in, out, nil); err != nil {
		return nil, err
	}
	return out, leftovers{AddOnConfiguration: in.Spec.AddOnConfiguration}.store(&out.ObjectMeta)
}

func definitionDown(in *beta.ClusterManagementAddOn) (*alpha.ClusterManagementAddOn, error) {
	out := &alpha.ClusterManagementAddOn{}
	if err := beta.Convert_v1beta1_ClusterManagementAddOn_To_v1alpha1_ClusterManagementAddOn(in, out, nil); err != nil {
		return nil, err
	}
	out.Spec.AddOnConfiguration = takeLeftovers(&out.ObjectMeta).AddOnConfiguration
	return out, nil
}

func addOnUp(in *alpha.ManagedClusterAddOn) (*beta.ManagedClusterAddOn, error) {
	out := &beta.ManagedClusterAddOn{}
	if err := beta.Convert_v1alpha1_ManagedClusterAddOn_To_v1beta1_ManagedClusterAddOn(in, out, nil); err != nil {
		return nil, err
	}
	if in.Spec.InstallNamespace != "" {
		metav1.SetMetaDataAnnotation(&out.ObjectMeta, beta.InstallNamespaceAnnotation, in.Spec.InstallNamespace)
	}
	l := leftovers{
		AddOnConfiguration: in.Status.AddOnConfiguration,
		KubeClientDriver:   in.Status.KubeClientDriver,
		Units:              map[int][]string{},
		Referents:          map[int]alpha.ConfigReferent{},
	}
	for i, registration := range in.Status.Registrations {
		if registration.SignerName != certificatesv1.KubeAPIServerClientSignerName {
			continue
		}
		l.KubeClientDriver = ""
		if units := registration.Subject.OrganizationUnits; len(units) > 0 {
			l.Units[i] = units
		}
	}
	for i, reference := range in.Status.ConfigReferences {
		if reference.ConfigReferent != impliedReferent(reference) {
			l.Referents[i] = reference.ConfigReferent
		}
	}
	return out, l.store(&out.ObjectMeta)
}

func addOnDown(in *beta.ManagedClusterAddOn) (*alpha.ManagedClusterAddOn, error) {
	out := &alpha.ManagedClusterAddOn{}
	if err := beta.Convert_v1beta1_ManagedClusterAddOn_To_v1alpha1_ManagedClusterAddOn(in, out, nil); err != nil {
		return nil, err
	}
	out.Spec.InstallNamespace = out.Annotations[beta.InstallNamespaceAnnotation]
	delete(out.Annotations, beta.InstallNamespaceAnnotation)

	l := takeLeftovers(&out.ObjectMeta)
	out.Status.AddOnConfiguration = l.AddOnConfiguration
	if out.Status.KubeClientDriver == "" {
		out.Status.KubeClientDriver = l.KubeClientDriver
	}
	for i := range out.Status.Registrations {
		if registration := &out.Status.Registrations[i]; registration.SignerName == certificatesv1.KubeAPIServerClientSignerName {
			registration.Subject.OrganizationUnits = l.Units[i]
		}
	}
	for i := range out.Status.ConfigReferences {
		reference := &out.Status.ConfigReferences[i]
		referent, kept := l.Referents[i]
		if !kept {
			referent = impliedReferent(*reference)
		}
		reference.ConfigReferent = referent
	}
	return out, nil
}

func impliedReferent(reference alpha.ConfigReference) alpha.ConfigReferent {
	if reference.DesiredConfig == nil {
		return alpha.ConfigReferent{}
	}
	return reference.DesiredConfig.ConfigReferent
}
