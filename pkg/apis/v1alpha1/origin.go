package v1alpha1

// Origin says who made a delivered object.
type Origin string

// The origins.
const (
	// OriginMade is the only origin whose objects are deleted.
	OriginMade Origin = "made"
	// OriginAdopted means that the object was on the cluster before a work asked for it.
	OriginAdopted Origin = "adopted"
	// OriginReturned is that of a Namespace or CRD that Espalier made or upgraded, and has since left to the cluster.
	// It counts as adopted, except that add-ons go on upgrading such a CRD.
	OriginReturned Origin = "returned"
)

// Reasons of a manifest's ConditionAdopted.
const (
	// ReasonNotMade means that the manifest is applied, and that its object is never deleted.
	ReasonNotMade = "NotMadeByEspalier"
	// ReasonForeignCRD means that an add-on leaves a CRD as somebody else installed it.
	ReasonForeignCRD = "ForeignCRD"
)

// ConditionPruningHeld is true on a ManifestWork that keeps dropped objects until its new version is applied, and absent otherwise.
const ConditionPruningHeld = "PruningHeld"

// ReasonVersionNotApplied is that of ConditionPruningHeld.
const ReasonVersionNotApplied = "VersionNotApplied"
