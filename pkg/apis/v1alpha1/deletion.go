package v1alpha1

// AnnotationData on a manifest is "true" for an object that holds data, and "false" for one that holds none.
// Without it, the object's kind decides.
const AnnotationData = GroupName + "/data"

// ConditionDeletionHeld is true while a deletion waits for a person, and absent otherwise.
const ConditionDeletionHeld = "DeletionHeld"

// ConditionAdopted is true on a work's manifest whose object was on the cluster before Espalier, and absent otherwise.
const ConditionAdopted = "Adopted"

// Annotations with which people answer the deletions that wait. On a ClusterManagementAddOn, Bundle or
// ManifestWorkReplicaSet they speak for all its clusters, and on a ManagedClusterAddOn or a replica set's work for one.
const (
	// AnnotationDeletionConfirmed is a time in RFC 3339. The deletions that have waited since then or longer go ahead.
	AnnotationDeletionConfirmed = GroupName + "/deletion-confirmed"
	// AnnotationDeletionKept is such a time too. The objects of those deletions are handed back to their clusters.
	AnnotationDeletionKept = GroupName + "/deletion-kept"
	// AnnotationConfirmDeletions set to ConfirmNever lets every deletion go ahead without a wait.
	AnnotationConfirmDeletions = GroupName + "/confirm-deletions"
	// ConfirmNever is the only value of AnnotationConfirmDeletions.
	ConfirmNever = "never"
)

// Annotations in which the hub records a wait, on a ManagedClusterAddOn or a replica set's work.
const (
	// AnnotationHeldRemoval is the wait for the removal of all that the cluster got.
	AnnotationHeldRemoval = GroupName + "/held-removal"
	// AnnotationHeldPruning is the wait for the data that a new version no longer lists.
	AnnotationHeldPruning = GroupName + "/held-pruning"
)

// Finalizers of a ManagedClusterAddOn.
const (
	// FinalizerKeep holds an add-on with AnnotationAbandon until its agent has let go of the objects.
	FinalizerKeep = GroupName + "/keep"
	// FinalizerHandOver holds a person's add-on that a Placement wants too, until its works are left to that Placement.
	FinalizerHandOver = GroupName + "/hand-over"
)
