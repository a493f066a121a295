package renderers

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

func chartInput(run func(sandbox.Request) (sandbox.Result, error), layers ...values.Layer) render.Input {
	in := render.Input{AddOn: "a", Cluster: "c", Values: layers, Helm: run}
	in.Package = &fleet.AddOnPackageSpec{InstallNamespace: "n", Helm: &fleet.Helm{Chart: &fleet.ChartSource{}}}
	return in
}

func raws(documents ...string) (all []json.RawMessage) {
	for _, document := range documents {
		raw, _ := yaml.YAMLToJSON([]byte(document))
		all = append(all, raw)
	}
	return all
}

// describe names objects, with a ! for those that outlast the add-on.
func describe(objects []*unstructured.Unstructured) string {
	var names []string
	for _, object := range objects {
		names = append(names, manifest.IDOf(object).String()+map[bool]string{true: "!"}[manifest.IsOrphan(object)])
	}
	return strings.Join(names, ", ")
}

func TestAChartsObjectsAreSortedOut(t *testing.T) {
	const crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ws.x}, spec: {group: x, scope: Cluster, names: {kind: W}}}`
	hook := func(kind, name, annotations string) string {
		return fmt.Sprintf(
			`{apiVersion: %s, metadata: {name: %s, annotations: {helm.sh/hook: %s}}}`,
			map[string]string{"Job": "batch/v1, kind: Job", "Secret": "v1, kind: Secret"}[kind],
			name,
			annotations,
		)
	}
	result := sandbox.Result{CRDs: raws(crd, crd), Manifests: raws(
		`{apiVersion: x/v1, kind: W, metadata: {name: w}}`,
		`{apiVersion: batch/v1, kind: Job, metadata: {name: plain}, spec: {ttlSecondsAfterFinished: 0}}`,
		`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: v, namespace: wrong}, webhooks: [{clientConfig: {caBundle: ""}}]}`,
		hook("Job", "b", `"pre-install, pre-upgrade", helm.sh/resource-policy: keep`),
		hook("Job", "a", `pre-install, helm.sh/hook-weight: "10"`),
		hook(
			"Secret",
			"s",
			`pre-install, helm.sh/hook-weight: "-1"`,
		),
		hook("Secret", "t", `pre-install, helm.sh/hook-weight: "-1", helm.sh/hook-delete-policy: hook-succeeded`),
		hook("Job", "test", "test"),
		hook("Secret", "t", `pre-install, helm.sh/hook-weight: "5"`),
		hook("Job", "r", "pre-rollback"),
	)}
	for number, want := range map[int]string{1: "[Namespace n!, CustomResourceDefinition ws.x!][Secret n/s!, Secret n/t][Job n/b][Job n/a]", 2: "[Namespace n!][Job n/b]"} {
		in := chartInput(func(sandbox.Request) (sandbox.Result, error) { return result, nil })
		in.Release.Number = number
		out, err := AddOn(in)
		if err != nil {
			t.Fatal(err)
		}
		steps := ""
		for _, step := range out.Before {
			steps += "[" + describe(step.Objects) + "]"
		}
		webhook, _ := json.Marshal(out.Objects[len(out.Objects)-1].Object["webhooks"])
		for got, want := range map[string]string{
			steps:                 want,
			describe(out.Objects): "Namespace n!, CustomResourceDefinition ws.x!, W w, Job n/plain, ValidatingWebhookConfiguration v",
			fmt.Sprint(out.Objects[3].Object["spec"]): "map[]",
			string(webhook):                     `[{"clientConfig":{}}]`,
			strings.Join(out.Unsupported, "; "): "the pre-rollback hook Job n/r never runs, for a rollback runs the upgrade hooks",
		} {
			if got != want {
				t.Errorf("release %d: got %q, want %q", number, got, want)
			}
		}
	}
}

func TestAChartsFailureNeverQuotesASecret(t *testing.T) {
	for name, tc := range map[string]struct {
		fails func(values string) bool
		want  string
	}{
		"one that any value gives is told with a stand-in": {func(string) bool { return true }, `f:1: {"A":"C","P":"HIDDEN"}`},
		"one that only the real value gives is withheld":   {func(values string) bool { return strings.Contains(values, "hunter2") }, "f:1 fails, and its message may quote"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := AddOn(chartInput(func(request sandbox.Request) (sandbox.Result, error) {
				if text := string(request.Values); tc.fails(text) {
					return sandbox.Result{}, &sandbox.Error{Where: "f:1", Detail: strings.ToUpper(text)}
				}
				return sandbox.Result{}, nil
			}, values.Layer{Data: []byte(`a: "{{CLUSTER_NAME}}"`)}, values.Layer{Data: []byte("p: hunter2"), Secret: "s"}))
			if err == nil || !strings.HasPrefix(err.Error(), tc.want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestOtherLanguagesPlaceholdersInValuesArriveUnchanged(t *testing.T) {
	const want = `{"a":"{{if .x}}{{pod}}{{else}}c{{end}}"}`
	out, err := AddOn(chartInput(func(request sandbox.Request) (sandbox.Result, error) {
		if string(request.Values) != want {
			t.Errorf("got %s, want %s", request.Values, want)
		}
		return sandbox.Result{Manifests: raws(`{apiVersion: v1, kind: ConfigMap, metadata: {name: m}}`)}, nil
	}, values.Layer{Data: []byte(`a: "{{if .x}}{{pod}}{{else}}{{CLUSTER_NAME}}{{end}}"`)}))
	if err != nil || fmt.Sprint(out.Defined) != "[CLUSTER_NAME]" {
		t.Errorf("got %v, %v", out.Defined, err)
	}
}
