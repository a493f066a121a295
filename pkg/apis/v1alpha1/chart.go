package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ConditionReady says whether a config's chart is fetched and sound, or whether all of a bundle runs.
const ConditionReady = "Ready"

// ChartSource says where a Helm chart is.
// +kubebuilder:validation:XValidation:rule="[has(self.oci), has(self.repository), has(self.configMapRef)].filter(set, set).size() == 1",message="give exactly one of oci, repository and configMapRef"
type ChartSource struct {
	// +optional
	OCI *OCIChart `json:"oci,omitempty"`
	// +optional
	Repository *RepositoryChart `json:"repository,omitempty"`
	// ConfigMapRef holds the packaged chart, by default under chart.tgz.
	// +optional
	ConfigMapRef *KeyReference `json:"configMapRef,omitempty"`
}

// OCIChart is a chart in an OCI registry.
type OCIChart struct {
	// Ref is oci://HOST/PATH with :TAG, @DIGEST or both.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule="self.matches('^oci://[^/@]+/[^:@]+[:@].+$')",message="it must look like oci://HOST/PATH:TAG or oci://HOST/PATH@sha256:DIGEST"
	Ref string `json:"ref"`
	// PullSecretRef is a Secret with .dockerconfigjson, or with username and password.
	// +optional
	PullSecretRef *Reference `json:"pullSecretRef,omitempty"`
	// CASecretRef holds further trusted CAs, by default under ca.crt.
	// +optional
	CASecretRef *KeyReference `json:"caSecretRef,omitempty"`
	// PlainHTTP speaks to the registry without TLS.
	// +optional
	PlainHTTP bool `json:"plainHTTP,omitempty"`
}

// RepositoryChart is a chart in an HTTP repository.
type RepositoryChart struct {
	// URL is the folder that holds index.yaml.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule="self.matches('^https?://[^/@]+(/.*)?$')",message="it must look like https://HOST/PATH; credentials go into secretRef"
	URL string `json:"url"`
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// Version is exact or a range, and defaults to the newest. It is resolved once.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Version string `json:"version,omitempty"`
	// SecretRef is a Secret with username and password.
	// +optional
	SecretRef *Reference `json:"secretRef,omitempty"`
	// CASecretRef holds further trusted CAs, by default under ca.crt.
	// +optional
	CASecretRef *KeyReference `json:"caSecretRef,omitempty"`
	// PlainHTTP allows a login to be sent without TLS, and an https index to name an http archive.
	// +optional
	PlainHTTP bool `json:"plainHTTP,omitempty"`
}

// PinnedChart is a chart as it was fetched.
type PinnedChart struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Digest is that of the OCI manifest, or else of the archive.
	Digest string `json:"digest"`
	// Archive is the SHA-256 under which the hub keeps its copy.
	// +kubebuilder:validation:Pattern=`^[0-9a-f]{64}$`
	Archive string `json:"archive"`
}

// ConfigStatus is the status of a config that may name a chart.
type ConfigStatus struct {
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Chart is what the hub renders.
	// +optional
	Chart *PinnedChart `json:"chart,omitempty"`
	// SourceHash identifies the source that Chart came from.
	// +optional
	SourceHash string `json:"sourceHash,omitempty"`
	// Refreshed is the value of the refresh annotation when Chart was fetched.
	// +optional
	Refreshed string `json:"refreshed,omitempty"`
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
