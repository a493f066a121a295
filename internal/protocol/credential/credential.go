// Package credential keeps a value that a chart has newly generated from replacing one that a cluster already has.
//
// The hub cannot read a cluster's Secrets, and the agent cannot render. So the hub traces where each generated value
// stands in the chart's Secrets, and says so in their envelopes. The agent looks at those places on its cluster, and
// puts what it finds there into the manifest. All else in the manifest arrives as it was rendered.
package credential

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"
)

// Value is a generated password, key or certificate, or a text that follows from one. It is a stored format, and as secret as the value.
type Value struct {
	// ID is a hash of the value.
	ID string `json:"id"`
	// From lists the IDs of the passwords that a derived value, such as a hash, follows from.
	From []string `json:"from,omitempty"`
	// Family is shared by the certificates and keys under one root, which are kept all or not at all.
	Family string `json:"family,omitempty"`
	// Purpose is set for a certificate. Only one with the same purpose can stand in for it.
	Purpose string `json:"purpose,omitempty"`
	// Outside names an object that is no Secret and holds the value too.
	Outside string  `json:"outside,omitempty"`
	Places  []Place `json:"places"`
}

// Place is where a value stands in one key of a Secret.
type Place struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Key       string `json:"key"`
	// Start and End are offsets in the key's bytes, as they were rendered.
	Start int `json:"start"`
	End   int `json:"end"`
	// Sole means that the key holds nothing else.
	Sole bool `json:"sole,omitempty"`
	// Base64 means that the value is encoded once more than a Secret's data always is.
	Base64 bool `json:"base64,omitempty"`
	// Block is the number, from 1, of the key's PEM block that the value is.
	Block int `json:"block,omitempty"`
	// Before and After are a little of the text around the value. The key is taken to end in a line break.
	Before []byte `json:"before,omitempty"`
	After  []byte `json:"after,omitempty"`
}

func (p Place) secret() types.NamespacedName {
	return types.NamespacedName{Namespace: p.Namespace, Name: p.Name}
}

func (p Place) String() string {
	return fmt.Sprintf("key %s of Secret %s", p.Key, p.secret())
}

// encode returns a value as it is written at the place.
func (p Place) encode(value []byte) []byte {
	if !p.Base64 {
		return value
	}
	if isPEM(value) {
		value = slices.Concat(value, []byte("\n"))
	}
	return base64.StdEncoding.AppendEncode(nil, value)
}

// decode is the inverse of encode. It returns nil for what cannot be decoded.
func (p Place) decode(written []byte) []byte {
	if p.Base64 {
		decoded, err := base64.StdEncoding.AppendDecode(nil, written)
		if err != nil {
			return nil
		}
		written = decoded
	}
	return bytes.TrimRight(written, "\n")
}

// For returns the values that bear on one Secret: its own, those that they follow from, and their families.
func For(secret types.NamespacedName, all []Value) []Value {
	needed := map[string]bool{}
	for _, value := range all {
		if !slices.ContainsFunc(value.Places, func(p Place) bool { return p.secret() == secret }) {
			continue
		}
		for _, id := range slices.Concat(value.From, []string{value.ID, value.Family}) {
			needed[id] = id != ""
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(value Value) bool { return !needed[value.ID] && !needed[value.Family] })
}

func idOf(value []byte) string {
	sum := sha256.Sum256(value)
	return hex.EncodeToString(sum[:12])
}
