package work

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/ocm"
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

func orphans(option *workv1.DeleteOption, r ref) bool {
	switch {
	case option == nil:
		return false
	case option.PropagationPolicy == workv1.DeletePropagationPolicyTypeSelectivelyOrphan:
		return option.SelectivelyOrphan != nil && slices.Contains(option.SelectivelyOrphan.OrphaningRules, workv1.OrphaningRule(r))
	}
	return option.PropagationPolicy == workv1.DeletePropagationPolicyTypeOrphan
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

// protected objects are never owned or deleted: the agent or every workload would go with them.
func protected(r ref) bool {
	shared := []string{ocm.AgentNamespace, ocm.AddOnNamespace, "default", "kube-system", "kube-public", "kube-node-lease"}
	return isNamespace(r) && slices.Contains(shared, r.Name) || isCRD(r) && r.Name == "appliedmanifestworks."+workv1.GroupName
}

// holds reports whether deleting outer would delete inner with it.
func holds(outer, inner ref) bool {
	return isNamespace(outer) && inner.Namespace == outer.Name || isCRD(outer) && outer.Name == inner.Resource+"."+inner.Group
}
