package e2e

import (
	"encoding/base64"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/engine"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/install/operator"
	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

// renderOwnChart uses Helm's own engine, as "helm template" does.
func renderOwnChart(t *testing.T, name, values string) (string, error) {
	t.Helper()
	chart, err := loader.LoadDir(filepath.Join(Root, "deploy", "charts", name))
	Must(t, err)
	var given map[string]any
	Must(t, yaml.Unmarshal([]byte(values), &given))
	all, err := util.ToRenderValues(chart, given, common.ReleaseOptions{Name: "espalier", Namespace: "default"}, nil)
	Must(t, err)
	files, err := engine.Render(chart, all)
	var text strings.Builder
	for _, file := range files {
		text.WriteString("\n---\n" + file)
	}
	for _, crd := range chart.CRDObjects() {
		text.WriteString("\n---\n" + string(crd.File.Data))
	}
	return text.String(), err
}

func byID(t *testing.T, documents string) map[string]*unstructured.Unstructured {
	t.Helper()
	objects, err := manifest.DecodeAll([]byte(documents))
	Must(t, err)
	all := map[string]*unstructured.Unstructured{}
	for _, object := range objects {
		all[manifest.IDOf(object).String()] = object
	}
	return all
}

func TestOurChartsAgreeWithTheEmbeddedManifests(t *testing.T) {
	t.Parallel()
	ca, err := lab.NewCA("hub")
	Must(t, err)
	caData := base64.StdEncoding.EncodeToString(ca.Cert)
	join := "join --image a:1 --cluster-name edge --hub-apiserver https://hub.example --hub-token t --hub-ca-data " + caData
	joinValues := "image: a:1\nclusterName: edge\nhubAPIServer: https://hub.example\ntoken: t\nhubCAData: " + caData
	for name, tc := range map[string]struct{ chart, command, values string }{
		"the hub":   {"espalier-hub", "init --image h:1 --agent-image a:1 --replicas 2", "{image: 'h:1', agentImage: 'a:1', replicas: 2}"},
		"the agent": {"espalier-agent", join, joinValues},
		"an agent before the pod network": {
			"espalier-agent", join + " --host-network --cluster-apiserver https://edge.example:6443 --proxy-url http://proxy.example",
			joinValues + "\nhostNetwork: true\nclusterAPIServer: https://edge.example:6443\nproxyURL: http://proxy.example",
		},
	} {
		t.Run(name, func(t *testing.T) {
			cli := exec.CommandContext(t.Context(), filepath.Join(Programs, "espalier"), strings.Fields(tc.command+" --dry-run -o yaml --kubeconfig nowhere")...)
			printed, err := cli.Output()
			Must(t, err)
			rendered, err := renderOwnChart(t, tc.chart, tc.values)
			Must(t, err)
			want := byID(t, string(printed))
			got := byID(t, rendered)
			for id, object := range nonempty.Map(t, got) {
				if operator.IsShared(object) {
					// Helm installs these from crds/ as they are, if they are missing, and never deletes them.
					object.SetLabels(want[id].GetLabels())
					continue
				}
				annotations := object.GetAnnotations()
				holdsWorkloads := object.GetKind() == "Namespace" || object.GetKind() == "CustomResourceDefinition" || operator.IsGuard(object)
				Must(t, Equal("Helm keeps "+id, annotations["helm.sh/resource-policy"] == "keep", holdsWorkloads))
				delete(annotations, "helm.sh/resource-policy")
				if len(annotations) == 0 {
					annotations = nil
				}
				object.SetAnnotations(annotations)
			}
			if diff := cmp.Diff(want, got); diff != "" || len(got) < 8 {
				t.Errorf("of %d objects, the CLI prints (-) and the chart gives (+):\n%s", len(got), diff)
			}
			Must(t, Equal("a second writer is started", strings.Contains(string(printed), "--operator"), false))
		})
	}
	_, err = renderOwnChart(t, "espalier-hub", "{}")
	Must(t, Refused(err, "make push"))
}
