package lab

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// KeyPair is a certificate and its key, in PEM. Keys are ECDSA, which takes no time to make.
type KeyPair struct {
	Cert, Key []byte

	parsed *x509.Certificate
	signer *ecdsa.PrivateKey
}

// NewCA makes a certificate authority.
func NewCA(name string) (*KeyPair, error) {
	return issue(nil, &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	})
}

// Serving issues a certificate for a server, named by IP addresses or DNS names.
func (ca *KeyPair) Serving(host string, aliases ...string) (*KeyPair, error) {
	template := &x509.Certificate{Subject: pkix.Name{CommonName: host}, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}
	for _, name := range append([]string{host}, aliases...) {
		if ip := net.ParseIP(name); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	return issue(ca, template)
}

func (ca *KeyPair) administrator(name string) (*KeyPair, error) {
	return issue(ca, &x509.Certificate{
		Subject:     pkix.Name{CommonName: name, Organization: []string{"system:masters"}},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	})
}

func issue(ca *KeyPair, template *x509.Certificate) (*KeyPair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template.NotBefore = time.Now().Add(-time.Hour)
	template.NotAfter = time.Now().AddDate(10, 0, 0)
	if ca == nil {
		ca = &KeyPair{parsed: template, signer: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, ca.parsed, key.Public(), ca.signer)
	if err != nil {
		return nil, err
	}
	pair := &KeyPair{signer: key}
	if pair.parsed, err = x509.ParseCertificate(der); err != nil {
		return nil, err
	}
	if pair.Cert, err = cert.EncodeCertificates(pair.parsed); err != nil {
		return nil, err
	}
	pair.Key, err = keyutil.MarshalPrivateKeyToPEM(key)
	return pair, err
}
