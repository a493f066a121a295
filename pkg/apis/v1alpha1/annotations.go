// Package v1alpha1 holds the API of group fleet.espalier.dev: the labels,
// annotations and conditions that Espalier adds to Open Cluster Management's.
package v1alpha1

// GroupName is the API group, and the prefix of every key below.
const GroupName = "fleet.espalier.dev"

// Annotations of a ManagedCluster. Changing one needs the right to accept it.
const (
	// AnnotationAgent names the one agent that speaks for the cluster.
	AnnotationAgent = GroupName + "/agent"
	// AnnotationAdmittedRequest is the UID of the certificate request that was accepted.
	AnnotationAdmittedRequest = GroupName + "/admitted-request"
	// AnnotationDenied marks a cluster that no token may accept.
	AnnotationDenied = GroupName + "/denied"
	// AnnotationForceDetach, set to "true", lets a deletion finish without the agent.
	AnnotationForceDetach = GroupName + "/force-detach"
)

// Conditions of a ManagedCluster.
const (
	// ConditionAgentAdmitted says whether the cluster's agent has been given a certificate.
	ConditionAgentAdmitted = "AgentAdmitted"
	// ConditionIdentityConflict is true while another agent asks for the cluster's name.
	ConditionIdentityConflict = "IdentityConflict"
)

// AnnotationRecreate set to "true" on a manifest lets the agent delete and
// recreate the object when a change cannot be made in place.
const AnnotationRecreate = GroupName + "/recreate"

// LabelDelivered marks the objects that an agent delivered, so that it can
// watch those and nothing else.
const LabelDelivered = GroupName + "/delivered"

// ConditionVariablesResolved is false on a ManagedClusterAddOn whose template
// uses a variable that nothing defines.
const ConditionVariablesResolved = "VariablesResolved"
