// Package join holds the rules for joining a hub that the CLI, the hub and
// the agent must agree on: cluster names, tokens and certificate requests.
package join

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// CheckName refuses a name that a cluster cannot have.
func CheckName(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("cluster name %q cannot name a namespace: use at most 63 lower-case letters, digits and inner hyphens", name)
	}
	// The first three collide with the shared roles and with the group of all agents.
	reserved := []string{"registration", "work", "managed-clusters", "default"}
	if slices.Contains(reserved, name) || strings.HasPrefix(name, "kube-") || strings.HasPrefix(name, ocm.TokenNamespace) {
		return fmt.Errorf("cluster name %q is reserved: choose another", name)
	}
	return nil
}

// CheckNamespace refuses to hand the cluster of the same name a namespace that was not made for it.
func CheckNamespace(namespace *corev1.Namespace) error {
	name := namespace.Name
	if namespace.Labels[clusterv1.ClusterNameLabelKey] != name {
		return fmt.Errorf(
			"namespace %q exists on the hub and does not belong to a cluster: choose another cluster name, or hand it over with: kubectl label namespace %s %s=%s",
			name,
			name,
			clusterv1.ClusterNameLabelKey,
			name,
		)
	}
	if namespace.DeletionTimestamp != nil {
		return fmt.Errorf("namespace %q is being deleted on the hub: try again when it is gone", name)
	}
	return nil
}

// NameInUse is what a cluster is told when another has joined under its name.
func NameInUse(name string) string {
	return fmt.Sprintf(`another cluster has joined as %q: join under another name, or run "espalier accept %s --replace" on the hub to take its place`, name, name)
}
