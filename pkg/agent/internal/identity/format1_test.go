package identity

import (
	"testing"

	certificatesv1 "k8s.io/api/certificates/v1"
	"k8s.io/client-go/util/keyutil"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/test/format1"
)

func TestAnIdentityOfFormat1KeepsItsNameAndHashKey(t *testing.T) {
	key, err := newStore(format1.Edge.AgentSecrets(t), timing.NewSignal()).identityKey(t.Context())
	format1.Must(t, err)
	format1.Equal(t, "the agent's name", join.AgentName(key), format1.Agent)
	format1.Equal(t, "the hash key", (&Keeper{key: key}).HashKey(), format1.AgentHashKey(t))
}

func TestAnOpenRequestOfFormat1KeepsItsKey(t *testing.T) {
	s := newStore(format1.Joining.AgentSecrets(t), timing.NewSignal())
	identity, err := s.identityKey(t.Context())
	format1.Must(t, err)
	stored, err := s.pendingKey(t.Context(), identity)
	format1.Must(t, err)
	public, err := keyutil.ParsePublicKeysPEM(stored)
	format1.Must(t, err)
	request, err := join.ParseRequest(format1.Get[certificatesv1.CertificateSigningRequest](t, format1.Joining, ""))
	format1.Must(t, err)
	format1.Equal(t, "the pending key", public[0], request.PublicKey)
}
