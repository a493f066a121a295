package state

// On a ManagedCluster. Changing one needs the right to accept the cluster.
var (
	// Agent names the one agent that speaks for the cluster.
	Agent = text("agent")
	// AdmittedRequest is the UID of the certificate request that was accepted.
	AdmittedRequest = text("admitted-request")
	// Replaced says that the agent has taken another's place. Its add-ons' credentials then name the agent.
	Replaced = mark("replaced")
	// Accept is the resourceVersion that a write is made on. Only such a write lifts a denial or changes the agent. The hub does not store it.
	Accept = text("accept")
	// AllowPlainSecrets lets an add-on's secrets travel unsealed where they cannot be sealed.
	AllowPlainSecrets = flag("allow-plain-secrets")
	// Denied is when the cluster was denied. Only "espalier accept" lets it in again.
	Denied = mark("denied")
	// ForceDetach lets the cluster's deletion finish without its agent.
	ForceDetach = flag("force-detach")
	// SealingKey is the agent's name, a colon, and in base64 the public key that the cluster's Secrets are sealed for.
	SealingKey = text("sealing-key")
	// Rekey is the ID of a sealing key that is to be replaced.
	Rekey = text("rekey")
)

// On the ManagedCluster of a Cluster that a JoinPolicy selects.
var (
	// MadeFor is the NAMESPACE/NAME of the Cluster that the hub made it for, and with whose end it is detached.
	MadeFor = text("made-for")
	// ClusterEnded is the UID of that Cluster, once it is being deleted for good.
	ClusterEnded = text("cluster-ended")
	// JoinDelivered names the join token and the generation of the policy that its ClusterResourceSet was written with.
	JoinDelivered = text("join-delivered")
)

// On a Cluster of Cluster API.
var (
	// Joining is the Cluster's name, by which its ClusterResourceSet selects it.
	Joining = label("joining")
	// Joined keeps every JoinPolicy away from the Cluster, also after it was detached or moved to another hub.
	Joined = flag("joined")
)

// On what a cluster joins with, on the hub.
var (
	// Token is a join token's ID, on its ServiceAccount and its binding.
	Token = label("token")
	// TokenCluster is the only name that a join token may join under.
	TokenCluster = text("cluster")
	// TokenAutoAccept lets a join token's clusters in without a person's consent.
	TokenAutoAccept = flag("auto-accept")
	// Expires is the end of a join token, or on a cluster's Secret that of an add-on's token.
	Expires = timestamp("expires")
	// AgentProof is the agent's signature over its certificate request, and then its public key, in base64.
	AgentProof = text("agent-proof")
	// Detaching on a cluster's Lease lets the hub finish the detachment if the ManagedCluster loses its finalizer.
	Detaching = flag("detaching")
	// CreatedByHub says that a cluster's namespace did not exist before the cluster.
	CreatedByHub = mark("created-by-hub")
)
