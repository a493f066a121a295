//go:build interop && linux

package interop

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func stock(program string) string {
	return filepath.Join(os.Getenv("OCM_BIN"), program)
}

func freeAddress(t *testing.T) string {
	t.Helper()
	address, err := lab.FreeAddress(t.Context())
	Must(t, err)
	return address
}

func clusteradmCommand(t *testing.T, on Cluster, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	t.Cleanup(cancel)
	return exec.CommandContext(ctx, stock("clusteradm"), append(args, "--kubeconfig", on.Kubeconfig)...)
}

func clusteradm(t *testing.T, on Cluster, args ...string) string {
	t.Helper()
	output, err := clusteradmCommand(t, on, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("clusteradm %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}

// runController starts one of OCM's controllers as the cluster's administrator.
func runController(t *testing.T, on Cluster, namespace, program string, args ...string) lab.Part {
	t.Helper()
	part := lab.Part(program + "-" + args[0])
	command := append([]string{stock(program)}, args...)
	Must(t, on.Run(t.Context(), part, append(command, "--kubeconfig", on.Kubeconfig, "--namespace", namespace, "--listen", freeAddress(t), "--disable-leader-election")...))
	return part
}

// joinWithStockToken runs our join with the token that clusteradm gives, and returns the agent's command.
func joinWithStockToken(t *testing.T, hub, edge Cluster) string {
	t.Helper()
	token := regexp.MustCompile(`token=(\S+)`).FindStringSubmatch(clusteradm(t, hub, "get", "token"))[1]
	return edge.Espalier("join", "--external", "--cluster-name", edge.Name, "--hub-apiserver", hub.Config.Host, "--hub-token", token,
		"--hub-ca-data", base64.StdEncoding.EncodeToString(hub.Config.CAData))
}

// installStockHub has OCM's operator install the hub, and then runs its Deployments as processes, which it returns.
func installStockHub(t *testing.T, hub Cluster) []lab.Part {
	t.Helper()
	clusteradm(t, hub, "init")
	return runStockHub(t, hub)
}

func runStockHub(t *testing.T, hub Cluster) []lab.Part {
	t.Helper()
	operator := runController(t, hub, "open-cluster-management", "registration-operator", "hub")
	hub.Await(func() error {
		return Equal("all webhook configurations exist", len(hub.List("validatingwebhookconfigurations"))+len(hub.List("mutatingwebhookconfigurations.admissionregistration.k8s.io")) >= 4, true)
	})
	hub.Kill(operator)

	ca, err := lab.NewCA("stock")
	Must(t, err)
	serving, err := ca.Serving("127.0.0.1")
	Must(t, err)
	certificates := t.TempDir()
	Must(t, errors.Join(os.WriteFile(filepath.Join(certificates, "tls.crt"), serving.Cert, 0o600), os.WriteFile(filepath.Join(certificates, "tls.key"), serving.Key, 0o600)))
	addresses := map[string]string{}
	for _, program := range []string{"addon", "registration", "work"} {
		address := freeAddress(t)
		_, port, _ := net.SplitHostPort(address)
		addresses["cluster-manager-"+program+"-webhook"] = address
		Must(t, hub.Run(t.Context(), lab.Part(program+"-webhook"), "env", "KUBECONFIG="+hub.Kubeconfig, stock(program),
			"webhook-server", "--port="+port, "--certdir="+certificates, "--health-probe-port=0", "--metrics-port=0"))
	}
	var redirect func(value any) bool
	redirect = func(value any) (changed bool) {
		fields, _ := value.(map[string]any)
		if service, found, _ := unstructured.NestedMap(fields, "clientConfig", "service"); found {
			fields["clientConfig"] = map[string]any{"url": fmt.Sprint("https://", addresses[fmt.Sprint(service["name"])], service["path"]), "caBundle": base64.StdEncoding.EncodeToString(ca.Cert)}
			return true
		}
		inner, _ := fields["webhooks"].([]any)
		conversion, _, _ := unstructured.NestedFieldNoCopy(fields, "spec", "conversion", "webhook")
		if conversion != nil {
			inner = append(inner, conversion)
		}
		for _, item := range inner {
			changed = redirect(item) || changed
		}
		return changed
	}
	for _, resource := range []string{"customresourcedefinitions", "validatingwebhookconfigurations", "mutatingwebhookconfigurations.admissionregistration.k8s.io"} {
		for _, object := range hub.List(resource) {
			if redirect(object.Object) {
				Must(t, hub.API.Update(t.Context(), &object))
			}
		}
	}
	hub.Await(func() error {
		return hub.TryApply(`{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: probe}, spec: {hubAcceptsClient: false}}`)
	})
	hub.Delete("managedclusters/probe")
	return []lab.Part{
		"addon-webhook", "registration-webhook", "work-webhook",
		runController(t, hub, "open-cluster-management-hub", "registration", "controller"),
		runController(t, hub, "open-cluster-management-hub", "addon", "manager"),
	}
}
