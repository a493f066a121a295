package e2e

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

func TestSharedContent(t *testing.T) {
	t.Parallel()
	hub, edge := NewFleet(t, lab.Options{})
	for _, step := range []struct {
		name string
		run  func(t *testing.T, hub, edge Cluster)
	}{
		{"is stored once, by object, and never holds a secret", contentIsStoredOnce},
		{"is out of another cluster's reach", contentIsOutOfReach},
		{"is a named wait while it is missing or damaged", contentIsAwaited},
		{"hides no restore by being missing", contentHidesNoRestore},
		{"lets drift be repaired without the hub", contentOutlastsTheHub},
		{"comes and goes with an agent's ability, and changes no object", contentFollowsTheAgent},
		{"is collected, and comes back with a rollback", contentIsCollected},
	} {
		t.Run(step.name, func(t *testing.T) { step.run(t, hub.In(t), edge.In(t)) })
	}
}

// largeCRD has a description of that length.
func largeCRD(group string, length int) string {
	return strings.Replace(CRD(group), "type: object", fmt.Sprintf("type: object, description: %q", Noise(1, length)), 1)
}

// bulkyChart has objects of each sort that the hub stores in a way of its own. Its values are note, site, token and extra.
func bulkyChart(t *testing.T, name string) []byte {
	const namespace = `"{{ .Release.Namespace }}"`
	role := `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: "role-{{ . }}", labels: {}}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}`
	return registrytest.Archive(t, name, "1.0.0", map[string]string{
		"values.yaml":          "note: first\nsite: any\ntoken: none\nextra: true\n",
		"templates/crd.yaml":   largeCRD(name+".example", 40<<10),
		"templates/fixed.yaml": Bulk(namespace, "fixed", "always"),
		"templates/noted.yaml": Bulk(namespace, "noted", "{{ .Values.note }}"),
		"templates/site.yaml":  ConfigMap(namespace, "site", "at {{ .Values.site }}"),
		"templates/token.yaml": Bulk(namespace, "token", "{{ .Values.token }}"),
		"templates/login.yaml": `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: "{{ randAlphaNum 20 }}"}}`,
		"templates/roles.yaml": "{{ range until 30 }}\n---\n" + role + "\n{{ end }}",
		"templates/web.yaml":   Deployment(namespace, "web", `web:{{ .Values.tag | default 1 }}`, 1),
		"templates/extra.yaml": "{{ if .Values.extra }}\n" + ConfigMap(namespace, "extra", "v") + "\n{{ end }}",
	})
}

func bulkyPackage(name, values string) string {
	return Package("default", name, HeldChart(name)+", valuesFrom: [{inline: {"+values+"}}]")
}

// installBulky returns the names of the add-on and of its work.
func installBulky(t *testing.T, hub Cluster, name string) (addOn, work string) {
	hub.Apply(ChartHolder(name, bulkyChart(t, name)), bulkyPackage(name, ""), PackageDefinition(name, ""))
	hub.Espalier("addon", "enable", name, "edge-1", "--wait")
	work = "manifestworks/edge-1/addon-" + name + "-deploy-0"
	hub.Expect(hub.HasReferences(work, true))
	return "managedclusteraddons/edge-1/" + name, work
}

// storedFor returns the texts of an add-on's content, by their names.
func storedFor(t *testing.T, hub Cluster, addOn string) map[string]string {
	var list fleet.SharedContentList
	Must(t, hub.API.List(t.Context(), &list, client.MatchingLabels{"open-cluster-management.io/addon-name": addOn}))
	texts := map[string]string{}
	for _, stored := range list.Items {
		plain, err := content.Decompress(stored.Data)
		Must(t, err)
		texts[stored.Name] = string(plain)
	}
	return texts
}

// holding names the content that has a text.
func holding(stored map[string]string, text string) (names []string) {
	for name, plain := range stored {
		if strings.Contains(plain, text) {
			names = append(names, name)
		}
	}
	return names
}

func asJSON(t *testing.T, objects ...unstructured.Unstructured) string {
	encoded, err := json.Marshal(objects)
	Must(t, err)
	return string(encoded)
}

func contentIsStoredOnce(t *testing.T, hub, edge Cluster) {
	const simulated = 7
	swarm := NewSwarm(hub, BuildSwarm(t), hub.AutoAcceptToken())
	swarm.Others = 1
	swarm.GrowTo(simulated)
	defer hub.Kill(swarm.Parts[0])
	const token = "a-token-from-a-secret"
	values := func(inline string) string {
		return Package("default", "once", HeldChart("once")+`, valuesFrom: [{inline: {site: "{{CLUSTER_NAME}}", `+inline+`}}, {secretRef: {name: once}}]`)
	}
	hub.Apply(Secret("default", "once", "values.yaml", "token: "+token), ChartHolder("once", bulkyChart(t, "once")), values(""), PackageDefinition("once", ""))
	clusters := []string{"edge-1"}
	for i := range simulated {
		clusters = append(clusters, fmt.Sprintf("sim-%05d", i+1))
	}
	hub.Espalier(slices.Concat([]string{"addon", "enable", "once", "--wait"}, clusters)...)
	edge.Expect(
		edge.Has("configmaps/once/site", ".data.key", "at edge-1"),
		edge.Says("configmaps/once/token", ".data.key", token),
		edge.Exists("roles/once/role-29"),
	)

	stored := storedFor(t, hub, "once")
	for _, text := range []string{`"name":"widgets.once.example"`, `"name":"fixed"`, `"name":"role-29"`} {
		Must(t, Equal("the copies of "+text, len(holding(stored, text)), 1))
	}
	for _, text := range []string{token, "fleet.espalier.dev/sealed", `"kind":"Secret"`, `"name":"token"`} {
		Must(t, Equal("the copies of "+text, len(holding(stored, text)), 0))
	}
	// The hub needs two clusters to learn that an object is particular.
	Must(t, Equal("the copies of the particular object", len(holding(stored, `"name":"site"`)), 2))
	hub.Expect(hub.NeverShows(token))

	const work = "manifestworks/edge-1/addon-once-deploy-0"
	hub.Await(hub.Condition(work, "StatusTruncated=True", "HealthyLeftOut"), hub.Has(work, ".status.resourceStatus.manifests[*].resourceMeta.name", ""))
	Must(t, Mentions(hub.Espalier("why", "edge-1/once"), "39 manifests in 1 work"))
	Must(t, Mentions(hub.Espalier("addon", "render", "once", "--cluster", "edge-1"), "openAPIV3Schema", "role-29"))

	requests := hub.Audit("cluster-management:edge-1:")
	hub.Apply(values("note: second"))
	edge.Await(edge.Says("configmaps/once/noted", ".data.key", "second"), hub.Condition(work, "Applied=True"))
	stored = storedFor(t, hub, "once")
	var read []string
	for _, request := range requests() {
		if request.ObjectRef.Resource == fleet.SharedContentResource && !slices.Contains(read, request.ObjectRef.Name) {
			read = append(read, request.ObjectRef.Name)
		}
	}
	Must(t, Equal("that the agent read the changed object", slices.Contains(read, holding(stored, `"second `)[0]), true))
	for _, name := range read {
		Must(t, lacks(stored[name], "openAPIV3Schema", `"name":"fixed"`, "role-29"))
	}

	// A brief status still names what is not well.
	hub.Apply(values("note: second, tag: broken"))
	hub.Await(
		hub.Has(work, ".status.resourceStatus.manifests[*].resourceMeta.name", "web"),
		hub.Condition("managedclusteraddons/edge-1/once", "Progressing=True", "once/web"),
	)
}

func contentIsOutOfReach(t *testing.T, hub, _ Cluster) {
	addOn, work := installBulky(t, hub, "private")
	other := joinByHand(t, hub, "curious", "a")
	other.Expect(refusedTo(other, work), refusedTo(other, addOn))
	for _, narrowed := range [][]client.ListOption{nil, {client.MatchingLabels{"open-cluster-management.io/addon-name": "private"}}, {client.Limit(1)}} {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(fleet.GroupVersion.WithKind("SharedContentList"))
		Must(t, Refused(other.API.List(t.Context(), list, narrowed...), "forbidden"))
		_, err := other.API.Watch(t.Context(), list, narrowed...)
		Must(t, Refused(err, "forbidden"))
	}

	// Anybody who renders the same public chart knows these hashes.
	visible := asJSON(t, slices.Concat(hub.List("managedclusteraddons"), hub.List("clustermanagementaddons"), hub.List("managedclusters"), hub.List("events"))...)
	for _, ref := range nonempty.Slice(t, hub.References(work)) {
		sum, err := base64.RawURLEncoding.DecodeString(ref.SHA256)
		Must(t, err)
		inHex := hex.EncodeToString(sum)
		for _, guess := range []string{inHex, inHex[:len(ref.Name)], inHex[len(inHex)-len(ref.Name):]} {
			other.Expect(other.Gone("sharedcontents/" + guess))
		}
		Must(t, lacks(visible, ref.Name))
		Must(t, Refused(hub.TryPatch("sharedcontents/"+ref.Name, "data: AAAA"), "immutable"))
	}
}

// keepHubFromMending refuses the hub's writes of content and works, until the result is called.
func keepHubFromMending(t *testing.T, hub Cluster) (allow func()) {
	const binding = "validatingadmissionpolicybindings/no-mending"
	hub.Apply(
		`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: no-mending}, spec: {
 matchConstraints: {resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: [sharedcontents, manifestworks], operations: ["*"]}]},
 validations: [{expression: "!request.userInfo.username.endsWith(':espalier-hub')", message: the test keeps the hub out}]}}`,
		`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: no-mending}, spec: {policyName: no-mending, validationActions: [Deny]}}`,
	)
	asHub := hub.AsUser("system:serviceaccount:open-cluster-management-hub:espalier-hub")
	hub.Await(func() error {
		probe := &fleet.SharedContent{Data: []byte("probe")}
		probe.Name = "probe"
		return Refused(asHub.API.Create(t.Context(), probe, client.DryRunAll), "keeps the hub out")
	})
	return func() { hub.Delete(binding) }
}

func contentIsAwaited(t *testing.T, hub, edge Cluster) {
	addOn, work := installBulky(t, hub, "awaited")
	const noted, extra = "configmaps/awaited/noted", "configmaps/awaited/extra"
	asItWas := All(edge.Unchanged(noted, Version), edge.Unchanged(extra, Version), edge.Unchanged("deployments/awaited/web", ".metadata.generation"))
	edge.Kill(lab.Espalier)
	hub.Apply(bulkyPackage("awaited", "note: second, tag: 2, extra: false"))
	hub.Await(hub.Has(work, ".metadata.generation", "2"))
	name := holding(storedFor(t, hub, "awaited"), `"second `)[0]
	allow := keepHubFromMending(t, hub)
	hub.Delete("sharedcontents/" + name)
	edge.Revive(lab.Espalier)
	hub.Await(hub.Condition(work, "Applied=Unknown", "ContentMissing", "ConfigMap awaited/noted"))
	Must(t, Mentions(hub.Espalier("why", "edge-1/awaited"), "ConfigMap awaited/noted is missing"))

	forged := content.Compress([]byte(`{"apiVersion":"v1","data":{"key":"forged"},"kind":"ConfigMap","metadata":{"name":"noted","namespace":"awaited"}}`))
	hub.Apply(
		fmt.Sprintf(
			`{apiVersion: fleet.espalier.dev/v1alpha1, kind: SharedContent, metadata: {name: %q}, data: %q}`,
			name,
			base64.StdEncoding.EncodeToString(forged),
		),
	)
	hub.Await(hub.Condition(work, "Applied=Unknown", "ContentDamaged", "ConfigMap awaited/noted"))
	Throughout(t, time.Second, asItWas)
	Must(t, lacks(asJSON(t, hub.List("managedclusteraddons/edge-1")...)+hub.Field(work, ".status"), name))

	allow()
	hub.Await(edge.Says(noted, ".data.key", "second"), edge.Gone(extra), hub.Condition(addOn, "Progressing=False", "Completed"))
	hub.Expect(hub.Has(work, ".metadata.generation", "2"))

	// While it waits, an agent that has the last version goes on repairing that.
	allow = keepHubFromMending(t, hub)
	edited, err := hub.Get(work)
	Must(t, err)
	encoded, err := edited.MarshalJSON()
	Must(t, err)
	ref := hub.References(work)[0]
	Must(t, edited.UnmarshalJSON([]byte(strings.NewReplacer(ref.Name, "nowhere", ref.SHA256, "unknown").Replace(string(encoded)))))
	edited.SetResourceVersion(hub.Field(work, Version))
	Must(t, hub.API.Update(t.Context(), edited))
	hub.Await(hub.Condition(work, "Applied=Unknown", "ContentMissing"))
	edge.Delete(noted)
	edge.Await(edge.Says(noted, ".data.key", "second"))
	allow()
	hub.Await(hub.Has(work, ".metadata.generation", "4"), hub.Condition(work, "Applied=True"))
}

func contentHidesNoRestore(t *testing.T, hub, edge Cluster) {
	_, work := installBulky(t, hub, "restored")
	edge.Await(ReportsNoted(edge))
	edge.Kill(lab.Espalier)
	hub.Apply(bulkyPackage("restored", "note: second, extra: false"))
	hub.Await(hub.Has(work, ".metadata.generation", "2"))
	// This is all that shows of a restore after which the work has changed again.
	hub.Patch(work, "status: {conditions: []}")
	name := holding(storedFor(t, hub, "restored"), `"second `)[0]
	allow := keepHubFromMending(t, hub)
	hub.Delete("sharedcontents/" + name)
	requests := hub.Audit(AnyAgentUser)
	edge.Revive(lab.Espalier)
	hub.Await(hub.Condition(work, "Applied=Unknown", "HubWentBack"))
	allow()
	hub.Await(func() error {
		fetched := slices.ContainsFunc(requests(), func(r Request) bool { return r.ObjectRef.Name == name && r.ResponseStatus.Code == http.StatusOK })
		return Equal("that the agent has the content", fetched, true)
	})
	Throughout(t, time.Second, All(hub.Condition(work, "Applied=Unknown", "HubWentBack"), edge.Exists("configmaps/restored/extra")))
	hub.Patch(work, fmt.Sprintf("metadata: {annotations: {fleet.espalier.dev/confirmed: %q}}", time.Now().Add(time.Minute).UTC().Format(time.RFC3339)))
	edge.Await(edge.Gone("configmaps/restored/extra"))
}

func contentOutlastsTheHub(t *testing.T, hub, edge Cluster) {
	_, work := installBulky(t, hub, "outlasting")
	const crd, description = "customresourcedefinitions/widgets.outlasting.example", ".spec.versions[0].schema.openAPIV3Schema.description"
	repaired := All(edge.Unchanged(crd, description), edge.Unchanged("configmaps/outlasting/fixed", ".data.key"), edge.Exists("roles/outlasting/role-7"))
	hub.Kill(lab.APIServer)
	edge.Delete("roles/outlasting/role-7")
	edge.Patch("configmaps/outlasting/fixed", "data: {key: edited}")
	edge.Patch(crd, `spec: {versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, description: edited}}}]}`)
	edge.Await(repaired)
	hub.Revive(lab.APIServer)
	hub.Await(hub.Condition(work, "Applied=True"), hub.Condition("managedclusters/edge-1", Available+"=True"))
}

// forgetAbilities stops an agent, and leaves its cluster with the claims of one that reads no references.
func forgetAbilities(t *testing.T, hub, edge Cluster) {
	edge.Kill(lab.Espalier)
	claims := hub.Field("managedclusters/"+edge.Name, ".status.clusterClaims")
	Must(t, Mentions(claims, ",references"))
	hub.Patch("managedclusters/"+edge.Name, "status: {clusterClaims: "+strings.Replace(claims, ",references", "", 1)+"}")
}

func contentFollowsTheAgent(t *testing.T, hub, edge Cluster) {
	addOn, work := installBulky(t, hub, "moving")
	requests := edge.Audit(AgentUser)
	forgetAbilities(t, hub, edge)
	hub.Await(hub.HasReferences(work, false), hub.Condition(addOn, "ContentShared=False", "AgentReadsNoReferences"))
	hub.Expect(hub.Says(work, ".spec.workload.manifests[*].data.key", "always"))

	// Such an agent cannot get an object that is larger than a work.
	files := map[string]string{
		"templates/crd.yaml":  largeCRD("whole.example", 600<<10),
		"templates/hook.yaml": WithMetadata(Job("whole", "prepare", "prepare:1"), "annotations: {helm.sh/hook: pre-install}"),
	}
	tooLarge := []string{ChartHolder("whole", registrytest.Archive(t, "whole", "1.0.0", files)), Package("default", "whole", HeldChart("whole")),
		PackageDefinition("whole", ""), enabled("edge-1", "whole", "")}
	const remedy = "run the current Espalier agent"
	Must(t, Mentions(lines(t, hub, 2, tooLarge...), "widgets.whole.example", remedy))
	hub.Apply(tooLarge...)
	hub.Await(hub.Condition("managedclusteraddons/edge-1/whole", "Degraded=True", "widgets.whole.example", remedy))
	Must(t, Equal("its works", len(hub.List("manifestworks/edge-1", client.MatchingLabels{"open-cluster-management.io/addon-name": "whole"})), 0))

	edge.Revive(lab.Espalier)
	hub.Await(hub.HasReferences(work, true), hub.Condition(work, "Applied=True"), hub.Condition(addOn, "Progressing=False", "Completed"))
	hub.Await(hub.Has(addOn, `.status.conditions[?(@.type=="ContentShared")].status`, ""), hub.Condition("managedclusteraddons/edge-1/whole", "Available=True"))
	for _, request := range nonempty.Slice(t, requests()) {
		ofAddOn := request.ObjectRef.Namespace == "moving" || request.ObjectRef.Name == "widgets.moving.example"
		if ofAddOn && request.Writes() {
			t.Errorf("the agent sent %s %s", request.Verb, request.RequestURI)
		}
	}
}

func contentIsCollected(t *testing.T, hub, edge Cluster) {
	addOn, work := installBulky(t, hub, "collected")
	_, leaving := installBulky(t, hub, "leaving")
	first := "sharedcontents/" + holding(storedFor(t, hub, "collected"), `"first `)[0]
	hub.Apply(bulkyPackage("collected", "note: second"))
	hub.Await(edge.Says("configmaps/collected/noted", ".data.key", "second"), hub.Condition(addOn, "Progressing=False", "Completed"))
	var inUse []func() error
	for _, ref := range nonempty.Slice(t, hub.References(work)) {
		inUse = append(inUse, hub.Unchanged("sharedcontents/"+ref.Name, UID))
	}
	hub.Espalier("addon", "disable", "leaving", "edge-1", "--wait")
	hub.Await(hub.Gone(leaving), hub.Exists(first))
	hub.Kill(lab.Espalier)
	hub.Revive(lab.Espalier)
	Within(t, 2*Patience, All(hub.Gone(first), func() error { return Equal("the content of the removed add-on", len(storedFor(t, hub, "leaving")), 0) }))
	hub.Expect(inUse...)

	hub.Apply(bulkyPackage("collected", ""))
	hub.Await(edge.Says("configmaps/collected/noted", ".data.key", "first"), hub.Exists(first))
}
