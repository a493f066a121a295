package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
)

// Conditions of a Bundle and of a ClusterBundle, beside ConditionReady.
const (
	// ConditionReconciling is true while a change is on its way.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is true if a person must mend something. On a ManagedClusterAddOn it is absent unless pods are stuck, or the agent holds a work.
	ConditionStalled = "Stalled"
)

// FinalizerBundle holds a Bundle until its members are removed.
const FinalizerBundle = GroupName + "/bundle"

// Bundle brings the clusters of a Placement a set of add-ons, in order, and in the versions that suit their Kubernetes.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="the name may have at most 63 characters"
// +kubebuilder:printcolumn:name=Clusters,type=integer,JSONPath=`.status.clusters.total`
// +kubebuilder:printcolumn:name=Ready,type=integer,JSONPath=`.status.clusters.ready`
// +kubebuilder:printcolumn:name=Stalled,type=integer,JSONPath=`.status.clusters.stalled`
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Slowest,type=string,JSONPath=`.status.slowest[0].cluster`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Bundle struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec BundleSpec `json:"spec"`
	// +optional
	Status BundleStatus `json:"status,omitzero"`
}

// BundleSpec says which clusters get what.
type BundleSpec struct {
	PlacementRef Reference `json:"placementRef"`
	// RolloutStrategy defaults to all clusters at once.
	// +optional
	RolloutStrategy clusterv1alpha1.RolloutStrategy `json:"rolloutStrategy,omitzero"`
	// Rollback defaults to Manual.
	// +kubebuilder:validation:Enum=Manual;Automatic
	// +optional
	Rollback string `json:"rollback,omitempty"`
	// Releases are tried in order: a cluster gets the first that matches its version.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	Releases []BundleRelease `json:"releases"`
}

// BundleRelease is the add-ons for a range of Kubernetes versions.
type BundleRelease struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// KubernetesVersion is a range such as ">=1.34 <1.38". Left out, it matches any.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`
	// Registries are mirrors for the members that the hub renders.
	// +kubebuilder:validation:MaxItems=16
	// +optional
	Registries []addonv1beta1.ImageMirror `json:"registries,omitempty"`
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	AddOns []BundleMember `json:"addons"`
}

// DeletionPolicy says what becomes of a member that its bundle no longer wants.
// +kubebuilder:validation:Enum=Delete;Orphan
type DeletionPolicy string

// The deletion policies.
const (
	DeletionPolicyDelete DeletionPolicy = "Delete"
	DeletionPolicyOrphan DeletionPolicy = "Orphan"
)

// BundleMember is one add-on of a release.
type BundleMember struct {
	// Name is that of a ClusterManagementAddOn.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
	// DependsOn are members of the same release that must be ready first, and go later.
	// +kubebuilder:validation:MaxItems=64
	// +optional
	DependsOn []string `json:"dependsOn,omitempty"`
	// DeletionPolicy defaults to Delete.
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
	// Configs replace the add-on's defaults of their type.
	// +kubebuilder:validation:MaxItems=8
	// +optional
	Configs []addonv1beta1.AddOnConfig `json:"configs,omitempty"`
}

// BundleStatus sums up a Bundle's clusters.
type BundleStatus struct {
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// +optional
	Clusters BundleTotals `json:"clusters"`
	// Slowest are the clusters that have been unready the longest, at most five.
	// +optional
	Slowest []SlowCluster `json:"slowest,omitempty"`
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// BundleTotals counts each cluster once, beside Total.
type BundleTotals struct {
	// +optional
	Total int32 `json:"total"`
	// +optional
	Ready int32 `json:"ready"`
	// +optional
	Reconciling int32 `json:"reconciling"`
	// +optional
	Stalled int32 `json:"stalled"`
	// +optional
	Paused int32 `json:"paused"`
	// +optional
	Lost int32 `json:"lost"`
}

// SlowCluster is a cluster that is not ready, and why.
type SlowCluster struct {
	Cluster string      `json:"cluster"`
	Since   metav1.Time `json:"since"`
	// Reason is that of the cluster's condition Ready.
	// +optional
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message"`
}

// BundleList is a list of them.
//
// +kubebuilder:object:root=true
type BundleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Bundle `json:"items"`
}
