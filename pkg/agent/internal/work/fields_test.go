package work

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	workv1 "open-cluster-management.io/api/work/v1"
)

func parse(t testing.TB, text string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte("{"+text+"}"), &object.Object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestUpdated(t *testing.T) {
	const (
		configMap  = "apiVersion: v1, kind: ConfigMap, "
		deployment = "apiVersion: apps/v1, kind: Deployment, "
		hooks      = "apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, "
		ourData    = `metadata: {managedFields: [{manager: work-agent, fieldsV1: {"f:data": {}}}]}`
	)
	for _, tc := range []struct{ name, kind, manifest, live, want string }{
		{"data is replaced", configMap, "data: {a: x}", "data: {a: z, b: z}", "data: {a: x}"},
		{"labels merge, and a dash removes", configMap, "metadata: {labels: {a: x, b-: ''}}", "metadata: {labels: {b: z, c: z}, finalizers: [f]}", "metadata: {labels: {a: x, c: z}, finalizers: [f]}"},
		{"an empty one is for others to fill", configMap, "", "data: {a: z}", "data: {a: z}"},
		{"unless we had filled it", configMap, "", ourData + ", data: {a: z}", ourData},
		{"replicas that it leaves out stay", deployment, "spec: {paused: true}", "spec: {replicas: 6, minReadySeconds: 1}, status: {replicas: 6}", "spec: {replicas: 6, paused: true}, status: {replicas: 6}"},
		{"zero replicas are a value", deployment, "spec: {replicas: 0}", "spec: {replicas: 6}", "spec: {replicas: 0}"},
		{"a caBundle follows its webhook's name", hooks, "webhooks: [{name: new}, {name: old, clientConfig: {url: u}}]",
			"webhooks: [{name: old, clientConfig: {caBundle: ca}}]", "webhooks: [{name: new}, {name: old, clientConfig: {url: u, caBundle: ca}}]"},
		{"aggregated rules stay", "apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, ", "aggregationRule: {}, rules: []", "rules: [r]", "aggregationRule: {}, rules: [r]"},
		{"a token's data stays", "apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, ", "data: {a: x}", "data: {token: t}", "data: {a: x, token: t}"},
		{"a Pod's spec stays", "apiVersion: v1, kind: Pod, ", "spec: {hostname: a}", "spec: {hostname: b}", "spec: {hostname: b}"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got := updated(parse(t, tc.kind+tc.manifest), parse(t, tc.kind+tc.live))
			if diff := cmp.Diff(parse(t, tc.kind+tc.want), got); diff != "" {
				t.Errorf("%s:\n%s", tc.name, diff)
			}
		})
	}
}

const (
	ignoredManifest = `metadata: {annotations: {a.b/c: ours}}, containers: [{name: app, image: ours, tag: ours}, {name: log, image: ours}]`
	ignoredLive     = `metadata: {annotations: {a.b/c: theirs}}, containers: [{name: injected}, {name: app, image: theirs, cpu: theirs}, {name: log, image: theirs}]`
)

func TestIgnoredFieldsFollowTheLiveObject(t *testing.T) {
	const annotation = `metadata: {annotations: {a.b/c: theirs}}, containers: [{name: app, image: ours, tag: ours}, {name: log, image: ours}]`
	app := func(fields string) string {
		return `metadata: {annotations: {a.b/c: ours}}, containers: [{name: app, ` + fields + `}, {name: log, image: ours}]`
	}
	for name, tc := range map[string]struct {
		rule workv1.IgnoreField
		want string
	}{
		"a path with an escaped dot":      {workv1.IgnoreField{JSONPaths: []string{`.metadata.annotations.a\.b/c`}}, annotation},
		"a pointer with a slash":          {workv1.IgnoreField{JSONPointers: []string{"/metadata/annotations/a.b~1c"}}, annotation},
		"a filter, past an injected item": {workv1.IgnoreField{JSONPaths: []string{`.containers[?(@.name=="app")].image`}}, app("image: theirs, tag: ours")},
		"a jq selection":                  {workv1.IgnoreField{JQPathExpressions: []string{`.containers[] | select(.name == "app") | .image`}}, app("image: theirs, tag: ours")},
		"a field that live lacks":         {workv1.IgnoreField{JSONPaths: []string{".containers[*].tag"}}, app("image: ours")},
		"a field that only live has":      {workv1.IgnoreField{JSONPaths: []string{".containers[*].cpu"}}, app("image: ours, tag: ours, cpu: theirs")},
		"places that do not exist":        {workv1.IgnoreField{JSONPaths: []string{".a[.b"}, JSONPointers: []string{"/x/0/y"}, JQPathExpressions: []string{".x[].y"}}, ignoredManifest},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := followLive(t.Context(), parse(t, ignoredManifest).Object, parse(t, ignoredLive).Object, []workv1.IgnoreField{tc.rule})
			if diff := cmp.Diff(parse(t, tc.want).Object, got); err != nil || diff != "" {
				t.Errorf("%v\n%s", err, diff)
			}
		})
	}
	for _, rule := range []workv1.IgnoreField{{JSONPointers: []string{"spec"}}, {JQPathExpressions: []string{"1"}}, {JQPathExpressions: []string{"until(false; .)"}}} {
		t.Run(fmt.Sprint(rule.JSONPaths, rule.JSONPointers, rule.JQPathExpressions), func(t *testing.T) {
			if _, err := without(t.Context(), parse(t, ignoredManifest).Object, []workv1.IgnoreField{rule}); err == nil {
				t.Errorf("%+v was accepted", rule)
			}
		})
	}
}

func FuzzSelectors(f *testing.F) {
	f.Add(`.containers[?(@.name=="app")].image`, "/containers/1")
	f.Add(`..name`, "/metadata")
	f.Fuzz(func(t *testing.T, path, pointer string) {
		want := parse(t, ignoredManifest).Object
		got, err := followLive(t.Context(), want, want, []workv1.IgnoreField{{JSONPaths: []string{path}, JSONPointers: []string{pointer}}})
		if diff := cmp.Diff(parse(t, ignoredManifest).Object, got); err == nil && diff != "" {
			t.Errorf("following an equal object changed it:\n%s", diff)
		}
	})
}
