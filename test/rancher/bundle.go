package rancher

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/espalier-fleet/espalier/test/harness"
)

// Bundle is a chart for every cluster, in a folder like the one that Fleet would check out from Git.
type Bundle struct {
	hub    Hub
	name   string
	folder string
}

// NewBundle unpacks a chart, as Fleet does with one that it downloads. The name must be the chart's, and is that of its release and namespace too.
func (h Hub) NewBundle(t *testing.T, name, archive string) Bundle {
	t.Helper()
	folder := t.TempDir()
	Must(t, chartutil.ExpandFile(folder, archive))
	return Bundle{hub: h, name: name, folder: folder}
}

// Apply runs "fleet apply" with values in JSON, which creates or updates the Bundle.
func (b Bundle) Apply(t *testing.T, values string) {
	t.Helper()
	settings := fmt.Sprintf(`{name: %[1]s, defaultNamespace: %[1]s, helm: {chart: %[1]s, releaseName: %[1]s, values: %[2]s},
 overrideTargets: [{clusterSelector: {}}]}`, b.name, values)
	Must(t, os.WriteFile(filepath.Join(b.folder, "fleet.yaml"), []byte(settings), 0o600))

	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, path("fleetcli"), "apply", "--namespace", workspace, b.name, ".")
	cmd.Dir = b.folder
	cmd.Env = append(os.Environ(), "HOME="+t.TempDir(), "KUBECONFIG="+b.hub.Kubeconfig)
	// A Meter leaves out the user's requests, and knows them by the name of the test's program.
	cmd.Args[0] = os.Args[0]
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("fleet apply: %v\n%s", err, output)
	}
}

// Ready is a check that the hub calls the Bundle ready on that many clusters.
// It is meant for when the clusters have the latest content, because until then it may pass for the content before.
func (b Bundle) Ready(clusters int) func() error {
	return func() error {
		// The Bundle's summary does not say which content it counts, but each BundleDeployment does.
		for _, deployment := range b.hub.List("bundledeployments.fleet.cattle.io", client.MatchingLabels{"fleet.cattle.io/bundle-name": b.name}) {
			wanted, _, _ := unstructured.NestedString(deployment.Object, "spec", "deploymentID")
			applied, _, _ := unstructured.NestedString(deployment.Object, "status", "appliedDeploymentID")
			ready, _, _ := unstructured.NestedBool(deployment.Object, "status", "ready")
			if applied != wanted || !ready {
				return fmt.Errorf("the BundleDeployment in %s is not ready with %s: %v", deployment.GetNamespace(), wanted, deployment.Object["status"])
			}
		}
		// The harness takes the resource "bundles" for Espalier's, so the singular names Fleet's.
		return b.hub.Has("bundle.fleet.cattle.io/"+workspace+"/"+b.name, ".status.summary.ready", fmt.Sprint(clusters))()
	}
}
