package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/addon/chartstore"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// webChart has one Deployment, whose image has the chart's version for its tag.
func webChart(t *testing.T, version string, more ...string) []byte {
	files := map[string]string{
		"values.yaml": "replicas: 1\nnote: chart\nother: chart\n",
		"templates/web.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {note: {{ .Values.note | quote }}, other: {{ .Values.other | quote }}, kube: {{ .Capabilities.KubeVersion.Version }}}}
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: "public/team/web:{{ .Values.tag | default .Chart.Version }}"}]}
`}
	for pair := range slices.Chunk(more, 2) {
		files[pair[0]] = pair[1]
	}
	return registrytest.Archive(t, "web", version, files)
}

func TestAChartFromAPrivateRegistryReachesEachClusterWithItsOwnValues(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "charted")
	other := hub.Peer("edge-1")
	const addOn, config, web = "managedclusteraddons/charted/private", "addonpackages/default/private", "deployments/private/web"
	registry := registrytest.Start(t, registrytest.Options{Username: "robot", Password: "registry-password"})
	digest := registry.Push(t, "charts/web", "1.0.0", webChart(t, "1.0.0"))
	define := func(tag, values string) {
		hub.Apply(Package("default", "private", fmt.Sprintf(`installNamespace: private, valuesFrom: [{inline: %s}],
 helm: {chart: {oci: {ref: "oci://%s/charts/web:%s", pullSecretRef: {name: private-pull}, caSecretRef: {name: private-ca}}}}`, values, registry.Host, tag)))
	}
	define("1.0.0", `{replicas: 2, note: "fleet on {{CLUSTER_NAME}}"}`)
	hub.Apply(
		PackageDefinition("private", ""),
		Secret("default", "private-ca", "ca.crt", string(registry.CA)),
		Secret("default", "private-pull", "username", "robot", "password", "wrong-password"),
		Package("charted", "private", `valuesFrom: [{inline: {replicas: 3}}]`),
		DeploymentConfig("charted", "mirror", `registries: [{source: public/team, mirror: mirror/team}]`),
	)
	hub.Espalier("addon", "enable", "private", "charted", "--config", "charted/mirror")
	hub.Await(hub.Condition(config, "Ready=False", "pullSecretRef"), hub.Condition(addOn, "Degraded=True", "AddOnPackage default/private has no chart"))

	hub.Apply(Secret("default", "private-pull", "username", "robot", "password", "registry-password"))
	hub.Await(hub.Has(config, ".status.chart.digest", digest))
	fetches := registry.Requests()
	hub.Espalier("addon", "enable", "private", "charted", "edge-1", "--wait")
	edge.Expect(
		edge.Has(web, ".spec.replicas", "3"),
		edge.Has(web, ".metadata.annotations.note", "fleet on charted"),
		edge.Has(web, ".metadata.annotations.other", "chart"),
		edge.Has(
			web,
			FirstImage,
			"mirror/team/web:1.0.0",
		),
		edge.Has(web, ".metadata.annotations.kube", hub.Field("managedclusters/charted", ".status.version.kubernetes")),
	)
	other.Expect(other.Has(web, ".spec.replicas", "2"), other.Has(web, FirstImage, "public/team/web:1.0.0"), hub.Condition(addOn, "ChartSupported=True"))

	// Neither a moved tag nor an outage matters to a change of values.
	registry.Push(t, "charts/web", "1.0.0", webChart(t, "1.0.1"))
	registry.SetDown(true)
	define("1.0.0", `{replicas: 2, note: changed}`)
	edge.Await(edge.Has(web, ".metadata.annotations.note", "changed"), edge.Has(web, ".spec.replicas", "3"), edge.Has(web, FirstImage, "mirror/team/web:1.0.0"))
	Must(t, Equal("the requests to the registry", registry.Requests(), fetches))

	define("2.0.0", `{replicas: 2, note: changed}`)
	hub.Await(hub.Condition(addOn, "Degraded=True", "what was delivered stays"), hub.Condition(addOn, "Available=True"))
	registry.Push(t, "charts/web", "2.0.0", webChart(t, "2.0.0"))
	registry.SetDown(false)
	hub.Await(
		edge.Has(web, FirstImage, "mirror/team/web:2.0.0"),
		other.Has(web, FirstImage, "public/team/web:2.0.0"),
		hub.Condition(addOn, "Progressing=False", "Completed"),
	)

	registry.SetDown(true)
	hub.Espalier("addon", "rollback", "private")
	edge.Await(edge.Has(web, FirstImage, "mirror/team/web:1.0.0"), edge.Has(web, ".spec.replicas", "3"))

	registry.SetDown(false)
	digest = registry.Push(t, "charts/web", "2.0.0", webChart(t, "2.0.1"))
	hub.Patch(config, `metadata: {annotations: {fleet.espalier.dev/refresh: now}}`)
	hub.Await(hub.Has(config, ".status.chart.digest", digest), edge.Has(web, FirstImage, "mirror/team/web:2.0.1"))
	hub.Delete("addonpackages/charted/private")
	hub.Await(edge.Has(web, ".spec.replicas", "2"), hub.NeverShows("registry-password"), hub.NeverShows("wrong-password"))
}

func TestAChartFromARepositoryRollsBackByItselfAndItsCopyGoesWithIt(t *testing.T) {
	hub, edge := Shared(t)
	const addOn, web = "managedclusteraddons/edge-1/listed", "deployments/listed/web"
	archive := webChart(t, "3.1.0", "README.md", "from a repository")
	repository := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(
			map[string][]byte{"/web.tgz": archive, "/index.yaml": []byte(`{apiVersion: v1, entries: {web: [{name: web, version: 3.1.0, urls: [web.tgz]}]}}`)}[r.URL.Path],
		)
	}))
	defer repository.Close()
	hub.Apply(Placement("listed", "one", `predicates: [{requiredClusterSelector: {celSelector: {celExpressions: ['managedCluster.metadata.name == "edge-1"']}}}]`))
	install := []string{"addon", "install", "listed", "--repo", repository.URL, "--chart", "web", "--version", "^3", "--placement", "listed/one"}
	hub.Espalier(append(install, "--wait")...)
	copied := "configmaps/" + chartstore.PartKey(chartstore.Sum(archive), 0).String()
	hub.Expect(edge.Has(web, FirstImage, "public/team/web:3.1.0"), hub.Exists(copied))

	hub.Patch("clustermanagementaddons/listed", `{metadata: {annotations: {fleet.espalier.dev/rollback: Automatic}}, spec: {installStrategy: {placements: [
 {namespace: listed, name: one, rolloutStrategy: {type: Progressive, progressive: {progressDeadline: 8s}}}]}}}`)
	hub.Espalier(append(install, "--set", "tag=broken")...)
	hub.Await(
		edge.Has(web, FirstImage, "public/team/web:broken"),
		edge.Has(web, FirstImage, "public/team/web:3.1.0"),
		hub.Condition(addOn, "Configured=False", "rolled back"),
	)

	hub.Delete("clustermanagementaddons/listed")
	hub.Delete("addonpackages/fleet/listed")
	hub.Await(edge.Gone(web), hub.Gone(copied))
}

func TestAChartsCRDsKeptObjectsAndSubcharts(t *testing.T) {
	hub, edge := Shared(t)
	const addOn, crd = "managedclusteraddons/edge-1/parts", "customresourcedefinitions/widgets.parts.example"
	hub.Apply(
		PackageDefinition("parts", ""),
		Package("default", "parts", HeldChart("parts")+`, valuesFrom: [{inline: {replicas: many}}]`),
		ChartHolder("parts", webChart(
			t,
			"1.0.0",
			"Chart.yaml",
			"{apiVersion: v2, name: web, version: 1.0.0, dependencies: [{name: inner, version: 1.0.0, condition: inner.enabled}]}",
			"charts/inner/Chart.yaml",
			"{apiVersion: v2, name: inner, version: 1.0.0}",
			"charts/inner/templates/note.yaml",
			ConfigMap("parts", "inner", "{{ .Values.text }}"),
			"crds/widgets.yaml",
			CRD("parts.example"),
			"values.schema.json",
			`{"properties": {"replicas": {"type": "integer"}}}`,
			"templates/widget.yaml",
			Widget("parts.example", "parts", "one"),
			"templates/kept.yaml",
			WithMetadata(ConfigMap("parts", "kept", `{{ lookup `+"`v1` `Secret` `a` `b`"+` | len }}`), `annotations: {helm.sh/resource-policy: keep}`),
			"templates/late.yaml",
			WithMetadata(Job("parts", "late", "late:1"), `annotations: {helm.sh/hook: post-delete}`),
		)),
	)
	hub.Espalier("addon", "enable", "parts", "edge-1")
	hub.Await(hub.Condition(addOn, "Degraded=True", "replicas", "integer"))
	edge.Expect(edge.Gone("namespaces/parts"))

	hub.Apply(Package("default", "parts", HeldChart("parts")+`, valuesFrom: [{inline: {inner: {enabled: true, text: hello}}}]`))
	hub.Await(hub.Condition(addOn, "Progressing=False", "Completed"), hub.Condition(addOn, "ChartSupported=False", "lookup", "post-delete hook Job parts/late"))
	edge.Expect(edge.Has("configmaps/parts/inner", ".data.key", "hello"), edge.Exists("widgets.parts.example/parts/one"))
	hub.Espalier("addon", "disable", "parts", "edge-1", "--wait")
	edge.Expect(
		edge.Gone("deployments/parts/web"),
		edge.Gone("widgets.parts.example/parts/one"),
		edge.Exists("configmaps/parts/kept"),
		edge.Exists(crd),
		edge.Has("namespaces/parts", ".status.phase", "Active"),
	)

	hub.Apply(Package("edge-1", "parts", `helm: {deleteCRDs: true}, valuesFrom: [{inline: {inner: {enabled: false}}}]`))
	hub.Espalier("addon", "enable", "parts", "edge-1", "--wait")
	edge.Expect(edge.Gone("configmaps/parts/inner"))
	hub.Espalier("addon", "disable", "parts", "edge-1", "--wait")
	// The CRD was left to the cluster, whose objects of that kind are none of this installation's.
	edge.Expect(edge.Has(crd, ".metadata.deletionTimestamp", ""))

	edge.Delete(crd)
	edge.Await(edge.Gone(crd))
	hub.Espalier("addon", "enable", "parts", "edge-1", "--wait")
	hub.Espalier("addon", "disable", "parts", "edge-1", "--wait")
	edge.Expect(edge.Gone(crd))
}

func hookedChart(t *testing.T, namespace string) []byte {
	hook := func(object, events, more string) string {
		return WithMetadata(object, fmt.Sprintf(`annotations: {helm.sh/hook: %q, %s}`, events, more)) + "\n---\n"
	}
	job := func(name string) string {
		return strings.Replace(
			Job(namespace, name, "hook:{{ .Values.hookTag | default 1 }}"),
			"spec: {",
			"spec: {activeDeadlineSeconds: {{ .Values.deadline | default 600 }}, ",
			1,
		)
	}
	const goes = "helm.sh/hook-delete-policy: hook-succeeded"
	return webChart(t, "1.0.0", "templates/hooks.yaml", hook(job("b-first"), "pre-install,pre-upgrade", `helm.sh/hook-weight: "-1"`)+
		hook(job("a-second"), "pre-install", goes)+
		hook(ConfigMap(namespace, "script", "v"), "pre-install,pre-upgrade", `helm.sh/hook-weight: "-5", `+goes)+
		"{{ if .Release.IsInstall }}\n"+hook(ConfigMap(namespace, "once", "v"), "pre-install", `helm.sh/hook-weight: "-4"`)+"{{ end }}\n"+
		hook(job("installed"), "post-install", "")+hook(job("upgraded"), "post-upgrade", goes)+hook(job("leaving"), "pre-delete", "")+hook(job("test"), "test", ""))
}

// arrivals lists the objects in a namespace that the agent made or changed, in order.
func arrivals(requests []Request, namespace string) string {
	var order []string
	for _, r := range requests {
		if r.ObjectRef.Namespace == namespace && (r.Verb == "create" || r.Verb == "patch" && strings.Contains(r.RequestURI, "force=true")) {
			order = append(order, r.ObjectRef.Name)
		}
	}
	return strings.Join(slices.Compact(order), " ")
}

func TestAChartsHooksRunInOrder(t *testing.T) {
	hub, edge := Shared(t)
	const addOn, web = "managedclusteraddons/edge-1/staged", "deployments/staged/web"
	define := func(values string) {
		hub.Apply(Package("default", "staged", HeldChart("staged")+`, valuesFrom: [{inline: `+values+`}]`))
	}
	define(`{}`)
	hub.Apply(PackageDefinition("staged", ""), ChartHolder("staged", hookedChart(t, "staged")))
	audit := edge.Audit(AgentUser)
	hub.Espalier("addon", "enable", "staged", "edge-1", "--wait")
	Must(t, Equal("the installation", arrivals(audit(), "staged"), "script once b-first a-second web installed"))
	edge.Await(edge.Gone("jobs/staged/a-second"), edge.Gone("configmaps/staged/script"), edge.Exists("jobs/staged/b-first"), edge.Exists("jobs/staged/installed"))

	define(`{note: second, hookTag: broken}`)
	hub.Await(hub.Condition(addOn, "Progressing=True", "pre-upgrade", "Job staged/b-first has not succeeded"), hub.Condition(addOn, "Available=True"))
	define(`{note: second, hookTag: broken, deadline: 1}`)
	hub.Await(hub.Condition(addOn, "Degraded=True", "HookFailed", "Job staged/b-first has failed (DeadlineExceeded)"))
	edge.Expect(edge.Has(web, ".metadata.annotations.note", "chart"))

	audit = edge.Audit(AgentUser)
	define(`{note: third}`)
	hub.Await(edge.Has(web, ".metadata.annotations.note", "third"), hub.Condition(addOn, "Progressing=False", "Completed"))
	Must(t, Equal("the upgrade", arrivals(audit(), "staged"), "script b-first web upgraded"))
	edge.Await(edge.Gone("jobs/staged/installed"), edge.Gone("jobs/staged/upgraded"), edge.Exists("configmaps/staged/once"))

	// The hooks of the version that runs see to its removal, though the next one does not render.
	hub.Apply(ChartHolder("staged", webChart(t, "2.0.0", "templates/bad.yaml", `{{ fail "unfit" }}`)))
	hub.Await(hub.Condition(addOn, "Degraded=True", "unfit"))
	audit = edge.Audit(AgentUser)
	hub.Espalier("addon", "disable", "staged", "edge-1", "--wait")
	Must(t, Equal("the removal", arrivals(audit(), "staged"), "leaving"))
	edge.Expect(edge.Gone(web), edge.Gone("jobs/staged/b-first"), edge.Gone("jobs/staged/leaving"))
}

func TestAnInstallationFinishesAfterItsClusterDropsOutHalfway(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "flaky")
	const addOn = "managedclusteraddons/flaky/halfway"
	// The quota holds the first hook's pod back, so that the installation is surely under way.
	edge.Apply(Namespace("halfway"), `{apiVersion: v1, kind: ResourceQuota, metadata: {namespace: halfway, name: none}, spec: {hard: {pods: "0"}}}`)
	edge.Patch("resourcequotas/halfway/none", `status: {hard: {pods: "0"}, used: {pods: "0"}}`)
	hub.Apply(PackageDefinition("halfway", ""), ChartHolder("halfway", hookedChart(t, "halfway")), Package("default", "halfway", HeldChart("halfway")))
	hub.Espalier("addon", "enable", "halfway", "flaky")
	unfinished := All(hub.Condition(addOn, "Progressing=True", "pre-install", "b-first"), hub.Condition(addOn, "Available=Unknown"))
	hub.Await(unfinished)
	// A mirror reaches a hook that is under way.
	hub.Patch(
		"managedclusters/flaky",
		`metadata: {annotations: {open-cluster-management.io/image-registries: '{"registries":[{"source":"hook","mirror":"mirror/hook"}]}'}}`,
	)
	edge.Await(edge.Has("jobs/halfway/b-first", FirstImage, "mirror/hook:1"))
	for _, work := range hub.List("manifestworks/flaky") {
		hub.Await(hub.Condition("manifestworks/flaky/"+work.GetName(), "Applied=True"))
	}
	edge.Kill(lab.APIServer)
	Throughout(t, 3*time.Second, All(hub.Condition(addOn, "Progressing=True"), hub.Condition(addOn, "Available=Unknown")))
	edge.Revive(lab.APIServer)
	edge.Delete("resourcequotas/halfway/none")
	hub.Await(hub.Condition(addOn, "Progressing=False", "Completed"))
	edge.Expect(edge.Has("jobs/halfway/installed", ".status.succeeded", "1"), edge.Has("deployments/halfway/web", ".status.readyReplicas", "1"))
}

func TestABadChartGetsAConditionAndStallsNoOther(t *testing.T) {
	hub, edge := Shared(t)
	template := func(text string) []byte { return webChart(t, "1.0.0", "templates/bad.yaml", text) }
	cases := map[string]struct {
		archive []byte
		want    string
	}{
		"endless":   {template(`{{ range until 10000 }}{{ range until 10000 }}{{ range until 10000 }}{{ end }}{{ end }}{{ end }}`), "loop"},
		"recursive": {template(`{{ define "a" }}{{ tpl "{{ template \"a\" . }}" . }}{{ end }}{{ template "a" . }}`), "recurs"},
		"greedy":    {template(`{{ repeat 2000000000 "x" | len }}`), "MiB"},
		"curious":   {template(`{{ env "HOME" }}`), `function "env" not defined`},
		"garbled":   {[]byte("no archive"), "ChartInvalid"},
		"vacant":    {registrytest.Archive(t, "vacant", "1.0.0", map[string]string{"templates/none.yaml": ""}), "no objects"},
	}
	for name, tc := range cases {
		hub.Apply(PackageDefinition(name, ""), ChartHolder(name, tc.archive), Package("default", name, HeldChart(name)))
		hub.Espalier("addon", "enable", name, "edge-1")
	}
	hub.Apply(PackageDefinition("sound", ""), ChartHolder("sound", webChart(t, "1.0.0")), Package("default", "sound", HeldChart("sound")))
	hub.Espalier("addon", "enable", "sound", "edge-1")
	hub.Await(hub.Exists("manifestworks/edge-1/addon-sound-deploy-0"))
	Must(t, Refused(hub.Condition("managedclusteraddons/edge-1/endless", "Degraded=True")(), "lacks"))
	for name, tc := range cases {
		hub.Await(hub.Condition("managedclusteraddons/edge-1/"+name, "Degraded=True", tc.want), edge.Gone("namespaces/"+name))
		hub.Delete("clustermanagementaddons/" + name)
	}
}
