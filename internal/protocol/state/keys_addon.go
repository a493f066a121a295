package state

// On a ClusterManagementAddOn or a Bundle, set by people.
var (
	// Rollback set to "Automatic" undoes an add-on's rollout that exceeds its failure budget.
	Rollback = text("rollback")
	// RollbackRequested asks for a rollback now, whatever its value. The hub removes it when it has acted.
	RollbackRequested = text("rollback-requested")
	// PreDeleteTimeout is how long pre-delete hooks may take. A ManagedClusterAddOn takes it too.
	PreDeleteTimeout = duration("pre-delete-timeout")
)

// On a ClusterManagementAddOn or a Bundle, set by the hub.
var (
	// Rejected are the IDs of the revisions that were rolled back. Removing the annotation tries them again.
	Rejected = list("rejected")
	// Proven are the IDs of the revisions whose rollout has completed, each with the @NAMESPACE/NAME of its Placement.
	Proven = list("proven")
	// Totals sums up an add-on's clusters in words, for kubectl to show.
	Totals = text("totals")
	// RolloutProgress is the same in numbers, with the reason if the rollout has stopped.
	RolloutProgress = record[Progress]("progress")
)

// On a ManagedClusterAddOn or a ClusterBundle. Only the hub writes these, and a person may remove one that is unreadable.
var (
	// AdmittedRevision is the configs that the cluster is admitted to, with their hashes.
	AdmittedRevision = revisionRecord("revision")
	// LastGoodRevision is the last revision that ran there before that one.
	LastGoodRevision = revisionRecord("last-good-revision")
	// Owner is "Placement" on an add-on that a Placement made, Bundle/NAMESPACE/NAME on a bundle's, and absent on a person's.
	Owner = text("owner")
	// Held says that a Placement dropped the cluster while that was unhealthy. A replica set's work has it too.
	Held = mark("held")
	// Membership is an add-on's place in its bundle: who needs it, whether it stays, and the bundle's configs.
	Membership = record[Member]("member")
	// Leaving says that the members of a ClusterBundle are being removed.
	Leaving = mark("leaving")
	// GardenletState is the hub's place in the renewal or removal of a gardenlet.
	GardenletState = record[Gardenlet]("gardenlet-state")
)

// On the other objects of an add-on, on the hub.
var (
	// Adoptable set to "true" on a ManagedClusterAddOn lets a bundle become its owner. The hub sets it on what changes hands.
	Adoptable = text("adoptable")
	// AlphaFields holds the fields of an add-on's v1alpha1 that v1beta1 lacks.
	AlphaFields = record[Leftovers]("v1alpha1-fields")
	// Refresh on a config makes the hub fetch its chart again whenever the value changes.
	Refresh = text("refresh")
	// Uninstalling names the add-on on a package that is to go with it, so that a second "addon uninstall" finds the package.
	Uninstalling = text("uninstalling")
	// ChartOf names the add-on on the ConfigMaps with its local charts, and on the Secrets with its Secrets' content.
	ChartOf = label("chart-of")
	// StoredChart is the start of an archive's SHA-256, on the ConfigMaps with the hub's copy of a chart.
	StoredChart = label("chart")
	// ClusterSets are the sets that a PlacementDecision's Placement has used, so that a deleted binding is not taken for clusters that left.
	ClusterSets = list("cluster-sets")
)

// OwnerPlacement is the value of Owner on an add-on that a Placement made.
const OwnerPlacement = "Placement"
