package e2e

import (
	"fmt"
	"testing"
	"time"

	. "github.com/espalier-fleet/espalier/test/harness"
)

// bundleIn follows the Placement of its name in its own namespace.
func bundleIn(namespace, name, addOns string) string {
	return fmt.Sprintf(`{apiVersion: fleet.espalier.dev/v1alpha1, kind: Bundle, metadata: {namespace: %s, name: %[2]s},
 spec: {placementRef: {name: %[2]s}, releases: [{name: only, addons: [%s]}]}}`, namespace, name, addOns)
}

func labelledAs(key, value string) string {
	return `predicates: [{requiredClusterSelector: {labelSelector: {matchLabels: {` + key + `: ` + value + `}}}}]`
}

func bundleWaitsWhole(t *testing.T, p pair) {
	hub := p.hub
	const name, both = "bundles/whole/whole", "{name: whole-db}, {name: whole-web, dependsOn: [whole-db]}"
	members(hub, "web:1", "whole-web")
	label(hub, "whole", "x", "edge-1", "edge-2")
	hub.Apply(
		Template("whole-db", "", Database("whole-db", "db:1")...),
		CMA("whole-db", ""),
		Placement("whole", "whole", selecting("whole")),
		bundleIn("whole", "whole", both),
	)
	ready := All(hub.Condition(name, "Ready=True", "2/2"), hub.NothingWaits(name))
	hub.Await(ready)
	onTwo := All(p.two.Intact("whole-db"), p.two.Kept("deployments/default/whole-web"))
	kept := All(onTwo, p.one.Intact("whole-db"), p.one.Kept("deployments/default/whole-web"))

	label(hub, "whole", "null", "edge-1")
	hub.Await(hub.Condition(name, "DeletionHeld=True", "on edge-1", "PersistentVolumeClaim whole-db/data", "espalier confirm bundle/whole/whole"),
		hub.Condition("clusterbundles/edge-1/whole", "DeletionHeld=True"))
	Throughout(t, time.Second, kept)
	label(hub, "whole", "x", "edge-1")
	hub.Await(ready)

	hub.Apply(bundleIn("whole", "whole", "{name: whole-web}"))
	hub.Await(p.held("whole-db", "release only of Bundle whole/whole does not list it"))
	hub.Apply(bundleIn("whole", "whole", both))
	hub.Await(ready, p.settled("whole-db"))
	hub.Expect(kept)

	label(hub, "whole", "null", "edge-1")
	hub.Espalier("confirm", "bundle/whole/whole", "--yes")
	hub.Await(hub.Gone("clusterbundles/edge-1/whole"))
	hub.Expect(p.one.Gone("namespaces/whole-db"), p.one.Gone("deployments/default/whole-web"), onTwo)
}

func deletedBundleWaits(t *testing.T, p pair) {
	hub := p.hub
	const name = "bundles/dropped/dropped"
	members(hub, "web:1", "dropped-web")
	hub.Apply(Template("dropped-db", "", Database("dropped-db", "db:1")...), CMA("dropped-db", ""))
	apply := func() {
		t.Helper()
		hub.Apply(Placement("dropped", "dropped", ""), bundleIn("dropped", "dropped", "{name: dropped-db}, {name: dropped-web}"))
		hub.Await(hub.Condition(name, "Ready=True", "2/2"), p.settled("dropped-db"), p.settled("dropped-web"))
	}
	apply()
	kept := All(p.intact("dropped-db"), p.one.Kept("deployments/default/dropped-web"))

	hub.Delete(name)
	hub.Await(hub.Gone(name), p.held("dropped-db", "Bundle dropped/dropped was deleted"), p.held("dropped-web"))
	apply()
	hub.Expect(kept)

	hub.Delete("namespaces/dropped")
	hub.Await(hub.Gone("namespaces/dropped"))
	Throughout(t, judging, All(kept, p.settled("dropped-db")))
	apply()
	hub.Expect(kept)

	hub.Delete(name)
	hub.Await(hub.Gone(name))
	hub.Espalier("confirm", "bundle/dropped/dropped", "--yes")
	hub.Await(p.one.Gone("namespaces/dropped-db"), p.two.Gone("deployments/default/dropped-web"), hub.Gone("clusterbundles/edge-1/dropped"))
}

func ownersChangeInPlace(t *testing.T, p pair) {
	hub := p.hub
	edge := p.one
	const addOn, owner = "managedclusteraddons/edge-1/passed", `.metadata.annotations.fleet\.espalier\.dev/owner`
	hub.Apply(ChartHolder("passed", databaseChart(t, "1.0.0")), Package("default", "passed", HeldChart("passed")), PackageDefinition("passed", ""))
	hub.Espalier("addon", "enable", "passed", "edge-1", "--wait")
	kept := All(edge.Intact("passed"), edge.Unchanged("secrets/passed/login", ".data"), edge.Gone("jobs/passed/backup"), edge.Gone("jobs/passed/migrate"))
	belongsTo := func(want string) {
		t.Helper()
		hub.Await(hub.Has(addOn, owner, want), hub.Condition(addOn, "Progressing=False", "Completed"),
			hub.Has("manifestworks/edge-1/addon-passed-deploy-0", ".metadata.ownerReferences[*].uid", hub.UID(addOn)))
		Throughout(t, judging, All(kept, hub.NothingWaits(addOn)))
	}

	label(hub, "passed", "placement", "edge-1")
	hub.Apply(Placement("passed", "direct", labelledAs("passed", "placement")), PackageDefinition("passed", byPlacement("passed", "direct", "")))
	hub.Await(hub.Condition(addOn, "OwnerConflict=True"))
	Must(t, Mentions(hub.Espalier("addon", "disable", "passed", "edge-1", "--wait"), "handed to the Placement"))
	belongsTo("Placement")

	for _, b := range []struct{ namespace, name string }{{"passed", "first"}, {"passed", "second"}, {"namesake", "second"}} {
		value := b.namespace + "-" + b.name
		hub.Apply(Placement(b.namespace, b.name, labelledAs("passed", value)), bundleIn(b.namespace, b.name, "{name: passed}"))
		hub.Await(hub.Condition("bundles/"+b.namespace+"/"+b.name, "Ready=False"))
		label(hub, "passed", value, "edge-1")
		belongsTo("Bundle/" + b.namespace + "/" + b.name)
	}
	hub.Expect(hub.Gone("clusterbundles/edge-1/first"))
	label(hub, "passed", "placement", "edge-1")
	belongsTo("Placement")
	hub.Expect(hub.Gone("clusterbundles/edge-1/second"))
}
