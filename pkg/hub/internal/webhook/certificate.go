package webhook

import (
	"crypto/x509"
	"fmt"
	"maps"
	"time"

	"github.com/openshift/library-go/pkg/crypto"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

const (
	caLifetime      = 10 * 365 * 24 * time.Hour
	servingLifetime = 365 * 24 * time.Hour

	caCertKey = "ca.crt"
	caKeyKey  = "ca.key"
	// bundleKey holds the current CA and those before it, so that a replica
	// that still serves an older certificate is trusted too.
	bundleKey = "ca-bundle.crt"
)

// renew returns the Secret's data with whatever is missing, worn or for another host replaced.
func renew(stored map[string][]byte, host string, now time.Time) (map[string][]byte, error) {
	data := map[string][]byte{}
	maps.Copy(data, stored)

	ca, err := crypto.GetCAFromBytes(data[caCertKey], data[caKeyKey])
	if err != nil || worn(ca.Config.Certs[0], now) {
		config, err := crypto.MakeSelfSignedCAConfigForDuration(fmt.Sprintf("espalier-hub-webhook@%d", now.Unix()), caLifetime)
		if err != nil {
			return nil, fmt.Errorf("make a CA: %w", err)
		}
		ca = &crypto.CA{Config: config, SerialGenerator: &crypto.RandomSerialGenerator{}}
		if data[caCertKey], data[caKeyKey], err = config.GetPEMBytes(); err != nil {
			return nil, err
		}
	}

	bundle := []*x509.Certificate{ca.Config.Certs[0]}
	earlier, _ := crypto.CertsFromPEM(data[bundleKey])
	for _, certificate := range earlier {
		if now.Before(certificate.NotAfter) && !certificate.Equal(bundle[0]) {
			bundle = append(bundle, certificate)
		}
	}
	if data[bundleKey], err = crypto.EncodeCertificates(bundle...); err != nil {
		return nil, err
	}

	// Earlier hosts stay, or replicas that were given different ones would replace the certificate in turn.
	hosts := sets.New(host)
	if serving, err := crypto.GetTLSCertificateConfigFromBytes(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey]); err == nil {
		leaf := serving.Certs[0]
		if !worn(leaf, now) && leaf.VerifyHostname(host) == nil && leaf.CheckSignatureFrom(bundle[0]) == nil {
			return data, nil
		}
		hosts.Insert(leaf.DNSNames...)
	}
	serving, err := ca.MakeServerCertForDuration(hosts, servingLifetime)
	if err != nil {
		return nil, fmt.Errorf("make a serving certificate: %w", err)
	}
	data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey], err = serving.GetPEMBytes()
	return data, err
}

// worn is true in the last fifth of a certificate's life.
func worn(certificate *x509.Certificate, now time.Time) bool {
	return certificate.NotAfter.Sub(now) < certificate.NotAfter.Sub(certificate.NotBefore)/5
}
