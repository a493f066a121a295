package seal

import (
	"crypto/ecdh"
	"crypto/hpke"
	"crypto/sha256"
	"encoding/hex"
)

const idBytes = 8

func kem() hpke.KEM {
	return hpke.DHKEM(ecdh.X25519())
}

// PublicKey is an X25519 key that Secrets are sealed for.
type PublicKey [32]byte

func (k PublicKey) id() []byte {
	sum := sha256.Sum256(k[:])
	return sum[:idBytes]
}

// ID is the key's short name.
func (k PublicKey) ID() string {
	return hex.EncodeToString(k.id())
}

// PrivateKey opens envelopes. It never leaves its cluster.
type PrivateKey struct {
	key hpke.PrivateKey
}

// NewKey returns a new private key in the form that ParseKey reads.
func NewKey() ([]byte, error) {
	key, err := kem().GenerateKey()
	if err != nil {
		return nil, err
	}
	return key.Bytes()
}

// ParseKey reads a stored private key.
func ParseKey(stored []byte) (PrivateKey, error) {
	key, err := kem().NewPrivateKey(stored)
	return PrivateKey{key}, err
}

// Public returns the key to seal for.
func (k PrivateKey) Public() PublicKey {
	return PublicKey(k.key.PublicKey().Bytes())
}
