package e2e

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func TestNothingIsPrunedUntilTheWholeVersionIsApplied(t *testing.T) {
	hub, edge := Shared(t)
	const addOn, work = "managedclusteraddons/edge-1/mistyped", "manifestworks/edge-1/addon-mistyped-deploy-0"
	template := func(settings string) string {
		return Template("mistyped", "", append(Database("mistyped", "db:1"), ConfigMap("mistyped", settings, "v"))...)
	}
	hub.Apply(template("settings"), CMA("mistyped", ""))
	hub.Espalier("addon", "enable", "mistyped", "edge-1", "--wait")
	intact := edge.Intact("mistyped")
	kept := All(intact, edge.Kept("configmaps/mistyped/settings"))

	hub.Apply(strings.NewReplacer("apps/v1", "app/v1", "apiVersion: v1, kind: Persistent", "apiVersion: core/v1, kind: Persistent").Replace(template("settings")))
	hub.Await(hub.Condition(work, "PruningHeld=True", "mistyped/server"))
	Throughout(t, time.Second, kept)

	// The cluster refuses the ConfigMap's replacement, as when a webhook is down.
	edge.Apply(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: mistyped}, webhooks: [{name: down.example.com,
 admissionReviewVersions: [v1], sideEffects: None, clientConfig: {url: "https://` + FreeAddress(t) + `"}, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: mistyped}},
 rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]}]}`)
	edge.Await(func() error {
		return Refused(edge.API.Create(t.Context(), edge.Ref("configmaps/mistyped/probe"), client.DryRunAll), "down.example.com")
	})
	hub.Apply(template("renamed"))
	hub.Await(hub.Condition(work, "PruningHeld=True", "mistyped/settings"))
	Throughout(t, time.Second, kept)

	edge.Delete("validatingwebhookconfigurations/mistyped")
	hub.Await(edge.Gone("configmaps/mistyped/settings"), hub.Condition(addOn, "Progressing=False", "Completed"), hub.NothingWaits(addOn))
	hub.Expect(intact)
}

func TestWhatWasThereBeforeIsReleased(t *testing.T) {
	hub, edge := Shared(t)
	const addOn, group = "managedclusteraddons/edge-1/guest", "theirs.example"
	edge.Apply(Namespace("theirs"), UnboundClaim("theirs", "data"), ConfigMap("theirs", "settings", "theirs"), CRD(group))
	edge.Await(func() error { return edge.TryApply(Widget(group, "theirs", "w")) })
	kept := edge.Kept("namespaces/theirs", "persistentvolumeclaims/theirs/data", "configmaps/theirs/settings", "widgets."+group+"/theirs/w")
	second := Template("guest", "", Deployment("default", "guest", "web:2", 1), Namespace("theirs"), ConfigMap("theirs", "settings", "ours"), CRD(group))

	hub.Apply(Template("guest", "", Deployment("default", "guest", "web:1", 1)), CMA("guest", ""))
	hub.Espalier("addon", "enable", "guest", "edge-1", "--wait")
	hub.Apply(second)
	hub.Await(edge.Has("configmaps/theirs/settings", ".data.key", "ours"), hub.Condition(addOn, "Progressing=False", "Completed"))
	hub.Espalier("addon", "rollback", "guest")
	hub.Await(edge.Has("deployments/default/guest", FirstImage, "web:1"), edge.Has("configmaps/theirs/settings", ".metadata.labels", ""), hub.NothingWaits(addOn))
	hub.Expect(kept)

	hub.Apply(strings.Replace(second, "web:2", "web:3", 1))
	hub.Await(edge.Has("deployments/default/guest", FirstImage, "web:3"))
	hub.Espalier("addon", "disable", "guest", "edge-1", "--wait")
	hub.Expect(edge.Gone("deployments/default/guest"), kept)
}

func TestAChartLeavesAnothersCRDAlone(t *testing.T) {
	hub, edge := Shared(t)
	const crd = "customresourcedefinitions/widgets.newer.example"
	edge.Apply(CRD("newer.example"))
	same := edge.Unchanged(crd, ".spec")
	older := strings.Replace(CRD("newer.example"), ", x-kubernetes-preserve-unknown-fields: true", "", 1)
	hub.Apply(
		ChartHolder("older-crd", webChart(t, "1.0.0", "crds/widgets.yaml", older)),
		Package("default", "older-crd", HeldChart("older-crd")),
		PackageDefinition("older-crd", ""),
	)
	hub.Espalier("addon", "enable", "older-crd", "edge-1", "--wait")
	hub.Expect(same)
	Must(t, Mentions(hub.Espalier("why", "edge-1/older-crd"), "somebody else installed CRD widgets.newer.example"))
}

func TestDataThatAVersionDropsStaysUntilItIsConfirmed(t *testing.T) {
	hub, edge := Shared(t)
	const addOn, claim = "managedclusteraddons/edge-1/emptied", "persistentvolumeclaims/emptied/data"
	values := func(text string) { hub.Apply(Secret("default", "emptied", "values.yaml", text)) }
	values("volume: true")
	hub.Apply(ChartHolder("emptied", databaseChart(t, "1.0.0")), PackageDefinition("emptied", ""),
		Package("default", "emptied", HeldChart("emptied")+`, valuesFrom: [{inline: {volume: false, note: first}}, {secretRef: {name: emptied}}]`))
	hub.Espalier("addon", "enable", "emptied", "edge-1", "--wait")
	intact := edge.Intact("emptied")
	Must(t, Mentions(lines(t, hub, 1, Secret("default", "emptied", "values.yaml", "")), "Waits: PersistentVolumeClaim emptied/data would be deleted"))
	held := hub.Condition(addOn, "DeletionHeld=True", "PersistentVolumeClaim emptied/data would be deleted", "Secret default/emptied")

	values("")
	hub.Await(held)
	values("volume: true")
	hub.Await(hub.NothingWaits(addOn), hub.Condition(addOn, "Progressing=False", "Completed"))
	hub.Expect(intact)

	// The rest of the version goes on meanwhile.
	values("note: second")
	hub.Await(
		held,
		edge.Has("deployments/emptied/server", ".spec.template.metadata.annotations.note", "second"),
		hub.Condition(addOn, "Progressing=False", "Completed"),
	)
	hub.Expect(intact)
	hub.Espalier("confirm", "emptied", "--yes")
	hub.Await(edge.Gone(claim), hub.NothingWaits(addOn))

	values("volume: true")
	again := edge.Kept(claim)
	values("")
	hub.Await(held)
	hub.Espalier("confirm", "emptied", "--keep", "--yes")
	hub.Await(edge.Has(claim, ".metadata.labels", ""), hub.NothingWaits(addOn), again)
}

func TestAMoveThatWouldLeaveDataBehindWaits(t *testing.T) {
	hub, edge := Shared(t)
	const addOn = "managedclusteraddons/edge-1/settled"
	hub.Apply(Template("settled", "", Database("settled", "db:1")...), CMA("settled", ""))
	hub.Espalier("addon", "enable", "settled", "edge-1", "--wait")
	intact := edge.Intact("settled")

	config := DeploymentConfig("edge-1", "variable", "customizedVariables: [{name: A, value: b}]")
	hub.Apply(strings.Replace(config, `agentInstallNamespace: "", `, "", 1))
	hub.Espalier("addon", "enable", "settled", "edge-1", "--config", "edge-1/variable")
	hub.Await(hub.Condition(addOn, "DeletionHeld=True", "DataWouldStayBehind", `agentInstallNamespace: ""`))
	hub.Expect(intact, edge.Gone("persistentvolumeclaims/open-cluster-management-agent-addon/data"))

	hub.Apply(config)
	hub.Await(hub.NothingWaits(addOn), hub.Condition(addOn, "Progressing=False", "Completed"))
	hub.Expect(intact)
}

func TestATemplatesDeleteOptionAndExecutorAreHonoured(t *testing.T) {
	hub, edge := Shared(t)
	enable := func(name, agentSpec string, manifests ...string) {
		hub.Apply(strings.Replace(Template(name, "", manifests...), "agentSpec: {", "agentSpec: {"+agentSpec+", ", 1), CMA(name, ""))
		hub.Espalier("addon", "enable", name, "edge-1")
	}
	enable("orphaned", "deleteOption: {propagationPolicy: Orphan}", Database("orphaned", "db:1")...)
	enable(
		"selected",
		"deleteOption: {propagationPolicy: SelectivelyOrphan, selectivelyOrphans: {orphaningRules: [{resource: persistentvolumeclaims, namespace: selected, name: data}]}}",
		Database("selected", "db:1")...)
	enable("bounded", "executor: {subject: {type: ServiceAccount, serviceAccount: {namespace: default, name: powerless}}}", ConfigMap("default", "bounded", "v"))
	kept := All(edge.Intact("orphaned"), edge.Kept("namespaces/selected", "persistentvolumeclaims/selected/data"))
	hub.Await(edge.Exists("deployments/selected/server"), hub.Condition("managedclusteraddons/edge-1/bounded", "ManifestApplied=False", "powerless"))

	hub.Espalier("addon", "disable", "--names", "orphaned,selected", "--clusters", "edge-1", "--wait")
	hub.Expect(kept, edge.Gone("deployments/selected/server"), edge.Gone("configmaps/default/bounded"))
}

func TestAnUpgradeWithoutValuesKeepsThem(t *testing.T) {
	hub, edge := Shared(t)
	const note = ".spec.template.metadata.annotations.note"
	install := func(version string, flags ...string) string {
		chart := File(t, "chart.tgz", string(databaseChart(t, version)))
		return hub.Espalier(append([]string{"addon", "install", "revalued", "--chart", chart}, flags...)...)
	}
	label(hub, "revalued", "x", "edge-1")
	hub.Apply(Placement("revalued", "revalued", selecting("revalued")))
	install("1.0.0", "-n", "chosen", "--set", "note=given", "--placement", "revalued/revalued", "--wait")

	Must(t, Mentions(install("2.0.0", "--dry-run", "-o", "yaml"), "note: given", "installNamespace: chosen", "type: Placements"))
	install("2.0.0", "--wait")
	edge.Expect(edge.Has("deployments/chosen/server", FirstImage, "db:2.0.0"), edge.Has("deployments/chosen/server", note, "given"))
	install("2.0.0", "--reset-values", "--wait")
	edge.Expect(edge.Has("deployments/chosen/server", note, "none"))
	Must(t, Mentions(install("2.0.0", "--dry-run", "--kubeconfig", "nowhere"), "installNamespace: revalued"))
}

func TestAGeneratedValueReplacesNoCredential(t *testing.T) {
	hub, edge := Shared(t)
	const addOn, login = "managedclusteraddons/edge-1/inherited", "secrets/inherited/login"
	edge.Apply(Namespace("inherited"), Secret("inherited", "login", "password", "from-helm"))
	hub.Apply(ChartHolder("inherited", databaseChart(t, "1.0.0")), Package("default", "inherited", HeldChart("inherited")), PackageDefinition("inherited", ""))
	hub.Espalier("addon", "enable", "inherited", "edge-1", "--wait")
	kept := All(edge.Holds(login, "password", "from-helm"), edge.Holds(login, "url", "db://app:from-helm@server"))
	hub.Await(kept, hub.Condition(addOn, "CredentialsKept=True", "Secret inherited/login"))
	edge.Delete(login)
	hub.Await(kept)

	renamed := DatabaseChart()
	renamed["templates/credentials.yaml"] = renamed["templates/login.yaml"]
	delete(renamed, "templates/login.yaml")
	hub.Apply(ChartHolder("inherited", registrytest.Archive(t, "database", "2.0.0", renamed)))
	hub.Await(edge.Has("deployments/inherited/server", FirstImage, "db:2.0.0"), hub.Condition(addOn, "Progressing=False", "Completed"))
	hub.Expect(kept, hub.NeverShows("from-helm"))
}

func TestDeletingARecordDeletesNoObject(t *testing.T) {
	hub, edge := Shared(t)
	const owner = ".metadata.ownerReferences[*]"
	hub.Apply(Work("edge-1", "recorded", "", Database("recorded", "db:1")...))
	hub.Await(hub.Condition("manifestworks/edge-1/recorded", "Available=True"))
	intact := edge.Intact("recorded")
	record := "appliedmanifestworks/" + edge.Field("namespaces/recorded", owner+".name")
	for _, policy := range propagationPolicies() {
		if policy == metav1.DeletePropagationForeground {
			Must(t, Refused(edge.API.Delete(t.Context(), edge.Ref(record), client.PropagationPolicy(policy)), "--cascade=foreground"))
			continue
		}
		sameRecord := edge.Unchanged(record, UID)
		edge.DeleteBy(record, policy)
		edge.Await(func() error { return Refused(sameRecord(), "want") })
		edge.Await(edge.Has("persistentvolumeclaims/recorded/data", owner+".uid", edge.UID(record)), intact)
	}
	// They are still known for Espalier's own.
	hub.Delete("manifestworks/edge-1/recorded")
	edge.Await(edge.Gone("namespaces/recorded"))
}
