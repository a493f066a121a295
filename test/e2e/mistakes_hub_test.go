package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func propagationPolicies() []metav1.DeletionPropagation {
	return []metav1.DeletionPropagation{metav1.DeletePropagationOrphan, metav1.DeletePropagationForeground, metav1.DeletePropagationBackground}
}

func databaseChart(t *testing.T, version string) []byte {
	return registrytest.Archive(t, "database", version, DatabaseChart())
}

func lostHashKeyRunsNoHook(t *testing.T, p pair) {
	hub := p.hub
	edge := p.one
	const work, receipt = "manifestworks/edge-1/addon-keyed-deploy-0", `.metadata.annotations.fleet\.espalier\.dev/rendered`
	const key = "secrets/open-cluster-management-hub/espalier-hub-hash-key"
	hub.Apply(Secret("default", "keyed", "values.yaml", "{}"), ChartHolder("keyed", databaseChart(t, "1.0.0")),
		Package("default", "keyed", HeldChart("keyed")+", valuesFrom: [{secretRef: {name: keyed}}]"), PackageDefinition("keyed", ""))
	hub.Espalier("addon", "enable", "keyed", "edge-1", "--wait")
	untouched := All(
		edge.Unchanged("deployments/keyed/server", ".metadata.generation"),
		edge.Unchanged("secrets/keyed/login", Version),
		edge.Gone("jobs/keyed/migrate"),
	)
	survives := func(loseKey func()) {
		t.Helper()
		sameReceipt := hub.Unchanged(work, receipt)
		loseKey()
		hub.Await(func() error { return Refused(sameReceipt(), "want") }, hub.Condition(work, "Applied=True"))
		Throughout(t, 2*time.Second, untouched)
	}
	survives(func() {
		hub.Kill(lab.Espalier)
		hub.Delete(key)
		hub.Revive(lab.Espalier)
	})
	survives(func() {
		hub.Espalier("uninstall")
		hub.Kill(lab.Espalier)
		hub.Expect(hub.Gone(key))
		Must(t, hub.InstallHub(t.Context(), "--lease-duration=3s"))
	})

	hub.Apply(Secret("default", "keyed", "values.yaml", "{note: changed}"))
	hub.Await(edge.Exists("jobs/keyed/migrate"), hub.Condition("managedclusters/edge-2", Available+"=True"))
}

func rejoinKeepsThePassword(t *testing.T, p pair) {
	hub := p.hub
	edge := p.two
	members(hub, "web:1", "rejoined-web")
	hub.Apply(ChartHolder("rejoined", databaseChart(t, "1.0.0")), Package("default", "rejoined", HeldChart("rejoined")), PackageDefinition("rejoined", ""),
		Placement("rejoined", "rejoined", ""), bundleIn("rejoined", "rejoined", "{name: rejoined}, {name: rejoined-web, dependsOn: [rejoined]}"))
	ready := hub.Condition("bundles/rejoined/rejoined", "Ready=True", "2/2")
	hub.Await(ready)
	kept := All(edge.Intact("rejoined"), edge.Kept("deployments/default/rejoined-web"), edge.Unchanged("secrets/rejoined/login", ".data"))

	hub.EspalierFails([]string{"detach", "edge-2"}, "--yes")
	audit := hub.Audit(HubUser)
	hub.Espalier("detach", "edge-2", "--force")
	hub.Await(hub.Gone("namespaces/edge-2"))
	Must(t, Equal("that a pre-delete hook was started", slices.ContainsFunc(audit(), func(r Request) bool {
		return r.Verb == "create" && strings.HasPrefix(r.ObjectRef.Name, "addon-rejoined-hook-")
	}), false))
	Must(t, edge.Join(t.Context(), hub.Cluster))
	hub.Await(hub.Condition("managedclusters/edge-2", "WorksInDoubt=True", "addon-rejoined-web-deploy-0", "works went back"))
	Throughout(t, 2*time.Second, kept)

	// The hub has lost the password that it made, and makes another.
	confirmed := fmt.Sprintf(`metadata: {annotations: {fleet.espalier.dev/confirmed: %q}}`, time.Now().UTC().Format(time.RFC3339))
	for _, work := range hub.List("manifestworks/edge-2") {
		hub.Patch("manifestworks/edge-2/"+work.GetName(), confirmed)
	}
	hub.Await(ready, hub.Condition("managedclusteraddons/edge-2/rejoined", "CredentialsKept=True"))
	hub.Expect(kept)
}

func clusterNamespaceComesBack(t *testing.T, p pair) {
	hub := p.hub
	edge := p.one
	p.place("rebuilt", Database("rebuilt", "db:1")...)
	intact := edge.Intact("rebuilt")
	before := hub.UID("namespaces/edge-1")
	hub.Expect(deletionRefused(t, hub, "namespaces/edge-1", "espalier detach edge-1"))

	hub.Delete(guardBindings + "/espalier-guard-namespaces")
	hub.Await(deletionAllowed(t, hub, "namespaces/edge-1"))
	hub.Kill(lab.Espalier)
	hub.Delete("namespaces/edge-1")
	hub.Await(hub.Gone("managedclusteraddons/edge-1/rebuilt"))
	hub.Revive(lab.Espalier)
	hub.Await(func() error { return Refused(hub.Has("namespaces/edge-1", UID, before)(), "want") }, p.settled("rebuilt"))
	hub.Expect(intact)
}

func TestDetachListsDataAndCanKeepIt(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "mistaken")
	hub.Apply(ChartHolder("detached", databaseChart(t, "1.0.0")), Package("default", "detached", HeldChart("detached")), PackageDefinition("detached", ""))
	hub.Espalier("addon", "enable", "detached", "mistaken", "--wait")
	intact := edge.Intact("detached")

	hub.EspalierFails([]string{"detach", "mistaken"}, "--yes")
	hub.Expect(hub.Has("managedclusters/mistaken", ".metadata.deletionTimestamp", ""))

	hub.Espalier("detach", "mistaken", "--keep")
	hub.Await(hub.Gone("managedclusters/mistaken"))
	edge.Expect(intact, edge.Gone("jobs/detached/backup"), edge.Has("persistentvolumeclaims/detached/data", ".metadata.ownerReferences", ""))
}
