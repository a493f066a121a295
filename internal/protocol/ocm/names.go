// Package ocm holds the names that Open Cluster Management's programs expect
// on the wire and that its API module has no constants for.
package ocm

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Namespaces.
const (
	TokenNamespace = "open-cluster-management"
	HubNamespace   = "open-cluster-management-hub"
	AgentNamespace = "open-cluster-management-agent"
	AddOnNamespace = "open-cluster-management-agent-addon"
)

// The agent's Secrets, and their keys.
const (
	BootstrapSecret  = "bootstrap-hub-kubeconfig"
	CredentialSecret = "hub-kubeconfig-secret"
	KubeconfigKey    = "kubeconfig"
	ClusterNameKey   = "cluster-name"
	AgentNameKey     = "agent-name"
)

// What OCM's operator goes by.
const (
	// PullSecret is copied from TokenNamespace to where pods run.
	PullSecret = "open-cluster-management-image-pull-credentials"
	// ManagedKubeconfigSecret is a hosted agent's way to its cluster.
	ManagedKubeconfigSecret = "external-managed-kubeconfig"
	// AnnotationCRDVersion keeps an older operator from writing a CRD.
	AnnotationCRDVersion = "operator.open-cluster-management.io/version"
	// APIRelease is the release of OCM whose CRDs Espalier installs.
	APIRelease = "1.4.0"
)

// Hub objects.
const (
	ClusterLease     = "managed-cluster-lease"
	BootstrapAccount = "agent-registration-bootstrap"
	BootstrapRole    = "open-cluster-management:bootstrap"
	BootstrapGroup   = "system:bootstrappers:managedcluster"
	ClusterRoleStem  = "open-cluster-management:managedcluster:"
	RegisterGroup    = "register.open-cluster-management.io"
	DefaultSet       = "default"
	GlobalSet        = "global"
	ContentFinalizer = "cluster.open-cluster-management.io/resource-cleanup"
	AutoAcceptedOn   = "open-cluster-management.io/automatically-accepted-on"
	AgentKeyPrefix   = "agent.open-cluster-management.io/"
)

// ConditionCertificateRotated is how an agent reports on a certificate of its cluster or of an add-on.
const ConditionCertificateRotated = "ClusterCertificateRotated"

// ConditionTokenRefreshed is the same for an add-on's token.
const ConditionTokenRefreshed = "TokenRefreshed"

// MaxWorkName leaves room for the hub hash in an AppliedManifestWork's name.
const MaxWorkName = 188

// SubjectPrefix begins the users and groups of agents and add-ons.
const SubjectPrefix = "system:open-cluster-management:"

// AllClustersGroup is the group that every agent holds.
const AllClustersGroup = SubjectPrefix + "managed-clusters"

// ClusterGroup is the group of one cluster's agents.
func ClusterGroup(cluster string) string {
	return SubjectPrefix + cluster
}

// Agent identifies the agent of one cluster.
type Agent struct {
	Cluster string
	Name    string
}

// User is the agent's user name on the hub, and its certificate's common name.
func (a Agent) User() string {
	return ClusterGroup(a.Cluster) + ":" + a.Name
}

// ParseAgent is the inverse of User.
func ParseAgent(user string) (Agent, bool) {
	rest, ok := strings.CutPrefix(user, SubjectPrefix)
	cluster, name, _ := strings.Cut(rest, ":")
	if !ok || cluster == "" || name == "" || strings.Contains(name, ":") {
		return Agent{}, false
	}
	return Agent{Cluster: cluster, Name: name}, true
}

// HubHash identifies a hub by its address, exactly as written.
func HubHash(server string) string {
	sum := sha256.Sum256([]byte(server))
	return hex.EncodeToString(sum[:])
}

// ClusterManagerName is the manager of a ClusterProfile, by which OCM's add-ons know the fleet's own.
const ClusterManagerName = "open-cluster-management"
