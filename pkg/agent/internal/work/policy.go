package work

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	rbacGroup      = "rbac.authorization.k8s.io"
	admissionGroup = "admissionregistration.k8s.io"
)

var (
	crdKind    = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	secretKind = schema.GroupKind{Kind: "Secret"}
)

// applyOrder puts what others depend on first. Kinds that it lacks come last.
var applyOrder = [][]string{
	{"Namespace", "CustomResourceDefinition", "PriorityClass", "StorageClass", "PersistentVolume", "PodSecurityPolicy"},
	{"ClusterRole", "Role", "ClusterRoleBinding", "RoleBinding"},
	{"ServiceAccount", "NetworkPolicy", "ResourceQuota", "LimitRange", "PodDisruptionBudget"},
	{"Secret", "ConfigMap", "PersistentVolumeClaim"},
	{"Service"},
	{"Deployment", "DaemonSet", "StatefulSet", "ReplicaSet", "ReplicationController", "Pod", "Job", "CronJob", "HorizontalPodAutoscaler"},
	{"APIService", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"},
}

func applyRank(kind string) int {
	if rank := slices.IndexFunc(applyOrder, func(kinds []string) bool { return slices.Contains(kinds, kind) }); rank >= 0 {
		return rank
	}
	return len(applyOrder)
}

func isNamespace(r ref) bool {
	return r.Group == "" && r.Resource == "namespaces"
}

func isCRD(r ref) bool {
	return r.Group == crdKind.Group && r.Resource == "customresourcedefinitions"
}

func isContainer(r ref) bool {
	return isNamespace(r) || isCRD(r)
}

// holds reports whether deleting outer would delete inner with it.
func holds(outer, inner ref) bool {
	return isNamespace(outer) && inner.Namespace == outer.Name || isCRD(outer) && outer.Name == inner.Resource+"."+inner.Group
}
