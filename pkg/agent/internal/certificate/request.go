// Package certificate asks the hub for client certificates, and says when to renew them.
package certificate

import (
	"context"
	"crypto"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	certificatesclient "k8s.io/client-go/kubernetes/typed/certificates/v1"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"k8s.io/klog/v2"

	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// Request describes the certificate wanted for a key.
type Request struct {
	// NamePrefix starts the request's name; a hash of the rest of this struct ends it.
	NamePrefix string
	Labels     map[string]string
	Signer     string
	Subject    pkix.Name
	DNSNames   []string
	KeyPEM     []byte
	// Requester distinguishes the credentials that may ask, for the hub judges a request by who made it.
	Requester []byte
	// Finish, if set, may add to a new request.
	Finish func(*certificatesv1.CertificateSigningRequest)
}

// name follows from the request's content, so asking again never makes a second one.
func (r Request) name() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%s\n%s", r.KeyPEM, r.Requester, r.Signer, r.Subject))
	return fmt.Sprintf("%s%x", r.NamePrefix, sum[:8])
}

// Submit returns the request as the hub has it, creating it if need be.
func (r Request) Submit(ctx context.Context, api certificatesclient.CertificateSigningRequestInterface) (*certificatesv1.CertificateSigningRequest, error) {
	csr, err := api.Get(ctx, r.name(), metav1.GetOptions{})
	if !apierrors.IsNotFound(err) {
		return csr, err
	}
	return r.create(ctx, api)
}

func (r Request) create(ctx context.Context, api certificatesclient.CertificateSigningRequestInterface) (*certificatesv1.CertificateSigningRequest, error) {
	parsed, err := keyutil.ParsePrivateKeyPEM(r.KeyPEM)
	key, ok := parsed.(crypto.Signer)
	if err != nil || !ok {
		return nil, ErrKeyUnusable
	}
	request, err := cert.MakeCSR(key, &r.Subject, r.DNSNames, nil)
	if err != nil {
		return nil, err
	}
	csr := &certificatesv1.CertificateSigningRequest{
		ObjectMeta: metav1.ObjectMeta{Name: r.name(), Labels: r.Labels},
		Spec:       certificatesv1.CertificateSigningRequestSpec{Request: request, SignerName: r.Signer, Usages: join.Usages()},
	}
	if r.Finish != nil {
		r.Finish(csr)
	}
	return api.Create(ctx, csr, metav1.CreateOptions{})
}

// ErrKeyUnusable means that only a new key will get a certificate.
var ErrKeyUnusable = errors.New("the key of the pending request is of no more use")

// Collect returns the certificate of an issued request.
func (r Request) Collect(csr *certificatesv1.CertificateSigningRequest, now time.Time) (*x509.Certificate, error) {
	pair, err := tls.X509KeyPair(csr.Status.Certificate, r.KeyPEM)
	if err != nil || pair.Leaf.Subject.CommonName != r.Subject.CommonName {
		return nil, fmt.Errorf("request %s was issued for another key or name: %w", csr.Name, ErrKeyUnusable)
	}
	if !now.Before(pair.Leaf.NotAfter) {
		return nil, fmt.Errorf("the certificate of request %s has expired, or this cluster's clock is ahead: %w", csr.Name, ErrKeyUnusable)
	}
	return pair.Leaf, nil
}

// Obtained is when a Secret's credential arrived. If that is not noted or unreadable it is zero, which only brings the renewal forward.
func Obtained(secret *corev1.Secret) time.Time {
	at, err := state.Obtained.ReadOrZero(secret)
	if err != nil {
		klog.Background().Error(err, "Cannot tell a credential's age")
	}
	return at
}

// RenewAt is when 20 to 25 percent of a certificate's life are left. Its serial
// number picks the share, which spreads a fleet's renewals and survives
// restarts. Life counts from when it was obtained, because signers backdate.
func RenewAt(leaf *x509.Certificate, obtained time.Time) time.Time {
	start := leaf.NotBefore
	if obtained.After(start) {
		start = obtained
	}
	share := 0.20 + 0.05*float64(sha256.Sum256(leaf.SerialNumber.Bytes())[0])/255
	return leaf.NotAfter.Add(-time.Duration(share * float64(leaf.NotAfter.Sub(start))))
}
