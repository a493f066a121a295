package conversion

import (
	certificatesv1 "k8s.io/api/certificates/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	alpha "open-cluster-management.io/api/addon/v1alpha1"
	beta "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

func storeLeftovers(object *metav1.ObjectMeta, l state.Leftovers) {
	if l.AddOnConfiguration == (alpha.ConfigCoordinates{}) && l.KubeClientDriver == "" && len(l.Units)+len(l.Referents) == 0 {
		state.AlphaFields.Remove(object)
		return
	}
	state.AlphaFields.Write(object, l)
}

// takeLeftovers leaves an unreadable annotation on the object for all to see, because an error would fail every list of its kind.
func takeLeftovers(object *metav1.ObjectMeta) state.Leftovers {
	l, err := state.AlphaFields.ReadOrZero(object)
	if err == nil {
		state.AlphaFields.Remove(object)
	}
	return l
}

func definitionUp(in *alpha.ClusterManagementAddOn) (*beta.ClusterManagementAddOn, error) {
	out := &beta.ClusterManagementAddOn{}
	if err := beta.Convert_v1alpha1_ClusterManagementAddOn_To_v1beta1_ClusterManagementAddOn(in, out, nil); err != nil {
		return nil, err
	}
	storeLeftovers(&out.ObjectMeta, state.Leftovers{AddOnConfiguration: in.Spec.AddOnConfiguration})
	return out, nil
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
	l := state.Leftovers{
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
	storeLeftovers(&out.ObjectMeta, l)
	return out, nil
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
