package seal

import (
	"encoding/base64"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Offer is how an agent's key is written, both in its claim and in the hub's annotation. This is a stored format.
func Offer(agent string, key PublicKey) string {
	return agent + ":" + base64.StdEncoding.EncodeToString(key[:])
}

// parseOffer returns nil unless the text holds a key of that agent. An empty agent stands for any.
func parseOffer(text, agent string) *PublicKey {
	holder, encoded, _ := strings.Cut(text, ":")
	raw, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(raw) != len(PublicKey{}) || agent != "" && holder != agent {
		return nil
	}
	return new(PublicKey(raw))
}

// Trust is what the hub knows of a cluster's sealing key.
type Trust struct {
	// Pinned is the key to seal for, and Offered the one that the agent now names. Both are of the
	// agent on record, so accepting another in its place starts afresh.
	Pinned, Offered *PublicKey
	// Pin is the annotation to write, if the offered key is to be pinned.
	Pin string
	// Unable means that the agent is known to open no envelopes.
	Unable bool
	// OpensFields means that the agent also opens sealed fields, in objects of any kind.
	OpensFields bool
	// Capabilities are those that the agent on record has named. They come in one write with its offer.
	Capabilities []string
}

// TrustOf reads a cluster's annotations, which only the hub's users write, and its agent's claim.
func TrustOf(cluster *clusterv1.ManagedCluster) Trust {
	agent := state.Agent.Of(cluster)
	claim := ""
	var capabilities []string
	for _, c := range cluster.Status.ClusterClaims {
		switch c.Name {
		case fleet.ClaimSealingKey:
			claim = c.Value
		case fleet.ClaimCapabilities:
			capabilities = strings.Split(c.Value, ",")
		}
	}
	t := Trust{Pinned: parseOffer(state.SealingKey.Of(cluster), agent), Offered: parseOffer(claim, agent)}
	if t.Offered != nil && (t.Pinned == nil || t.Mismatch() && state.Rekey.Of(cluster) == t.Pinned.ID()) {
		t.Pin = claim
	}
	if t.Offered != nil {
		t.Capabilities = capabilities
	}
	t.OpensFields = t.Pinned != nil && slices.Contains(capabilities, fleet.CapabilitySealedFields)
	// Our agent offers its key in the write that says that it has joined, but that status may be an earlier agent's.
	t.Unable = t.Pinned == nil && t.Offered == nil && !join.IsAgentName(agent) &&
		meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionJoined)
	return t
}

// Mismatch reports whether the agent offers another key than the pinned one.
func (t Trust) Mismatch() bool {
	return t.Pinned != nil && t.Offered != nil && *t.Pinned != *t.Offered
}
