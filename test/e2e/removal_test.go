package e2e

import (
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func TestDenialCutsAccessKeepsWorkloadsAndCanBeUndone(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "denied")
	const cluster = "managedclusters/denied"
	web := enableWeb(hub, edge, "undisturbed")
	same := edge.Unchanged(web, UID)
	agent := withCertificate(hub, decoded(t, edge.Field(Credential, `.data.tls\.crt`)), decoded(t, edge.Field(Credential, `.data.tls\.key`)))
	readWork := agent.Exists("manifestworks/denied/addon-undisturbed-deploy-0")
	hub.Expect(readWork)

	hub.Espalier("deny", "denied")
	hub.Espalier("deny", "denied")
	Within(t, 5*time.Second, func() error { return Refused(readWork(), "forbidden") })
	edge.Await(edge.Has(AgentStatus, ".data.reason", "NotAccepted"), stateOf(hub, "denied", "Denied Stale"))
	hub.Apply(Template("undisturbed", "", Deployment("default", "undisturbed", "web:2", 1)))

	// Not even an auto-accept token and the agent's own identity undo it.
	edge.Delete(Credential)
	edge.Espalier(joinArgs(t, hub, "--cluster", "denied", "--auto-accept")...)
	edge.Await(edge.Has(AgentStatus, ".data.reason", "AwaitingAcceptance"))
	Throughout(t, 2*time.Second, All(same, edge.Gone(Credential), edge.Has(web, FirstImage, "web:1"), hub.Has(cluster, ".spec.hubAcceptsClient", "false")))

	hub.Espalier("accept", "denied", "--wait")
	edge.Await(edge.Has(web, FirstImage, "web:2"), same)
}

func TestDetachCleansUpInOrderBeforeAccessGoes(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "leaver")
	const cluster, first, last = "managedclusters/leaver", "configmaps/default/first", "configmaps/default/last"
	web := enableWeb(hub, edge, "parting")
	deliver(hub, edge, "first", "", ConfigMap("default", "first", "v"))
	hub.Patch(deliver(hub, edge, "last", "", ConfigMap("default", "last", "v")), `metadata: {annotations: {open-cluster-management.io/cleanup-priority: "50"}}`)
	edge.Patch(first, `metadata: {finalizers: [example.com/slow]}`)

	hub.Await(func() error {
		_, err := hub.CLI(t.Context(), "detach", "leaver", "--timeout", "2s")
		return Refused(err, "ManifestWork first")
	})
	edge.Await(edge.Gone(web))
	edge.Expect(edge.Exists(last))
	edge.Patch(first, `metadata: {finalizers: []}`)
	hub.Espalier("detach", "leaver")
	hub.Expect(hub.Gone(cluster), edge.Gone(last), hub.Gone("clusterroles/open-cluster-management:managedcluster:leaver"))
	hub.Await(hub.Gone("namespaces/leaver"), edge.Has(AgentStatus, ".data.reason", "AccessDenied"))
	hub.Espalier("detach", "leaver")

	// It comes back only when told to.
	hub.Expect(hub.Gone(cluster))
	edge.Espalier(append(joinArgs(t, hub, "--cluster", "leaver", "--auto-accept"), "--wait")...)
}

func TestDetachNamesWhatBlocksAndForceFinishes(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "vanished", "--eviction-grace=1s")
	const cluster = "managedclusters/vanished"
	web := enableWeb(hub, edge, "stranded")
	hub.Apply(ConfigMap("vanished", "notes", "mine"))
	hub.Patch(cluster, `spec: {leaseDurationSeconds: 1}`)
	edge.Kill(lab.Espalier)
	hub.Await(hub.Condition(cluster, Available+"=Unknown"))

	hub.EspalierFails([]string{"detach", "vanished"}, "ManifestWork addon-stranded-deploy-0", "espalier detach vanished --force")
	Must(t, Mentions(hub.Espalier("status"), "Detaching"))
	Must(t, Mentions(hub.Espalier("detach", "vanished", "--force"), "stay on vanished", "Deployment default/stranded", "holds ConfigMap notes"))
	hub.Expect(hub.Gone(cluster), hub.Gone("manifestworks/vanished/addon-stranded-deploy-0"), hub.Exists("configmaps/vanished/notes"))

	edge.Revive(lab.Espalier)
	edge.Await(edge.Has(AgentStatus, ".data.reason", "AccessDenied"))
	Throughout(t, 2*time.Second, edge.Exists(web))
}

func TestUnjoinLeavesWorkloadsAndSaysWhatRemains(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "quitter")
	web := enableWeb(hub, edge, "abandoned")
	same := edge.Unchanged(web, UID)
	Must(t, Mentions(edge.Espalier("unjoin", "--timeout", "30s"), "1 delivered objects stay", "espalier detach quitter --force"))
	edge.Await(edge.Gone("namespaces/open-cluster-management-agent"), edge.Gone("customresourcedefinitions/appliedmanifestworks.work.open-cluster-management.io"))
	edge.Expect(same, edge.Has(web, ".metadata.ownerReferences", ""), edge.Gone("clusterroles/espalier:agent"))
	Must(t, Mentions(edge.Espalier("unjoin"), "no agent"))
}

func TestUninstallLeavesWorkloadsAndInitBringsTheFleetBack(t *testing.T) {
	t.Parallel()
	hub, edge := NewFleet(t, lab.Options{}, "--lease-duration=2s")
	web := enableWeb(hub, edge, "survivor")
	same := edge.Unchanged(web, UID)
	hub.EspalierFails([]string{"uninstall", "--purge"}, "edge-1", "detach")
	hub.Espalier("uninstall")
	hub.Espalier("uninstall")
	edge.Await(edge.Has(AgentStatus, ".data.reason", "AccessDenied"))
	hub.Expect(same, hub.Gone("validatingwebhookconfigurations/espalier-hub"), hub.Exists("manifestworks/edge-1/addon-survivor-deploy-0"))

	Must(t, hub.InstallHub(t.Context()))
	hub.Apply(Template("survivor", "", Deployment("default", "survivor", "web:2", 1)))
	edge.Await(edge.Has(web, FirstImage, "web:2"), same)

	hub.Espalier("detach", "edge-1", "--force")
	hub.Espalier("uninstall", "--purge")
	hub.Await(hub.Gone("customresourcedefinitions/managedclusteraddons.addon.open-cluster-management.io"), hub.Gone("namespaces/open-cluster-management-hub"))
	Throughout(t, 2*time.Second, same)
}
