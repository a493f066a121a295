package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"
)

// Conditions of a ManagedClusterAddOn that has a package or Secrets.
const (
	// ConditionChartSupported is false if the chart uses something that cannot work in pull mode.
	ConditionChartSupported = "ChartSupported"
	// ConditionSecretsSealed is false if something secret can be read in the add-on's works.
	ConditionSecretsSealed = "SecretsSealed"
)

// AddOnPackage is a Helm chart or a Carvel package with its values. It is a config of an add-on. One in a
// cluster's namespace that is named after the add-on is an overlay: it is laid over the fleet's for that cluster.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Chart,type=string,JSONPath=`.status.chart.name`
// +kubebuilder:printcolumn:name=Version,type=string,JSONPath=`.status.chart.version`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type AddOnPackage struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec AddOnPackageSpec `json:"spec"`
	// +optional
	Status ConfigStatus `json:"status,omitzero"`
}

// AddOnPackageSpec has one of helm, carvelApp and carvelPackage. An overlay needs none.
// +kubebuilder:validation:XValidation:rule="[has(self.helm), has(self.carvelApp), has(self.carvelPackage)].filter(set, set).size() <= 1",message="give only one of helm, carvelApp and carvelPackage"
type AddOnPackageSpec struct {
	// InstallNamespace is made if it is missing, and stays when the add-on goes.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	InstallNamespace string `json:"installNamespace,omitempty"`
	// Executor is the service account on each cluster whose rights bound what the package may write there.
	// Only an author who may administer the clusters can leave it out.
	// +optional
	Executor *Executor `json:"executor,omitempty"`
	// +optional
	Helm *Helm `json:"helm,omitempty"`
	// +optional
	CarvelApp *CarvelApp `json:"carvelApp,omitempty"`
	// +optional
	CarvelPackage *CarvelPackage `json:"carvelPackage,omitempty"`
	// ValuesFrom are merged in order: maps key by key, anything else is replaced.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	ValuesFrom []ValuesSource `json:"valuesFrom,omitempty"`
}

// Executor names a service account on a managed cluster.
type Executor struct {
	// Namespace is that of the service account.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace"`
	// Name is that of the service account.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	Name string `json:"name"`
}

// ForWork returns the executor as a ManifestWork names it, and nil for nil.
func (e *Executor) ForWork() *workv1.ManifestWorkExecutor {
	if e == nil {
		return nil
	}
	return &workv1.ManifestWorkExecutor{Subject: workv1.ManifestWorkExecutorSubject{
		Type:           workv1.ExecutorSubjectTypeServiceAccount,
		ServiceAccount: &workv1.ManifestWorkSubjectServiceAccount{Namespace: e.Namespace, Name: e.Name},
	}}
}

// Helm is a chart that the hub renders for each cluster.
type Helm struct {
	// Chart may be left out only in an overlay.
	// +optional
	Chart *ChartSource `json:"chart,omitempty"`
	// ReleaseName defaults to the add-on's name.
	// +kubebuilder:validation:MaxLength=53
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	// +optional
	ReleaseName string `json:"releaseName,omitempty"`
	// DeleteCRDs lets the chart's CRDs, and with them all objects of their kinds, go with the add-on.
	// +optional
	DeleteCRDs *bool `json:"deleteCRDs,omitempty"`
	// APIVersions are added to .Capabilities.APIVersions, as GROUP/VERSION or GROUP/VERSION/KIND.
	// +kubebuilder:validation:MaxItems=256
	// +listType=set
	// +optional
	APIVersions []string `json:"apiVersions,omitempty"`
}

// Carvel is what an App and a PackageInstall have in common.
type Carvel struct {
	// ServiceAccountName is the account that kapp-controller deploys with. If it is left out, one is made with all rights.
	// +optional
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
	// SyncPeriod is how often kapp-controller deploys again.
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +optional
	SyncPeriod string `json:"syncPeriod,omitempty"`
}

// CarvelApp is the spec of a kapp-controller App. Its steps are passed on as they are.
type CarvelApp struct {
	Carvel `json:",inline"`
	// Fetch may be left out only in an overlay.
	// +optional
	Fetch []runtime.RawExtension `json:"fetch,omitempty"`
	// Template defaults to one ytt step. The first ytt, helmTemplate or cue step gets the values.
	// +optional
	Template []runtime.RawExtension `json:"template,omitempty"`
	// Deploy defaults to one kapp step.
	// +optional
	Deploy []runtime.RawExtension `json:"deploy,omitempty"`
}

// CarvelPackage is a Package that the cluster has from a PackageRepository.
type CarvelPackage struct {
	Carvel `json:",inline"`
	// RefName may be left out only in an overlay.
	// +optional
	RefName string `json:"refName,omitempty"`
	// Version is exact or a constraint. It may be left out only in an overlay.
	// +optional
	Version string `json:"version,omitempty"`
}

// ValuesSource is one layer of values.
// +kubebuilder:validation:XValidation:rule="[has(self.inline), has(self.secretRef), has(self.providerRef)].filter(set, set).size() == 1",message="give exactly one of inline, secretRef and providerRef"
// +kubebuilder:validation:XValidation:rule="!has(self.targetPath) || has(self.secretRef)",message="targetPath goes with secretRef"
type ValuesSource struct {
	// Inline values may use the add-on's variables, such as {{CLUSTER_NAME}}.
	// +optional
	Inline *runtime.RawExtension `json:"inline,omitempty"`
	// SecretRef holds a values file, by default under values.yaml.
	// +optional
	SecretRef *KeyReference `json:"secretRef,omitempty"`
	// TargetPath, such as auth.password, takes the Secret's key as one text and puts it there.
	// +kubebuilder:validation:MaxLength=200
	// +kubebuilder:validation:Pattern=`^[^.]+(\.[^.]+)*$`
	// +optional
	TargetPath string `json:"targetPath,omitempty"`
	// +optional
	ProviderRef *ProviderReference `json:"providerRef,omitempty"`
}

// ProviderReference names an object of any kind whose status.secretRef names a values Secret in its namespace.
type ProviderReference struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	APIGroup string `json:"apiGroup"`
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Kind      string `json:"kind"`
	Reference `json:",inline"`
}

// AddOnPackageList is a list of them.
//
// +kubebuilder:object:root=true
type AddOnPackageList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []AddOnPackage `json:"items"`
}

// ChartSource returns nil for a package that names no chart.
func (p *AddOnPackageSpec) ChartSource() *ChartSource {
	if p.Helm == nil {
		return nil
	}
	return p.Helm.Chart
}
