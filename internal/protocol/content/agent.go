package content

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Ability is whether a cluster's agent reads references.
type Ability int

// The abilities.
const (
	// Unheard is that of an agent of ours which has yet to say.
	Unheard Ability = iota
	ReadsReferences
	NeedsWholeWorks
)

// AbilityOf heeds only the agent on record, because the claims may be those of one that it has replaced.
func AbilityOf(cluster *clusterv1.ManagedCluster) Ability {
	switch trust := seal.TrustOf(cluster); {
	case slices.Contains(trust.Capabilities, fleet.CapabilityReferences):
		return ReadsReferences
	case trust.Pinned == nil && trust.Offered == nil && !trust.Unable:
		return Unheard
	}
	return NeedsWholeWorks
}

// Awaited reports whether a work's condition Applied, which may be nil, says that the agent waits for content.
func Awaited(applied *metav1.Condition) bool {
	return applied != nil && slices.Contains([]reason.Reason{reason.ContentMissing, reason.ContentDamaged}, reason.Reason(applied.Reason))
}

// WorthSharing takes the size of an add-on's manifests. Below some size, an agent's requests for content would cost the hub more than the bytes do.
func WorthSharing(size int) bool {
	const smallAddOn = 8 << 10
	return size > smallAddOn
}
