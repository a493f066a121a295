package reason

// Reason names a wait or a fault. It is also the reason of the condition that reports it.
// The comments below are the text of docs/reference/reasons.md.
type Reason string

// A rollout keeps the cluster from its revision.
const (
	// WaitingForTurn means that other clusters go first.
	WaitingForTurn Reason = "WaitingForTurn"
	// Halted means that more clusters have failed than the rollout allows.
	Halted Reason = "Halted"
	// RolledBack means that the revision was rolled back, and is not tried again until a config changes.
	RolledBack Reason = "RolledBack"
	// ClustersWentSilent means that most of the clusters that got the revision are no longer heard.
	ClustersWentSilent Reason = "ClustersWentSilent"
	// InvalidStrategy means that the rollout strategy has a value that cannot be used.
	InvalidStrategy Reason = "InvalidStrategy"
	// NotSelected means that no Placement selects the cluster just now, so it stays as it is.
	NotSelected Reason = "NotSelected"
	// Paused means that a person has paused the bundle on the cluster.
	Paused Reason = "Paused"
	// HashPending means that an external manager has not given the hash of a config.
	HashPending Reason = "HashPending"
	// PlacementUnusable means that a Placement is missing, misconfigured or not decided yet.
	PlacementUnusable Reason = "PlacementUnusable"
)

// A config cannot be used.
const (
	// AddOnNotDefined means that the add-on has no ClusterManagementAddOn.
	AddOnNotDefined Reason = "ClusterManagementAddOnNotFound"
	// NoTemplate means that none of the configs says what to install.
	NoTemplate Reason = "NoTemplate"
	// ConfigNotFound means that a config does not exist.
	ConfigNotFound Reason = "ConfigNotFound"
	// ConfigUnreadable means that a config has a value that cannot be decoded.
	ConfigUnreadable Reason = "ConfigUnreadable"
	// ConfigurationUnsupported means that a config is of a type that the add-on does not take.
	ConfigurationUnsupported Reason = "ConfigurationUnsupported"
	// ReferenceNotFound means that a Secret or a ConfigMap, or a key of one, does not exist.
	ReferenceNotFound Reason = "ReferenceNotFound"
	// ReferenceUnreachable means that the server of an object that a config refers to does not answer, or refuses.
	ReferenceUnreachable Reason = "ReferenceUnreachable"
	// KindNotServed means that a config refers to an object of a kind that the server lacks.
	KindNotServed Reason = "KindNotServed"
	// ValuesPending means that a values provider has not given its values yet.
	ValuesPending Reason = "ValuesPending"
	// ChartPending means that the hub has yet to fetch the chart.
	ChartPending Reason = "ChartPending"
	// ChartUnused means that the chart is not fetched, because no add-on uses its config.
	ChartUnused Reason = "ChartUnused"
	// ChartUnavailable means that the chart cannot be fetched.
	ChartUnavailable Reason = "ChartUnavailable"
	// ChartInvalid means that what was fetched is no sound chart.
	ChartInvalid Reason = "ChartInvalid"
)

// What Espalier has stored is lost or damaged.
const (
	// StateUnreadable means that an annotation cannot be decoded.
	StateUnreadable Reason = "StateUnreadable"
	// RevisionLost means that the snapshot of a config is gone.
	RevisionLost Reason = "RevisionLost"
	// ChartLost means that the hub's copy of the chart is gone.
	ChartLost Reason = "ChartLost"
	// GeneratedValuesDamaged means that the Secret with a chart's generated values cannot be decoded.
	GeneratedValuesDamaged Reason = "GeneratedValuesDamaged"
)

// The revision is not delivered.
const (
	// ClusterNotAccepted means that the cluster is denied, and gets nothing new.
	ClusterNotAccepted Reason = "ClusterNotAccepted"
	// KubernetesVersionPending means that the agent has not reported its cluster's version.
	KubernetesVersionPending Reason = "KubernetesVersionPending"
	// RenderQueued means that the chart broke a limit for another cluster, and is rendered only now and then.
	RenderQueued Reason = "RenderQueued"
	// RenderFailed means that the add-on cannot be rendered.
	RenderFailed Reason = "ManifestWorkApplyFailed"
	// SealingKeyPending means that the agent has not offered the key for its Secrets.
	SealingKeyPending Reason = "SealingKeyPending"
	// AgentCannotUnseal means that a secret would travel unsealed.
	AgentCannotUnseal Reason = "AgentCannotUnseal"
	// ContentMissing means that shared content which a work refers to cannot be read. The hub stores it again by itself.
	ContentMissing Reason = "ContentMissing"
	// ContentDamaged means that shared content is not what a work says. The hub stores it again by itself.
	ContentDamaged Reason = "ContentDamaged"
	// AgentReadsNoReferences means that the cluster gets whole works, because its agent does not say that it reads shared content.
	AgentReadsNoReferences Reason = "AgentReadsNoReferences"
	// DeletionHeld means that the new version waits for the answer to a deletion.
	DeletionHeld Reason = "DeletionHeld"
	// RemovalPending means that an earlier installation is still being removed.
	RemovalPending Reason = "RemovalPending"
	// HookPending means that a hook has yet to succeed.
	HookPending Reason = "HookPending"
	// HookFailed means that a hook was refused or has failed.
	HookFailed Reason = "HookFailed"
	// WaitingForAgent means that the agent has not reported on the last change.
	WaitingForAgent Reason = "WaitingForAgent"
)

// The revision is delivered, and does not work.
const (
	// ManifestsApplyFailed means that the cluster refuses a manifest.
	ManifestsApplyFailed Reason = "AddonManifestAppliedFailed"
	// WorkloadFailed means that a workload's controller has given up.
	WorkloadFailed Reason = "WorkloadFailed"
	// SetPermissionFailed means that the add-on cannot get the access to the hub that it asks for.
	SetPermissionFailed Reason = "SetPermissionFailed"
)

// A deletion waits for a person.
const (
	// DataWouldBeDeleted means that it would delete a volume, a namespace or other data.
	DataWouldBeDeleted Reason = "DataWouldBeDeleted"
	// TooManyClusters means that one change would take the add-on from too many clusters at once.
	TooManyClusters Reason = "TooManyClusters"
	// DataWouldStayBehind means that the new version would start in another namespace without its data. This holds that whole version.
	DataWouldStayBehind Reason = "DataWouldStayBehind"
	// PartOfAWaitingChange means that it needs no answer itself, and waits so that undoing the change leaves all as it was.
	PartOfAWaitingChange Reason = "PartOfAWaitingChange"
)

// A bundle is held up.
const (
	// InvalidRelease means that the release's add-ons cannot be put in order.
	InvalidRelease Reason = "InvalidRelease"
	// UnknownRelease means that the cluster is pinned to a release that the bundle lacks.
	UnknownRelease Reason = "UnknownRelease"
	// NoMatchingRelease means that no release covers the cluster's version of Kubernetes.
	NoMatchingRelease Reason = "NoMatchingRelease"
	// DependencyPending means that a member waits for another add-on, or for its own removal to end.
	DependencyPending Reason = "DependencyPending"
	// MemberFailed means that one of its add-ons has failed on the cluster.
	MemberFailed Reason = "MemberFailed"
	// OwnerConflict means that an add-on or a cluster belongs to another owner.
	OwnerConflict Reason = "OwnerConflict"
	// ClustersStalled means that it needs a person on some of its clusters.
	ClustersStalled Reason = "ClustersStalled"
	// ClusterLost means that the cluster's agent is not heard.
	ClusterLost Reason = "ClusterLost"
	// NoClusters means that its Placement selects no cluster.
	NoClusters Reason = "NoClusters"
)

// A gardenlet is held up.
const (
	// KubeconfigUnusable means that a kubeconfig needs a file or a plugin, or is malformed.
	KubeconfigUnusable Reason = "KubeconfigUnusable"
	// GardenUnusable means that no connection can be made from the garden's kubeconfig.
	GardenUnusable Reason = "GardenUnusable"
	// GardenAddressUnknown means that the hub knows no address of the garden that the cluster could reach.
	GardenAddressUnknown Reason = "GardenAddressUnknown"
	// GardenChanged means that the config names another garden than the one that the gardenlet was deployed for.
	GardenChanged Reason = "GardenChanged"
	// GardenIncomplete means that the garden lacks a ConfigMap which every gardenlet reads when it starts.
	GardenIncomplete Reason = "GardenIncomplete"
	// NetworkMismatch means that the Seed's networks are not the cluster's, so that its gardenlet would not start.
	NetworkMismatch Reason = "NetworkMismatch"
	// ManagedSeedConflict means that the Seed belongs to a ManagedSeed, whose parent would fight the hub.
	ManagedSeedConflict Reason = "ManagedSeedConflict"
	// BootstrapRefused means that the garden does not let the hub manage bootstrap credentials.
	BootstrapRefused Reason = "BootstrapRefused"
	// ConfigurationRefused means that the gardenlet's config, or its Seed, would be refused.
	ConfigurationRefused Reason = "ConfigurationRefused"
	// ConflictingVPA means that the Seed asks for a vertical pod autoscaler, and the cluster has its own.
	ConflictingVPA Reason = "ConflictingVPA"
	// ForeignGardenlet means that the cluster has a gardenlet that cannot be taken over.
	ForeignGardenlet Reason = "ForeignGardenlet"
	// ProbePending means that the agent has not said what is in the namespace garden.
	ProbePending Reason = "ProbePending"
	// SeedInUse means that another gardenlet speaks for the Seed.
	SeedInUse Reason = "SeedInUse"
	// SelfUpgradeConflict means that the gardenlet upgrades itself, and would fight the hub.
	SelfUpgradeConflict Reason = "SelfUpgradeConflict"
	// SeedRemains means that the gardenlet keeps running until its Seed is gone.
	SeedRemains Reason = "SeedRemains"
)

// With Cluster API.
const (
	// ClusterAPINotServed means that the hub serves Clusters in no version that Espalier speaks.
	ClusterAPINotServed Reason = "ClusterAPINotServed"
	// MachinePoolNotHeld means that a Cluster has nodes which no hook can hold while its add-ons are removed.
	MachinePoolNotHeld Reason = "MachinePoolNotHeld"
	// CannotJoin means that a Cluster which a JoinPolicy selects gets no agent.
	CannotJoin Reason = "CannotJoin"
)
