//go:build upgrade

package upgrade

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/test/garden"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// fleet is a hub and two clusters. The agent of edge-1 is the one to be upgraded.
type fleet struct {
	lab          Lab
	hub          Cluster
	edge1, edge2 Cluster
}

// newFleet starts a hub of format 1. No cluster has joined it yet.
func newFleet(t *testing.T) fleet {
	programs := os.Getenv("FORMAT1_BIN")
	if programs == "" {
		t.Fatal(`FORMAT1_BIN does not name the folder with the programs of format 1: run "make test-upgrade"`)
	}
	l := NewLab(t, lab.Options{})
	l.UsePrograms(programs)
	clusters := l.Add(lab.Names(2)...)
	Must(t, clusters[0].InstallPlainHub(t.Context()))
	return fleet{lab: l, hub: clusters[0], edge1: clusters[1], edge2: clusters[2]}
}

// in returns the fleet for a subtest.
func (f fleet) in(t *testing.T) fleet {
	return fleet{lab: f.lab, hub: f.hub.In(t), edge1: f.edge1.In(t), edge2: f.edge2.In(t)}
}

func (f fleet) edges() []Cluster {
	return []Cluster{f.edge1, f.edge2}
}

// everywhere joins the checks for each cluster.
func (f fleet) everywhere(check func(edge Cluster) func() error) func() error {
	return All(check(f.edge1), check(f.edge2))
}

// runs is a check that each cluster has a Deployment with that image.
func (f fleet) runs(deployment, image string) func() error {
	return f.everywhere(func(edge Cluster) func() error { return edge.Has("deployments/"+deployment, FirstImage, image) })
}

func (f fleet) rolloutIs(addOn, reason string, parts ...string) func() error {
	const progressing = `.status.installProgressions[0].conditions[?(@.type=="Progressing")]`
	return f.hub.Says("clustermanagementaddons/"+addOn, progressing, append(parts, reason)...)
}

func (f fleet) completed(addOn string) func() error {
	return f.everywhere(func(edge Cluster) func() error {
		return f.hub.Condition("managedclusteraddons/"+edge.Name+"/"+addOn, "Progressing=False", "Completed")
	})
}

// placement is the one that most of the fleet follows. It selects all clusters for the tier "edge".
func placement(tier string) string {
	return Placement("fleet", "edge", `predicates: [{requiredClusterSelector: {labelSelector: {matchLabels: {tier: `+tier+`}}}}]`)
}

func placedBy(placement, strategy string) string {
	return fmt.Sprintf(`installStrategy: {type: Placements, placements: [{namespace: fleet, name: %s, rolloutStrategy: {type: %s}}]}`, placement, strategy)
}

// populate delivers something of each sort to joined clusters, and returns when the fleet is at rest.
func (f fleet) populate(t *testing.T) {
	for _, edge := range f.edges() {
		f.hub.Patch("managedclusters/"+edge.Name, `metadata: {labels: {tier: edge, site: `+edge.Name+`}}`)
	}
	f.hub.Apply(placement("edge"))
	f.addTemplates()
	f.addChart(t)
	f.addBundle()
	f.addReplicaSet()
	f.addRolledBack()
	for _, edge := range f.edges() {
		f.addHalted(edge)
	}
}

// addTemplates adds "database" by Placement, and "manual" by hand.
func (f fleet) addTemplates() {
	for _, name := range []string{"database", "manual"} {
		f.hub.Apply(Template(name, "", Namespace(name), UnboundClaim(name, "data"), ConfigMap(name, "settings", "for {{CLUSTER_NAME}}"),
			Secret(name, "login", "password", "from-a-template"), Deployment(name, "server", "server:1", 1)))
	}
	f.hub.Apply(CMA("database", placedBy("edge", "All")), CMA("manual", ""))
	f.hub.Espalier("addon", "enable", "manual", "edge-1", "edge-2", "--wait")
	f.hub.Await(f.completed("database"))
}

// addChart adds "shop", and takes it from version 1.0.0 to 1.1.0.
func (f fleet) addChart(t *testing.T) {
	hook := func(name, events string) string {
		return WithMetadata(Job("shop", name, "hook:{{ .Chart.Version }}"), fmt.Sprintf(`annotations: {helm.sh/hook: %q}`, events))
	}
	files := map[string]string{
		"templates/web.yaml":   Deployment("shop", "web", "web:{{ .Chart.Version }}", 1),
		"templates/data.yaml":  UnboundClaim("shop", "data"),
		"templates/bulk.yaml":  WithMetadata(Bulk("shop", "bulk", "{{ .Chart.Version }}"), "labels: {}"),
		"templates/login.yaml": `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: {{ randAlphaNum 20 | quote }}, token: {{ .Values.token }} }}`,
		"templates/pre.yaml":   hook("migrate", "pre-install,pre-upgrade"),
		"templates/post.yaml":  hook("announce", "post-install,post-upgrade"),
		"templates/leave.yaml": hook("backup", "pre-delete"),
	}
	f.hub.Apply(Secret("default", "shop-values", "values.yaml", "token: from-a-values-secret"),
		Package("default", "shop", HeldChart("shop")+`, valuesFrom: [{secretRef: {name: shop-values}}]`), PackageDefinition("shop", placedBy("edge", "All")))
	for _, version := range []string{"1.0.0", "1.1.0"} {
		f.hub.Apply(ChartHolder("shop", registrytest.Archive(t, "shop", version, files)))
		f.hub.Await(f.runs("shop/web", "web:"+version), f.completed("shop"), f.rolloutIs("shop", "Completed"))
	}
}

// addBundle adds "platform", and takes its member "gateway" from version 1 to 2.
func (f fleet) addBundle() {
	gateway := func(tag string) string {
		return Template("gateway", "", UnboundClaim("default", "gateway"), Deployment("default", "gateway", "public/gateway:"+tag, 1))
	}
	f.hub.Apply(Template("network", "", Deployment("default", "network", "public/network:1", 1)), CMA("network", ""), gateway("1"), CMA("gateway", ""),
		`{apiVersion: fleet.espalier.dev/v1alpha1, kind: Bundle, metadata: {namespace: fleet, name: platform}, spec: {placementRef: {name: edge}, releases: [
 {name: autumn, registries: [{source: public, mirror: mirror}], addons: [{name: gateway, dependsOn: [network]},
 {name: network, deletionPolicy: Orphan, configs: [{group: addon.open-cluster-management.io, resource: addontemplates, name: network}]}]}]}}`)
	for _, tag := range []string{"1", "2"} {
		f.hub.Apply(gateway(tag))
		f.hub.Await(f.runs("default/gateway", "mirror/gateway:"+tag), f.completed("gateway"), f.hub.Condition("bundles/fleet/platform", "Ready=True", "2/2"))
	}
}

func (f fleet) addReplicaSet() {
	f.hub.Apply(fmt.Sprintf(`{apiVersion: work.open-cluster-management.io/v1alpha1, kind: ManifestWorkReplicaSet, metadata: {namespace: fleet, name: cache},
 spec: {placementRefs: [{name: edge}], manifestWorkTemplate: {workload: {manifests: [%s, %s]}}}}`, UnboundClaim("default", "cache"), Deployment("default", "cache", "cache:1", 1)))
	f.hub.Await(f.hub.Has("manifestworkreplicasets/fleet/cache", ".status.summary.available", "2"))
}

// addRolledBack adds "undone", whose version 2 is rolled back.
func (f fleet) addRolledBack() {
	f.hub.Apply(CMA("undone", placedBy("edge", "All")))
	for _, image := range []string{"undone:1", "undone:2"} {
		f.hub.Apply(Template("undone", "", Deployment("default", "undone", image, 1)))
		f.hub.Await(f.runs("default/undone", image), f.completed("undone"), f.rolloutIs("undone", "Completed"))
	}
	f.hub.Espalier("addon", "rollback", "undone")
	f.hub.Await(f.runs("default/undone", "undone:1"), f.completed("undone"))
}

// addHalted adds "halted-on-CLUSTER", whose version 2 has failed on that cluster and has not reached the other.
func (f fleet) addHalted(canary Cluster) {
	name := "halted-on-" + canary.Name
	groups := `decisionGroups: [{groupName: canary, groupClusterSelector: {labelSelector: {matchLabels: {site: ` + canary.Name + `}}}}]`
	f.hub.Apply(Template(name, "", Deployment("default", name, "web:1", 1)), Placement("fleet", name, `decisionStrategy: {groupStrategy: {`+groups+`}}`),
		CMA(name, placedBy(name, "ProgressivePerGroup")))
	f.hub.Await(f.completed(name), f.rolloutIs(name, "Completed"))
	f.hub.Apply(Template(name, "", Deployment("default", name, "web:2", 1), Widget("absent.example", "default", "widget")))
	f.hub.Await(f.rolloutIs(name, "Halted", "1 failed ("+canary.Name+")"), canary.Has("deployments/default/"+name, FirstImage, "web:2"))
}

// addGardenlet makes the hub a garden, and edge-1 its seed.
func (f fleet) addGardenlet(t *testing.T) *garden.Gardenlet {
	g := garden.Simulated(t, f.hub)
	gardenlet := garden.RunGardenlet(t, f.edge1, garden.GardenletOptions{})
	f.hub.Apply(
		ChartHolder("gardenlet", g.Chart()),
		`{apiVersion: fleet.espalier.dev/v1alpha1, kind: GardenletConfig, metadata: {namespace: default, name: gardenlet},
 spec: {chart: {configMapRef: {name: gardenlet}}, deployment: {replicaCount: 1, image: {repository: registry.example/gardenlet, tag: `+garden.Version+`}},
 config: {seedConfig: {spec: `+g.SeedSpec()+`}}}}`,
		strings.Replace(PackageDefinition("gardenlet", ""), "addonpackages", "gardenletconfigs", 1),
	)
	f.hub.Espalier("addon", "enable", "gardenlet", "edge-1")
	f.hub.Await(f.gardenletSettled())
	return gardenlet
}

const gardenletAddOn = "managedclusteraddons/edge-1/gardenlet"

func (f fleet) gardenletSettled() func() error {
	return All(f.hub.Condition(gardenletAddOn, "Progressing=False", "Completed"), f.hub.Condition(gardenletAddOn, "GardenletReady=True"),
		f.hub.Gone("manifestworks/edge-1/addon-gardenlet-bootstrap"))
}
