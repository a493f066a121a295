package v1alpha1

// Conditions of a ManagedCluster.
const (
	// ConditionAgentAdmitted says whether the cluster's agent has been given a certificate.
	ConditionAgentAdmitted = "AgentAdmitted"
	// ConditionIdentityConflict is true while another agent asks for the cluster's name, or runs with its agent's identity.
	ConditionIdentityConflict = "IdentityConflict"
	// ReasonClonedAgent is that of ConditionIdentityConflict in the second case, which the agents report themselves.
	ReasonClonedAgent = "ClonedAgent"
	// ConditionSealingKeyTrusted is false while the agent offers another sealing key than the pinned one.
	ConditionSealingKeyTrusted = "SealingKeyTrusted"
)

// ClaimSealingKey is the claim in a ManagedCluster's status in which the agent offers its public key.
const ClaimSealingKey = "sealingkey." + GroupName

// ClaimCapabilities is the claim in which the agent lists, separated by commas, what it can do beyond the first release.
const ClaimCapabilities = "capabilities." + GroupName

// CapabilitySealedFields means that the agent opens sealed fields in objects of any kind.
const CapabilitySealedFields = "sealed-fields"

// CapabilityReferences means that the agent reads works that refer to SharedContent.
const CapabilityReferences = "references"

// ConditionContentShared is false on a large ManagedClusterAddOn whose agent reads no references, and absent otherwise.
const ConditionContentShared = "ContentShared"

// After a hub was restored from a backup.
const (
	// ReasonHubWentBack is that of a ManifestWork's condition Applied while its agent holds it.
	ReasonHubWentBack = "HubWentBack"
	// ConditionWorksInDoubt is true on a ManagedCluster whose agent keeps what the hub has forgotten.
	ConditionWorksInDoubt = "WorksInDoubt"
)

// ConditionStatusTruncated is true on a ManifestWork whose status does not report on each manifest.
const ConditionStatusTruncated = "StatusTruncated"

// ReasonHealthyLeftOut is that of ConditionStatusTruncated if each manifest without a report is applied, exists, and runs if it is a workload.
const ReasonHealthyLeftOut = "HealthyLeftOut"

// ReasonFeedbackLeftOut is that of ConditionStatusTruncated if reports with feedback are among those left out.
const ReasonFeedbackLeftOut = "FeedbackLeftOut"

// ReasonContested is that of a manifest's condition Applied while another writer undoes each repair.
const ReasonContested = "ConflictWithAnotherWriter"

// ConditionPodsRunning is false on a work's manifest whose pods are held up, and absent otherwise.
const ConditionPodsRunning = "PodsRunning"

// ConditionVariablesResolved is false on a ManagedClusterAddOn whose template
// uses a variable that nothing defines.
const ConditionVariablesResolved = "VariablesResolved"

// RollbackAutomatic turns automatic rollback on, in a Bundle's spec or in the annotation of an add-on.
const RollbackAutomatic = "Automatic"

// ConditionOwnerConflict is true on a person's or a bundle's ManagedClusterAddOn whose cluster a Placement selects too.
const ConditionOwnerConflict = "OwnerConflict"

// ConditionRevisionHeld is true on a ManagedClusterAddOn that is not at the revision that its configs give, and absent otherwise.
// Its reason says why, which OCM's condition Configured cannot.
const ConditionRevisionHeld = "RevisionHeld"

// ConditionCertificateExpires is an agent's report on a ManagedCluster or a ManagedClusterAddOn. Its reason holds the time.
const ConditionCertificateExpires = "CertificateExpires"

// ConditionNodesHeld is on a ClusterBundle, and false, while Cluster API could take the cluster's nodes away before its add-ons are removed.
const ConditionNodesHeld = "NodesHeld"
