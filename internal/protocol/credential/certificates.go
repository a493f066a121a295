package credential

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"regexp"
	"slices"
	"time"
)

const pemStart = "-----BEGIN "

var pemBlocks = regexp.MustCompile(`(?s)-----BEGIN [^-]+-----.*?-----END [^-]+-----`)

func isPEM(text []byte) bool {
	return bytes.HasPrefix(text, []byte(pemStart))
}

// parseCertificate returns nil for a text that does not begin with a certificate.
func parseCertificate(text []byte) *x509.Certificate {
	block, _ := pem.Decode(text)
	if block == nil {
		return nil
	}
	certificate, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return nil
	}
	return certificate
}

// purposeOf is a hash of all that a chart says when it asks for a certificate.
func purposeOf(c *x509.Certificate) string {
	life := c.NotAfter.Sub(c.NotBefore).Round(time.Hour)
	return idOf(fmt.Append(nil, c.Subject.CommonName, slices.Sorted(slices.Values(c.DNSNames)), c.IPAddresses, c.IsCA, life))
}

// DueForRenewal reports whether a certificate is past half its life.
func DueForRenewal(c *x509.Certificate, now time.Time) bool {
	life := c.NotAfter.Sub(c.NotBefore)
	// One that was made with no life would be renewed at every render.
	return life > time.Minute && now.After(c.NotBefore.Add(life/2))
}

func signedBy(c, issuer *x509.Certificate) bool {
	return issuer.CheckSignature(c.SignatureAlgorithm, c.RawTBSCertificate, c.Signature) == nil
}

// member is a certificate or key of a family, with what the cluster has in its stead.
type member struct {
	Value
	live []byte
}

// canStandIn reports whether a cluster's certificates and keys belong together, and serve as well as the generated ones.
func canStandIn(family []member, now time.Time) bool {
	var certificates, authorities []*x509.Certificate
	for _, m := range family {
		if m.Purpose == "" {
			continue
		}
		c := parseCertificate(m.live)
		if c == nil || purposeOf(c) != m.Purpose || DueForRenewal(c, now) {
			return false
		}
		certificates = append(certificates, c)
		if c.IsCA {
			authorities = append(authorities, c)
		}
	}
	for _, c := range certificates {
		trusted := slices.ContainsFunc(authorities, func(authority *x509.Certificate) bool { return signedBy(c, authority) })
		if len(authorities) > 0 && !c.IsCA && !trusted {
			return false
		}
	}
	for _, key := range family {
		paired := slices.ContainsFunc(family, func(certificate member) bool {
			_, err := tls.X509KeyPair(certificate.live, key.live)
			return err == nil
		})
		if key.Purpose == "" && len(certificates) > 0 && !paired {
			return false
		}
	}
	return true
}
