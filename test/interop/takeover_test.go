//go:build interop && linux

package interop

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install"
	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

const (
	agentNamespace = "open-cluster-management-agent"
	stockAgent     = "deployments/" + agentNamespace + "/klusterlet-agent"
	stockOwner     = "klusterlets.operator.open-cluster-management.io/klusterlet"
)

// runStockAgent has OCM's operator install the agent, and then runs its Deployment as a process.
func runStockAgent(t *testing.T, edge Cluster) lab.Part {
	t.Helper()
	operator := runController(t, edge, "open-cluster-management", "registration-operator", "klusterlet")
	edge.Await(edge.Has(stockAgent, ".spec.replicas", "1"), edge.Says(stockOwner, ".metadata.finalizers", "cleanup"))
	edge.Kill(operator)
	bootstrap, credentials := edge.Mount("secrets/"+agentNamespace+"/bootstrap-hub-kubeconfig"), t.TempDir()
	return runController(t, edge, agentNamespace, "registration-operator", "agent", "--spoke-cluster-name="+edge.Name, "--agent-id="+edge.UID(stockOwner),
		"--bootstrap-kubeconfig="+filepath.Join(bootstrap, "kubeconfig"), "--hub-kubeconfig-dir="+credentials,
		"--workload-source-driver=kube", "--workload-source-config="+filepath.Join(credentials, "kubeconfig"), "--status-sync-interval=2s")
}

func TestTakingOverFromOCMAndGoingBack(t *testing.T) {
	clusters := NewLab(t, lab.Options{}).Add(lab.Names(1)...)
	hub, edge := clusters[0], clusters[1]
	stockParts := installStockHub(t, hub)
	token := regexp.MustCompile(`token=(\S+)`).FindStringSubmatch(clusteradm(t, hub, "get", "token"))[1]
	clusteradm(t, edge, "join", "--singleton", "--cluster-name", edge.Name, "--hub-apiserver", hub.Config.Host, "--hub-token", token, "--ca-file", File(t, "ca.crt", string(hub.Config.CAData)))
	agent := runStockAgent(t, edge)
	acceptWithClusteradm(t, hub)

	const namespace, addOn, work = "open-cluster-management-agent-addon", "managedclusteraddons/edge-1/caller", "manifestworks/edge-1/plain"
	const secret = "secrets/" + namespace + "/caller-hub-kubeconfig"
	hub.Apply(strings.Replace(Template("caller", "registration: ["+KubeClient("reader")+"]", Deployment(namespace, "web", "web:1", 1)), "v1beta1", "v1alpha1", 1),
		ConfigMapReader("reader"), ConfigMap("edge-1", "note", "v"), Definition("caller", ""))
	clusteradm(t, hub, "addon", "enable", "--names", "caller", "--clusters", "edge-1")
	round := 0
	delivers := func() {
		t.Helper()
		round++
		hub.Await(func() error {
			return hub.TryApply(Work(edge.Name, "plain", "", Deployment("default", "plain", "plain:1", 1), ConfigMap("default", "round", fmt.Sprint("round-", round))))
		}, edge.Says("configmaps/default/round", ".data", fmt.Sprint("round-", round)), hub.Condition(work, "Applied=True"), edge.Has("deployments/default/plain", ".status.readyReplicas", "1"),
			hub.Has(addOn, `.status.conditions[?(@.type=="Available")].status`, "True"), edge.Exists(secret), hub.Condition("managedclusters/edge-1", Available+"=True"))
		hub.Await(hub.AsAddOn(edge, secret).Exists("configmaps/edge-1/note"))
	}
	delivers()
	pods := func() (uids []string) {
		for _, pod := range slices.Concat(edge.List("pods/default"), edge.List("pods/"+namespace)) {
			uids = append(uids, string(pod.GetUID()))
		}
		return uids
	}
	before := pods()
	Must(t, Equal("the number of pods", len(before), 2))
	undisturbed := All(
		hub.Unchanged("managedclusters/edge-1", ".metadata.uid"), hub.Unchanged(work, ".metadata.uid"), hub.Unchanged(addOn, ".metadata.uid"),
		hub.Unchanged("manifestworks/edge-1/addon-caller-deploy-0", ".metadata.uid"),
		edge.Unchanged("deployments/"+namespace+"/web", ".spec.template"),
		func() error { return Equal("the pods", fmt.Sprint(pods()), fmt.Sprint(before)) },
	)
	certificatesStay := All(edge.Unchanged("secrets/"+agentNamespace+"/hub-kubeconfig-secret", `.data.tls\.crt`), edge.Unchanged(secret, `.data.tls\.crt`))

	// The hub goes first. No container runs here, so the test ends the processes that stand for the pods.
	initArgs := []string{"init", "--external", "--webhook-url", "https://" + freeAddress(t)}
	hub.EspalierFails(initArgs, "OCM's operator", "--take-over")
	printed := hub.Espalier(append(initArgs, "--take-over")...)
	Must(t, Equal("OCM's pods", len(hub.List("pods")), 0))
	for _, part := range stockParts {
		hub.Kill(part)
	}
	Must(t, hub.RunPrinted(t.Context(), printed))
	hub.Espalier(append(initArgs, "--wait")...)
	hub.Await(hub.Says("manifestworks/edge-1/addon-caller-deploy-0", ".metadata.annotations", "fleet.espalier.dev/rendered"), hub.Condition(addOn, "Progressing=False", "Completed"))
	delivers()
	hub.Expect(undisturbed)

	joinArgs := []string{"join", "--image", "agent:1", "--cluster-name", edge.Name, "--hub-apiserver", hub.Config.Host, "--hub-token", token, "--hub-ca-data", base64.StdEncoding.EncodeToString(hub.Config.CAData)}
	edge.EspalierFails(joinArgs, "OCM's operator", "--take-over")
	edge.Espalier(append(joinArgs, "--take-over")...)
	edge.Expect(edge.Has(stockAgent, ".spec.replicas", "0"), edge.Has(stockOwner, ".metadata.finalizers", ""))
	edge.Kill(agent)
	endpoint, err := install.EndpointOf(edge.Config)
	Must(t, err)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	Must(t, install.WriteProcessKubeconfig(t.Context(), edge.API, endpoint, client.ObjectKey{Namespace: agentNamespace, Name: "espalier-agent"}, kubeconfig))
	Must(t, edge.RunPrinted(t.Context(), "espalier-agent", "--operator", "--kubeconfig", kubeconfig))
	edge.Espalier("join", "--wait")
	delivers()
	// Secrets can now be sealed for the agent, under the name in OCM's certificate.
	hub.Await(hub.Says("managedclusters/edge-1", `.metadata.annotations.fleet\.espalier\.dev/sealing-key`, edge.UID(stockOwner)))
	Throughout(t, 3*time.Second, All(undisturbed, certificatesStay))

	// The way back, as the manual has it.
	hub.Espalier("uninstall")
	hub.Kill(lab.Espalier)
	hub.Patch("deployments/open-cluster-management/cluster-manager", `spec: {replicas: 1}`)
	runStockHub(t, hub)
	delivers()
	edge.Delete("klusterlets.operator.open-cluster-management.io/espalier")
	edge.Await(edge.Gone("deployments/" + agentNamespace + "/espalier-agent"))
	edge.Kill(lab.Espalier)
	edge.Patch("deployments/open-cluster-management/klusterlet", `spec: {replicas: 1}`)
	runStockAgent(t, edge)
	delivers()
	hub.Expect(undisturbed)
}
