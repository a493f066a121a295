package join

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"

	certificatesv1 "k8s.io/api/certificates/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// An agent's name is public, so it proves nothing. Ours is therefore the hash
// of a key that the agent keeps for life and signs its requests with. That lets
// the hub recognise an agent whose certificate has expired.
const (
	proofContext = "espalier agent proof v1\n"
	nameBytes    = 16
)

// AgentName derives an agent's name from its identity key.
func AgentName(key ed25519.PrivateKey) string {
	return nameOf(ed25519.PublicKey(key[ed25519.SeedSize:]))
}

// IsAgentName reports whether name has the form that AgentName gives. OCM's agents are named otherwise.
func IsAgentName(name string) bool {
	raw, err := hex.DecodeString(name)
	return err == nil && len(raw) == nameBytes
}

func nameOf(key ed25519.PublicKey) string {
	sum := sha256.Sum256(key)
	return hex.EncodeToString(sum[:nameBytes])
}

// Prove signs csr with the agent's identity key.
func Prove(csr *certificatesv1.CertificateSigningRequest, key ed25519.PrivateKey) {
	public := key[ed25519.SeedSize:]
	signature := ed25519.Sign(key, append([]byte(proofContext), csr.Spec.Request...))
	if csr.Annotations == nil {
		csr.Annotations = map[string]string{}
	}
	state.AgentProof.Write(csr, base64.StdEncoding.EncodeToString(append(signature, public...)))
}

func proves(csr *certificatesv1.CertificateSigningRequest, agent string) bool {
	proof, err := base64.StdEncoding.DecodeString(state.AgentProof.Of(csr))
	if err != nil || len(proof) != ed25519.SignatureSize+ed25519.PublicKeySize {
		return false
	}
	signature := proof[:ed25519.SignatureSize]
	public := ed25519.PublicKey(proof[ed25519.SignatureSize:])
	return nameOf(public) == agent && ed25519.Verify(public, append([]byte(proofContext), csr.Spec.Request...), signature)
}
