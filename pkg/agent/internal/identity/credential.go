// Package identity gets the agent its hub certificate and keeps it valid.
//
// Everything it must remember is in Secrets, the key of a pending request too,
// so any number of restarts make one request.
package identity

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/certificate"
)

// bootstrap is the content of the bootstrap Secret.
type bootstrap struct {
	hublink.Link
	joinID string
	// mark changes with the Secret's content and with every join.
	mark string
}

func readBootstrap(secret *corev1.Secret) (*bootstrap, error) {
	if secret == nil {
		return nil, fmt.Errorf("the Secret %s is missing", ocm.BootstrapSecret)
	}
	link, err := hublink.FromSecret(secret.Data)
	if err != nil {
		return nil, fmt.Errorf("the Secret %s is unusable: %w", ocm.BootstrapSecret, err)
	}
	joinID := state.JoinID.Of(secret)
	sum := sha256.Sum256(append([]byte(joinID), secret.Data[ocm.KubeconfigKey]...))
	return &bootstrap{Link: link, joinID: joinID, mark: fmt.Sprintf("%x", sum[:12])}, nil
}

// credential is the content of the credential Secret.
type credential struct {
	hublink.Link
	agent         ocm.Agent
	leaf          *x509.Certificate
	obtained      time.Time
	bootstrapMark string
}

func readCredential(secret *corev1.Secret, cluster string) (*credential, error) {
	if secret == nil {
		return nil, nil
	}
	link, err := hublink.FromSecret(secret.Data)
	if err != nil {
		return nil, fmt.Errorf("the Secret %s is unusable: %w", ocm.CredentialSecret, err)
	}
	pair, err := tls.X509KeyPair(link.Cert, link.Key)
	if err != nil {
		return nil, fmt.Errorf("the Secret %s holds no matching certificate and key", ocm.CredentialSecret)
	}
	agent, ok := ocm.ParseAgent(pair.Leaf.Subject.CommonName)
	if !ok || agent.Cluster != cluster {
		return nil, fmt.Errorf("the client certificate is not for cluster %q", cluster)
	}
	return &credential{
		Link: link, agent: agent, leaf: pair.Leaf,
		obtained:      certificate.Obtained(secret),
		bootstrapMark: state.Bootstrap.Of(secret),
	}, nil
}

func (c credential) secret() (*corev1.Secret, error) {
	kubeconfig, err := c.Kubeconfig(clientcmdapi.AuthInfo{ClientCertificate: corev1.TLSCertKey, ClientKey: corev1.TLSPrivateKeyKey})
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: ocm.CredentialSecret, Annotations: map[string]string{state.Bootstrap.Name: c.bootstrapMark}},
		Data: map[string][]byte{
			ocm.KubeconfigKey:       kubeconfig,
			corev1.TLSCertKey:       c.Cert,
			corev1.TLSPrivateKeyKey: c.Key,
			ocm.ClusterNameKey:      []byte(c.agent.Cluster),
			ocm.AgentNameKey:        []byte(c.agent.Name),
		},
	}
	state.Obtained.Write(secret, c.obtained)
	return secret, err
}

func (c credential) renewAt() time.Time {
	return certificate.RenewAt(c.leaf, c.obtained)
}

type step int

const (
	// stepKeep uses the certificate as it is.
	stepKeep step = iota
	// stepRenew asks for a new certificate with the current one.
	stepRenew
	// stepVerify tries the certificate on the hub that the bootstrap Secret names, or that rejected it.
	stepVerify
	// stepBootstrap asks for a certificate with the bootstrap credential.
	stepBootstrap
)

// nextStep takes nil for a Secret that is missing or unusable.
func nextStep(current *credential, boot *bootstrap, doubted bool, now time.Time) step {
	switch {
	case current == nil || !now.Before(current.leaf.NotAfter):
		return stepBootstrap
	case doubted || boot != nil && boot.mark != current.bootstrapMark:
		return stepVerify
	case !now.Before(current.renewAt()):
		return stepRenew
	}
	return stepKeep
}
