package renderers

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/jsonpath"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
)

const (
	pod        = `{initContainers: [{name: init, image: "public/team/init@sha256:1"}], containers: [{name: app, image: "public/team/app:1", env: [{name: CLUSTER_NAME, value: old}]}], tolerations: [{key: old}]}`
	deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: own, name: web}, spec: {replicas: "{{int:REPLICAS=1}}", template: {spec: ` + pod + `}}}`
	cronJob    = `{apiVersion: batch/v1, kind: CronJob, metadata: {namespace: other, name: nightly}, spec: {jobTemplate: {spec: {template: {spec: ` + pod + `}}}}}`
	binding    = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: b}, subjects: [{kind: ServiceAccount, namespace: own}, {kind: Group}]}`
	namespaces = `{apiVersion: v1, kind: Namespace, metadata: {name: own}}, {apiVersion: v1, kind: Namespace, metadata: {name: other}}`
	hook       = `{apiVersion: batch/v1, kind: Job, metadata: {name: cleanup, annotations: {addon.open-cluster-management.io/addon-pre-delete: ""}}}`
	registered = `registration: [{type: KubeClient}, {type: CustomSigner, customSigner: {signerName: example.com/s}}]`
)

func input(t testing.TB, template, config string) render.Input {
	t.Helper()
	in := render.Input{
		AddOn:             "a",
		Cluster:           "c",
		Content:           revision.Content{Template: &addonv1beta1.AddOnTemplateSpec{}},
		ClusterRegistries: `{"registries":[{"source":"public/team/","mirror":"mirror/team"}]}`,
	}
	manifests := strings.Join([]string{deployment, cronJob, binding, namespaces, hook}, ", ")
	if err := yaml.Unmarshal([]byte(`{agentSpec: {workload: {manifests: [`+manifests+`]}}, `+template+`}`), in.Template); err != nil {
		t.Fatal(err)
	}
	if err := yaml.Unmarshal([]byte("{"+config+"}"), &in.Config); err != nil {
		t.Fatal(err)
	}
	return in
}

func TestTemplate(t *testing.T) {
	const proxy = `proxyConfig: {httpsProxy: p, caBundle: Q0E=}`
	for _, tc := range []struct{ name, template, config, path, want string }{
		{"a hook is not delivered", "", "", "[*].kind", "Deployment CronJob ClusterRoleBinding Namespace Namespace"},
		{"a typed variable has its default", "", "", "[0].spec.replicas", "1"},
		{"and takes a value", "", `customizedVariables: [{name: REPLICAS, value: "3"}]`, "[0].spec.replicas", "3"},
		{"a value that is no number is an error", "", `customizedVariables: [{name: REPLICAS, value: many}]`, "", "Deployment own/web: variable REPLICAS must be a whole number"},
		{"a private key is refused", "", `customizedVariables: [{name: __PROXY, value: x}]`, "", "reserved"},
		{"the cluster's name cannot be overridden", "", `customizedVariables: [{name: CLUSTER_NAME, value: x}]`, "[0].spec.template.spec.containers[0].env[*].value", "c"},
		{"the cluster's mirror reaches init containers", "", "", "[1].spec.jobTemplate.spec.template.spec.initContainers[0].image", "mirror/team/init@sha256:1"},
		{"the config's mirrors replace the cluster's", "", `registries: [{source: public, mirror: first}, {mirror: last}, {source: x, mirror: x}]`, "[0].spec.template.spec.containers[0].image", "last/app:1"},
		{"tolerations count without a selector", "", `nodePlacement: {tolerations: [{key: new}]}`, "[0].spec.template.spec.tolerations[*].key", "new"},
		{"a selector replaces the tolerations too", "", `nodePlacement: {nodeSelector: {k: v}}`, "[0].spec.template.spec['nodeSelector','tolerations']", `{"k":"v"}`},
		{"the last matching resources win", "", `resourceRequirements: [{containerID: "*:*:*", resources: {limits: {cpu: 1}}}, {containerID: "deployments:w.b|x:init", resources: {limits: {cpu: 2}}}]`,
			"[0].spec.template.spec['initContainers','containers'][0].resources.limits.cpu", "2 1"},
		{"a bad container pattern is an error", "", `resourceRequirements: [{containerID: "*:(:*"}]`, "", "containerID"},
		{"a move takes objects and accounts along", "", `agentInstallNamespace: new`, "[*]..namespace", "new new new"},
		{"and leaves one Namespace", "", `agentInstallNamespace: new`, `[?(@.kind=="Namespace")].metadata.name`, "new"},
		{"credentials are mounted", registered, "", "[0].spec.template.spec.volumes[*].secret.secretName", "a-hub-kubeconfig a-example.com-s-client-cert"},
		{"but only where their Secrets are", registered, "", "[1]..volumes", ""},
		{"proxy settings become variables", registered, proxy, "[0].spec.template.spec.containers[0].env[*].name", "CLUSTER_NAME HUB_KUBECONFIG HTTPS_PROXY https_proxy CA_BUNDLE_FILE_PATH"},
		{"the proxy's CA is where each pod is", "", proxy, `[?(@.kind=="ConfigMap")].metadata.namespace`, "other own"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			out, err := AddOn(input(t, tc.template, tc.config))
			if tc.path == "" || err != nil {
				if tc.path != "" || err == nil || !strings.Contains(err.Error(), tc.want) {
					t.Errorf("got the error %v, want %q", err, tc.want)
				}
				return
			}
			var objects []any
			for _, object := range out.Objects {
				objects = append(objects, object.DeepCopy().Object)
			}
			var got strings.Builder
			finder := jsonpath.New("").AllowMissingKeys(true)
			if err := errors.Join(finder.Parse("{"+tc.path+"}"), finder.Execute(&got, objects)); err != nil || got.String() != tc.want {
				t.Errorf("%s is %q (%v), want %q", tc.path, got.String(), err, tc.want)
			}
		})
	}
}

func FuzzAValueStaysText(f *testing.F) {
	f.Add(`", "kind": "Other`, "{{ $labels.pod }} {{")
	f.Add("{{V}}", "{{int:V")
	f.Fuzz(func(t *testing.T, value, text string) {
		v := render.Variables{Values: map[string]string{"V": value}, OfTemplate: true, Used: sets.New[string](), Undefined: sets.New[string]()}
		object := unstructured.Unstructured{Object: map[string]any{"value": []any{"<{{V}}>"}, "text": text}}
		if v.Substitute(object.Object) != nil {
			return
		}
		if !reflect.DeepEqual(object.Object["value"], []any{"<" + value + ">"}) || len(object.Object) != 2 ||
			!strings.Contains(text, "}}") && object.Object["text"] != text {
			t.Errorf("got %v", object.Object)
		}
	})
}
