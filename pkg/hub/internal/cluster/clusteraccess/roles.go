package clusteraccess

import (
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// sharedRoles are the suffixes of the roles that are bound in each cluster's namespace.
var sharedRoles = []string{"registration", "work"}

func roleName(cluster string) string {
	return ocm.ClusterRoleStem + cluster
}

func bindingName(cluster, sharedRole string) string {
	return roleName(cluster) + ":" + sharedRole
}

func labelled(cluster, namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{clusterv1.ClusterNameLabelKey: cluster}}
}

func clusterRoleRef(name string) rbacv1.RoleRef {
	return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: name}
}

// deniedRules let an agent learn that it is denied, and that it no longer is.
func deniedRules(cluster string) []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{
		{APIGroups: []string{clusterv1.GroupName}, Resources: []string{"managedclusters"}, ResourceNames: []string{cluster}, Verbs: []string{"get", "list", "watch"}},
	}
}

func acceptedRules(cluster string) []rbacv1.PolicyRule {
	own := []string{cluster}
	return []rbacv1.PolicyRule{
		{APIGroups: []string{clusterv1.GroupName}, Resources: []string{"managedclusters"}, ResourceNames: own, Verbs: []string{"get", "list", "watch", "update"}},
		{APIGroups: []string{clusterv1.GroupName}, Resources: []string{"managedclusters/status"}, ResourceNames: own, Verbs: []string{"update", "patch"}},
		{APIGroups: []string{"certificates.k8s.io"}, Resources: []string{"certificatesigningrequests"}, Verbs: []string{"get", "list", "watch", "create"}},
		{APIGroups: []string{ocm.RegisterGroup}, Resources: []string{"managedclusters/clientcertificates"}, Verbs: []string{"renew"}},
		// With "list" or "watch" the agent would find the content of other clusters, whose names it cannot guess.
		{APIGroups: []string{fleet.GroupName}, Resources: []string{fleet.SharedContentResource}, Verbs: []string{"get"}},
		// The agent takes a work's deletion for an order only while none of these is being deleted.
		{APIGroups: []string{""}, Resources: []string{"namespaces"}, ResourceNames: own, Verbs: []string{"get"}},
		{APIGroups: []string{"apiextensions.k8s.io"}, Resources: []string{"customresourcedefinitions"}, ResourceNames: layout.DeliveryCRDs(), Verbs: []string{"get"}},
	}
}
