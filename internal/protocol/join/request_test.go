package join

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"net"
	"strings"
	"testing"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

type csr = certificatesv1.CertificateSigningRequest

// draft is a sound request by a token, for a case to spoil.
type draft struct {
	x509.CertificateRequest
	csr
	token *Token
}

func newDraft(agent string) *draft {
	token := &Token{ID: "t", UID: "uid", Expires: time.Now().Add(time.Hour)}
	return &draft{
		CertificateRequest: x509.CertificateRequest{Subject: pkix.Name{
			CommonName:   ocm.Agent{Cluster: "prod", Name: agent}.User(),
			Organization: []string{ocm.ClusterGroup("prod"), ocm.AllClustersGroup},
		}},
		csr: csr{
			ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{clusterv1.ClusterNameLabelKey: "prod"}},
			Spec: certificatesv1.CertificateSigningRequestSpec{
				SignerName: certificatesv1.KubeAPIServerClientSignerName,
				Usages:     Usages(),
				Username:   "system:serviceaccount:" + ocm.TokenNamespace + ":" + token.AccountName(),
				UID:        "uid",
			},
		},
		token: token,
	}
}

func (d *draft) sign(t testing.TB) *csr {
	t.Helper()
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	der, err := x509.CreateCertificateRequest(rand.Reader, &d.CertificateRequest, key)
	if err != nil {
		t.Fatal(err)
	}
	if d.Signature != nil {
		der[len(der)-1] ^= 1
	}
	d.Spec.Request = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: der})
	return &d.csr
}

func TestCheck(t *testing.T) {
	for name, tc := range map[string]struct {
		spoil func(*draft)
		want  string
	}{
		"a sound request passes":              {func(*draft) {}, ""},
		"the group of all agents is optional": {func(d *draft) { d.Subject.Organization = d.Subject.Organization[:1] }, ""},
		"an agent renews its own":             {func(d *draft) { d.Spec.Username = d.Subject.CommonName }, ""},
		"a token bound to this name passes":   {func(d *draft) { d.token.Cluster = "prod" }, ""},
		"another signer":                      {func(d *draft) { d.Spec.SignerName = "example.com/other" }, "signer"},
		"a name that only starts alike":       {func(d *draft) { d.Subject.CommonName = ocm.ClusterGroup("prod2") + ":a" }, "common name"},
		"a common name with a further part":   {func(d *draft) { d.Subject.CommonName += ":b" }, "common name"},
		"a further group":                     {func(d *draft) { d.Subject.Organization = append(d.Subject.Organization, "system:masters") }, "for no other"},
		"no group of its own":                 {func(d *draft) { d.Subject.Organization = d.Subject.Organization[1:] }, "must ask for the group"},
		"a further subject attribute": {func(d *draft) {
			d.Subject.ExtraNames = []pkix.AttributeTypeAndValue{{Type: asn1.ObjectIdentifier{1, 3, 6, 1, 4, 1, 57683, 2}, Value: "uid"}}
		}, "subject holds more"},
		"server use":                        {func(d *draft) { d.Spec.Usages = append(d.Spec.Usages, certificatesv1.UsageServerAuth) }, "usage"},
		"no client use":                     {func(d *draft) { d.Spec.Usages = d.Spec.Usages[:1] }, "lacks the usage"},
		"a DNS name":                        {func(d *draft) { d.DNSNames = []string{"example.com"} }, "alternative names"},
		"an IP address":                     {func(d *draft) { d.IPAddresses = []net.IP{net.IPv6loopback} }, "alternative names"},
		"a wrong signature":                 {func(d *draft) { d.Signature = []byte{0} }, "signature"},
		"a reserved name":                   {func(d *draft) { d.Labels[clusterv1.ClusterNameLabelKey] = "managed-clusters" }, "reserved"},
		"another agent as requester":        {func(d *draft) { d.Spec.Username = ocm.ClusterGroup("prod") + ":other" }, "only its own"},
		"a token for another cluster":       {func(d *draft) { d.token.Cluster = "test" }, `"test" only`},
		"an expired token":                  {func(d *draft) { d.token.Expires = time.Now() }, "expired"},
		"a revoked token":                   {func(d *draft) { d.token = nil }, "revoked"},
		"an account made anew":              {func(d *draft) { d.token.UID = "newer" }, "revoked"},
		"another user":                      {func(d *draft) { d.Spec.Username = "someone" }, ErrUnknownRequester.Error()},
		"a bootstrap token of another kind": {func(d *draft) { d.Spec.Username = "system:bootstrap:node" }, ErrUnknownRequester.Error()},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDraft("a")
			tc.spoil(d)
			_, err := Check(d.sign(t), d.token, time.Now())
			if tc.want == "" && err != nil || tc.want != "" && (err == nil || !strings.Contains(err.Error(), tc.want)) {
				t.Errorf("Check gave %v, want %q", err, tc.want)
			}
		})
	}
}

func TestOnlyTheHolderOfTheIdentityKeyContinuesACluster(t *testing.T) {
	_, key, _ := ed25519.GenerateKey(nil)
	_, otherKey, _ := ed25519.GenerateKey(nil)
	cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{state.Agent.Name: AgentName(key)}}}
	seen := newDraft(AgentName(key)).sign(t)
	Prove(seen, key)
	for name, tc := range map[string]struct {
		prove func(*csr)
		want  bool
	}{
		"its own key":                  {func(r *csr) { Prove(r, key) }, true},
		"only its name":                {func(*csr) {}, false},
		"another key":                  {func(r *csr) { Prove(r, otherKey) }, false},
		"the proof of another request": {func(r *csr) { r.Annotations = seen.Annotations }, false},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDraft(AgentName(key))
			tc.prove(d.sign(t))
			if request, err := Check(&d.csr, d.token, time.Now()); err != nil || request.Continues(cluster) != tc.want {
				t.Errorf("continues is %t (%v), want %t", request.Continues(cluster), err, tc.want)
			}
		})
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(newDraft("a").sign(f).Spec.Request, "", "prod")
	f.Fuzz(func(t *testing.T, request []byte, proof, cluster string) {
		d := newDraft("a")
		d.Spec.Request = request
		d.Annotations = map[string]string{state.AgentProof.Name: proof}
		d.Labels[clusterv1.ClusterNameLabelKey] = cluster
		if got, err := Check(&d.csr, d.token, time.Now()); err == nil && (got.Agent.Cluster != cluster || got.Proven) {
			t.Errorf("passed as %+v for cluster %q", got, cluster)
		}
	})
}
