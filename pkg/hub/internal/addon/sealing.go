package addon

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/render"
	"github.com/espalier-fleet/espalier/internal/seal"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// sealedForNobody is in the receipts of works whose Secrets are plain.
const sealedForNobody = "nobody"

// recipient is how Secrets travel to one cluster: sealed for key, plain if that is nil, or not at all.
type recipient struct {
	cluster string
	key     *seal.PublicKey
	refusal *kube.Fault
}

func recipientOf(cluster *clusterv1.ManagedCluster, requireSealing bool) recipient {
	trust := seal.TrustOf(cluster)
	r := recipient{cluster: cluster.Name, key: trust.Pinned}
	switch {
	case r.key != nil:
	case !trust.Unable:
		r.refusal = kube.Waitf("waits for the cluster's agent to offer the key that its Secrets are sealed for")
	case requireSealing:
		r.refusal = kube.Faultf("AgentCannotUnseal", "it has Secrets, the cluster's agent cannot open sealed ones, and the hub runs with --require-sealing: run Espalier's agent there")
	}
	return r
}

func (r recipient) id() string {
	switch {
	case r.key != nil:
		return r.key.ID()
	case r.refusal != nil:
		return ""
	}
	return sealedForNobody
}

func hasSecrets(output render.Output) bool {
	return slices.ContainsFunc(output.All(), seal.HasData)
}

// sealedFor is that of the first work with Secrets.
func sealedFor(works []*workv1.ManifestWork) (id string) {
	for _, work := range works {
		id = cmp.Or(id, receiptOf(work).SealedFor)
	}
	return id
}

// sealedCondition is absent from an add-on that has nothing secret.
func sealedCondition(r receipt) []metav1.Condition {
	const sealed = fleet.ConditionSecretsSealed
	switch {
	case r.SealedFor == sealedForNobody:
		return []metav1.Condition{kube.False(sealed, "AgentCannotUnseal",
			"the cluster's agent cannot open sealed Secrets, so they can be read in its works: run Espalier's agent there, or start the hub with --require-sealing")}
	case len(r.Exposed) > 0:
		return []metav1.Condition{kube.False(sealed, "ValueOutsideSecret",
			"a value from a Secret can be read in its works, in "+kube.FirstFew(r.Exposed, ", ")+": have the chart put it into a Secret, or give it inline if it is no secret")}
	case r.SealedFor != "":
		return []metav1.Condition{kube.True(sealed, "Sealed", "its Secrets are sealed for the cluster's key "+r.SealedFor)}
	}
	return nil
}
