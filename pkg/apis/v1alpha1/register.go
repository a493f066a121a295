// Package v1alpha1 holds the API of group fleet.espalier.dev: our own kinds, and the
// labels, annotations and conditions that Espalier adds to Open Cluster Management's.
//
// +kubebuilder:object:generate=true
// +groupName=fleet.espalier.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupName is the API group, and the prefix of every label and annotation.
const GroupName = "fleet.espalier.dev"

// GroupVersion is that of all our kinds.
var GroupVersion = schema.GroupVersion{Group: GroupName, Version: "v1alpha1"}

// Install adds our kinds to a scheme.
func Install(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&AddOnPackage{}, &AddOnPackageList{},
		&GardenletConfig{}, &GardenletConfigList{},
		&Bundle{}, &BundleList{}, &ClusterBundle{}, &ClusterBundleList{},
		&JoinPolicy{}, &JoinPolicyList{},
		&SharedContent{}, &SharedContentList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
