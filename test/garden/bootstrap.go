package garden

import (
	"context"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
)

const (
	kubeconfigKey = "kubeconfig"
	approvalLimit = 15 * time.Minute
)

var seedUsages = []certificatesv1.KeyUsage{certificatesv1.UsageDigitalSignature, certificatesv1.UsageKeyEncipherment, certificatesv1.UsageClientAuth}

// identity is a gardenlet's standing in the garden.
type identity struct {
	seed        string
	certificate *x509.Certificate
	garden      client.Client
}

func (p *process) authenticate(ctx context.Context) error {
	kubeconfig, err := p.kubeconfig(ctx)
	if err != nil {
		return err
	}
	config, garden, err := dial(kubeconfig)
	if err != nil {
		return err
	}
	if p.config.GardenClientConnection.KubeconfigSecret != nil {
		// From here on it trusts only the CA that the garden publishes.
		var root corev1.ConfigMap
		if err := garden.Get(ctx, client.ObjectKey{Namespace: "gardener-system-public", Name: "kube-root-ca.crt"}, &root); err != nil {
			return err
		}
		config.CAData = []byte(root.Data["ca.crt"])
		if garden, err = connect(config); err != nil {
			return err
		}
	}
	chain, err := cert.ParseCertsPEM(config.CertData)
	if err != nil {
		return fmt.Errorf("the kubeconfig needs an inline client certificate: %w", err)
	}
	if _, expired := p.expired.Load(chain[0].SerialNumber.String()); expired {
		return errors.New("the client certificate has expired")
	}
	p.self = &identity{seed: p.config.SeedConfig.Name, certificate: chain[0], garden: garden}
	return nil
}

// kubeconfig prefers a stored one, expired or not, to a bootstrap, and that to a mounted file.
func (p *process) kubeconfig(ctx context.Context) ([]byte, error) {
	connection := p.config.GardenClientConnection
	if connection.KubeconfigSecret != nil {
		if stored, err := p.readKubeconfig(ctx, connection.KubeconfigSecret); err != nil || len(stored) > 0 {
			return stored, err
		}
		if connection.BootstrapKubeconfig != nil {
			return p.bootstrap(ctx, connection.BootstrapKubeconfig, connection.KubeconfigSecret)
		}
	}
	if mounted := p.files[connection.Kubeconfig]; len(mounted) > 0 {
		return mounted, nil
	}
	return nil, errors.New("there is no stored kubeconfig, no mounted one and no bootstrapKubeconfig")
}

func secretAt(ref *corev1.SecretReference) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: ref.Namespace, Name: ref.Name}}
}

func (p *process) readKubeconfig(ctx context.Context, ref *corev1.SecretReference) ([]byte, error) {
	secret := secretAt(ref)
	err := p.target.Get(ctx, client.ObjectKeyFromObject(secret), secret)
	return secret.Data[kubeconfigKey], client.IgnoreNotFound(err)
}

// dial keeps a test that delivers a made-up address from reaching out to it.
func dial(kubeconfig []byte) (*rest.Config, client.Client, error) {
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err != nil {
		return nil, nil, err
	}
	if server, err := url.Parse(config.Host); err != nil || server.Hostname() != "localhost" && !net.ParseIP(server.Hostname()).IsLoopback() {
		return nil, nil, fmt.Errorf("the garden at %s is not in the lab", config.Host)
	}
	garden, err := connect(config)
	return config, garden, err
}

func (p *process) bootstrap(ctx context.Context, from, to *corev1.SecretReference) ([]byte, error) {
	delivered, err := p.readKubeconfig(ctx, from)
	if err != nil {
		return nil, err
	}
	if len(delivered) == 0 {
		return nil, fmt.Errorf("there is no bootstrap kubeconfig in the Secret %s/%s", from.Namespace, from.Name)
	}
	config, garden, err := dial(delivered)
	if err != nil {
		return nil, err
	}
	user, err := p.requestCertificate(ctx, garden)
	if err != nil {
		return nil, fmt.Errorf("request a certificate: %w", err)
	}
	// The stored kubeconfig loses any tls-server-name and proxy, as the real one's does.
	kubeconfig, err := hublink.Endpoint{Name: "gardenlet", Server: config.Host, CA: config.CAData}.Kubeconfig(user)
	if err != nil {
		return nil, err
	}
	stored := secretAt(to)
	if _, err := controllerutil.CreateOrUpdate(ctx, p.target, stored, func() error {
		stored.Data = map[string][]byte{kubeconfigKey: kubeconfig}
		return nil
	}); err != nil {
		return nil, err
	}
	p.bootstraps.Add(1)
	return kubeconfig, client.IgnoreNotFound(p.target.Delete(ctx, secretAt(from)))
}

func (p *process) requestCertificate(ctx context.Context, garden client.Client) (user clientcmdapi.AuthInfo, err error) {
	if user.ClientKeyData, err = keyutil.MakeEllipticPrivateKeyPEM(); err != nil {
		return user, err
	}
	key, err := keyutil.ParsePrivateKeyPEM(user.ClientKeyData)
	if err != nil {
		return user, err
	}
	subject := &pkix.Name{CommonName: constants.SeedUserNamePrefix + p.config.SeedConfig.Name, Organization: []string{constants.SeedsGroup}}
	encoded, err := cert.MakeCSR(key, subject, nil, nil)
	if err != nil {
		return user, err
	}
	request := &certificatesv1.CertificateSigningRequest{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("seed-csr-%.16x", sha256.Sum256(encoded))},
		Spec:       certificatesv1.CertificateSigningRequestSpec{Request: encoded, SignerName: certificatesv1.KubeAPIServerClientSignerName, Usages: seedUsages},
	}
	if validity := p.config.GardenClientConnection.KubeconfigValidity.Validity; validity != nil {
		request.Spec.ExpirationSeconds = new(int32(validity.Seconds()))
	}
	if err := garden.Create(ctx, request); err != nil {
		return user, err
	}
	err = wait.PollUntilContextTimeout(ctx, pollEvery, approvalLimit, true, func(ctx context.Context) (bool, error) {
		err := garden.Get(ctx, client.ObjectKeyFromObject(request), request)
		for _, condition := range request.Status.Conditions {
			if condition.Type != certificatesv1.CertificateApproved {
				return false, fmt.Errorf("%s is %s: %s", request.Name, condition.Type, condition.Message)
			}
		}
		return len(request.Status.Certificate) > 0, err
	})
	user.ClientCertificateData = request.Status.Certificate
	p.requester = request.Spec.Username
	return user, err
}

// withdrawCredential deletes what the certificate was requested with. Gardener's seed authorizer allows
// that only for names derived from the Seed's. RBAC cannot say so, so the refusal is made here.
func (p *process) withdrawCredential(ctx context.Context) error {
	token := tokenID(p.self.seed)
	account := "gardenlet-bootstrap-" + p.self.seed
	remove := func(object client.Object, namespace, name string) error {
		object.SetNamespace(namespace)
		object.SetName(name)
		return client.IgnoreNotFound(p.self.garden.Delete(ctx, object))
	}
	switch {
	case p.requester == "system:bootstrap:"+token:
		return remove(&corev1.Secret{}, metav1.NamespaceSystem, "bootstrap-token-"+token)
	case p.requester == "system:serviceaccount:"+gardenNamespace+":"+account:
		return errors.Join(remove(&corev1.ServiceAccount{}, gardenNamespace, account),
			remove(&rbacv1.ClusterRoleBinding{}, "", "gardener.cloud:system:seed-bootstrapper:"+gardenNamespace+":"+account))
	case strings.HasPrefix(p.requester, "system:bootstrap:"), strings.HasPrefix(p.requester, "system:serviceaccount:"):
		return fmt.Errorf("the Seed %s may not delete %s, only the token %s or the ServiceAccount %s/%s", p.self.seed, p.requester, token, gardenNamespace, account)
	}
	return nil
}

func tokenID(seed string) string {
	return fmt.Sprintf("%.3x", sha256.Sum256([]byte(gardenNamespace+"--"+seed)))
}
