package state

// On a ManifestWork.
var (
	// Confirmed tells the agent, when a person moves it forward, that the work is right though the hub went back.
	Confirmed = timestamp("confirmed")
	// DeleteAdopted makes the work's deletion an order to delete what it adopted too.
	DeleteAdopted = flag("delete-adopted")
	// Rendered says what an add-on's work was rendered from. Losing it costs one render, and runs a chart's install hooks again.
	Rendered = record[Receipt]("rendered")
	// BundleContent is a hash of what a bundle's metadata work holds.
	BundleContent = text("content")
	// ReplicaTemplate is a hash of the template that a replica set's work was given.
	ReplicaTemplate = text("template")
	// ReplicaSince is when that work was given that template.
	ReplicaSince = timestamp("since")
)

// On a manifest, and so on the delivered object.
var (
	// Data is "true" for an object that holds data, and "false" for one that holds none. Without it, the object's kind decides.
	Data = text("data")
	// Recreate lets the agent delete and recreate the object when a change cannot be made in place.
	Recreate = flag("recreate")
	// ContentFrom on a Secret in an AddOnTemplate is the NAMESPACE/NAME of the Secret on the hub that holds its data.
	ContentFrom = text("content-from")
	// KeepCredentials set to "false" on a cluster's Secret lets generated values replace those that it has.
	KeepCredentials = text("keep-credentials")
	// QuoteExit on a pod lets its add-on's conditions quote one line of the termination message of a container that keeps exiting.
	QuoteExit = flag("quote-exit")
	// Delivered is on all that an agent delivered, so that it can watch those objects and no others.
	Delivered = label("delivered")
	// DeliveredOrigin is "made", "adopted" or "returned". Only what Espalier made is deleted.
	DeliveredOrigin = label("origin")
	// GardenletStamp is put on a Seed by its gardenlet, and tells which of its configurations registered the Seed last.
	GardenletStamp = text("gardenlet-stamp")
)

// On an AppliedManifestWork, which is the agent's record of a work.
var (
	// Evict has the agent delete what a work made that the hub no longer has. A person sets it.
	Evict = flag("evict")
	// LastSeen is the work as the agent last saw it, by which it notices a restored hub. If it is unreadable, the work is in doubt.
	LastSeen = record[Sighting]("last-seen")
	// InSync are the fingerprints of the objects that need no write. Losing them costs one write for each object.
	InSync = list("in-sync")
	// NotMade are UID=ORIGIN for each object that Espalier did not make.
	NotMade = list("not-made")
	// AwaitsReturn is the UID of a work that was deleted with a part of the hub.
	AwaitsReturn = text("awaits-return")
	// KeptCredentials are the credentials that the cluster keeps, in AES-GCM under a key from the agent's identity.
	KeptCredentials = text("credentials")
)
