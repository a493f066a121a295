// Package gardener tests the gardenlet add-on. With $GARDENER_BIN it runs against Gardener's own
// API server, controller manager and chart; without, the main paths run against a garden of CRDs.
package gardener

import (
	"fmt"
	"os"
	"testing"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/test/garden"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func TestMain(m *testing.M) { Main(m) }

const (
	addOn      = "managedclusteraddons/edge-1/gardenlet"
	deployment = "deployments/garden/gardenlet"
	stored     = "secrets/garden/gardenlet-kubeconfig"
	bootstrap  = "secrets/garden/gardenlet-kubeconfig-bootstrap"
	token      = "secrets/kube-system/bootstrap-token-885a7a"
	mainWork   = "manifestworks/edge-1/addon-gardenlet-deploy-0"
	tokenWork  = "manifestworks/edge-1/addon-gardenlet-bootstrap"
	seed       = "seeds.core.gardener.cloud/edge-1"
)

func needsGardener(t *testing.T) {
	if os.Getenv("GARDENER_BIN") == "" {
		t.Skip(`skipping, because this runs with Gardener's own programs: see "make test-gardener"`)
	}
}

func furnish(t *testing.T, cluster Cluster) garden.Garden {
	if os.Getenv("GARDENER_BIN") == "" {
		return garden.Simulated(t, cluster)
	}
	return garden.Real(t, cluster)
}

// fleet is a hub with a garden, the gardenlet's chart in a registry, and joined clusters.
type fleet struct {
	hub    Cluster
	garden garden.Garden
	edges  []Cluster
	// source is the part of a GardenletConfig that names garden and chart.
	source string
}

// newFleet makes the hub the garden, unless apart.
func newFleet(t *testing.T, edges int, apart bool) fleet {
	names := lab.Names(edges)
	if apart {
		names = append(names, "garden")
	}
	clusters := NewLab(t, lab.Options{}).Add(names...)
	if !apart {
		return fleetOn(t, clusters, furnish(t, clusters[0]), "")
	}
	g := furnish(t, clusters[edges+1])
	kubeconfig, err := os.ReadFile(g.Kubeconfig)
	Must(t, err)
	clusters[0].Apply(Secret("default", "garden", "kubeconfig", string(kubeconfig)))
	return fleetOn(t, clusters[:edges+1], g, "garden: {kubeconfigSecretRef: {name: garden}}, ")
}

// fleetOn makes the first cluster the hub, which finds its garden by source, and joins the others.
func fleetOn(t *testing.T, clusters []Cluster, g garden.Garden, source string) fleet {
	f := fleet{hub: clusters[0], edges: clusters[1:], garden: g, source: source}
	Must(t, f.hub.InstallHub(t.Context()))
	for _, edge := range f.edges {
		Must(t, edge.Join(t.Context(), f.hub.Cluster))
		f.hub.Apply(config(edge.Name, "gardenlet", "config: {seedConfig: {spec: "+f.garden.SeedSpec()+"}}"))
	}
	registry := registrytest.Start(t, registrytest.Options{})
	registry.Push(t, "charts/gardenlet", garden.Version, f.garden.Chart())
	f.source += fmt.Sprintf(`chart: {oci: {ref: "oci://%s/charts/gardenlet:%s", caSecretRef: {name: registry}}}`, registry.Host, garden.Version)
	f.hub.Apply(
		Secret("default", "registry", "ca.crt", string(registry.CA)),
		`{apiVersion: addon.open-cluster-management.io/v1beta1, kind: ClusterManagementAddOn, metadata: {name: gardenlet},
 spec: {defaultConfigs: [{group: fleet.espalier.dev, resource: gardenletconfigs, namespace: default, name: parent}]}}`,
	)
	return f
}

func config(namespace, name, spec string) string {
	return fmt.Sprintf(`{apiVersion: fleet.espalier.dev/v1alpha1, kind: GardenletConfig, metadata: {namespace: %s, name: %s}, spec: {%s}}`, namespace, name, spec)
}

// parent writes the fleet's config, with further fields of its spec.
func (f fleet) parent(tag, spec string) {
	f.hub.Apply(
		config(
			"default",
			"parent",
			fmt.Sprintf(`%s, deployment: {replicaCount: 1, image: {repository: registry.example/gardenlet, tag: %s}}, %s`, f.source, tag, spec),
		),
	)
}

func (f fleet) settled() func() error {
	return All(f.hub.Condition(addOn, "Progressing=False", "Completed"), f.hub.Condition(addOn, "GardenletReady=True"), f.hub.Gone(tokenWork))
}

func bootstrapped(gardenlet *garden.Gardenlet, times int) func() error {
	return func() error { return Equal("bootstraps", gardenlet.Bootstraps(), times) }
}
