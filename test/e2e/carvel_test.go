package e2e

import (
	"fmt"
	"testing"
	"time"

	. "github.com/espalier-fleet/espalier/test/harness"
)

// The test stands in for kapp-controller, on that program's own CRDs.
func TestCarvelPackagesReportThroughTheirStatus(t *testing.T) {
	crds := Sample(t, "carvel/crds.yaml")
	hub, edge := Shared(t)
	edge.Apply(crds)
	for name, tc := range map[string]struct{ spec, resource, valuesPath, path, want string }{
		"kapp": {`carvelApp: {fetch: [{imgpkgBundle: {image: "public/team/app:1"}}]}`, "apps.kappctrl.k14s.io",
			".spec.template[0].ytt.valuesFrom[0]", ".spec.fetch[0].imgpkgBundle.image", "mirror/team/app:1"},
		"kpkg": {`carvelPackage: {refName: app.example.com, version: 1.0.0-rc.1, syncPeriod: 5m}`, "packageinstalls.packaging.carvel.dev",
			".spec.values[0]", ".spec.packageRef.versionSelection", `{"constraints":"1.0.0-rc.1","prereleases":{}}`},
	} {
		t.Run(name, func(t *testing.T) {
			hub := hub.In(t)
			edge := edge.In(t)
			addOn := "managedclusteraddons/edge-1/" + name
			work := "manifestworks/edge-1/addon-" + name + "-deploy-0"
			object := tc.resource + "/" + name + "/" + name
			report := func(state, message string) {
				edge.Patch(
					object,
					fmt.Sprintf(
						`status: {observedGeneration: %s, usefulErrorMessage: %q, conditions: [{type: %s, status: "True"}]}`,
						edge.Field(object, ".metadata.generation"),
						message,
						state,
					),
				)
			}
			valuesSecret := func() string { return "secrets/" + name + "/" + edge.Field(object, tc.valuesPath+".secretRef.name") }
			hub.Apply(PackageDefinition(name, ""), Secret("default", name, "values.yaml", "token: carvel-token-1"),
				Package("default", name, `installNamespace: `+name+`, valuesFrom: [{inline: {cluster: "{{CLUSTER_NAME}}"}}, {secretRef: {name: `+name+`}}], `+tc.spec),
				DeploymentConfig("edge-1", name, `registries: [{source: public/team, mirror: mirror/team}]`))
			hub.Espalier("addon", "enable", name, "edge-1", "--config", "edge-1/"+name)
			hub.Await(hub.Condition(addOn, "Progressing=True", "waits for kapp-controller"), hub.Condition(addOn, "Available=False"))
			edge.Expect(edge.Has(object, tc.path, tc.want), edge.Holds(valuesSecret(), "values.yaml", "cluster: edge-1\ntoken: carvel-token-1\n"))

			report("ReconcileFailed", `ytt: Error: "carvel-token-1" is no number`)
			hub.Await(hub.Condition(addOn, "Degraded=True", `ytt: Error: "[hidden]" is no number`), hub.NeverShows("carvel-token-1"))
			report("ReconcileSucceeded", "")
			hub.Await(hub.Condition(addOn, "Progressing=False", "Completed"), hub.Condition(addOn, "Available=True"))
			quiet := All(hub.Unchanged(addOn, ".status"), hub.Unchanged(work, Version))
			for _, state := range []string{"Reconciling", "ReconcileSucceeded"} {
				report(state, "")
				Throughout(t, time.Second, quiet)
			}

			old := valuesSecret()
			hub.Apply(Secret("default", name, "values.yaml", "token: carvel-token-2"))
			hub.Await(hub.Condition(addOn, "Progressing=True", "waits for kapp-controller"), edge.Gone(old))
			report("Reconciling", "")
			hub.Await(hub.Condition(addOn, "Progressing=True", "is Reconciling"), hub.Condition(addOn, "Available=True"))

			account := "serviceaccounts/" + name + "/" + name + "-installer"
			edge.Patch(object, `metadata: {finalizers: [finalizers.kapp-ctrl.k14s.io/delete]}`)
			hub.Espalier("addon", "disable", name, "edge-1")
			hub.Await(
				hub.Condition(work, "Deleting=True", "finalizers.kapp-ctrl.k14s.io/delete"),
				edge.Exists(account),
				edge.Exists("clusterrolebindings/espalier:"+name+":"+name+"-installer"),
			)
			edge.Patch(object, `metadata: {finalizers: []}`)
			edge.Await(edge.Gone(account), edge.Gone("clusterrolebindings/espalier:"+name+":"+name+"-installer"))
		})
	}
}

// A kapp-controller from before August 2025 repeats its last verdict under a new generation, and only then tells the App.
func TestAPackageInstallsStaleVerdictCompletesNoUpgrade(t *testing.T) {
	crds := Sample(t, "carvel/crds.yaml")
	hub, edge := Shared(t)
	const addOn, install, app = "managedclusteraddons/edge-1/stale", "packageinstalls.packaging.carvel.dev/stale/stale", "apps.kappctrl.k14s.io/stale/stale"
	report := func(object, condition string) {
		edge.Patch(object, fmt.Sprintf(`status: {observedGeneration: %s, conditions: [{status: "True", %s}]}`, edge.Field(object, ".metadata.generation"), condition))
	}
	release := func(version string) {
		hub.Apply(Package("default", "stale", "installNamespace: stale, carvelPackage: {refName: app.example.com, version: "+version+"}"))
	}
	edge.Apply(crds)
	release("1.0.0")
	hub.Apply(PackageDefinition("stale", ""))
	hub.Espalier("addon", "enable", "stale", "edge-1")
	edge.Await(edge.Exists(install))
	report(install, "type: ReconcileFailed, message: Package app.example.com not found")
	hub.Await(hub.Condition(addOn, "Degraded=True", "Package app.example.com not found"))
	edge.Apply(`{apiVersion: kappctrl.k14s.io/v1alpha1, kind: App, metadata: {namespace: stale, name: stale}, spec: {syncPeriod: 1m}}`)
	report(app, "type: ReconcileSucceeded")
	report(install, "type: ReconcileSucceeded")
	hub.Await(hub.Condition(addOn, "Progressing=False", "Completed"))

	release("2.0.0")
	hub.Await(hub.Condition(addOn, "Progressing=True", "waits for kapp-controller"))
	edge.Patch(app, "spec: {syncPeriod: 2m}")
	report(install, "type: ReconcileSucceeded")
	Throughout(t, 3*time.Second, hub.Condition(addOn, "Progressing=True"))
	report(app, "type: ReconcileFailed")
	report(install, `type: ReconcileFailed, message: "kapp: Error: refused"`)
	hub.Await(hub.Condition(addOn, "Degraded=True", "refused"), hub.Condition(addOn, "Available=False"))
}
