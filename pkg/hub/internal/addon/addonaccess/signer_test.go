package addonaccess

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestSigningEndsWithTheCA(t *testing.T) {
	rsaKey, _ := rsa.GenerateKey(rand.Reader, 2048)
	ecdsaKey, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	for name, key := range map[string]crypto.Signer{"RSA": rsaKey, "ECDSA": ecdsaKey} {
		t.Run(name, func(t *testing.T) {
			root, _ := cert.NewSelfSignedCACert(cert.Config{CommonName: name}, key)
			certPEM, _ := cert.EncodeCertificates(root)
			keyPEM, _ := keyutil.MarshalPrivateKeyToPEM(key)
			data := map[string][]byte{"tls.crt": certPEM, "tls.key": keyPEM}
			for left, want := range map[time.Duration]time.Duration{48 * time.Hour: 24 * time.Hour, time.Hour: time.Hour} {
				now := root.NotAfter.Add(-left)
				ca, err := parseCA(client.ObjectKey{}, data, now)
				if err != nil {
					t.Fatal(err)
				}
				signed, _ := ca.sign(&x509.CertificateRequest{PublicKey: ecdsaKey.Public()}, nil, now)
				chain, err := cert.ParseCertsPEM(signed)
				if err != nil || chain[0].CheckSignatureFrom(root) != nil || chain[0].IsCA || chain[0].NotAfter.Sub(now) != want {
					t.Errorf("%s with %s left: %v, want a leaf for %s", name, left, err, want)
				}
			}
			if _, err := parseCA(client.ObjectKey{}, data, root.NotAfter); err == nil || !strings.Contains(err.Error(), "expired") {
				t.Errorf("an expired %s CA gave %v", name, err)
			}
		})
	}
}
