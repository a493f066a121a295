package addonaccess

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

const (
	// backdating lets a server with a slow clock accept a new certificate.
	backdating = 5 * time.Minute
)

// authority is a custom signer's CA, with an RSA, ECDSA or Ed25519 key.
type authority tls.Certificate

// loadCA returns a *reason.Outcome for a CA that cannot sign.
func (s *Service) loadCA(ctx context.Context, key client.ObjectKey) (authority, error) {
	secret, err := control.Find[corev1.Secret](ctx, s.hub.Live, key.Namespace, key.Name)
	if err != nil {
		return authority{}, fmt.Errorf("read the CA %s: %w", key, err)
	}
	if secret == nil {
		return authority{}, failed("Secret %s, the CA of a custom signer, does not exist on the hub: create it", key)
	}
	return parseCA(key, secret.Data, s.hub.Clock.Now())
}

func parseCA(key client.ObjectKey, data map[string][]byte, now time.Time) (authority, error) {
	pair, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
	switch {
	case err != nil:
		return authority{}, failed("Secret %s holds no matching tls.crt and tls.key: put the signer's CA in it", key)
	case !now.Before(pair.Leaf.NotAfter):
		return authority{}, failed("the CA in Secret %s expired at %s: replace it", key, pair.Leaf.NotAfter.UTC().Format(time.RFC3339))
	}
	return authority(pair), nil
}

func (ca authority) sign(request *x509.CertificateRequest, askedSeconds *int32, now time.Time) ([]byte, error) {
	lifetime := min(ocm.AddOnCredentialLifetime, ca.Leaf.NotAfter.Sub(now))
	if askedSeconds != nil {
		lifetime = min(lifetime, time.Duration(*askedSeconds)*time.Second)
	}
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: request.Subject, DNSNames: request.DNSNames,
		NotBefore: now.Add(-backdating), NotAfter: now.Add(lifetime),
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageKeyEncipherment,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth},
		BasicConstraintsValid: true,
	}, ca.Leaf, request.PublicKey, ca.PrivateKey)
	if err != nil {
		return nil, fmt.Errorf("sign the certificate: %w", err)
	}
	return cert.EncodeCertificates(&x509.Certificate{Raw: der})
}
