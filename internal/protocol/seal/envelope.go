// Package seal encrypts a Secret's data, or fields of any object, for one cluster, so that a work can carry them
// past whoever reads works on the hub. docs/secrets.md gives the format.
package seal

import (
	"bytes"
	"crypto/hpke"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	strictjson "sigs.k8s.io/json"

	"github.com/espalier-fleet/espalier/internal/protocol/credential"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

const (
	// dataKey is no valid key of a Secret, so an agent that cannot open envelopes overwrites nothing with one.
	dataKey = fleet.GroupName + "/sealed"
	version = 1
)

// content is what an envelope holds. The manifest's fields travel as they were written, for the cluster to judge.
type content struct {
	Data       any `json:"data,omitempty"`
	StringData any `json:"stringData,omitempty"`
	Notes
}

// Notes are what an envelope tells the agent about its data. An agent ignores a note that it does not know.
type Notes struct {
	// Hide are texts in the data that must not come back in a status.
	Hide []string `json:"hide,omitempty"`
	// Generated are the values in the data that a chart made up, and those that bear on them.
	Generated []credential.Value `json:"generated,omitempty"`
}

func isSecret(object *unstructured.Unstructured) bool {
	return object.GetAPIVersion() == "v1" && object.GetKind() == "Secret"
}

// HasData reports whether a manifest is a Secret with something to seal.
func HasData(object *unstructured.Unstructured) bool {
	return isSecret(object) && slices.ContainsFunc([]any{object.Object["data"], object.Object["stringData"]}, func(field any) bool {
		entries, isMap := field.(map[string]any)
		return len(entries) > 0 || !isMap && field != nil
	})
}

// IsSealed reports whether a manifest is a Secret with an envelope.
func IsSealed(object *unstructured.Unstructured) bool {
	_, sealed, _ := unstructured.NestedString(object.Object, "data", dataKey)
	return sealed && isSecret(object)
}

func binding(cluster string, secret *unstructured.Unstructured) []byte {
	namespace := secret.GetNamespace()
	if namespace == "" {
		namespace = corev1.NamespaceDefault
	}
	return []byte(strings.Join([]string{"espalier sealed secret v1", cluster, namespace, secret.GetName()}, "\x00"))
}

// Seal returns a copy of a Secret that only the holder of the key can read, on that cluster and under that name.
func Seal(secret *unstructured.Unstructured, cluster string, to PublicKey, notes Notes) (*unstructured.Unstructured, error) {
	envelope, err := wrap(content{secret.Object["data"], secret.Object["stringData"], notes}, to, binding(cluster, secret))
	if err != nil {
		return nil, err
	}
	sealed := secret.DeepCopy()
	delete(sealed.Object, "stringData")
	unstructured.RemoveNestedField(sealed.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation) // It repeats the data.
	sealed.Object["data"] = map[string]any{dataKey: envelope}
	return sealed, nil
}

// MayHoldEnvelope is false of most manifests without one, and spares decoding them.
func MayHoldEnvelope(manifest []byte) bool {
	return bytes.Contains(manifest, []byte(dataKey))
}

// Open puts a sealed Secret's data back in place, and returns the notes that came with it.
func Open(secret *unstructured.Unstructured, cluster string, keys []PrivateKey) (Notes, error) {
	text, _, _ := unstructured.NestedString(secret.Object, "data", dataKey)
	var c content
	if err := unwrap(text, cluster, keys, binding(cluster, secret), &c); err != nil {
		return Notes{}, err
	}
	for field, value := range map[string]any{"data": c.Data, "stringData": c.StringData} {
		secret.Object[field] = value
		if value == nil {
			delete(secret.Object, field)
		}
	}
	return c.Notes, nil
}

func wrap[Content content | fieldsContent](c Content, to PublicKey, info []byte) (envelope string, err error) {
	plain, err := json.Marshal(c)
	if err != nil {
		return "", err
	}
	key, err := kem().NewPublicKey(to[:])
	if err != nil {
		return "", err
	}
	encrypted, err := hpke.Seal(key, hpke.HKDFSHA256(), hpke.AES256GCM(), info, plain)
	return base64.StdEncoding.EncodeToString(slices.Concat([]byte{version}, to.id(), encrypted)), err
}

func unwrap[Content content | fieldsContent](text, cluster string, keys []PrivateKey, info []byte, into *Content) error {
	envelope, err := base64.StdEncoding.DecodeString(text)
	switch {
	case err != nil || len(envelope) <= 1+idBytes:
		return errors.New("its envelope is damaged: only the hub may write one")
	case envelope[0] != version:
		return fmt.Errorf("its envelope has version %d, which this agent does not know: upgrade the agent", envelope[0])
	}
	id := envelope[1 : 1+idBytes]
	encrypted := envelope[1+idBytes:]
	at := slices.IndexFunc(keys, func(key PrivateKey) bool { return bytes.Equal(key.Public().id(), id) })
	if at < 0 {
		return fmt.Errorf(
			`it is sealed for key %x, which this agent does not have, and the object stays as it is: if that key is lost, run "espalier rekey %s"`,
			id,
			cluster,
		)
	}
	plain, err := hpke.Open(keys[at].key, hpke.HKDFSHA256(), hpke.AES256GCM(), info, encrypted)
	// This decoder keeps whole numbers whole, as in a manifest that was never sealed.
	if err != nil || strictjson.UnmarshalCaseSensitivePreserveInts(plain, into) != nil {
		return errors.New("its envelope was sealed for another cluster, namespace or name, or was changed: only the hub may write one")
	}
	return nil
}
