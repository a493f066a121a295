//go:build peers && linux

// Package clusterapi runs Espalier with Cluster API's core controllers and clusterctl, taken from $CAPI_BIN.
package clusterapi

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/espalier-fleet/espalier/internal/install/steps"
	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/pods"
)

var folder string

func TestMain(m *testing.M) {
	folder = pods.Folder("CAPI_BIN", "cluster-api", "clusterctl", "core-components.yaml", "flannel.tgz")
	IsolatedMain(m)
}

func clusterctl(t *testing.T, args ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), filepath.Join(folder, "clusterctl"), args...)
	cmd.Env = append(os.Environ(), "HOME="+t.TempDir(), "XDG_CONFIG_HOME="+t.TempDir(), "CLUSTERCTL_DISABLE_VERSIONCHECK=true", "CLUSTER_TOPOLOGY=true")
	cmd.Stderr = t.Output()
	output, err := cmd.Output()
	Must(t, err)
	return output
}

// installClusterAPI does the work of "clusterctl init" and of cert-manager, which both need a registry.
func installClusterAPI(t *testing.T, hub Cluster, reaches ...Cluster) {
	t.Helper()
	const system, service = "capi-system", "capi-webhook-service"
	ca, err := lab.NewCA("webhooks")
	Must(t, err)
	serving, err := ca.Serving(service + "." + system + ".svc")
	Must(t, err)
	objects, err := manifest.DecodeAll(clusterctl(t, "generate", "yaml", "--from", filepath.Join(folder, "core-components.yaml")))
	Must(t, err)
	for _, object := range objects {
		if object.GroupVersionKind().Group == "cert-manager.io" {
			continue
		}
		labels := object.GetLabels()
		labels["clusterctl.cluster.x-k8s.io"] = ""
		object.SetLabels(labels)
		injectCA(object, ca.Cert)
		Must(t, steps.Apply(t.Context(), hub.API, object))
	}
	hub.Apply(
		Secret(system, service+"-cert", "tls.crt", string(serving.Cert), "tls.key", string(serving.Key)),
		providerCRD("LabCluster"),
		providerCRD("LabMachine"),
	)

	workload := pods.Workload{Deployment: "capi-controller-manager", Image: pods.Image{Files: map[string]string{"/manager": filepath.Join(folder, "cluster-api")}}}
	for _, edge := range reaches {
		workload.Routes = append(workload.Routes, pods.APIServer(edge))
	}
	pods.Start(t, hub, workload).Expose(system, service)
	hub.Apply(Namespace(namespace))
	hub.Await(func() error {
		return hub.TryApply(fmt.Sprintf(`{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {namespace: %s, name: probe},
 spec: {infrastructureRef: {apiGroup: %s, kind: LabCluster, name: probe}}}`, system, providerGroup))
	})
	hub.Delete(clusters + system + "/probe")
}

func injectCA(object *unstructured.Unstructured, ca []byte) {
	webhooks, _ := object.Object["webhooks"].([]any)
	if conversion, found, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "conversion", "webhook"); found {
		webhooks = append(webhooks, conversion)
	}
	for _, webhook := range webhooks {
		fields, _ := webhook.(map[string]any)
		_ = unstructured.SetNestedField(fields, base64.StdEncoding.EncodeToString(ca), "clientConfig", "caBundle")
	}
}
