//go:build peers && linux

package carvel

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

const (
	share = "clusterbundles/edge-1/tanzu"
	// The API server refuses this version's Deployment, so it fails in kapp.
	badVersion = "3.0.0"
)

// inline is a fetch step for a version of a web server, whose name and greeting are values.
func inline(version string) string {
	replicas := 1
	if version == badVersion {
		replicas = -1
	}
	config := fmt.Sprintf(`#@ load("@ytt:data", "data")
---
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: default
  name: #@ data.values.name
spec:
  replicas: %d
  selector:
    matchLabels:
      app: #@ data.values.name
  template:
    metadata:
      labels:
        app: #@ data.values.name
    spec:
      containers:
        - name: app
          image: web:%s
          args:
            - #@ data.values.greeting
`, replicas, version)
	return fmt.Sprintf(`[{inline: {paths: {web.yml: %q, values.yml: %q}}}]`, config, "#@data/values\n---\nname: web\ngreeting: hello\n")
}

func repository(versions ...string) string {
	var paths []string
	for _, version := range versions {
		definition := fmt.Sprintf(`{apiVersion: data.packaging.carvel.dev/v1alpha1, kind: Package, metadata: {name: web.example.com.%[1]s},
 spec: {refName: web.example.com, version: %[1]s, template: {spec: {fetch: %s, template: [{ytt: {}}], deploy: [{kapp: {}}]}}}}`, version, inline(version))
		paths = append(paths, fmt.Sprintf("packages/%s.yml: %q", version, definition))
	}
	return fmt.Sprintf(`{apiVersion: packaging.carvel.dev/v1alpha1, kind: PackageRepository,
 metadata: {namespace: kapp-controller-packaging-global, name: standard}, spec: {fetch: {inline: {paths: {%s}}}}}`, strings.Join(paths, ", "))
}

func fromRepository(version string) string {
	return "carvelPackage: {refName: web.example.com, version: " + version + "}"
}

func asApp(version string) string {
	return "carvelApp: {syncPeriod: 30s, fetch: " + inline(version) + "}"
}

func webPackage(name, source string) string {
	return Package(
		"default",
		name,
		fmt.Sprintf(`installNamespace: %[1]s, valuesFrom: [{inline: {name: %[1]s, greeting: "to {{CLUSTER_NAME}}"}}], %s`, name, source),
	)
}

func TestKappController(t *testing.T) {
	hub, edge := NewFleet(t, lab.Options{})
	node := runKappController(t, edge)
	hub.Espalier("addon", "install", "kapp-controller", "-f", filepath.Join(folder, "release.yml"))
	hub.Apply(Placement("bundles", "tanzu", ""),
		Template("repository", "", repository("1.0.0", "2.0.0", badVersion)), CMA("repository", ""),
		PackageDefinition("member", ""), webPackage("member", fromRepository("1.0.0")),
		`{apiVersion: fleet.espalier.dev/v1alpha1, kind: Bundle, metadata: {namespace: bundles, name: tanzu}, spec: {placementRef: {name: tanzu},
 releases: [{name: only, addons: [{name: member, dependsOn: [repository]}, {name: repository, dependsOn: [kapp-controller]}, {name: kapp-controller}]}]}}`)
	node.Expose("kapp-controller", "packaging-api")
	Within(t, 2*Patience, hub.Condition(share, "Ready=True"))
	edge.Expect(edge.Has("deployments/default/member", FirstImage, "web:1.0.0"),
		hub.Has("managedclusteraddons/edge-1/kapp-controller", `.status.conditions[?(@.type=="Degraded")].status`, "False"))

	t.Run("lifecycles", func(t *testing.T) {
		for name, source := range map[string]func(string) string{"app": asApp, "package": fromRepository} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				installFailRollBackAndRemove(t, hub.In(t), edge.In(t), name, source)
			})
		}
		t.Run("a missing Package is named", func(t *testing.T) {
			t.Parallel()
			hub := hub.In(t)
			hub.Apply(PackageDefinition("missing", ""), webPackage("missing", fromRepository("9.0.0")))
			hub.Espalier("addon", "enable", "missing", "edge-1")
			hub.Await(hub.Condition("managedclusteraddons/edge-1/missing", "Degraded=True", "Expected to find at least one version"))
			hub.Espalier("addon", "disable", "missing", "edge-1", "--wait")
		})
		t.Run("a resync that cannot fetch leaves it available", func(t *testing.T) {
			t.Parallel()
			resyncCannotFetch(t, hub.In(t), edge.In(t))
		})
	})

	// kapp-controller must outlive all that carries its finalizers.
	hub.Delete("bundles/bundles/tanzu")
	hub.Await(hub.Condition("managedclusteraddons/edge-1/member", "DeletionHeld=True", "PackageInstall"), hub.Gone("bundles/bundles/tanzu"))
	hub.Espalier("confirm", "bundle/bundles/tanzu", "--yes")
	Within(t, 2*Patience, All(edge.Gone("deployments/default/member"), edge.Gone("deployments/kapp-controller/kapp-controller")))
	hub.Await(hub.Gone(share))
}

func installFailRollBackAndRemove(t *testing.T, hub, edge Cluster, name string, source func(version string) string) {
	addOn := "managedclusteraddons/edge-1/" + name
	web := "deployments/default/" + name
	runs := func(version string) {
		t.Helper()
		hub.Await(edge.Has(web, FirstImage, "web:"+version), hub.Condition(addOn, "Progressing=False", "Completed"),
			hub.Condition(addOn, "Available=True"), hub.Condition(addOn, "Degraded=False"))
	}
	hub.Apply(PackageDefinition(name, ""), webPackage(name, source("1.0.0")))
	hub.Espalier("addon", "enable", name, "edge-1", "--wait")
	edge.Expect(edge.Has(web, ".spec.template.spec.containers[0].args[0]", "to edge-1"), edge.Has(web, ".status.readyReplicas", "1"))
	kept := edge.Kept(web)
	hub.Apply(webPackage(name, source("2.0.0")))
	runs("2.0.0")

	hub.Apply(webPackage(name, source(badVersion)))
	hub.Await(hub.Condition(addOn, "Progressing=True"))
	hub.Await(func() error {
		if hub.Condition(addOn, "Progressing=False", "Completed")() == nil {
			t.Fatal("the bad version counts as completed")
		}
		return hub.Condition(addOn, "Degraded=True", "kapp: Error", "must be greater than or equal to 0")()
	})
	hub.Espalier("addon", "rollback", name)
	runs("2.0.0")
	edge.Expect(kept)

	hub.Espalier("addon", "disable", name, "edge-1", "--wait")
	edge.Expect(edge.Gone(web), edge.Gone("apps.kappctrl.k14s.io/"+name+"/"+name), edge.Gone("serviceaccounts/"+name+"/"+name+"-installer"))
}

func resyncCannotFetch(t *testing.T, hub, edge Cluster) {
	const addOn, app = "managedclusteraddons/edge-1/resync", "apps.kappctrl.k14s.io/resync/resync"
	source := fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: resync, name: source}, data: {web.yml: %q}}`,
		Deployment("default", "resync", "web:1", 1))
	edge.Apply(Namespace("resync"), source)
	hub.Apply(PackageDefinition("resync", ""),
		Package("default", "resync", `installNamespace: resync, carvelApp: {syncPeriod: 30s, fetch: [{inline: {pathsFrom: [{configMapRef: {name: source}}]}}]}`))
	hub.Espalier("addon", "enable", "resync", "edge-1", "--wait")

	// A resync that succeeds costs the hub nothing.
	hub.Await(hub.Condition(addOn, "Available=True"), ReportsNoted(edge))
	quiet := All(hub.Unchanged(addOn, ".status"), hub.Unchanged("manifestworks/edge-1/addon-resync-deploy-0", Version))
	passes := edge.Unchanged(app, ".status.consecutiveReconcileSuccesses")
	hub.Await(func() error { return Refused(passes()) })
	Throughout(t, time.Second, quiet)

	edge.Delete("configmaps/resync/source")
	hub.Await(hub.Condition(addOn, "Degraded=True", "source"))
	Throughout(t, time.Second, hub.Condition(addOn, "Available=True"))
	edge.Apply(source)
	hub.Await(hub.Condition(addOn, "Degraded=False"))
	hub.Espalier("addon", "disable", "resync", "edge-1", "--wait")
}
