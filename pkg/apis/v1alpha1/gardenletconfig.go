package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// GardenletAddOn is the name of the one add-on that takes a GardenletConfig.
const GardenletAddOn = "gardenlet"

// Conditions of that add-on on a cluster.
const (
	// ConditionGardenletDeployed says whether the gardenlet's pods run.
	ConditionGardenletDeployed = "GardenletDeployed"
	// ConditionSeedRegistered says whether the garden has the cluster's Seed.
	ConditionSeedRegistered = "SeedRegistered"
	// ConditionGardenletReady says whether the garden hears from the gardenlet, and else why not.
	ConditionGardenletReady = "GardenletReady"
	// ReasonDeleting is that of Progressing and SeedRegistered during a removal.
	ReasonDeleting = "Deleting"
)

// FinalizerGardenlet holds that add-on on a cluster until Seed and gardenlet are gone.
const FinalizerGardenlet = GroupName + "/gardenlet"

// GardenletConfig says how to deploy Gardener's gardenlet. It is a config of the add-on "gardenlet". One of
// that name in a cluster's namespace is an overlay: it is laid over the fleet's, its parent, for that cluster.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Chart,type=string,JSONPath=`.status.chart.version`
// +kubebuilder:printcolumn:name=Bootstrap,type=string,JSONPath=`.spec.bootstrap`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type GardenletConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec GardenletConfigSpec `json:"spec"`
	// +optional
	Status ConfigStatus `json:"status,omitzero"`
}

// GardenletConfigSpec has no defaults in its schema, for an overlay's would beat its parent's values.
type GardenletConfigSpec struct {
	// Garden defaults to the hub.
	// +optional
	Garden *Garden `json:"garden,omitempty"`
	// Chart is Gardener's gardenlet chart. It may be left out only in an overlay.
	// +optional
	Chart *ChartSource `json:"chart,omitempty"`
	// Bootstrap defaults to BootstrapToken.
	// +optional
	Bootstrap Bootstrap `json:"bootstrap,omitempty"`
	// GardenletKubeconfigSecretRef holds the gardenlet's own kubeconfig for the garden, for the bootstrap mode None.
	// +optional
	GardenletKubeconfigSecretRef *KeyReference `json:"gardenletKubeconfigSecretRef,omitempty"`
	// Domain is the cluster's DNS domain. With it, the gardenlet reaches its own API server at api.DOMAIN.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Domain string `json:"domain,omitempty"`
	// +optional
	Deployment *GardenletDeployment `json:"deployment,omitempty"`
	// Config is a GardenletConfiguration. Its Seed takes the cluster's name.
	// +optional
	Config *runtime.RawExtension `json:"config,omitempty"`
	// MergeWithParent, if false in an overlay, drops the parent's config.
	// +optional
	MergeWithParent *bool `json:"mergeWithParent,omitempty"`
	// DeleteNamespace lets the namespace "garden", with all that is in it, go with the add-on.
	// +optional
	DeleteNamespace *bool `json:"deleteNamespace,omitempty"`
	// HandOver leaves a ready gardenlet to Gardener's self-upgrade. It needs an OCI chart.
	// +optional
	HandOver *bool `json:"handOver,omitempty"`
}

// Bootstrap is how a gardenlet gets its first certificate.
// +kubebuilder:validation:Enum=BootstrapToken;ServiceAccount;None
type Bootstrap string

// The bootstrap modes.
const (
	BootstrapToken          Bootstrap = "BootstrapToken"
	BootstrapServiceAccount Bootstrap = "ServiceAccount"
	BootstrapNone           Bootstrap = "None"
)

// Garden is the cluster that serves Gardener's API.
type Garden struct {
	// KubeconfigSecretRef holds the hub's way to it, by default under kubeconfig. Without it, the hub is the garden.
	// +optional
	KubeconfigSecretRef *KeyReference `json:"kubeconfigSecretRef,omitempty"`
	// Lifecycle makes the hub watch the heartbeats of all the garden's gardenlets. Leave it out where gardener-controller-manager does.
	// +optional
	Lifecycle *GardenletLifecycle `json:"lifecycle,omitempty"`
}

// GardenletLifecycle is the two grace periods for a silent gardenlet.
type GardenletLifecycle struct {
	// MonitorPeriod is how long it may be silent until GardenletReady turns Unknown. It defaults to 40s.
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('3s')",message="it must be a duration of at least 3s"
	// +optional
	MonitorPeriod *metav1.Duration `json:"monitorPeriod,omitempty"`
	// ShootMonitorPeriod is how much longer until its Shoots' conditions do too. It defaults to five times monitorPeriod.
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('0s')",message="it must be a duration such as 200s"
	// +optional
	ShootMonitorPeriod *metav1.Duration `json:"shootMonitorPeriod,omitempty"`
}

// GardenletDeployment has the fields of the same name in Gardener's Gardenlet resource.
type GardenletDeployment struct {
	// +kubebuilder:validation:Minimum=1
	// +optional
	ReplicaCount *int32 `json:"replicaCount,omitempty"`
	// +kubebuilder:validation:Minimum=0
	// +optional
	RevisionHistoryLimit *int32 `json:"revisionHistoryLimit,omitempty"`
	// +optional
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
	// +optional
	Image *GardenletImage `json:"image,omitempty"`
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
	// +optional
	PodLabels map[string]string `json:"podLabels,omitempty"`
	// +optional
	PodAnnotations map[string]string `json:"podAnnotations,omitempty"`
	// AdditionalVolumes are a pod's volumes.
	// +optional
	AdditionalVolumes []runtime.RawExtension `json:"additionalVolumes,omitempty"`
	// +optional
	AdditionalVolumeMounts []corev1.VolumeMount `json:"additionalVolumeMounts,omitempty"`
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:XValidation:rule="self.all(e, !has(e.valueFrom))",message="the gardenlet's chart drops valueFrom: give a value"
	// +optional
	Env []corev1.EnvVar `json:"env,omitempty"`
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	// +optional
	EnableHealthProbes *bool `json:"enableHealthProbes,omitempty"`
	// +optional
	ImageVectorOverwrite string `json:"imageVectorOverwrite,omitempty"`
	// +optional
	ComponentImageVectorOverwrite string `json:"componentImageVectorOverwrite,omitempty"`
	// +optional
	ChartsImageVectorOverwrite string `json:"chartsImageVectorOverwrite,omitempty"`
}

// GardenletImage is either Ref, or Repository and Tag.
// +kubebuilder:validation:XValidation:rule="!has(self.ref) || !has(self.repository) && !has(self.tag)",message="give either ref, or repository and tag"
type GardenletImage struct {
	// +optional
	Ref string `json:"ref,omitempty"`
	// +optional
	Repository string `json:"repository,omitempty"`
	// +optional
	Tag string `json:"tag,omitempty"`
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	// +optional
	PullPolicy corev1.PullPolicy `json:"pullPolicy,omitempty"`
}

// GardenletConfigList is a list of them.
//
// +kubebuilder:object:root=true
type GardenletConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []GardenletConfig `json:"items"`
}
