package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// JoinPolicy lets Clusters of Cluster API join the hub by themselves, each under its own name.
// Whoever may create a Cluster that it selects can add a cluster to the fleet.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Joined,type=integer,JSONPath=`.status.joined`
// +kubebuilder:printcolumn:name=Joining,type=integer,JSONPath=`.status.joining`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type JoinPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec JoinPolicySpec `json:"spec"`
	// +optional
	Status JoinPolicyStatus `json:"status,omitzero"`
}

// JoinPolicySpec says which Clusters join, and how their agents run.
type JoinPolicySpec struct {
	// Namespaces are those whose Clusters may join.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`
	// +listType=set
	Namespaces []string `json:"namespaces"`
	// ClusterSelector narrows them by their labels. Without it, all of them join.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`
	// HubAPIServer is the https://HOST:PORT at which the clusters reach the hub's API server.
	// +kubebuilder:validation:MaxLength=2048
	HubAPIServer string `json:"hubAPIServer"`
	// HubCAData is the CA of that address, as PEM. It defaults to the hub cluster's own.
	// +optional
	HubCAData []byte `json:"hubCAData,omitempty"`
	// AgentImage defaults to the one that "espalier init" was given.
	// +kubebuilder:validation:Pattern=`^\S+$`
	// +optional
	AgentImage string `json:"agentImage,omitempty"`
	// HostNetwork runs the agent before its cluster has a pod network, so that a bundle can bring that.
	// +kubebuilder:default=true
	// +optional
	HostNetwork *bool `json:"hostNetwork,omitempty"`
	// Labels are those that each ManagedCluster is made with.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// CopyLabels are the keys of further ones, whose values are taken from the Cluster.
	// +kubebuilder:validation:MaxItems=64
	// +listType=set
	// +optional
	CopyLabels []string `json:"copyLabels,omitempty"`
}

// JoinPolicyStatus counts the Clusters that the policy selects.
type JoinPolicyStatus struct {
	// Conditions has Ready, which is false while one of them cannot join.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Joined is how many have joined.
	// +optional
	Joined int32 `json:"joined"`
	// Joining is how many wait for their control plane or their agent.
	// +optional
	Joining int32 `json:"joining"`
}

// JoinPolicyList is a list of them.
//
// +kubebuilder:object:root=true
type JoinPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []JoinPolicy `json:"items"`
}
