package gardenlet

import (
	"encoding/json"
	"strings"
	"testing"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

const seedConfig = `seedConfig: {metadata: {name: wrong}, spec: {provider: {type: t, region: "{{CLUSTER_NAME}}"}, ingress: {domain: d}}}`

func gardenletInput(t *testing.T, parent, overlay string) render.Input {
	t.Helper()
	config := state.PinnedConfig{AddOnConfig: addonv1beta1.AddOnConfig{ConfigGroupResource: revision.Gardenlets()}}
	over := config
	over.Overlay = true
	content, err := revision.Compose([]state.PinnedConfig{config, over}, func(c state.PinnedConfig) (revision.Content, error) {
		spec, err := yaml.YAMLToJSON([]byte("{" + map[bool]string{false: "chart: {configMapRef: {name: c}}, " + parent, true: overlay}[c.Overlay] + "}"))
		if err != nil {
			t.Fatal(err)
		}
		return revision.Decode(c, revision.Snapshot{Spec: spec})
	})
	if err != nil {
		t.Fatal(err)
	}
	return render.Input{AddOn: "gardenlet", Cluster: "c", Content: content}
}

func TestAGardenletsValues(t *testing.T) {
	const withSeed = "config: {" + seedConfig + "}"
	for _, tc := range []struct{ name, parent, overlay, want, lacks string }{
		{"the Seed takes the cluster's name", "", withSeed, `"metadata":{"name":"c"},"spec":{"ingress":{"domain":"d"},"provider":{"region":"c"`, ""},
		{"what the overlay leaves out does not beat the parent", "config: {gardenClientConnection: {qps: 7}}", "config: {gardenClientConnection: {burst: 9}, " + seedConfig + "}", `"burst":9,"kubeconfigSecret":{"name":"gardenlet-kubeconfig","namespace":"garden"},"qps":7}`, ""},
		{"mergeWithParent drops the config and only that", "config: {logLevel: debug}, deployment: {replicaCount: 3}", "mergeWithParent: false, " + withSeed, `"replicaCount":3`, "debug"},
		{"an overlay's tag beats the parent's ref", `deployment: {image: {ref: "r:5000/g:1"}}`, "deployment: {image: {tag: two}}, " + withSeed, `"image":{"ref":"","repository":"r:5000/g","tag":"two"}`, ""},
		{"the bootstrap Secret is only referred to", "", withSeed, `"bootstrapKubeconfig":{"secretRef":{"name":"gardenlet-kubeconfig-bootstrap"`, ""},
		{"and not at all in the mode None", "bootstrap: None, gardenletKubeconfigSecretRef: {name: k}", withSeed, `"resourceNamespace":"garden"`, "gardenlet-kubeconfig"},
		{"the domain gives way to an own setting", "domain: d, deployment: {env: [{name: KUBERNETES_SERVICE_HOST, value: own}]}", withSeed, `"value":"own"`, "api.d"},
		{"overrides go under the chart's names", "deployment: {componentImageVectorOverwrite: x}", "config: {nodeToleration: {defaultNotReadyTolerationSeconds: 5}, " + seedConfig + "}", `{"componentImageVectorOverwrite":"x","componentImageVectorOverwrites":"x"`, ""},
		{"an unknown field is refused", "config: {logLevl: info}", withSeed, `unknown field "logLevl"`, ""},
		{"so is a wrong type", "config: {featureGates: {A: maybe}}", withSeed, "featureGates", "leaderElection"},
		{"and a Seed without ingress", "", "config: {seedConfig: {spec: {provider: {type: t, region: r}}}}", "ingress is missing", ""},
		{"and a path on the hub", "config: {gardenClientConnection: {kubeconfig: /etc/passwd}}", withSeed, "names a file", ""},
		{"and a credential for the cluster", "config: {seedClientConnection: {kubeconfig: x}}", withSeed, "credential for the cluster", ""},
		{"and the mode None without a kubeconfig", "bootstrap: None", withSeed, "go together", ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			in := gardenletInput(t, tc.parent, tc.overlay)
			var got []byte
			if setup, err := SetUpGardenlet(in); err != nil {
				got = []byte(err.Error())
			} else {
				got, _ = json.Marshal(setup.values(in, nil))
			}
			if !strings.Contains(string(got), tc.want) || tc.lacks != "" && strings.Contains(string(got), tc.lacks) {
				t.Errorf("got %s", got)
			}
		})
	}
}
