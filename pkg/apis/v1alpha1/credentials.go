package v1alpha1

const (
	// ConditionCredentialsKept is on a Secret's manifest and on its ManagedClusterAddOn while the cluster keeps a
	// credential of its own in the stead of one that the chart generated. Otherwise it is absent.
	ConditionCredentialsKept = "CredentialsKept"
	// ReasonFoundOnCluster means that the kept credentials are used wherever the chart put the generated ones.
	ReasonFoundOnCluster = "FoundOnCluster"
	// ReasonMayNotMatch means that something may not fit a kept credential.
	ReasonMayNotMatch = "MayNotMatch"
)
