package e2e

import (
	"crypto/x509/pkix"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func joinArgs(t *testing.T, hub Cluster, tokenArgs ...string) []string {
	t.Helper()
	args, err := hub.JoinArgs(t.Context(), tokenArgs...)
	Must(t, err)
	return args
}

// with returns args with a flag's value replaced, or without the flag for an empty value.
func with(args []string, flag, value string) []string {
	args = slices.Clone(args)
	if at := slices.Index(args, flag); at >= 0 {
		args = slices.Delete(args, at, at+2)
	}
	if value == "" {
		return args
	}
	return append(args, flag, value)
}

func requestsOf(hub Cluster, cluster string) int {
	return len(hub.List("certificatesigningrequests", client.MatchingLabels{"open-cluster-management.io/cluster-name": cluster}))
}

func writeTemp(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.pem")
	Must(t, os.WriteFile(path, data, 0o600))
	return path
}

func TestJoinChecksTheHubBeforeItCreatesAnything(t *testing.T) {
	hub, _ := Shared(t)
	edge := NewSpoke(t, "picky")
	good := joinArgs(t, hub)
	good = append(good, "--cluster-name", "picky")
	closed, err := lab.FreeAddress(t.Context())
	Must(t, err)
	var sawToken atomic.Bool
	website := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sawToken.CompareAndSwap(false, r.Header.Get("Authorization") != "")
		_, _ = w.Write([]byte("<html>welcome</html>"))
	}))
	defer website.Close()
	plain := httptest.NewServer(http.NotFoundHandler())
	defer plain.Close()
	plainAddress := strings.Replace(plain.URL, "http:", "https:", 1)
	websiteCA := writeTemp(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: website.Certificate().Raw}))
	noCA := with(good, "--hub-ca-data", "")
	hub.Apply(Namespace("payroll"))

	for _, tc := range []struct {
		name string
		args []string
		want []string
	}{
		{"a closed port is unreachable", with(good, "--hub-apiserver", "https://"+closed), []string{closed, "unreachable"}},
		{"a website is not Kubernetes", with(with(noCA, "--ca-file", websiteCA), "--hub-apiserver", website.URL), []string{website.URL, "not a Kubernetes API"}},
		{"plain HTTP is not Kubernetes", with(good, "--hub-apiserver", plainAddress), []string{plainAddress, "not a Kubernetes API"}},
		{"a private CA must be given", noCA, []string{hub.Config.Host, "untrusted certificate", "--ca-file"}},
		{"another CA is not trusted", with(noCA, "--ca-file", websiteCA), []string{"untrusted certificate"}},
		{"a wrong token is rejected", with(good, "--hub-token", "wrong"), []string{hub.Config.Host, "rejected the join token"}},
		{"an address without TLS is refused", with(good, "--hub-apiserver", plain.URL), []string{"https://HOST:PORT"}},
		{"a reserved name is refused", with(good, "--cluster-name", "work"), []string{"reserved"}},
		{"an invalid name is refused", with(good, "--cluster-name", "Edge_1"), []string{"lower-case"}},
		{"an unrelated namespace is not adopted", with(good, "--cluster-name", "payroll"), []string{`namespace "payroll" exists`}},
		{"a bound token admits only its cluster", with(joinArgs(t, hub, "--cluster", "other"), "--cluster-name", "picky"), []string{`for cluster "other" only`}},
		{"the user's own kubeconfig is not overwritten", with(good, "--process-kubeconfig", edge.Kubeconfig), []string{"was not written by espalier"}},
	} {
		t.Run(tc.name, func(t *testing.T) { edge.In(t).EspalierFails(tc.args, tc.want...) })
	}
	if sawToken.Load() {
		t.Error("the token was sent to a server that is not Kubernetes")
	}
	edge.Expect(edge.Gone("namespaces/open-cluster-management-agent"), hub.Gone("managedclusters/picky"))
	edge.EspalierFails([]string{"status"}, "is not a hub", "espalier init")
	edge.EspalierFails([]string{"token", "create"}, "is not a hub")

	// A CA file as Windows saves it.
	windowsCA := writeTemp(t, []byte("\ufeff"+strings.ReplaceAll(string(hub.Config.CAData), "\n", "\r\n")))
	edge.Espalier(with(noCA, "--ca-file", windowsCA)...)
}

func TestAcceptanceMakesNamespaceRightsAndLease(t *testing.T) {
	hub, edge := Shared(t)
	const cluster = "managedclusters/edge-1"
	hub.Expect(
		hub.Has("namespaces/edge-1", `.metadata.labels.open-cluster-management\.io/cluster-name`, "edge-1"),
		hub.Exists("rolebindings/edge-1/open-cluster-management:managedcluster:edge-1:work"),
		hub.Has("leases/edge-1/managed-cluster-lease", ".spec.holderIdentity", "managed-cluster-lease"),
		hub.Has(cluster, ".spec.leaseDurationSeconds", "10"),
		hub.Has(cluster, ".status.capacity.cpu", "4"),
		hub.Says(cluster, ".status.version.kubernetes", "v1."),
		hub.Condition(cluster, "ManagedClusterJoined=True"),
		edge.Exists("namespaces/open-cluster-management-agent-addon"),
		edge.Says(Credential, ".data", "kubeconfig", "tls.crt", "tls.key", "cluster-name", "agent-name"),
	)
	edge.Apply(`{apiVersion: cluster.open-cluster-management.io/v1alpha1, kind: ClusterClaim, metadata: {name: region}, spec: {value: north}}`)
	hub.Await(hub.Has(cluster, `.status.clusterClaims[?(@.name=="region")].value`, "north"), hub.Has(cluster, ".spec.taints", ""))
	hub.Espalier("accept", "edge-1", "--wait")
}

func TestRestartsMakeOneRequest(t *testing.T) {
	hub, _ := Shared(t)
	edge := NewSpoke(t, "restless")
	Must(t, edge.AskToJoin(t.Context(), joinArgs(t, hub, "--cluster", "restless")))
	hub.Await(hub.Condition("managedclusters/restless", "AgentAdmitted=False", "espalier accept restless"))
	restart := func(verb, resource string) {
		for range 100 {
			edge.Kill(lab.Espalier)
			audit := hub.Audit("agent-registration-bootstrap", AnyAgentUser+"restless")
			edge.Revive(lab.Espalier)
			// Well below the leader lease, which a restart must not wait out.
			Within(t, 12*time.Second, func() error {
				return Equal("the agent's return", slices.ContainsFunc(audit(), func(r Request) bool {
					return r.Verb == verb && r.ObjectRef.Resource == resource && strings.HasPrefix(r.ObjectRef.Name, "restless")
				}), true)
			})
		}
	}
	restart("get", "certificatesigningrequests")
	hub.Espalier("accept", "restless", "--wait")
	certificate := edge.Unchanged(Credential, ".data")
	restart("watch", "managedclusters")
	edge.Expect(certificate)
	Must(t, Equal("the number of requests", requestsOf(hub, "restless"), 1))
}

func TestNoTokenTakesOverAJoinedCluster(t *testing.T) {
	hub, first := SharedWithOwnSpoke(t, "contested")
	const cluster, greeting = "managedclusters/contested", "configmaps/default/greeting"
	hub.Apply(Work("contested", "greeting", "", ConfigMap("default", "greeting", "hello")))
	first.Await(first.Exists(greeting))
	agent := hub.Unchanged(cluster, `.metadata.annotations.fleet\.espalier\.dev/agent`)

	hub.EspalierFails([]string{"accept", "contested", "--replace", "--wait", "--timeout", "2s"}, "gave up waiting", "no other agent asks")
	Must(t, Mentions(hub.Espalier("accept", "contested", "--replace"), "keeps its agent"))

	second := NewSpoke(t, "newcomer")
	Must(t, second.AskToJoin(t.Context(), joinArgs(t, hub, "--cluster", "contested", "--auto-accept")))
	hub.Await(hub.Condition(cluster, "IdentityConflict=True", "--replace"), second.Has(AgentStatus, ".data.reason", "NameInUse"))
	Must(t, Mentions(hub.Espalier("status"), "asks for this cluster's name"))
	hub.EspalierFails([]string{"accept", "contested"}, "--replace")
	hub.Expect(agent, second.Gone(Credential), second.Gone(greeting), hub.Condition(cluster, Available+"=True"))

	hub.Espalier("accept", "contested", "--replace", "--wait")
	hub.Expect(second.Exists(Credential))
	hub.Await(second.Exists(greeting), first.Has(AgentStatus, ".data.reason", "AccessDenied"))
	hub.Expect(first.Exists(greeting))
	Must(t, Equal("the number of admissions in the hub's log", len(decisionsOn(logOf(t, hub), "contested", `decision="admitted"`)), 2))
}

func TestAutoAcceptTokenJoinsWithoutAPerson(t *testing.T) {
	hub, _ := Shared(t)
	edge := NewSpoke(t, "automatic")
	args := joinArgs(t, hub, "--cluster", "automatic", "--auto-accept")
	Must(t, edge.AskToJoin(t.Context(), args))
	edge.Espalier(append(args, "--wait")...)
	hub.Expect(hub.Condition("managedclusters/automatic", Available+"=True"))
	edge.EspalierFails(append(joinArgs(t, hub), "--cluster-name", "renamed"), `has joined as "automatic"`)
}

func TestApprovedButNotIssuedIsNamed(t *testing.T) {
	t.Parallel()
	clusters := NewLab(t, lab.Options{}).Add(lab.Names(1)...)
	hub := clusters[0]
	edge := clusters[1]
	Must(t, hub.InstallHub(t.Context()))
	hub.Kill(lab.ControllerManager)
	Must(t, edge.AskToJoin(t.Context(), joinArgs(t, hub, "--cluster", "edge-1")))

	const signer = "kubernetes.io/kube-apiserver-client"
	hub.EspalierFails([]string{"accept", "edge-1", "--wait"}, "approved but not issued", signer)
	Must(t, Mentions(hub.Espalier("status"), "Joining", "approved but not issued", signer))
	edge.Await(edge.Says(AgentStatus, ".data.message", "approved but not issued"))

	hub.Revive(lab.ControllerManager)
	hub.Await(hub.Condition("managedclusters/edge-1", Available+"=True"), hub.Condition("managedclusters/edge-1", "AgentAdmitted=True"))
}

func TestUnsoundRequestsAreDenied(t *testing.T) {
	hub, _ := Shared(t)
	token := newToken(t, hub, "--cluster", "strict", "--auto-accept")
	Must(t, createCluster(token.on(hub), "strict"))
	const group = "system:open-cluster-management:strict"
	for name, tc := range map[string]struct {
		cluster string
		subject pkix.Name
		want    string
	}{
		"a further group":   {"strict", pkix.Name{CommonName: group + ":a", Organization: []string{group, "auditors"}}, "for no other"},
		"another's subject": {"strict", agentSubject("edge-1", "a"), "common name"},
		"another's label":   {"elsewhere", agentSubject("elsewhere", "a"), `for cluster "strict" only`},
	} {
		t.Run(name, func(t *testing.T) {
			request, _ := submitRequest(t, token.on(hub), tc.cluster, tc.subject)
			hub.In(t).Await(hub.Condition(request, "Denied=True", tc.want))
		})
	}
	hub.Expect(hub.Has("managedclusters/strict", ".spec.hubAcceptsClient", "false"))
}

func TestAcceptMakesThePersonChooseBetweenAgents(t *testing.T) {
	hub, _ := Shared(t)
	hub.EspalierFails([]string{"accept", "twins"}, "no cluster has asked")
	token := newToken(t, hub).on(hub)
	Must(t, createCluster(token, "twins"))
	left, _ := submitRequest(t, token, "twins", agentSubject("twins", "left"))
	right, _ := submitRequest(t, token, "twins", agentSubject("twins", "right"))
	hub.EspalierFails([]string{"accept", "twins"}, "left, right", "--agent")
	hub.Espalier("accept", "twins", "--agent", "right")
	hub.Await(hub.Condition(right, "Approved=True"), hub.Condition("managedclusters/twins", "IdentityConflict=True", "left"))
	hub.Expect(hub.Has(left, ".status.conditions", ""))
}

func TestTokensExpireAndCanBeRevoked(t *testing.T) {
	hub, _ := Shared(t)
	revoked := newToken(t, hub, "--cluster", "late")
	brief := newToken(t, hub, "--ttl", "5s")
	list := hub.Espalier("token", "list")
	Must(t, Mentions(list, revoked.ID, "late"))
	if strings.Contains(list+hub.Espalier("token", "list", "-o", "yaml"), revoked.Token) {
		t.Error("the list shows a token's secret")
	}
	holder := revoked.on(hub)
	request, _ := submitRequest(t, holder, "late", agentSubject("late", "a"))

	hub.Espalier("token", "revoke", revoked.ID)
	hub.Espalier("token", "revoke", revoked.ID)
	hub.Await(
		hub.Condition(request, "Denied=True", "revoked"),
		hub.Gone("serviceaccounts/open-cluster-management/agent-registration-bootstrap-"+brief.ID),
		hub.Gone("clusterrolebindings/open-cluster-management:bootstrap:"+brief.ID),
	)
	if createCluster(holder, "late") == nil {
		t.Error("a revoked token still creates a cluster")
	}
}
