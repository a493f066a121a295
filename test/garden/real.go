package garden

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/test/harness"
)

// The further parts of a real garden, named as their programs are.
const (
	APIServer         lab.Part = "gardener-apiserver"
	ControllerManager lab.Part = "gardener-controller-manager"
)

// These plugins need a whole landscape around a Shoot. Those for Seeds all stay on.
const shootAdmission = "ShootDNS,ShootMutator,ShootQuotaValidator,ShootResourceReservation,ShootTolerationRestriction,ShootValidator"

var groupVersions = []string{
	"core.gardener.cloud/v1", "core.gardener.cloud/v1beta1", "operations.gardener.cloud/v1alpha1",
	"security.gardener.cloud/v1alpha1", "seedmanagement.gardener.cloud/v1alpha1",
}

//go:embed provider.yaml
var provider string

// Real makes a garden with the programs and the chart in $GARDENER_BIN, and skips the test without them.
// They run as long as the cluster, whose API server is restarted unless EnableAggregation has been called.
func Real(t testing.TB, cluster harness.Cluster) Garden {
	t.Helper()
	programs := os.Getenv("GARDENER_BIN")
	if programs == "" {
		t.Fatal(`GARDENER_BIN does not name a folder with what test/gardener/programs builds: run "make test-gardener"`)
	}
	chart, err := os.ReadFile(filepath.Join(programs, "gardenlet.tgz"))
	harness.Must(t, err)
	harness.Must(t, cluster.EnableAggregationOnLoopback(t.Context()))
	g := furnish(t, cluster, chart)
	g.programs = programs
	g.runAPIServer()
	g.Await(func() error { return g.TryApply(provider) })
	g.MonitorSeeds(Periods{})
	return g
}

func (g Garden) runAPIServer() {
	g.t.Helper()
	const namespace = "kube-system"
	ca, err := lab.NewCA("gardener-ca")
	harness.Must(g.t, err)
	serving, err := ca.Serving(string(APIServer) + "." + namespace + ".svc")
	harness.Must(g.t, err)
	host, port := g.freeAddress()
	g.Await(g.Says("configmaps/kube-system/extension-apiserver-authentication", ".data.requestheader-client-ca-file", "CERTIFICATE"))
	harness.Must(g.t, g.Run(g.t.Context(), APIServer, filepath.Join(g.programs, string(APIServer)),
		"--bind-address="+host, "--advertise-address="+host, "--secure-port="+port, "--profiling=false",
		"--tls-cert-file="+g.write("tls.crt", serving.Cert), "--tls-private-key-file="+g.write("tls.key", serving.Key),
		"--kubeconfig="+g.Kubeconfig, "--authentication-kubeconfig="+g.Kubeconfig, "--authorization-kubeconfig="+g.Kubeconfig,
		"--etcd-servers="+g.EtcdURL(), "--cluster-identity=lab", "--log-format=text", "--disable-admission-plugins="+shootAdmission))
	// An APIService that was found unavailable is retried with growing pauses.
	g.Await(func() error {
		connection, err := new(net.Dialer).DialContext(g.t.Context(), "tcp", net.JoinHostPort(host, port))
		if err != nil {
			return fmt.Errorf("%w: see %s", err, g.Log(APIServer))
		}
		return connection.Close()
	})
	g.Apply(
		fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {namespace: %s, name: %s}, spec: {type: ExternalName, externalName: %q}}`, namespace, APIServer, host),
	)
	for _, groupVersion := range groupVersions {
		group, version, _ := strings.Cut(groupVersion, "/")
		g.Apply(fmt.Sprintf(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: %[2]s.%[1]s}, spec: {group: %[1]s, version: %[2]s,
 groupPriorityMinimum: 10000, versionPriority: 10, service: {namespace: %s, name: %s, port: %s}, caBundle: %s}}`,
			group, version, namespace, APIServer, port, base64.StdEncoding.EncodeToString(ca.Cert)))
	}
	g.Await(g.discovered)
}

func (g Garden) discovered() error {
	api, err := discovery.NewDiscoveryClientForConfig(g.Config)
	if err != nil {
		return err
	}
	_, lists, err := api.ServerGroupsAndResources()
	if err != nil {
		return fmt.Errorf("%w: see %s", err, g.Log(APIServer))
	}
	var served strings.Builder
	for _, list := range lists {
		served.WriteString(list.GroupVersion + " ")
	}
	return harness.Mentions(served.String(), groupVersions...)
}

// Periods are the settings of Gardener's own lifecycle controller. With none given it is as good as off.
type Periods struct {
	// Sync is the pause between its passes; by default a second.
	Sync time.Duration
	// Seed and Shoot are the first and the second grace period; by default longer than any test.
	Seed, Shoot time.Duration
}

// MonitorSeeds restarts the controller manager of a real garden with those periods.
func (g Garden) MonitorSeeds(periods Periods) {
	g.t.Helper()
	if g.programs == "" {
		g.t.Fatal("a simulated garden has no lifecycle controller: use Real")
	}
	const never = 1000 * time.Hour
	if periods == (Periods{}) {
		periods.Sync = never // No grace period keeps a pass from taking a Seed without a Lease for a silent one.
	}
	host, health := g.freeAddress()
	_, metrics := g.freeAddress()
	config := g.write("config.yaml", fmt.Appendf(nil, `apiVersion: controllermanager.config.gardener.cloud/v1alpha1
kind: ControllerManagerConfiguration
gardenClientConnection: {qps: 500, burst: 1000}
leaderElection: {leaderElect: false}
logFormat: text
server: {healthProbes: {bindAddress: %[1]s, port: %[2]s}, metrics: {bindAddress: %[1]s, port: %[3]s}}
controllers: {seed: {syncPeriod: %s, monitorPeriod: %s, shootMonitorPeriod: %s}}
`, host, health, metrics, cmp.Or(periods.Sync, time.Second), cmp.Or(periods.Seed, never), cmp.Or(periods.Shoot, never)))
	// The program prefers $KUBECONFIG to its configuration, so the user's own must not reach it.
	harness.Must(g.t, g.Run(g.t.Context(), ControllerManager,
		"env", "KUBECONFIG="+g.Kubeconfig, filepath.Join(g.programs, string(ControllerManager)), "--config="+config))
	probes, err := discovery.NewDiscoveryClientForConfig(&rest.Config{Host: "http://" + net.JoinHostPort(host, health)})
	harness.Must(g.t, err)
	g.Await(func() error {
		if err := probes.RESTClient().Get().AbsPath("/readyz").Do(g.t.Context()).Error(); err != nil {
			return fmt.Errorf("%w: see %s", err, g.Log(ControllerManager))
		}
		return nil
	})
}

func (g Garden) freeAddress() (host, port string) {
	g.t.Helper()
	address, err := lab.FreeAddress(g.t.Context())
	harness.Must(g.t, err)
	host, port, err = net.SplitHostPort(address)
	harness.Must(g.t, err)
	return host, port
}

func (g Garden) write(name string, content []byte) (path string) {
	g.t.Helper()
	path = filepath.Join(g.t.TempDir(), name)
	harness.Must(g.t, os.WriteFile(path, content, 0o600))
	return path
}
