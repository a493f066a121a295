package ocm

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
)

// An add-on's health is a label of its cluster, whose key is AddOnLabelPrefix and its name.
const (
	AddOnLabelPrefix = "feature.open-cluster-management.io/addon-"
	AddOnAvailable   = "available"
	AddOnUnhealthy   = "unhealthy"
	AddOnUnreachable = "unreachable"
)

// AddOnKind is one of the add-on kinds, in the version that Espalier speaks.
func AddOnKind(kind string) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(addonv1beta1.GroupVersion.String(), kind)
}

// Templates is the config type of AddOnTemplates.
func Templates() addonv1beta1.ConfigGroupResource {
	return addonv1beta1.ConfigGroupResource{Group: addonv1beta1.GroupName, Resource: "addontemplates"}
}

// DeploymentConfigs is the config type of AddOnDeploymentConfigs.
func DeploymentConfigs() addonv1beta1.ConfigGroupResource {
	return addonv1beta1.ConfigGroupResource{Group: addonv1beta1.GroupName, Resource: "addondeploymentconfigs"}
}

// CMAOwner is the reference that every ManagedClusterAddOn has to its ClusterManagementAddOn.
func CMAOwner(cma *addonv1beta1.ClusterManagementAddOn) metav1.OwnerReference {
	return *metav1.NewControllerRef(cma, AddOnKind("ClusterManagementAddOn"))
}

// OwnByCMA gives an add-on without a controller its ClusterManagementAddOn as one, also in the place of a deleted one of that name.
func OwnByCMA(addOn *metav1.ObjectMeta, cma *addonv1beta1.ClusterManagementAddOn) {
	owner := CMAOwner(cma)
	addOn.OwnerReferences = slices.DeleteFunc(slices.Clone(addOn.OwnerReferences), func(other metav1.OwnerReference) bool {
		return other.Kind == owner.Kind && other.UID != owner.UID
	})
	if metav1.GetControllerOfNoCopy(addOn) == nil {
		addOn.OwnerReferences = append(addOn.OwnerReferences, owner)
	}
}

// AddOnOwner is the reference to a ManagedClusterAddOn on what the hub makes for it.
func AddOnOwner(addOn *addonv1beta1.ManagedClusterAddOn) metav1.OwnerReference {
	return *metav1.NewControllerRef(addOn, AddOnKind("ManagedClusterAddOn"))
}

// ClusterOwner is the reference to a ManagedCluster on what must outlast an add-on.
func ClusterOwner(cluster *clusterv1.ManagedCluster) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: clusterv1.GroupVersion.String(), Kind: "ManagedCluster", Name: cluster.Name, UID: cluster.UID}
}

// HubKubeconfigSecret names the Secret on a cluster with an add-on's way to the hub.
func HubKubeconfigSecret(addOn string) string {
	return addOn + "-hub-kubeconfig"
}

// SignedSecret names the Secret on a cluster with an add-on's certificate from a custom signer.
func SignedSecret(addOn, signer string) string {
	return addOn + "-" + strings.ReplaceAll(signer, "/", "-") + "-client-cert"
}

// The ways in which an add-on can authenticate to the hub, and the condition that says that tokens can be had.
const (
	CSRDriver                    = "csr"
	TokenDriver                  = "token"
	ConditionTokenInfrastructure = "TokenInfrastructureReady"
)

// AddOnAgent names a template add-on's agent, and any add-on's service account in its cluster's namespace.
func AddOnAgent(addOn string) string {
	return addOn + "-agent"
}

// AddOnTokenUser is an add-on's user name under the token driver.
func AddOnTokenUser(cluster, addOn string) string {
	return "system:serviceaccount:" + cluster + ":" + AddOnAgent(addOn)
}

// AddOnDNSName is the one alternative name in an add-on's certificate.
func AddOnDNSName(addOn string) string {
	return addOn + "." + addonv1beta1.GroupName
}

// Labels on the hub's bindings for a template's permissions, and on what it makes for an add-on's tokens.
const (
	TemplateLabel            = "open-cluster-management.io/addon-template-name"
	TokenInfrastructureLabel = addonv1beta1.GroupName + "/token-infrastructure"
)

// AddOnCredentialLifetime is that of an add-on's certificate or token for the hub. A certificate cannot be revoked, so it is short.
const AddOnCredentialLifetime = 24 * time.Hour
