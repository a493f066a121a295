package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ClusterBundle is one cluster's share of a Bundle, whose name it has. The hub makes it in the cluster's namespace; a person may edit its spec.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Release,type=string,JSONPath=`.status.release`
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type ClusterBundle struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	Spec ClusterBundleSpec `json:"spec"`
	// +optional
	Status ClusterBundleStatus `json:"status,omitzero"`
}

// ClusterBundleSpec is one cluster's exceptions.
type ClusterBundleSpec struct {
	// Paused keeps the bundle from adding, changing or removing anything there.
	// +optional
	Paused bool `json:"paused,omitempty"`
	// Release pins a release, whatever the cluster's version.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Release string `json:"release,omitempty"`
	// Skip are add-ons that the cluster manages itself. Those that it has stay.
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Skip []string `json:"skip,omitempty"`
}

// Phase is how far a member is, or all of a cluster's.
type Phase string

// The phases. Paused is only a whole cluster's, and Skipped and Conflict only a member's.
const (
	PhaseWaiting     Phase = "Waiting"
	PhaseProgressing Phase = "Progressing"
	PhaseReady       Phase = "Ready"
	PhaseFailed      Phase = "Failed"
	PhaseRemoving    Phase = "Removing"
	PhasePaused      Phase = "Paused"
	PhaseSkipped     Phase = "Skipped"
	PhaseConflict    Phase = "Conflict"
)

// ClusterBundleStatus is how the release that the cluster is admitted to is doing.
type ClusterBundleStatus struct {
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// +optional
	Release string `json:"release,omitempty"`
	// Revision names that release with its members' configs, and ReadyRevision the last that was ready.
	// +optional
	Revision string `json:"revision,omitempty"`
	// +optional
	ReadyRevision string `json:"readyRevision,omitempty"`
	// +optional
	Phase Phase `json:"phase,omitempty"`
	// Since is when Phase or Revision last changed.
	// +optional
	Since metav1.Time `json:"since,omitzero"`
	// HighestVersion is the newest Kubernetes that the cluster has reported. Below that, it does not change its release.
	// +optional
	HighestVersion string `json:"highestVersion,omitempty"`
	// ClusterDeleted means that its Cluster of Cluster API is being deleted, or was.
	// +optional
	ClusterDeleted bool `json:"clusterDeleted,omitempty"`
	// +optional
	AddOns []MemberStatus `json:"addons,omitempty"`
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// MemberStatus is one add-on of a bundle on one cluster.
type MemberStatus struct {
	Name  string `json:"name"`
	Phase Phase  `json:"phase"`
	// Message is its error, or what it waits for.
	// +optional
	Message string `json:"message,omitempty"`
	// WaitsFor names the member that must be ready first, while there is one.
	// +optional
	WaitsFor string `json:"waitsFor,omitempty"`
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// ClusterBundleList is a list of them.
//
// +kubebuilder:object:root=true
type ClusterBundleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterBundle `json:"items"`
}
