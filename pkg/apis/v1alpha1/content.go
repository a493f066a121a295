package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// SharedContentResource is what roles and requests call a SharedContent.
const SharedContentResource = "sharedcontents"

// SharedContent holds manifests that the works of many clusters refer to. Only the hub writes it.
// An agent may get one by its name, which it learns from its own works, and may not list or watch any.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:printcolumn:name=Add-on,type=string,JSONPath=`.metadata.labels.open-cluster-management\.io/addon-name`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type SharedContent struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Data is manifests as JSON, one to a line, compressed with gzip. A very large manifest goes on in further SharedContents.
	// +kubebuilder:validation:MaxLength=1400000
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="content is immutable"
	Data []byte `json:"data"`
}

// SharedContentList is a list of them.
//
// +kubebuilder:object:root=true
type SharedContentList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []SharedContent `json:"items"`
}
