package state

// On an add-on, a bundle, a replica set or one of their clusters' objects, set by people.
var (
	// DeletionConfirmed lets the deletions go ahead that have waited since that time or longer.
	DeletionConfirmed = timestamp("deletion-confirmed")
	// DeletionKept hands the objects of those deletions back to their clusters.
	DeletionKept = timestamp("deletion-kept")
	// ConfirmDeletions set to "never" lets every deletion go ahead without a wait.
	ConfirmDeletions = text("confirm-deletions")
	// Abandon makes the deletion of an add-on, a Bundle or a ManagedCluster leave the delivered objects, and a Seed, as they are.
	Abandon = flag("abandon")
)

// On a ManagedClusterAddOn or a replica set's work, set by the hub.
var (
	// HeldRemoval is the wait for the removal of all that the cluster got: its time, reason, cause and data.
	HeldRemoval = waitRecord("held-removal")
	// HeldPruning is the wait for the data that a new version no longer lists.
	HeldPruning = waitRecord("held-pruning")
)

// ConfirmNever is the only value of ConfirmDeletions.
const ConfirmNever = "never"
