package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

var base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{8,}`)

// reveals reports whether text holds a secret in any letter case, in hex, or under that many rounds of base64.
func reveals(text []byte, secret string, rounds int) bool {
	lower := bytes.ToLower(text)
	if bytes.Contains(lower, bytes.ToLower([]byte(secret))) || bytes.Contains(lower, []byte(hex.EncodeToString([]byte(secret)))) {
		return true
	}
	return rounds > 0 && slices.ContainsFunc(base64Run.FindAll(text, -1), func(run []byte) bool {
		inner, _ := base64.RawStdEncoding.DecodeString(string(run)) // What it could decode is enough.
		return reveals(inner, secret, rounds-1)
	})
}

// allStored returns every object on a cluster but its Secrets, by resource.
func allStored(t *testing.T, on Cluster) map[string][]byte {
	lists, err := discovery.NewDiscoveryClientForConfigOrDie(on.Config).ServerPreferredResources()
	Must(t, err)
	stored := map[string][]byte{}
	for _, list := range nonempty.Slice(t, discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: metav1.Verbs{"list", "watch"}}, lists)) {
		group, _, inGroup := strings.Cut(list.GroupVersion, "/")
		for _, resource := range list.APIResources {
			name := resource.Name
			if inGroup {
				name += "." + group
			}
			if name != "secrets" {
				stored[name], err = json.Marshal(on.List(name))
				Must(t, err)
			}
		}
	}
	return stored
}

// leakyChart puts its secrets wherever charts have been seen to.
func leakyChart() map[string]string {
	files := map[string]string{
		"values.yaml": "mode: good\n",
		"templates/all.yaml": `{{- $made := randAlphaNum 24 }}{{ $short := randAlphaNum 7 }}{{ $key := (genSelfSignedCert "web" nil nil 1).Key }}
{{- if eq .Values.mode "fail" }}{{ fail (printf "bad %s" (b64enc .Values.password)) }}{{ end }}
{{- if and (eq .Values.mode "picky") (contains "Of" .Values.password) }}{{ fail (upper .Values.password) }}{{ end }}
{apiVersion: v1, kind: Secret, metadata: {name: made, annotations: {hint: "{{ .Values.password }}"}}, stringData: {long: "{{ $made }}", short: "{{ $short }}", key: {{ quote $key }} }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, labels: {tenant: "{{ .Values.provided }}"}}
data:
  plain: "db://app:{{ .Values.password }}@server"
  once: {{ printf "app:%s" .Values.password | b64enc }}
  twice: {{ .Values.password | b64enc | b64enc }}
  upper: {{ upper .Values.single }}
  hex: "{{ printf "%x" .Values.single }}"
  pin: "{{ .Values.pin }}"
  made: "{{ $made }} {{ $short }}"
  key: {{ quote $key }}
  open: readable
binaryData: {file: {{ b64enc .Values.password }} }
{{- if eq .Values.mode "misspelt" }}
---
{apiVersion: core/v1, kind: Secret, metadata: {name: group}, stringData: {key: "{{ .Values.password }}"}}
---
{apiVersion: v1, kind: Secret, metadata: {name: capital}, Data: {key: "{{ b64enc .Values.password }}"}}
---
{apiVersion: v1, kind: Service, metadata: {name: refused}, spec: {type: "{{ .Values.password }}", ports: [{port: 80}]}}
{{- end }}
`}
	files["templates/web.yaml"] = strings.Replace(
		Deployment("marked", "web", "web:1", 1),
		"name: app,",
		`name: app, args: ["--password={{ .Values.password }}"],`,
		1,
	)
	files["templates/hook.yaml"] = strings.Replace(WithMetadata(Job("marked", "hook", "hook:1"), "annotations: {helm.sh/hook: pre-install}"),
		"name: app,", `name: app, env: [{name: P, value: "{{ .Values.single }}"}],`, 1)
	return files
}

func TestNoMarkerShowsInWhatTheHubStoresLogsOrPrints(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "marked")
	const addOn, settings = "managedclusteraddons/marked/marked", "configmaps/marked/settings"
	markers := map[string]string{
		"a values Secret": "MarkerOfValues", "a single value": "MarkerOfSingle", "a number": "918273645546", "a provider": "MarkerOfProvider",
		"a pull Secret": "MarkerOfLogin", "a Secret given with -f": "MarkerOfFile", "a proxy's login": "MarkerOfProxy",
	}
	printed := map[string][]byte{}
	run := func(args ...string) {
		cmd, err := hub.Command(t.Context(), args...)
		Must(t, err)
		output, _ := cmd.CombinedOutput() // A failure is printed too.
		key := "the output of " + strings.Join(args[:min(2, len(args))], " ")
		printed[key] = append(printed[key], output...)
	}
	registry := registrytest.Start(t, registrytest.Options{Username: "robot", Password: markers["a pull Secret"]})
	registry.Push(t, "marked", "1.0.0", registrytest.Archive(t, "marked", "1.0.0", leakyChart()))
	withMode := func(mode string) string {
		return Package("default", "marked", fmt.Sprintf(`installNamespace: marked,
 helm: {chart: {oci: {ref: "oci://%s/marked:1.0.0", pullSecretRef: {name: marked-pull}, caSecretRef: {name: marked-pull}}}},
 valuesFrom: [{inline: {mode: %s}}, {secretRef: {name: marked}}, {secretRef: {name: marked, key: single}, targetPath: single},
  {providerRef: {apiGroup: marked.example, kind: Widget, name: marked}}]`, registry.Host, mode))
	}
	// showsNone searches all that there is to see, with what the CLI says about the add-ons now.
	showsNone := func() {
		t.Helper()
		for _, name := range []string{"marked", "filed"} {
			run("addon", "render", name, "--cluster", "marked")
			run("why", "marked/"+name)
			run("why", "marked/"+name, "-o", "json")
		}
		run("addon", "diff", "-f", File(t, "next.yaml", withMode("misspelt")))
		run("status", "-o", "yaml")
		places := allStored(t, hub)
		// The proxy's login is written into a config, which is kept like any other.
		configs := []string{"addondeploymentconfigs.addon.open-cluster-management.io", "controllerrevisions.apps"}
		for place, text := range printed {
			places[place] = text
		}
		for _, on := range []Cluster{hub, edge} {
			log, err := os.ReadFile(on.Log("espalier"))
			Must(t, err)
			places["the log on "+on.Name] = log
		}
		for place, text := range nonempty.Map(t, places) {
			for input, marker := range nonempty.Map(t, markers) {
				if (input != "a proxy's login" || !slices.Contains(configs, place)) && reveals(text, marker, 2) {
					t.Errorf("%s shows the marker of %s", place, input)
				}
			}
		}
	}

	hub.Apply(CRD("marked.example"), PackageDefinition("marked", ""), withMode("good"),
		Secret("default", "marked", "values.yaml", "password: "+markers["a values Secret"]+"\npin: "+markers["a number"], "single", markers["a single value"]),
		Secret("default", "marked-provided", "values.yaml", "provided: "+markers["a provider"]),
		Secret("default", "marked-pull", "username", "robot", "password", markers["a pull Secret"], "ca.crt", string(registry.CA)),
		DeploymentConfig("marked", "proxy", `proxyConfig: {httpsProxy: "http://ann:`+markers["a proxy's login"]+`@proxy.example:3128"}`))
	hub.Await(func() error { return hub.TryApply(Widget("marked.example", "default", "marked")) })
	hub.Patch("widgets.marked.example/default/marked", `{status: {secretRef: marked-provided}}`)
	hub.Espalier("addon", "enable", "marked", "marked", "--config", "marked/proxy", "--wait")
	run(
		"addon",
		"install",
		"filed",
		"-f",
		File(t, "secret.yaml", Secret("default", "filed", "key", markers["a Secret given with -f"])),
		"--clusters",
		"marked",
		"--wait",
	)
	hub.Expect(hub.Condition(addOn, "SecretsSealed=True"), hub.Condition("managedclusteraddons/marked/filed", "SecretsSealed=True"),
		edge.Holds("secrets/default/filed", "key", markers["a Secret given with -f"]),
		edge.Has(settings, ".data.pin", markers["a number"]), edge.Has(settings, ".metadata.labels.tenant", markers["a provider"]),
		edge.Says("deployments/marked/web", ".spec.template.spec.containers[0]", markers["a values Secret"], markers["a proxy's login"]),
		hub.Says("manifestworks/marked/addon-marked-deploy-0", ".spec", "readable"))
	generated := func(key string) string { return string(decoded(t, edge.Field("secrets/marked/made", ".data."+key))) }
	markers["a generated password"] = generated("long")
	markers["a short generated password"] = generated("short")
	markers["a generated key"] = strings.Split(generated("key"), "\n")[8]
	onCluster, err := json.Marshal(edge.List("configmaps/marked"))
	Must(t, err)
	Must(t, Equal("that the search finds a marker where there is one", reveals(onCluster, markers["a single value"], 2), true))
	showsNone()
	Must(t, Mentions(string(printed["the output of addon render"]), "open: readable", "plain: '[hidden]'"))
	Must(t, Mentions(string(printed["the output of addon diff"]), "Service marked/refused"))

	// A sealed field is repaired like any other.
	edge.Patch(settings, `data: {pin: "0"}`)
	edge.Await(edge.Has(settings, ".data.pin", markers["a number"]))
	edge.Kill(lab.Espalier)
	edge.Revive(lab.Espalier)

	hub.Apply(withMode("misspelt"))
	hub.Await(hub.Condition(addOn, "Degraded=True"), hub.Says("manifestworks/marked/addon-marked-deploy-0", ".status", "Unsupported value"))
	showsNone()
	hub.Apply(withMode("fail"))
	hub.Await(hub.Condition(addOn, "Degraded=True", "all.yaml"))
	showsNone()
	hub.Apply(withMode("picky"))
	hub.Await(hub.Condition(addOn, "Degraded=True", "may quote a value"))
	showsNone()
}
