package garden

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/engine"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/test/harness"
)

// InstallByHand applies the chart to target, with values in YAML, as someone other than Espalier would.
func (g Garden) InstallByHand(target harness.Cluster, values string) {
	g.t.Helper()
	given, err := common.ReadValues([]byte(values))
	harness.Must(g.t, err)
	documents, err := renderChart(g.t.Context(), g.chart, given)
	harness.Must(g.t, err)
	target.Apply(append([]string{harness.Namespace(gardenNamespace)}, documents...)...)
}

// renderChart puts the Deployment last, for pods must not come before what they mount.
func renderChart(ctx context.Context, archive []byte, values map[string]any) ([]string, error) {
	chart, err := loader.LoadArchive(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	all, err := util.ToRenderValues(chart, values, common.ReleaseOptions{Name: "gardenlet", Namespace: gardenNamespace}, nil)
	if err != nil {
		return nil, err
	}
	rendered, err := engine.Engine{}.RenderWithContext(ctx, chart, all)
	var first, last []string
	for _, file := range slices.Sorted(maps.Keys(rendered)) {
		if strings.HasSuffix(file, "/deployment.yaml") {
			last = append(last, rendered[file])
		} else {
			first = append(first, rendered[file])
		}
	}
	return append(first, last...), err
}

// BootstrapByHand makes a Seed's bootstrap token, and puts a kubeconfig with it into the Secret
// garden/gardenlet-kubeconfig-bootstrap on target. It returns the name of the token's Secret.
func (g Garden) BootstrapByHand(target harness.Cluster, seed string) string {
	g.t.Helper()
	const secret = "0123456789abcdef"
	id := tokenID(seed)
	g.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {namespace: kube-system, name: bootstrap-token-%s}, type: bootstrap.kubernetes.io/token,
 stringData: {token-id: %[1]q, token-secret: %q, usage-bootstrap-authentication: "true"}}`, id, secret))
	kubeconfig, err := hublink.Endpoint{Name: "gardenlet", Server: g.Config.Host, CA: g.Config.CAData}.Kubeconfig(clientcmdapi.AuthInfo{Token: id + "." + secret})
	harness.Must(g.t, err)
	target.Apply(harness.Namespace(gardenNamespace),
		fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {namespace: garden, name: gardenlet-kubeconfig-bootstrap}, stringData: {kubeconfig: %q}}`, kubeconfig))
	return "secrets/kube-system/bootstrap-token-" + id
}
