package v1alpha1

// ConditionDeletionHeld is true while a deletion waits for a person, and absent otherwise.
const ConditionDeletionHeld = "DeletionHeld"

// ConditionAdopted is true on a work's manifest whose object was on the cluster before Espalier, and absent otherwise.
const ConditionAdopted = "Adopted"

// Finalizers of a ManagedClusterAddOn.
const (
	// FinalizerKeep holds an add-on that is abandoned until its agent has let go of the objects.
	FinalizerKeep = GroupName + "/keep"
	// FinalizerHandOver holds a person's add-on that a Placement wants too, until its works are left to that Placement.
	FinalizerHandOver = GroupName + "/hand-over"
)
