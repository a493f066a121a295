// Package layout names the objects that an installation of Espalier consists
// of, for the programs that create them and the programs that read them.
package layout

import (
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// On both sides.
const (
	// Installation names the ClusterManager and the Klusterlet.
	Installation = "espalier"
	// LabelProgram is on each pod, and is Hub or Agent.
	LabelProgram = "app.kubernetes.io/name"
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
)

// The keys of StatusConfigMap.
const (
	StatusReason  = "reason"
	StatusMessage = "message"
	StatusSince   = "since"
)

// The values of StatusReason that other programs act on.
const (
	ReasonAwaitingAcceptance = "AwaitingAcceptance"
	ReasonConnected          = "Connected"
	ReasonRefused            = "RequestRefused"
)
