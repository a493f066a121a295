package v1alpha1

// Annotations of a ManagedCluster. Changing one needs the right to accept it.
const (
	// AnnotationAgent names the one agent that speaks for the cluster.
	AnnotationAgent = GroupName + "/agent"
	// AnnotationAdmittedRequest is the UID of the certificate request that was accepted.
	AnnotationAdmittedRequest = GroupName + "/admitted-request"
	// AnnotationReplaced marks a cluster whose agent has taken another's place. Its add-ons' credentials then name the agent.
	AnnotationReplaced = GroupName + "/replaced"
	// AnnotationAccept holds the resourceVersion that a write is made on. Only such a write lifts a denial or changes the agent.
	// The hub does not store it, so no copy of the object has it.
	AnnotationAccept = GroupName + "/accept"
	// AnnotationAllowPlainSecrets, set to "true", lets an add-on's secrets travel unsealed where they cannot be sealed.
	AnnotationAllowPlainSecrets = GroupName + "/allow-plain-secrets"
	// AnnotationDenied marks a cluster that only "espalier accept" lets in again.
	AnnotationDenied = GroupName + "/denied"
	// AnnotationForceDetach, set to "true", lets a deletion finish without the agent.
	AnnotationForceDetach = GroupName + "/force-detach"
	// AnnotationSealingKey is the public key that the cluster's Secrets are sealed for.
	AnnotationSealingKey = GroupName + "/sealing-key"
	// AnnotationRekey is the ID of a sealing key that is to be replaced.
	AnnotationRekey = GroupName + "/rekey"
)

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

// AnnotationContentFrom on a Secret in an AddOnTemplate is the NAMESPACE/NAME of a Secret on the hub that holds its data.
const AnnotationContentFrom = GroupName + "/content-from"

// AnnotationRecreate set to "true" on a manifest lets the agent delete and
// recreate the object when a change cannot be made in place.
const AnnotationRecreate = GroupName + "/recreate"

// After a hub was restored from a backup.
const (
	// AnnotationConfirmed is a time in RFC 3339 on a ManifestWork. Moving it
	// forward tells the agent that the work is right, though it went back.
	AnnotationConfirmed = GroupName + "/confirmed"
	// ReasonHubWentBack is that of a ManifestWork's condition Applied while its agent holds it.
	ReasonHubWentBack = "HubWentBack"
	// ConditionWorksInDoubt is true on a ManagedCluster whose agent keeps what the hub has forgotten.
	ConditionWorksInDoubt = "WorksInDoubt"
)

// LabelDelivered marks the objects that an agent delivered, so that it can
// watch those and nothing else.
const LabelDelivered = GroupName + "/delivered"

// ConditionStatusTruncated is true on a ManifestWork whose status has no room to report on each manifest.
const ConditionStatusTruncated = "StatusTruncated"

// ReasonFeedbackLeftOut is that of ConditionStatusTruncated if reports with feedback are among those left out.
const ReasonFeedbackLeftOut = "FeedbackLeftOut"

// ReasonContested is that of a manifest's condition Applied while another writer undoes each repair.
const ReasonContested = "ConflictWithAnotherWriter"

// ConditionPodsRunning is false on a work's manifest whose pods are held up, and absent otherwise.
const ConditionPodsRunning = "PodsRunning"

// ConditionVariablesResolved is false on a ManagedClusterAddOn whose template
// uses a variable that nothing defines.
const ConditionVariablesResolved = "VariablesResolved"

// Annotations of a ClusterManagementAddOn that people set.
const (
	// AnnotationRollback set to RollbackAutomatic undoes a rollout that exceeds its failure budget.
	AnnotationRollback = GroupName + "/rollback"
	// RollbackAutomatic is the value of AnnotationRollback that turns it on.
	RollbackAutomatic = "Automatic"
	// AnnotationRollbackRequested asks for a rollback now. The hub removes it when it has acted.
	AnnotationRollbackRequested = GroupName + "/rollback-requested"
	// AnnotationPreDeleteTimeout is how long pre-delete hooks may take, as a duration.
	AnnotationPreDeleteTimeout = GroupName + "/pre-delete-timeout"
)

// Annotations of a ClusterManagementAddOn that the hub sets.
const (
	// AnnotationRejected lists the revisions that were rolled back. Removing it tries them again.
	AnnotationRejected = GroupName + "/rejected"
	// AnnotationProven lists the revisions whose rollout has completed.
	AnnotationProven = GroupName + "/proven"
	// AnnotationTotals sums up the add-on's clusters in words.
	AnnotationTotals = GroupName + "/totals"
)

// Annotations of a ManagedClusterAddOn that only the hub writes.
const (
	// AnnotationRevision holds the configs that the cluster is admitted to.
	AnnotationRevision = GroupName + "/revision"
	// AnnotationLastGoodRevision holds the last configs that ran there before those.
	AnnotationLastGoodRevision = GroupName + "/last-good-revision"
	// AnnotationOwner is OwnerPlacement on an add-on that a Placement made, Bundle/NAMESPACE/NAME on a bundle's, and absent on a person's.
	AnnotationOwner = GroupName + "/owner"
	// OwnerPlacement is a value of AnnotationOwner.
	OwnerPlacement = "Placement"
	// AnnotationHeld marks an add-on that its Placement dropped while the cluster was unhealthy.
	AnnotationHeld = GroupName + "/held"
)

// ConditionOwnerConflict is true on a person's or a bundle's ManagedClusterAddOn whose cluster a Placement selects too.
const ConditionOwnerConflict = "OwnerConflict"

// LabelCredentialOf names the add-on on a Secret that an agent keeps for it.
const LabelCredentialOf = GroupName + "/credential-of"
