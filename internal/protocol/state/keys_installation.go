package state

// On the agent's Secrets.
var (
	// JoinID changes on the bootstrap Secret with every "espalier join". The agent's status repeats it once the agent has acted on it.
	JoinID = text("join-id")
	// Bootstrap is a hash of the bootstrap Secret that a credential was last found good for.
	Bootstrap = text("bootstrap")
	// Obtained is when a credential arrived, by the cluster's clock.
	Obtained = timestamp("obtained")
	// AccountUID is the UID of the hub's service account that an add-on's token is for.
	AccountUID = text("account-uid")
	// CredentialOf names the add-on on a Secret that the agent keeps for it.
	CredentialOf = label("credential-of")
)

// On the objects of an installation.
var (
	// Installed is "espalier-hub" or "espalier-agent".
	Installed = label("installed")
	// Applied is a hash of the object's manifest.
	Applied = text("applied")
	// Version is the release of Espalier that wrote a CRD.
	Version = text("version")
)

// On the hub's Lease.
var (
	// MaxWorkBytes is the hub's --max-work-bytes, so that "addon diff" refuses what the hub would.
	MaxWorkBytes = label("max-work-bytes")
)

// On a ClusterManager or a Klusterlet, for the settings that it has no field for.
var (
	// Args is further flags of the program, separated by spaces.
	Args = text("args")
	// Replicas takes the place of the count that follows from the control-plane nodes.
	Replicas = count("replicas")
	// HostNetwork is for an agent that must run before its cluster has a pod network.
	HostNetwork = flag("host-network")
	// APIServer is the https://HOST:PORT at which an agent reaches its own cluster, if not by its Service.
	APIServer = text("api-server")
)
