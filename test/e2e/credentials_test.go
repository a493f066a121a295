package e2e

import (
	"cmp"
	"context"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"testing"

	certificatesv1 "k8s.io/api/certificates/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	. "github.com/espalier-fleet/espalier/test/harness"
)

type token struct {
	ID, Token string
}

func newToken(t *testing.T, hub Cluster, args ...string) (created token) {
	t.Helper()
	Must(t, json.Unmarshal([]byte(hub.Espalier(append([]string{"token", "create", "-o", "json"}, args...)...)), &created))
	return created
}

func (k token) on(hub Cluster) Cluster {
	config := rest.AnonymousClientConfig(hub.Config)
	config.BearerToken = k.Token
	return hub.As(config)
}

func withCertificate(hub Cluster, certificate, key []byte) Cluster {
	config := rest.AnonymousClientConfig(hub.Config)
	config.CertData = certificate
	config.KeyData = key
	return hub.As(config)
}

func decoded(t *testing.T, text string) []byte {
	t.Helper()
	data, err := base64.StdEncoding.DecodeString(text)
	Must(t, err)
	return data
}

// create differs from applying in needing no right to patch.
func create(on Cluster, document string, options ...client.CreateOption) error {
	objects, err := manifest.DecodeAll([]byte(document))
	if err != nil {
		return err
	}
	return on.API.Create(context.Background(), objects[0], options...)
}

func managedCluster(name, spec string) string {
	return fmt.Sprintf(
		`{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: %s}, spec: {%s}}`,
		name,
		cmp.Or(spec, "hubAcceptsClient: false"),
	)
}

func createCluster(on Cluster, name string) error {
	return create(on, managedCluster(name, ""))
}

func agentSubject(cluster, agent string) pkix.Name {
	group := "system:open-cluster-management:" + cluster
	return pkix.Name{CommonName: group + ":" + agent, Organization: []string{group, "system:open-cluster-management:managed-clusters"}}
}

func newRequest(t *testing.T, cluster string, subject pkix.Name, dnsNames ...string) (*certificatesv1.CertificateSigningRequest, []byte) {
	t.Helper()
	keyPEM, err := keyutil.MakeEllipticPrivateKeyPEM()
	Must(t, err)
	key, err := keyutil.ParsePrivateKeyPEM(keyPEM)
	Must(t, err)
	request, err := cert.MakeCSR(key, &subject, dnsNames, nil)
	Must(t, err)
	return &certificatesv1.CertificateSigningRequest{
		ObjectMeta: metav1.ObjectMeta{GenerateName: cluster + "-", Labels: map[string]string{"open-cluster-management.io/cluster-name": cluster}},
		Spec: certificatesv1.CertificateSigningRequestSpec{
			Request: request, SignerName: certificatesv1.KubeAPIServerClientSignerName,
			Usages: []certificatesv1.KeyUsage{certificatesv1.UsageDigitalSignature, certificatesv1.UsageKeyEncipherment, certificatesv1.UsageClientAuth},
		},
	}, keyPEM
}

func submitRequest(t *testing.T, on Cluster, cluster string, subject pkix.Name) (name string, key []byte) {
	t.Helper()
	csr, key := newRequest(t, cluster, subject)
	Must(t, on.API.Create(t.Context(), csr))
	return "certificatesigningrequests/" + csr.Name, key
}

// joinByHand joins a cluster that has no agent process, and returns the hub as its agent would see it.
func joinByHand(t *testing.T, hub Cluster, cluster, agent string) Cluster {
	t.Helper()
	holder := newToken(t, hub, "--cluster", cluster, "--auto-accept").on(hub)
	Must(t, createCluster(holder, cluster))
	request, key := submitRequest(t, holder, cluster, agentSubject(cluster, agent))
	hub.Await(hub.Condition("managedclusters/"+cluster, "AgentAdmitted=True"), hub.Condition("managedclusters/"+cluster, "HubAcceptedManagedCluster=True"))
	asAgent := withCertificate(hub, decoded(t, hub.Field(request, ".status.certificate")), key)
	hub.Await(asAgent.Exists("managedclusters/"+cluster), asAgent.Exists("leases/"+cluster+"/managed-cluster-lease"))
	return asAgent
}
