package join

import (
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
)

// Usages are what a client certificate is requested for.
func Usages() []certificatesv1.KeyUsage {
	return []certificatesv1.KeyUsage{certificatesv1.UsageDigitalSignature, certificatesv1.UsageKeyEncipherment, certificatesv1.UsageClientAuth}
}

// ParseRequest decodes a request for a client certificate, and checks its signature and usages.
func ParseRequest(csr *certificatesv1.CertificateSigningRequest) (*x509.CertificateRequest, error) {
	block, _ := pem.Decode(csr.Spec.Request)
	if block == nil || block.Type != "CERTIFICATE REQUEST" {
		return nil, errors.New("it holds no PEM certificate request")
	}
	request, err := x509.ParseCertificateRequest(block.Bytes)
	if err != nil {
		return nil, fmt.Errorf("it cannot be parsed: %w", err)
	}
	if err := request.CheckSignature(); err != nil {
		return nil, fmt.Errorf("its signature is wrong: %w", err)
	}
	for _, usage := range csr.Spec.Usages {
		if !slices.Contains(Usages(), usage) {
			return nil, fmt.Errorf("it asks for the usage %q", usage)
		}
	}
	if !slices.Contains(csr.Spec.Usages, certificatesv1.UsageClientAuth) {
		return nil, errors.New(`it lacks the usage "client auth"`)
	}
	// Signers copy a subject whole, and some attributes, such as a UID, mean something to Kubernetes.
	plain := len(request.Subject.Organization) + len(request.Subject.OrganizationalUnit) + 1
	if len(request.Subject.Names) != plain || request.Subject.CommonName == "" {
		return nil, errors.New("its subject holds more than one common name, groups and units")
	}
	return request, nil
}

func hasAlternativeNames(request *x509.CertificateRequest) bool {
	subjectAltName := asn1.ObjectIdentifier{2, 5, 29, 17}
	for _, extension := range request.Extensions {
		if extension.Id.Equal(subjectAltName) {
			return true
		}
	}
	return false
}

// State is how far a certificate request has come.
type State int

// The states of a request.
const (
	Pending State = iota
	Approved
	Issued
	Refused
)

// StateOf reads a request's state, and the condition that put it there unless it is pending.
func StateOf(csr *certificatesv1.CertificateSigningRequest) (State, certificatesv1.CertificateSigningRequestCondition) {
	state := Pending
	cause := certificatesv1.CertificateSigningRequestCondition{}
	for _, c := range csr.Status.Conditions {
		switch {
		case c.Status != corev1.ConditionTrue:
		case c.Type == certificatesv1.CertificateDenied || c.Type == certificatesv1.CertificateFailed:
			return Refused, c
		case c.Type == certificatesv1.CertificateApproved:
			state = Approved
			cause = c
		}
	}
	if state == Approved && len(csr.Status.Certificate) > 0 {
		state = Issued
	}
	return state, cause
}

// SigningPatience is far longer than a signer that exists takes.
const SigningPatience = 10 * time.Second

// ReasonNotIssued is the condition reason that goes with NotIssued.
const ReasonNotIssued = "ApprovedNotIssued"

// NotIssued explains a request that was approved and then left unsigned.
func NotIssued(csr *certificatesv1.CertificateSigningRequest) string {
	return fmt.Sprintf(
		"request %s is approved but not issued: nothing on the hub signs for %s; start kube-controller-manager with --cluster-signing-cert-file and --cluster-signing-key-file",
		csr.Name,
		csr.Spec.SignerName,
	)
}
