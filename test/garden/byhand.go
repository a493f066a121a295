package garden

import (
	"bytes"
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
	chart, err := loader.LoadArchive(bytes.NewReader(g.chart))
	harness.Must(g.t, err)
	given, err := common.ReadValues([]byte(values))
	harness.Must(g.t, err)
	all, err := util.ToRenderValues(chart, given, common.ReleaseOptions{Name: "gardenlet", Namespace: gardenNamespace}, nil)
	harness.Must(g.t, err)
	rendered, err := engine.Engine{}.RenderWithContext(g.t.Context(), chart, all)
	harness.Must(g.t, err)
	documents := []string{harness.Namespace(gardenNamespace)}
	var last []string
	for _, file := range slices.Sorted(maps.Keys(rendered)) {
		// Pods must not come before what they mount.
		if strings.HasSuffix(file, "/deployment.yaml") {
			last = append(last, rendered[file])
		} else {
			documents = append(documents, rendered[file])
		}
	}
	target.Apply(append(documents, last...)...)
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
