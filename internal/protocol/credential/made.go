package credential

import (
	"bytes"
	"crypto/x509"
	"encoding/base64"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/espalier-fleet/espalier/internal/protocol/jsontree"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// shortestTelling is the length from which a value does not turn up in a text by chance.
const shortestTelling = 8

// Made is what a chart's functions made up during one render.
type Made struct {
	Passwords   []string
	PrivateKeys []string
	Pairs       []Pair
}

// Pair is a certificate with its key, in PEM.
type Pair struct {
	Cert, Key string
	// KeyPassed means that the chart passed the key in, and so it may be one that the user gave.
	KeyPassed bool `json:"-"`
}

// known is a value whose text is at hand.
type known struct {
	Value
	text []byte
}

func newKnown(text string) known {
	if isPEM([]byte(text)) {
		text = strings.TrimSpace(text)
	}
	return known{Value: Value{ID: idOf([]byte(text))}, text: []byte(text)}
}

// shownIn reports whether a text holds the value, as it is or in base64.
func (k known) shownIn(text []byte) bool {
	telling := k.text
	if lines := bytes.Split(k.text, []byte("\n")); isPEM(k.text) && len(lines) > 1 {
		telling = lines[1] // The block may have been indented.
	}
	if len(telling) < shortestTelling {
		return false
	}
	decoded, err := base64.StdEncoding.AppendDecode(nil, text)
	return bytes.Contains(text, telling) || bytes.Contains(text, Place{Base64: true}.encode(k.text)) || err == nil && bytes.Contains(decoded, telling)
}

// holderOutsideSecrets names the first object that holds the value and is no Secret.
func (k known) holderOutsideSecrets(objects []*unstructured.Unstructured) string {
	for _, object := range objects {
		if isSecret(object) {
			continue
		}
		holds := false
		jsontree.MapLeaves(object.Object, func(leaf any) any {
			text, _ := leaf.(string)
			holds = holds || k.shownIn([]byte(text))
			return nil
		})
		if holds {
			return strings.ReplaceAll(manifest.IDOf(object).String(), string(k.text), "...")
		}
	}
	return ""
}

// keepable returns the values in whose stead a cluster may keep its own.
//
// A family of certificates is left out if the agent could keep only a part of it: its root or a key comes from
// the user, or a part stands where the agent cannot put another, such as in a webhook's caBundle.
func (m Made) keepable(objects []*unstructured.Unstructured, keys []secretKey) []known {
	var all []known
	excluded := map[string]bool{"": true}
	roots := m.roots()
	for i, pair := range m.Pairs {
		certificate := newKnown(pair.Cert)
		key := newKnown(pair.Key)
		if roots[i] != "" {
			certificate.Purpose = purposeOf(parseCertificate(certificate.text))
		}
		if pair.KeyPassed && !slices.Contains(m.PrivateKeys, pair.Key) {
			excluded[roots[i]] = true
		}
		for _, part := range []known{certificate, key} {
			part.Family = roots[i]
			disguised := slices.ContainsFunc(keys, func(in secretKey) bool { return part.shownIn(in.text) && len(part.spansIn(in.text, nil)) == 0 })
			if disguised || part.holderOutsideSecrets(objects) != "" {
				excluded[roots[i]] = true
			}
			all = append(all, part)
		}
	}
	paired := slices.Clone(all)
	all = slices.DeleteFunc(all, func(k known) bool { return excluded[k.Family] })

	for _, text := range slices.Concat(m.PrivateKeys, m.Passwords) {
		single := newKnown(text)
		if text == "" || slices.ContainsFunc(paired, func(k known) bool { return k.ID == single.ID }) {
			continue
		}
		single.Outside = single.holderOutsideSecrets(objects)
		all = append(all, single)
	}
	return all
}

// roots names the root of each pair, or is empty for one whose root the chart did not make.
func (m Made) roots() []string {
	certificates := make([]*x509.Certificate, len(m.Pairs))
	for i, pair := range m.Pairs {
		certificates[i] = parseCertificate([]byte(pair.Cert))
	}
	roots := make([]string, len(m.Pairs))
	for i, c := range certificates {
		for _, issuer := range certificates {
			if c != nil && issuer != nil && signedBy(c, issuer) && signedBy(issuer, issuer) {
				roots[i] = idOf(issuer.Raw)
			}
		}
	}
	return roots
}
