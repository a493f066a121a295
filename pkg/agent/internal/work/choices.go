package work

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"reflect"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/credential"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// mostChoiceBytes leaves room for the record's other annotations. With more, the Secrets decide in each pass.
const mostChoiceBytes = 96 << 10

// choices are by the NAMESPACE/NAME of their Secret. A kept credential is nowhere but in its Secret, which may be deleted.
// So the record holds a copy, encrypted with a key that follows from the agent's identity.
type choices map[string]credential.Choices

func choiceCipher(hashKey []byte) (cipher.AEAD, error) {
	key := sha256.Sum256(append([]byte(state.KeptCredentials.Name), hashKey...))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func choicesOf(record *workv1.AppliedManifestWork, hashKey []byte) (choices, error) {
	encrypted, err := base64.StdEncoding.DecodeString(state.KeptCredentials.Of(record))
	if err != nil || len(encrypted) == 0 {
		return nil, err
	}
	aead, err := choiceCipher(hashKey)
	if err != nil {
		return nil, err
	}
	plain, err := aead.Open(nil, nil, encrypted, nil)
	if err != nil {
		return nil, err
	}
	var all choices
	if err := json.Unmarshal(plain, &all); err != nil {
		return nil, err
	}
	return all, nil
}

// storeChoices notes the choices of the Secrets that are in place. Any other keeps its earlier ones.
func (p *pass) storeChoices(record *workv1.AppliedManifestWork, outcomes []*manifestResult) {
	all := choices{}
	for _, o := range outcomes {
		name := o.secretName().String()
		made := o.kept.Choices
		if !o.writable() {
			made = p.earlierChoices[name]
		}
		if o.sealed && len(made) > 0 {
			all[name] = made
		}
	}
	if reflect.DeepEqual(all, p.earlierChoices) {
		return
	}
	plain, _ := json.Marshal(all) // It holds only strings and bytes.
	aead, err := choiceCipher(p.HashKey)
	if err != nil || len(all) == 0 || len(plain) > mostChoiceBytes {
		state.KeptCredentials.Remove(record)
		return
	}
	sealed := aead.Seal(nil, nil, plain, nil) //nolint:gosec // This cipher makes a random nonce itself.
	state.KeptCredentials.Write(record, base64.StdEncoding.EncodeToString(sealed))
}
