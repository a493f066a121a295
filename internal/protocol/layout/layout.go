// Package layout names the objects that an installation of Espalier consists
// of, for the programs that create them and the programs that read them.
package layout

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// On both sides.
const (
	// Installation names the ClusterManager and the Klusterlet.
	Installation = "espalier"
	// LabelInstalled is on each installed object, and is Hub or Agent.
	LabelInstalled = fleet.GroupName + "/installed"
	// LabelProgram is on each pod, and is Hub or Agent.
	LabelProgram = "app.kubernetes.io/name"
	// AnnotationApplied is a hash of an installed object's manifest.
	AnnotationApplied = fleet.GroupName + "/applied"
	// AnnotationVersion is the release of Espalier that wrote a CRD.
	AnnotationVersion = fleet.GroupName + "/version"
)

// Settings that a ClusterManager or a Klusterlet has no field for.
const (
	// AnnotationArgs is further flags of the program, separated by spaces.
	AnnotationArgs = fleet.GroupName + "/args"
	// AnnotationReplicas takes the place of the count that follows from the control-plane nodes.
	AnnotationReplicas = fleet.GroupName + "/replicas"
	// AnnotationHostNetwork is "true" for an agent that must run before its cluster has a pod network.
	AnnotationHostNetwork = fleet.GroupName + "/host-network"
	// AnnotationAPIServer is the https://HOST:PORT at which an agent reaches its own cluster, if not by its Service.
	AnnotationAPIServer = fleet.GroupName + "/api-server"
)

// The condition Progressing of a Klusterlet, which its API lacks and a staged upgrade waits for.
const (
	ReasonAgentRolling  = "KlusterletDeploymentRolling"
	ReasonAgentUpToDate = "KlusterletUpToDate"
	// ReasonRolloutFailed is also a ClusterManager's.
	ReasonRolloutFailed = "RolloutFailed"
)

// On the hub.
const (
	// Hub names the hub's service account, leader lease and webhook configurations.
	Hub = "espalier-hub"
	// HubUser is the hub's identity, which admission skips.
	HubUser = "system:serviceaccount:" + ocm.HubNamespace + ":" + Hub
	// AgentImageKey is in the ConfigMap Hub of the tokens' namespace, which is there if agents are to run as pods.
	AgentImageKey = "agent-image"
	// WebhookSecret holds the webhooks' CA and serving certificate.
	WebhookSecret = "espalier-hub-webhook"
	// HashKeySecret holds the key of the input hashes on add-on works.
	HashKeySecret = "espalier-hub-hash-key"
	// AnnotationReceipt says of an add-on's work what it was rendered from.
	AnnotationReceipt = fleet.GroupName + "/rendered"
	// AnnotationCreatedByHub marks a cluster namespace that did not exist before the cluster.
	AnnotationCreatedByHub = fleet.GroupName + "/created-by-hub"
)

// The paths of the hub's webhooks.
const (
	ConvertPath = "/convert"
	AdmitPath   = "/admit"
	ReadyPath   = "/readyz"
	LivePath    = "/livez"
)

// ConvertedCRDs are the definitions whose versions the hub converts.
func ConvertedCRDs() []string {
	return []string{
		"clustermanagementaddons.addon.open-cluster-management.io",
		"managedclusteraddons.addon.open-cluster-management.io",
	}
}

// On a managed cluster.
const (
	// Agent names the agent's service account, leader lease and settings ConfigMap.
	Agent = "espalier-agent"
	// IdentitySecret holds the agent's identity key, and the key of a pending request.
	IdentitySecret = "espalier-agent-identity"
	// IdentityKey is the Ed25519 seed in IdentitySecret.
	IdentityKey = "identity.seed"
	// SealingSecret holds the keys that open sealed Secrets.
	SealingSecret = "espalier-agent-sealing"
	// StatusConfigMap is where the agent says how its connection to the hub is doing.
	StatusConfigMap = "espalier-agent-status"
	// AnnotationJoinID changes on the bootstrap Secret with every "espalier
	// join", and is repeated in StatusConfigMap once the agent has acted on it.
	AnnotationJoinID = fleet.GroupName + "/join-id"
)

// The keys of StatusConfigMap.
const (
	StatusReason  = "reason"
	StatusMessage = "message"
	StatusSince   = "since"
)

// The values of StatusReason that end a wait.
const (
	ReasonConnected = "Connected"
	ReasonRefused   = "RequestRefused"
)

// MachineHook is the annotation that holds one of Cluster API's Machines. That API ignores any other spelling without a word.
const MachineHook = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/espalier"

// ClusterAPIKind is one of Cluster API's kinds, in the version that Espalier speaks.
func ClusterAPIKind(kind string) schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "cluster.x-k8s.io", Version: "v1beta2", Kind: kind}
}
