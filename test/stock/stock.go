// Package stock runs OCM v1.3.1 and clusteradm in a lab, from the programs in $OCM_BIN.
// A suite that uses it must run under IsolatedMain, which keeps every listener off the host's network.
package stock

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

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func path(program string) string {
	return filepath.Join(os.Getenv("OCM_BIN"), program)
}

// ClusteradmCommand prepares a run as the cluster's administrator.
func ClusteradmCommand(t *testing.T, on Cluster, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	t.Cleanup(cancel)
	return exec.CommandContext(ctx, path("clusteradm"), append(args, "--kubeconfig", on.Kubeconfig)...)
}

// Clusteradm must succeed, and returns what it prints.
func Clusteradm(t *testing.T, on Cluster, args ...string) string {
	t.Helper()
	output, err := ClusteradmCommand(t, on, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("clusteradm %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}

// RunController starts one of OCM's controllers as the cluster's administrator.
func RunController(t *testing.T, on Cluster, namespace, program string, args ...string) lab.Part {
	t.Helper()
	part := lab.Part(program + "-" + args[0])
	command := append([]string{path(program)}, args...)
	Must(
		t,
		on.Run(
			t.Context(),
			part,
			append(command, "--kubeconfig", on.Kubeconfig, "--namespace", namespace, "--listen", FreeAddress(t), "--disable-leader-election")...),
	)
	return part
}

// InstallHub has OCM's operator install the hub, and then runs its Deployments as processes. Each controller gets flags.
func InstallHub(t *testing.T, hub Cluster, flags ...string) Hub {
	t.Helper()
	Clusteradm(t, hub, "init")
	return RunHub(t, hub, flags...)
}

// RunHub is InstallHub for a hub that has its ClusterManager.
func RunHub(t *testing.T, hub Cluster, flags ...string) Hub {
	t.Helper()
	operator := RunController(t, hub, "open-cluster-management", "registration-operator", "hub")
	hub.Await(func() error {
		return Equal(
			"all webhook configurations exist",
			len(hub.List("validatingwebhookconfigurations"))+len(hub.List("mutatingwebhookconfigurations.admissionregistration.k8s.io")) >= 4,
			true,
		)
	})
	operatorMiB := hub.Usage(operator).AnonymousMiB
	hub.Kill(operator)

	ca, err := lab.NewCA("stock")
	Must(t, err)
	serving, err := ca.Serving("127.0.0.1")
	Must(t, err)
	certificates := t.TempDir()
	Must(
		t,
		errors.Join(
			os.WriteFile(filepath.Join(certificates, "tls.crt"), serving.Cert, 0o600),
			os.WriteFile(filepath.Join(certificates, "tls.key"), serving.Key, 0o600),
		),
	)
	addresses := map[string]string{}
	for _, program := range []string{"addon", "registration", "work"} {
		address := FreeAddress(t)
		_, port, _ := net.SplitHostPort(address)
		addresses["cluster-manager-"+program+"-webhook"] = address
		Must(t, hub.Run(t.Context(), lab.Part(program+"-webhook"), "env", "KUBECONFIG="+hub.Kubeconfig, path(program),
			"webhook-server", "--port="+port, "--certdir="+certificates, "--health-probe-port=0", "--metrics-port=0"))
	}
	var redirect func(value any) bool
	redirect = func(value any) (changed bool) {
		fields, _ := value.(map[string]any)
		if service, found, _ := unstructured.NestedMap(fields, "clientConfig", "service"); found {
			fields["clientConfig"] = map[string]any{
				"url":      fmt.Sprint("https://", addresses[fmt.Sprint(service["name"])], service["path"]),
				"caBundle": base64.StdEncoding.EncodeToString(ca.Cert),
			}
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
	controller := func(program string, args ...string) lab.Part {
		return RunController(t, hub, "open-cluster-management-hub", program, append(args, flags...)...)
	}
	return Hub{OperatorMiB: operatorMiB, Parts: []lab.Part{
		"addon-webhook", "registration-webhook", "work-webhook",
		controller("registration", "controller", "--feature-gates=DefaultClusterSet=true,ManagedClusterAutoApproval=true", "--auto-approved-csr-users="+approvedUser),
		controller("addon", "manager"),
		controller("placement", "controller"),
	}}
}

// Hub is OCM's hub at work.
type Hub struct {
	Parts []lab.Part
	// OperatorMiB is the operator's anonymous memory when it was stopped. It would undo the webhooks' loopback addresses.
	OperatorMiB float64
}

const approvedAccount, approvedUser = "approved", "system:serviceaccount:default:" + approvedAccount

// Token returns the join token that clusteradm gives.
func Token(t *testing.T, hub Cluster, flags ...string) string {
	t.Helper()
	return regexp.MustCompile(`token=(\S+)`).FindStringSubmatch(Clusteradm(t, hub, append([]string{"get", "token"}, flags...)...))[1]
}

// ApprovedToken returns a join token whose clusters the hub accepts by itself.
func ApprovedToken(t *testing.T, hub Cluster) string {
	t.Helper()
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: approvedAccount}}
	Must(t, hub.API.Create(t.Context(), account))
	hub.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: approved},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "open-cluster-management:bootstrap"}, subjects: [{kind: ServiceAccount, namespace: default, name: ` + approvedAccount + `}]}`)
	var request authenticationv1.TokenRequest
	Must(t, hub.API.SubResource("token").Create(t.Context(), account, &request))
	return request.Status.Token
}

// What "clusteradm join" and OCM's operator make on a cluster.
const (
	AgentNamespace = "open-cluster-management-agent"
	KlusterletPods = "deployments/" + AgentNamespace + "/klusterlet-agent"
	Klusterlet     = "klusterlets.operator.open-cluster-management.io/klusterlet"
)

// Join installs the Klusterlet of an agent that is one process.
func Join(t *testing.T, hub, edge Cluster, token string) {
	t.Helper()
	Clusteradm(
		t,
		edge,
		"join",
		"--singleton",
		"--cluster-name",
		edge.Name,
		"--hub-apiserver",
		hub.Config.Host,
		"--hub-token",
		token,
		"--ca-file",
		File(t, "ca.crt", string(hub.Config.CAData)),
	)
}

// RunKlusterletOperator returns when that has installed the agent.
func RunKlusterletOperator(t *testing.T, edge Cluster) lab.Part {
	t.Helper()
	operator := RunController(t, edge, "open-cluster-management", "registration-operator", "klusterlet")
	edge.Await(edge.Has(KlusterletPods, ".spec.replicas", "1"), edge.Says(Klusterlet, ".metadata.finalizers", "cleanup"))
	return operator
}

// RunAgent runs the agent's Deployment as a process. It looks at its workloads every 2 s, not every minute.
func RunAgent(t *testing.T, edge Cluster, id string, flags ...string) lab.Part {
	t.Helper()
	bootstrap := edge.Mount("secrets/" + AgentNamespace + "/bootstrap-hub-kubeconfig")
	credentials := t.TempDir()
	return RunController(t, edge, AgentNamespace, "registration-operator", append([]string{"agent", "--spoke-cluster-name=" + edge.Name, "--agent-id=" + id,
		"--bootstrap-kubeconfig=" + filepath.Join(bootstrap, "kubeconfig"), "--hub-kubeconfig-dir=" + credentials,
		"--workload-source-driver=kube", "--workload-source-config=" + filepath.Join(credentials, "kubeconfig"), "--status-sync-interval=2s"}, flags...)...)
}
