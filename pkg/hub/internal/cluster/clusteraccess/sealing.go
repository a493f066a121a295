package clusteraccess

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// pinKey pins the first sealing key that an agent offers. Another takes its place only after "espalier rekey".
func pinKey(cluster *clusterv1.ManagedCluster) {
	if pin := seal.TrustOf(cluster).Pin; pin != "" && cluster.Spec.HubAcceptsClient {
		state.SealingKey.Write(cluster, pin)
		state.Rekey.Remove(cluster)
	}
}

// keyDoubt is no condition unless the agent offers another key than the pinned one.
func keyDoubt(cluster *clusterv1.ManagedCluster) []metav1.Condition {
	trust := seal.TrustOf(cluster)
	if !trust.Mismatch() {
		return nil
	}
	return []metav1.Condition{condition.False(fleet.ConditionSealingKeyTrusted, "KeyChanged", fmt.Sprintf(
		`its agent offers the sealing key %s, and Secrets are still sealed for %s: if the agent has lost that key, run "espalier rekey %s"`,
		trust.Offered.ID(),
		trust.Pinned.ID(),
		cluster.Name,
	))}
}
