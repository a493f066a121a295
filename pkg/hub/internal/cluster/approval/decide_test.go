package approval

import (
	"crypto/ed25519"
	"crypto/x509/pkix"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

var now = time.Now()

func byToken(agent string, autoAccept bool) candidate {
	keyPEM, _ := keyutil.MakeEllipticPrivateKeyPEM()
	key, _ := keyutil.ParsePrivateKeyPEM(keyPEM)
	request, _ := cert.MakeCSR(key, &pkix.Name{CommonName: ocm.Agent{Cluster: "c", Name: agent}.User(), Organization: []string{ocm.ClusterGroup("c")}}, nil, nil)
	return candidate{token: &join.Token{AutoAccept: autoAccept}, csr: &csr{
		ObjectMeta: metav1.ObjectMeta{UID: types.UID("request-" + agent), Labels: map[string]string{clusterv1.ClusterNameLabelKey: "c"}},
		Spec: certificatesv1.CertificateSigningRequestSpec{
			Request: request, SignerName: certificatesv1.KubeAPIServerClientSignerName, Usages: join.Usages(),
			Username: "system:serviceaccount:" + ocm.TokenNamespace + ":" + ocm.BootstrapAccount,
		},
	}}
}

func renewal(agent string) candidate {
	c := byToken(agent, false)
	c.token, c.csr.Spec.Username = nil, ocm.Agent{Cluster: "c", Name: agent}.User()
	return c
}

func approved(c candidate, ago time.Duration) candidate {
	c.csr.Status.Conditions = []certificatesv1.CertificateSigningRequestCondition{
		{Type: certificatesv1.CertificateApproved, Status: "True", LastUpdateTime: metav1.NewTime(now.Add(-ago))},
	}
	return c
}

func cluster(accepted bool, annotations ...string) *clusterv1.ManagedCluster {
	c := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: "c", CreationTimestamp: metav1.NewTime(now.Add(-time.Hour))}}
	c.Spec.HubAcceptsClient = accepted
	for pair := range slices.Chunk(annotations, 2) {
		metav1.SetMetaDataAnnotation(&c.ObjectMeta, pair[0], pair[1])
	}
	return c
}

func (p plan) String() string {
	var steps []string
	if p.admit != nil {
		steps = append(steps, fmt.Sprintf("admit %s accept=%t", p.admit.agent.Name, p.admit.accept))
	}
	for _, request := range p.approve {
		steps = append(steps, "approve "+string(request.UID))
	}
	for _, refused := range p.deny {
		steps = append(steps, "deny "+string(refused.csr.UID))
	}
	for _, c := range p.conditions {
		steps = append(steps, c.Reason)
	}
	return strings.Join(steps, ", ")
}

func TestDecide(t *testing.T) {
	agent := state.Agent.Name
	named := state.AdmittedRequest.Name
	joinedElsewhere := cluster(true)
	joinedElsewhere.Status.Conditions = []metav1.Condition{condition.True(clusterv1.ManagedClusterConditionJoined, "", "")}
	revoked := byToken("a", true)
	revoked.token = nil
	_, key, _ := ed25519.GenerateKey(nil)
	own := join.AgentName(key)
	returning := byToken(own, false)
	join.Prove(returning.csr, key)
	detaching := cluster(true, agent, own)
	detaching.DeletionTimestamp = &metav1.Time{Time: now}
	for _, tc := range []struct {
		name    string
		cluster *clusterv1.ManagedCluster
		request candidate
		want    string
	}{
		{"a request waits for its cluster", nil, byToken("a", true), ""},
		{"a plain token waits for a person", cluster(false), byToken("a", false), "AwaitingAcceptance"},
		{"hubAcceptsClient alone approves nothing", cluster(true), byToken("a", false), "AwaitingAcceptance"},
		{"the request that accept named is approved", cluster(true, agent, "a", named, "request-a"), byToken("a", false), "approve request-a"},
		{"an auto-accept token admits its agent first", cluster(false), byToken("a", true), "admit a accept=true"},
		{"but not into a denied cluster", cluster(false, state.Denied.Name, "now"), byToken("a", true), "AwaitingAcceptance"},
		{"nor into one that was accepted and unaccepted", cluster(false, ocm.AutoAcceptedOn, "once"), byToken("a", true), "AwaitingAcceptance"},
		{"nor into a joined one", cluster(true, agent, "a"), byToken("b", true), "NameInUse"},
		{"nor by copying its agent's name", cluster(true, agent, "a"), byToken("a", true), "NameInUse"},
		{"nor into one that joined under another hub program", joinedElsewhere, byToken("b", true), "NameInUse"},
		{"a renewal is approved", cluster(true, agent, "a"), renewal("a"), "approve request-a"},
		{"but not while denied", cluster(false, agent, "a"), renewal("a"), ""},
		{"nor for a replaced agent", cluster(true, agent, "b"), renewal("a"), "NameInUse"},
		{"an agent whose certificate ran out may come back to finish a detach", detaching, returning, "approve request-" + own},
		{"but no other may", detaching, byToken(own, true), ""},
		{"a revoked token's request is denied", cluster(false), revoked, "deny request-a, NoRequest"},
		{"approval by hand puts the agent on record", cluster(false), approved(byToken("a", false), 0), "admit a accept=false"},
		{"unless it was for an earlier cluster", cluster(false), approved(byToken("a", false), 2*time.Hour), "NoRequest"},
		{"a signer gets a moment", cluster(true, agent, "a"), approved(byToken("a", false), time.Second), ""},
		{"and is then missed", cluster(true, agent, "a"), approved(byToken("a", false), time.Minute), join.ReasonNotIssued},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := decide(tc.cluster, []candidate{tc.request}, now).String(); got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}
