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
	// CreatedByHub says that a cluster's namespace did not exist before the cluster.
	CreatedByHub = mark("created-by-hub")
)
