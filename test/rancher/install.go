package rancher

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/engine"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install/steps"
	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// tokenLifetime outlasts any test, because nothing renews a process's token.
const tokenLifetime = 24 * time.Hour

// installChart applies the objects of one of Fleet's charts, under the chart's own name.
func installChart(t *testing.T, on Cluster, name string, values common.Values) {
	t.Helper()
	on.Apply(Namespace(systemNamespace))
	for _, document := range renderChart(t, name, values) {
		objects, err := manifest.DecodeAll([]byte(document.Content))
		Must(t, err)
		for _, object := range objects {
			namespaced, err := on.API.IsObjectNamespaced(object)
			Must(t, err)
			if namespaced && object.GetNamespace() == "" {
				object.SetNamespace(systemNamespace)
			}
			Must(t, steps.Apply(t.Context(), on.API, object))
		}
	}
}

// renderChart returns the manifests in Helm's order. It leaves out the hooks, which only tidy up after earlier versions.
func renderChart(t *testing.T, name string, values common.Values) []releaseutil.Manifest {
	t.Helper()
	chart, err := loader.Load(path(filepath.Join("charts", name)))
	Must(t, err)
	release := common.ReleaseOptions{Name: name, Namespace: systemNamespace, Revision: 1, IsInstall: true}
	scope, err := commonutil.ToRenderValues(chart, values, release, nil)
	Must(t, err)
	files, err := engine.Engine{}.RenderWithContext(t.Context(), chart, scope)
	Must(t, err)
	maps.DeleteFunc(files, func(file, _ string) bool { return strings.HasSuffix(file, "NOTES.txt") })
	_, manifests, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	Must(t, err)
	return manifests
}

// runDeployment runs each container of a Deployment as a process, with its arguments, its environment and its pod's service account.
// The processes share one network, so the further variables must move their fixed ports.
func runDeployment(t *testing.T, on Cluster, name string, variables ...string) []lab.Part {
	t.Helper()
	var deployment appsv1.Deployment
	Must(t, on.API.Get(t.Context(), client.ObjectKey{Namespace: systemNamespace, Name: name}, &deployment))
	pod := deployment.Spec.Template.Spec
	// Helm keeps its caches in the home folder, which must not be the user's.
	surroundings := []string{"HOME=" + t.TempDir(), "KUBECONFIG=" + accountKubeconfig(t, on, pod.ServiceAccountName)}

	var parts []lab.Part
	for _, container := range pod.Containers {
		program := slices.Concat([]string{path(container.Command[0])}, container.Command[1:], container.Args)
		command := slices.Concat([]string{"env"}, surroundings, environment(t, container), variables, program)
		part := lab.Part(container.Name)
		Must(t, on.Run(t.Context(), part, command...))
		parts = append(parts, part)
	}
	return parts
}

func environment(t *testing.T, container corev1.Container) []string {
	t.Helper()
	var variables []string
	for _, variable := range container.Env {
		value := variable.Value
		if source := variable.ValueFrom; source != nil {
			if source.FieldRef == nil || source.FieldRef.FieldPath != "metadata.namespace" {
				t.Fatalf("container %s takes %s from a source that the lab lacks: give FLEET_BIN the charts of v0.16.1", container.Name, variable.Name)
			}
			value = systemNamespace
		}
		variables = append(variables, fmt.Sprintf("%s=%s", variable.Name, value))
	}
	return variables
}

// accountKubeconfig returns the path of a kubeconfig for one of Fleet's service accounts.
func accountKubeconfig(t *testing.T, on Cluster, name string) string {
	t.Helper()
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: systemNamespace, Name: name}}
	var request authenticationv1.TokenRequest
	request.Spec.ExpirationSeconds = new(int64(tokenLifetime.Seconds()))
	Must(t, on.API.SubResource("token").Create(t.Context(), account, &request))
	endpoint := hublink.Endpoint{Name: on.Name, Server: on.Config.Host, CA: on.Config.CAData}
	kubeconfig, err := endpoint.Kubeconfig(clientcmdapi.AuthInfo{Token: request.Status.Token})
	Must(t, err)
	return File(t, "kubeconfig", string(kubeconfig))
}
