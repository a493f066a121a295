// Package garden turns a lab's cluster into a Gardener garden, with Gardener's
// own programs or without, and stands in for the gardenlet on another.
package garden

import (
	"context"
	_ "embed"
	"fmt"
	"testing"
	"time"

	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	seedmanagement "github.com/gardener/gardener/pkg/apis/seedmanagement/v1alpha1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/restconfig"
	"github.com/espalier-fleet/espalier/internal/kube/scheme"
	"github.com/espalier-fleet/espalier/test/harness"
)

// Version is the Gardener release that a garden announces. Keep it that of test/gardener/programs.
const Version = "v1.155.2"

const (
	gardenNamespace = "garden"
	pollEvery       = 200 * time.Millisecond
)

//go:embed garden.yaml
var commonObjects string

// Garden is a cluster that serves Gardener's API.
type Garden struct {
	harness.Cluster
	t     testing.TB
	chart []byte
	// programs is the folder with Gardener's programs, and empty in a simulated garden.
	programs string
}

func furnish(t testing.TB, cluster harness.Cluster, chart []byte) Garden {
	t.Helper()
	g := Garden{Cluster: cluster.In(t), t: t, chart: chart}
	g.Apply(commonObjects)
	g.Announce(Version)
	return g
}

// Announce publishes the version that a starting gardenlet compares its own with.
func (g Garden) Announce(version string) {
	g.t.Helper()
	g.Apply(fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: gardener-system-public, name: gardener-info},
 data: {gardenerAPIServer: "version: %s\nworkloadIdentityIssuerURL: https://issuer.garden.example\n"}}`, version))
}

// Chart is the gardenlet's chart, as a .tgz.
func (g Garden) Chart() []byte {
	return g.chart
}

// SeedSpec is the least that Gardener takes as the spec of a Seed on a lab's cluster, as YAML on one line.
func (Garden) SeedSpec() string {
	const credentials = `credentialsRef: {apiVersion: v1, kind: Secret, namespace: garden, name: local}`
	return `{provider: {type: local, region: local}, networks: {pods: 10.244.0.0/16, services: 10.96.0.0/16}, ` +
		`ingress: {domain: ingress.seed.example, controller: {kind: nginx}}, ` +
		`dns: {provider: {type: local, ` + credentials + `}, internal: {type: local, domain: internal.seed.example, ` + credentials + `}}}`
}

// Seed is the name of a Seed as a harness.Cluster takes it.
func Seed(name string) string {
	return "seeds.core.gardener.cloud/" + name
}

// connect returns a client that also knows Gardener's kinds.
func connect(config *rest.Config) (client.Client, error) {
	kinds := scheme.New()
	utilruntime.Must(gardencore.AddToScheme(kinds))
	utilruntime.Must(seedmanagement.AddToScheme(kinds))
	config = restconfig.Tuned(rest.CopyConfig(config))
	config.WarningHandlerWithContext = rest.NoWarnings{}
	return client.New(config, client.Options{Scheme: kinds})
}

// repeat calls pass in the background until the test ends.
func repeat(t testing.TB, pass func(context.Context)) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		wait.UntilWithContext(t.Context(), pass, pollEvery)
	}()
	t.Cleanup(func() { <-done })
}
