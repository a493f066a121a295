package e2e

import (
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

const bootstrapSecret = "secrets/open-cluster-management-agent/bootstrap-hub-kubeconfig"

func encoded(data []byte) string {
	return base64.StdEncoding.EncodeToString(data)
}

// editBootstrap changes the bootstrap kubeconfig as a person would, without the CLI.
func editBootstrap(t *testing.T, edge Cluster, old, replacement string) {
	t.Helper()
	kubeconfig := string(decoded(t, edge.Field(bootstrapSecret, ".data.kubeconfig")))
	Must(t, Mentions(kubeconfig, old))
	edge.Patch(bootstrapSecret, "data: {kubeconfig: "+encoded([]byte(strings.Replace(kubeconfig, old, replacement, 1)))+"}")
}

func flagValue(args []string, flag string) string {
	return args[slices.Index(args, flag)+1]
}

func connected(edge Cluster) func() error {
	return edge.Has(AgentStatus, ".data.reason", "Connected")
}

func TestCertificatesRotateAndRecoverFromExpiry(t *testing.T) {
	t.Parallel()
	clusters := NewLab(t, lab.Options{CertificateLifetime: 20 * time.Second}).Add(lab.Names(1)...)
	hub := clusters[0]
	edge := clusters[1]
	Must(t, hub.InstallHub(t.Context(), "--lease-duration=2s"))
	args := joinArgs(t, hub, "--cluster", "edge-1", "--auto-accept", "--ttl", "20s")
	Must(t, edge.AskToJoin(t.Context(), args))
	const cluster, lease = "managedclusters/edge-1", "leases/edge-1/managed-cluster-lease"
	hub.Await(hub.Condition(cluster, Available+"=True"))
	same := edge.Unchanged(enableWeb(hub, edge, "web"), UID)

	// Renewal goes on beside a bootstrap Secret that leads nowhere.
	closed, err := lab.FreeAddress(t.Context())
	Must(t, err)
	editBootstrap(t, edge, hub.Config.Host, "https://"+closed)
	pid := edge.PID(lab.Espalier)
	certificates := map[string]bool{}
	hub.Await(func() error {
		renewed, err := time.Parse(time.RFC3339, hub.Field(lease, ".spec.renewTime"))
		if err != nil || time.Since(renewed) > 4*time.Second {
			t.Fatalf("a heartbeat was missed: the last was at %s (%v)", renewed, err)
		}
		certificates[edge.Field(Credential, `.data.tls\.crt`)] = true
		return Equal("the number of certificates", len(certificates), 3)
	})
	Must(t, Equal("the agent's process", edge.PID(lab.Espalier), pid))

	edge.Kill(lab.Espalier)
	editBootstrap(t, edge, "https://"+closed, hub.Config.Host)
	chain, err := cert.ParseCertsPEM(decoded(t, edge.Field(Credential, `.data.tls\.crt`)))
	Must(t, err)
	hub.Await(func() error { return Equal("expired", time.Now().After(chain[0].NotAfter), true) })
	edge.Revive(lab.Espalier)
	edge.Await(edge.Says(AgentStatus, ".data.message", "client certificate expired", "rejected the join token"))

	// No person accepts it again: the agent proves that it is the same one.
	editBootstrap(t, edge, flagValue(args, "--hub-token"), newToken(t, hub).Token)
	hub.Await(connected(edge), hub.Condition(cluster, Available+"=True"))
	edge.Expect(same)
}

func TestANewHubCAIsTakenUpWithoutARestart(t *testing.T) {
	t.Parallel()
	clusters := NewLab(t, lab.Options{}).Add(lab.Names(1)...)
	hub := clusters[0]
	edge := clusters[1]
	replaceCA := func() (server, ca string) {
		public, err := hub.ReplacePublicCA()
		Must(t, err)
		hub.Kill(lab.APIServer)
		hub.Revive(lab.APIServer)
		return public.Server, encoded(public.CA)
	}
	server, oldCA := replaceCA()
	Must(t, hub.InstallHub(t.Context(), "--lease-duration=2s"))
	Must(t, edge.AskToJoin(t.Context(), with(joinArgs(t, hub, "--cluster", "edge-1", "--auto-accept", "--hub-apiserver", server), "--hub-ca-data", oldCA)))
	edge.Await(connected(edge))
	deliver(hub, edge, "w", "", ConfigMap("default", "c", "1"))
	same := All(edge.Unchanged("configmaps/default/c", UID), edge.Unchanged(Credential, `.data.tls\.crt`))
	pid := edge.PID(lab.Espalier)

	_, newCA := replaceCA()
	edge.Await(edge.Has(AgentStatus, ".data.reason", "HubCertificateUntrusted"))
	editBootstrap(t, edge, oldCA, newCA)
	edge.Await(connected(edge))
	deliver(hub, edge, "w", "", ConfigMap("default", "c", "2"))
	edge.Expect(same)
	Must(t, Equal("the agent's process", edge.PID(lab.Espalier), pid))
}

func TestAStandbyHubAdoptsObjectsAndEvictsTheRestAfterAGrace(t *testing.T) {
	standby, _ := Shared(t)
	clusters := NewLab(t, lab.Options{}).Add(lab.HubName, "refugee")
	lost := clusters[0]
	edge := clusters[1]
	Must(t, lost.InstallHub(t.Context()))
	Must(t, edge.Join(t.Context(), lost.Cluster, "--eviction-grace=15s"))
	const restored, forgotten = "configmaps/default/restored", "configmaps/default/forgotten"
	deliver(lost, edge, "restored", "", ConfigMap("default", "restored", "v"))
	deliver(lost, edge, "forgotten", "", ConfigMap("default", "forgotten", "v"))
	same := edge.Unchanged(restored, UID)
	record := "appliedmanifestworks/" + edge.Field(forgotten, ".metadata.ownerReferences[0].name")
	lost.ShutDown()

	edge.Espalier(append(joinArgs(t, standby, "--cluster", "refugee", "--auto-accept"), "--wait")...)
	edge.Await(edge.Says(record, ".status.evictionStartTime", "T"))
	start, err := time.Parse(time.RFC3339, edge.Field(record, ".status.evictionStartTime"))
	Must(t, err)
	deliver(standby, edge, "restored", "", ConfigMap("default", "restored", "v"))
	edge.Await(edge.Gone(forgotten))
	if waited := time.Since(start); waited < 15*time.Second {
		t.Errorf("evicted after %s, within the grace", waited)
	}
	edge.Await(func() error { return Equal("the number of records", len(edge.List("appliedmanifestworks")), 1) })
	edge.Expect(same)
}

// serveTLS starts a loopback server under a CA of its own.
func serveTLS(t *testing.T, handler http.Handler) (server *httptest.Server, ca []byte) {
	t.Helper()
	authority, err := lab.NewCA("test")
	Must(t, err)
	serving, err := authority.Serving("127.0.0.1")
	Must(t, err)
	pair, err := tls.X509KeyPair(serving.Cert, serving.Key)
	Must(t, err)
	server = httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	server.StartTLS()
	t.Cleanup(func() { _ = server.Config.Close() })
	return server, authority.Cert
}

// newProxy is an HTTPS proxy that leads every tunnel to one address.
func newProxy(t *testing.T, target string) (address string, ca []byte) {
	t.Helper()
	server, ca := serveTLS(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		upstream, err := new(net.Dialer).DialContext(r.Context(), "tcp", target)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer func() { _ = upstream.Close() }()
		caller, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer func() { _ = caller.Close() }()
		_, _ = io.WriteString(caller, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(upstream, caller); _ = upstream.Close() }()
		_, _ = io.Copy(caller, upstream)
	}))
	return server.URL, ca
}

func TestAnHTTPSProxyCarriesEverything(t *testing.T) {
	t.Parallel()
	clusters := NewLab(t, lab.Options{CertificateLifetime: 15 * time.Second}).Add(lab.Names(1)...)
	hub := clusters[0]
	edge := clusters[1]
	Must(t, hub.InstallHub(t.Context()))
	// Nothing listens at the hub's address as the cluster knows it, so only the proxy leads there.
	closed, err := lab.FreeAddress(t.Context())
	Must(t, err)
	proxy, proxyCA := newProxy(t, strings.TrimPrefix(hub.Config.Host, "https://"))
	args := append(joinArgs(t, hub, "--cluster", "edge-1", "--auto-accept", "--hub-apiserver", "https://"+closed), "--proxy-url", proxy)
	edge.EspalierFails(args, "untrusted certificate", "--proxy-ca-file")
	Must(t, edge.AskToJoin(t.Context(), append(args, "--proxy-ca-file", writeTemp(t, proxyCA))))
	edge.Await(connected(edge))

	first := edge.Unchanged(Credential, `.data.tls\.crt`)
	edge.Await(func() error { return Refused(first(), "tls") })
	deliver(hub, edge, "w", "", ConfigMap("default", "c", "v"))

	const secret = "secrets/default/caller-hub-kubeconfig"
	hub.Apply(
		ConfigMapReader("reader"),
		ConfigMap("edge-1", "note", "v"),
		Template("caller", "registration: ["+KubeClient("reader")+"]", Deployment("default", "web", "web:1", 1)),
		CMA("caller", ""),
	)
	hub.Espalier("addon", "enable", "caller", "edge-1", "--wait")
	edge.Await(edge.Exists(secret), func() error { return hub.AsAddOn(edge, secret).Exists("configmaps/edge-1/note")() })
}

func TestAKubeconfigFromASecretRunsNothingAndReadsNoFile(t *testing.T) {
	hub, _ := Shared(t)
	edge := NewSpoke(t, "wary")
	args := joinArgs(t, hub, "--cluster", "wary")
	Must(t, edge.AskToJoin(t.Context(), args))
	const plugin = `exec: {apiVersion: client.authentication.k8s.io/v1, command: "true", interactiveMode: Never}`
	editBootstrap(t, edge, "token: "+flagValue(args, "--hub-token"), plugin)
	edge.Await(edge.Says(AgentStatus, ".data.message", "runs a plugin"))
	editBootstrap(t, edge, plugin, "tokenFile: "+writeTemp(t, []byte("unused")))
	edge.Await(edge.Says(AgentStatus, ".data.message", "names a file path"))
}

func TestAFailingHubIsNeverTakenForAnEmptyOne(t *testing.T) {
	hub, _ := Shared(t)
	edge := NewSpoke(t, "doubter")
	// A gateway that can fail only the requests for works, so that the agent gets as far as asking for them.
	var fault, refused atomic.Int64
	const hang, cutShort = 1, 2
	target, err := url.Parse(hub.Config.Host)
	Must(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.FlushInterval = -1
	forward.ErrorLog = log.New(io.Discard, "", 0)
	forward.Transport, err = rest.TransportFor(hub.Config)
	Must(t, err)
	gateway, gatewayCA := serveTLS(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		code := int(fault.Load())
		if code == 0 || !strings.Contains(r.URL.Path, "manifestworks") {
			forward.ServeHTTP(w, r)
			return
		}
		refused.Add(1)
		switch code {
		case hang:
			<-r.Context().Done()
		case cutShort:
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"kind":"ManifestWorkList","apiVersion":"work.open-cluster-management.io/v1","items":[`)
		default:
			http.Error(w, "failing on purpose", code)
		}
	}))
	Must(t, edge.Join(t.Context(), hub.Cluster, "--eviction-grace=1s"))
	editBootstrap(t, edge, encoded(hub.Config.CAData), encoded(slices.Concat(hub.Config.CAData, gatewayCA)))
	editBootstrap(t, edge, hub.Config.Host, gateway.URL)
	edge.Await(edge.Says(AgentStatus, ".data.message", "joined to the hub at "+gateway.URL))
	deliver(hub, edge, "crd", "", CRD("data.example"))
	edge.Await(func() error { return edge.TryApply(Widget("data.example", "default", "user-data")) }, ReportsNoted(edge))
	same := All(
		edge.Unchanged("widgets.data.example/default/user-data", UID),
		edge.Unchanged("appliedmanifestworks/"+edge.List("appliedmanifestworks")[0].GetName(), Version),
	)

	for _, code := range []int64{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusInternalServerError, hang, cutShort} {
		edge.Kill(lab.Espalier)
		fault.Store(code)
		refused.Store(0)
		edge.Revive(lab.Espalier)
		edge.Await(func() error { return Equal(fmt.Sprint("asked under fault ", code), refused.Load() > 0, true) })
		Throughout(t, 2*time.Second, same)
	}
}
