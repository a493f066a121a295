package work

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/credential"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// A kept credential is nowhere but in its Secret, which may be deleted. So the record holds a copy,
// encrypted with a key that follows from the agent's identity.
const annotationChoices = fleet.GroupName + "/credentials"

// mostChoiceBytes leaves room for the record's other annotations. With more, the Secrets decide in each pass.
const mostChoiceBytes = 96 << 10

// choices are by the NAMESPACE/NAME of their Secret.
type choices map[string]credential.Choices

func choiceCipher(hashKey []byte) (cipher.AEAD, error) {
	key := sha256.Sum256(append([]byte(annotationChoices), hashKey...))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func choicesOf(record *workv1.AppliedManifestWork, hashKey []byte) (choices, error) {
	encrypted, err := base64.StdEncoding.DecodeString(record.Annotations[annotationChoices])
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
func (p *pass) storeChoices(record *workv1.AppliedManifestWork, outcomes []*outcome) {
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
		delete(record.Annotations, annotationChoices)
		return
	}
	sealed := aead.Seal(nil, nil, plain, nil) //nolint:gosec // This cipher makes a random nonce itself.
	metav1.SetMetaDataAnnotation(&record.ObjectMeta, annotationChoices, base64.StdEncoding.EncodeToString(sealed))
}
