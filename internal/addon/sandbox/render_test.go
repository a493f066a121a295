package sandbox

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const widgetCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget}
  versions: [{name: v1, served: true}, {name: v1beta1, served: false}]
`

func TestWhatTemplatesSee(t *testing.T) {
	has := func(apis ...string) (text string) {
		for _, api := range apis {
			text += fmt.Sprintf("{{ .Capabilities.APIVersions.Has %q }} ", api)
		}
		return strings.TrimSpace(text)
	}
	const release = "{{ .Release.Name }} {{ .Release.Namespace }} {{ .Release.Revision }} {{ .Release.IsInstall }} {{ .Release.IsUpgrade }}"
	for _, tc := range []struct {
		name, text  string
		change      func(*Request)
		want        string
		unsupported []string
	}{
		{name: "the first revision is an install", text: release, want: "web shop 1 true false"},
		{name: "a later one is an upgrade", text: release, change: func(r *Request) { r.Revision = 3 }, want: "web shop 3 false true"},
		{
			name: "values merge over defaults, and null removes one", text: "{{ toJson .Values }}",
			change: func(r *Request) { r.Values = json.RawMessage(`{"a":{"b":null,"d":4}}`) }, want: `{"a":{"c":2,"d":4}}`,
		},
		{
			name: "a vendor's suffix passes the chart's range", text: "{{ .Capabilities.KubeVersion.GitVersion }} {{ .Capabilities.KubeVersion.Minor }}",
			change: func(r *Request) { r.KubeVersion = "v1.34.3-eks-abc" }, want: "v1.34.3-eks-abc 34",
		},
		{
			name: "stable built-in APIs are served", want: "true true true true true true",
			text: has("v1", "v1/Pod", "apps/v1/Deployment", "resource.k8s.io/v1", "apiregistration.k8s.io/v1", "apiextensions.k8s.io/v1/CustomResourceDefinition"),
		},
		{
			name: "betas and APIs of later versions are not, and need no remedy", text: has("policy/v1beta1", "resource.k8s.io/v1", "apps/v1/Nothing"),
			change: func(r *Request) { r.KubeVersion = "v1.33.0" }, want: "false false false",
		},
		{name: "the chart's own CRDs are served", text: has("example.com/v1", "example.com/v1/Widget"), want: "true true"},
		{
			name: "a listed kind brings its group", text: has("a.io/v1", "a.io/v1/A"),
			change: func(r *Request) { r.APIVersions = []string{"a.io/v1/A"} }, want: "true true",
		},
		{
			name: "an unknown API is named, also through a copy", text: `{{ (deepCopy .).Capabilities.APIVersions.Has "a.io/v1" }}`,
			want: "false", unsupported: []string{"serves a.io/v1, and is told no: if it does, list it in spec.helm.apiVersions"},
		},
		{
			name: "an API from a value is not named", text: "{{ .Capabilities.APIVersions.Has .Values.api }}",
			change: func(r *Request) { r.Values = json.RawMessage(`{"api":"hunter2/v1"}`) }, want: "false", unsupported: []string{"an API that is not built in"},
		},
		{name: "the APIs are a list", text: `{{ has "apps/v1" .Capabilities.APIVersions }} {{ hasPrefix "v4" .Capabilities.HelmVersion.Version }}`, want: "true true"},
		{name: "lookup finds nothing", text: `{{ len (lookup "v1" "Secret" "a" "hunter2") }}`, want: "0", unsupported: []string{noLookup}},
		{name: "a lookup that is not reached is not named", text: `{{ if false }}{{ lookup "v1" "Secret" "a" "b" }}{{ end }}x`, want: "x"},
		{name: "no name is resolved", text: `<{{ getHostByName "localhost" }}>`, want: "<>", unsupported: []string{noDNS}},
		{name: "files are the chart's alone", text: `{{ .Files.Get "note" }}<{{ .Files.Get "/proc/self/cmdline" }}>`, want: "hello<>"},
		{
			name: "an upgrade that needs lookup is rendered as an install", change: func(r *Request) { r.Revision = 2 },
			text: `{{ if and (not (lookup "v1" "Secret" "a" "b")) .Release.IsUpgrade }}{{ fail "give the password" }}{{ end }}` + release,
			want: "web shop 2 true false", unsupported: []string{noLookup, asInstall},
		},
		{name: "keys and values are in order", text: `{{ $d := dict "d" 4 "b" 2 "e" 5 "a" 1 "c" 3 }}{{ keys $d }}{{ values $d }}`, want: "[a b c d e][1 2 3 4 5]"},
		{name: "a given date is no generated value", text: `{{ date "2006-01-02 MST" 86400 }}`, want: "1970-01-02 UTC"},
		{name: "recursion that ends is allowed", text: `{{ define "r" }}{{ if . }}{{ include "r" (sub . 1) }}{{ else }}done{{ end }}{{ end }}{{ include "r" 900 }}`, want: "done"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			request := requestFor(t, files{
				"Chart.yaml": chartYAML + "kubeVersion: '>=1.30.0'", "values.yaml": "a: {b: 1, c: 2}", "note": "hello",
				"crds/widget.yaml": widgetCRD, "templates/a.yaml": printing("a", tc.text),
			})
			if tc.change != nil {
				tc.change(&request)
			}
			result := mustRender(t, request)
			if got := printed(t, result)["a"]; got != tc.want {
				t.Errorf("printed %q, want %q", got, tc.want)
			}
			if !slices.EqualFunc(result.Unsupported, tc.unsupported, strings.Contains) || strings.Contains(fmt.Sprint(result.Unsupported), "hunter2") {
				t.Errorf("unsupported is %q, want %q", result.Unsupported, tc.unsupported)
			}
			if result.Generated != nil {
				t.Errorf("generated %s, want nil", result.Generated)
			}
		})
	}
}

func TestObjectsFromTemplates(t *testing.T) {
	hook := func(event, naming string) string {
		return "---\n{apiVersion: batch/v1, kind: Job, metadata: {" + naming + ", annotations: {helm.sh/hook: '" + event + "'}}}\n"
	}
	for _, tc := range []struct {
		name  string
		chart files
		want  string
	}{
		{"kinds come in install order, and then by file", files{
			"templates/a.yaml": "{apiVersion: a/v1, kind: Zebra, metadata: {name: z}}\n---\n{apiVersion: a/v1, kind: Ant, metadata: {name: a}}\n---\n" + configMap("second"),
			"templates/b.yaml": configMap("first") + "---\n{apiVersion: v1, kind: Namespace, metadata: {name: ns}}",
		}, "Namespace/ns ConfigMap/second ConfigMap/first Ant/a Zebra/z"},
		{"notes, partials and empty documents are dropped", files{
			"templates/NOTES.txt": "Thanks!", "templates/_h.tpl": configMap("partial"), "templates/a.yaml": "---\n# nothing\n---\n" + configMap("a") + "---\n",
		}, "ConfigMap/a"},
		{"a separator may be glued to the next line", files{"templates/a.yaml": configMap("a") + "---\n{{- if true -}}\n" + configMap("b") + "{{ end }}"}, "ConfigMap/a ConfigMap/b"},
		{"a file may end in a brace", files{"templates/a.yaml": configMap("a") + "# {"}, "ConfigMap/a"},
		{"lists are flattened", files{
			"templates/a.yaml": "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: SecretList, items: [{metadata: {name: s}}]}]}\n---\n{apiVersion: v1, kind: List}",
		}, "Secret/s"},
		{"hooks stay, unless Helm knows no such event", files{
			"templates/a.yaml": hook("pre-install, Post-Upgrade", "name: a") + hook("crd-install", "name: b") + hook("test", "name: c"),
		}, "Job/a Job/c"},
		{"generated names are fixed and distinct", files{"templates/a.yaml": hook("pre-install", "generateName: j-") + hook("pre-install", "generateName: j-")}, "Job/j-7ecb3 Job/j-e2dbd"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := listed(t, mustRender(t, requestFor(t, tc.chart)).Manifests); got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestAnObjectKeepsItsContent(t *testing.T) {
	result := mustRender(t, requestFor(t, files{"templates/a.yaml": `
apiVersion: v1
kind: List
metadata: {annotations: {helm.sh/hook: pre-install, other: x}}
items:
- {apiVersion: a/v1, kind: A, metadata: {name: a, labels: {empty: null}, annotations: null}, big: 9007199254740993}`}))
	const want = `{"apiVersion":"a/v1","big":9007199254740993,"kind":"A","metadata":{"annotations":{"helm.sh/hook":"pre-install"},"labels":{"empty":""},"name":"a"}}`
	if got := string(result.Manifests[0]); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSubcharts(t *testing.T) {
	request := requestFor(t, files{
		"Chart.yaml": chartYAML + `dependencies:
- {name: db, version: 1.x, alias: one, condition: one.enabled, import-values: [{child: shared, parent: imported}]}
- {name: db, version: 1.x, alias: two}
- {name: extra, version: 1.x, tags: [extras]}`,
		"values.yaml":      "{global: {zone: z}, two: {size: 2}, tags: {extras: false}}",
		"templates/a.yaml": printing("app", "{{ toJson .Values.imported }}"),
		"charts/db.tgz": subchart(t, "db", files{
			"values.yaml": "{size: 1, shared: {port: 5}}", "crds/w.yaml": widgetCRD,
			"templates/a.yaml": printing("{{ .Chart.Name }}", "{{ .Values.size }} {{ .Values.global.zone }}"),
		}),
		"charts/extra.tgz": subchart(
			t,
			"extra",
			files{"templates/a.yaml": printing("extra", "on"), "crds/x.yaml": strings.ReplaceAll(widgetCRD, "widgets", "extras")},
		),
	})
	for _, tc := range []struct {
		name, values string
		want         map[string]string
		crds         string
	}{
		{"aliases have their own values and share CRDs", "{}", map[string]string{"app": `{"port":5}`, "one": "1 z", "two": "2 z"}, "CustomResourceDefinition/widgets.example.com"},
		{
			"conditions and tags switch subcharts", `{"one":{"enabled":false},"tags":{"extras":true}}`, map[string]string{"app": "null", "two": "2 z", "extra": "on"},
			"CustomResourceDefinition/widgets.example.com CustomResourceDefinition/extras.example.com",
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			request.Values = json.RawMessage(tc.values)
			result := mustRender(t, request)
			if diff := cmp.Diff(tc.want, printed(t, result)); diff != "" {
				t.Errorf("output (-want +got):\n%s", diff)
			}
			if got := listed(t, result.CRDs); got != tc.crds {
				t.Errorf("CRDs are %q, want %q", got, tc.crds)
			}
		})
	}
}

func TestFaults(t *testing.T) {
	const a = "app/templates/a.yaml"
	template := func(text string) files { return files{"templates/a.yaml": text} }
	for _, tc := range []struct {
		name   string
		chart  files
		values string
		want   Error
	}{
		{"a template that does not parse", template("\n\n{{ if }}"), "", Error{Where: a + ":3", Detail: "missing value for if"}},
		{"a required value", template("\n{{ required \"set a host\" .Values.host }}"), "", Error{Where: a + ":2", Detail: "set a host"}},
		{"a missing field", template("{{ .Values.a.b }}"), "", Error{Where: a + ":1", Detail: "nil pointer"}},
		{"a value that looks like a place", template("{{ tpl .Values.text . }}"), `{"text":"hunter2:1: {{ nope"}`, Error{Where: a + ":1", Detail: "not defined"}},
		{"reading the environment", template(`{{ env "HOME" }}`), "", Error{Where: a + ":1", Detail: `"env" not defined`}},
		{"a generator's own error", template(`{{ genCAWithKey "a" 1 "no key" }}`), "", Error{Where: a + ":1", Detail: "parsing private key"}},
		{"a failure in the notes", files{"templates/NOTES.txt": `{{ fail "unsafe" }}`}, "", Error{Where: "app/templates/NOTES.txt:1", Detail: "unsafe"}},
		{"output that is not YAML", template(configMap("a") + "---\na: ["), "", Error{Where: a, Detail: "document 2 of the output: it is not valid YAML"}},
		{"stray text", template("hello"), "", Error{Where: a, Detail: "not an object"}},
		{"a label that is a number", template(configMap("a") + "  labels: {v: 1}"), "", Error{Where: a, Detail: `"v" in metadata.labels is not a string`}},
		{"generateName outside a hook", template("{apiVersion: v1, kind: Pod, metadata: {generateName: a}}"), "", Error{Where: a, Detail: "fixed metadata.name"}},
		{"a broken CRD", files{"crds/a.yaml": "kind: A"}, "", Error{Where: "app/crds/a.yaml", Detail: "apiVersion"}},
		{"another Kubernetes", files{"Chart.yaml": chartYAML + "kubeVersion: <1.30.0"}, "", Error{Where: "app/Chart.yaml", Detail: "needs Kubernetes <1.30.0, and the cluster runs v1.34.3"}},
		{"values that are a list", nil, "[1]", Error{Detail: "not an object"}},
		{"a subchart's values that are text", files{"charts/db.tgz": subchart(t, "db", nil)}, `{"db":"x"}`, Error{Detail: "do not merge"}},
		{"a broken schema", files{"values.schema.json": `{"type":1}`}, "", Error{Where: "app/values.schema.json", Detail: "schema is not valid"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			request := requestFor(t, tc.chart)
			request.Values = json.RawMessage(tc.values)
			_, err := shared.Render(t.Context(), request)
			expectFault(t, err, tc.want)
		})
	}
}

func TestSchemaErrorsHoldNoValue(t *testing.T) {
	for rule, want := range map[string]string{
		`{"type":"integer"}`:   "db.password must be of type integer",
		`{"enum":["a","b"]}`:   "db.password must be one of [a b]",
		`{"pattern":"^x$"}`:    "db.password must match the pattern ^x$",
		`{"const":"a"}`:        "db.password breaks the rule const",
		`{"minLength":20}`:     "db.password breaks the rule minLength",
		`{"$ref":"#/$defs/n"}`: "db.password is not allowed",
	} {
		t.Run(rule, func(t *testing.T) {
			request := requestFor(
				t,
				files{"charts/db.tgz": subchart(t, "db", files{"values.schema.json": `{"$defs":{"n":false},"properties":{"password":` + rule + `}}`})},
			)
			request.Values = json.RawMessage(`{"db":{"password":"hunter2"}}`)
			_, err := shared.Render(t.Context(), request)
			expectFault(t, err, Error{Where: "app/charts/db/values.schema.json", Detail: want})
			if strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%q holds the value", err)
			}
		})
	}
}

func TestSchemasReadNothingOutside(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("fetched %s", r.URL) }))
	defer server.Close()
	refusing := filepath.Join(t.TempDir(), "refusing.json")
	if err := os.WriteFile(refusing, []byte("false"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, reference := range []string{"file://" + refusing, refusing, server.URL + "/all.json#/definitions/a", "urn:example:a"} {
		t.Run(reference, func(t *testing.T) {
			request := requestFor(
				t,
				files{
					"values.schema.json": fmt.Sprintf(`{"$schema":"http://json-schema.org/draft-07/schema#","required":["a"],"properties":{"a":{"$ref":%q}}}`, reference),
				},
			)
			_, err := shared.Render(t.Context(), request)
			expectFault(t, err, Error{Where: "app/values.schema.json", Detail: "the top level lacks the required a"})
			request.Values = json.RawMessage(`{"a":1}`)
			if got := mustRender(t, request).Unsupported; len(got) != 1 || !strings.Contains(got[0], "app/values.schema.json refers to a schema outside") {
				t.Errorf("with %s, unsupported is %q", reference, got)
			}
		})
	}
}
