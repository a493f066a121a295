//go:build interop && linux

package interop

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/stock"
)

func runStockAgent(t *testing.T, edge Cluster) lab.Part {
	t.Helper()
	edge.Kill(stock.RunKlusterletOperator(t, edge))
	return stock.RunAgent(t, edge, edge.UID(stock.Klusterlet))
}

func TestTakingOverFromOCMAndGoingBack(t *testing.T) {
	clusters := NewLab(t, lab.Options{}).Add(lab.Names(1)...)
	hub := clusters[0]
	edge := clusters[1]
	stockParts := stock.InstallHub(t, hub).Parts
	token := stock.Token(t, hub)
	stock.Join(t, hub, edge, token)
	agent := runStockAgent(t, edge)
	acceptWithClusteradm(t, hub)

	const namespace, addOn, work = "open-cluster-management-agent-addon", "managedclusteraddons/edge-1/caller", "manifestworks/edge-1/plain"
	const secret = "secrets/" + namespace + "/caller-hub-kubeconfig"
	caller := Template("caller", "registration: ["+KubeClient("reader")+"]", Deployment(namespace, "web", "web:1", 1), Bulk(namespace, "bulk", "v"))
	hub.Apply(strings.Replace(caller, "v1beta1", "v1alpha1", 1),
		ConfigMapReader("reader"), ConfigMap("edge-1", "note", "v"), CMA("caller", ""))
	stock.Clusteradm(t, hub, "addon", "enable", "--names", "caller", "--clusters", "edge-1")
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
	// Applying an OnSpokeChange field again would undo this edit, as it would start an Argo CD sync anew.
	const tuned = "configmaps/default/tuned"
	hub.Apply(Work(edge.Name, "tuned", `manifestConfigs: [{resourceIdentifier: {resource: configmaps, namespace: default, name: tuned},
 updateStrategy: {type: ServerSideApply, serverSideApply: {force: true, ignoreFields: [{condition: OnSpokeChange, jsonPaths: [.data.key]}]}}}]`,
		ConfigMap("default", "tuned", "as delivered")))
	hub.Await(hub.Condition("manifestworks/edge-1/tuned", "Available=True"))
	edge.Patch(tuned, `data: {key: edited}`)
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
		edge.Unchanged("deployments/"+namespace+"/web", ".spec.template"), edge.Has(tuned, ".data.key", "edited"),
		edge.Unchanged("configmaps/"+namespace+"/bulk", UID), edge.Unchanged("configmaps/"+namespace+"/bulk", ".data"),
		func() error { return Equal("the pods", fmt.Sprint(pods()), fmt.Sprint(before)) },
	)
	certificatesStay := All(edge.Unchanged("secrets/"+stock.AgentNamespace+"/hub-kubeconfig-secret", `.data.tls\.crt`), edge.Unchanged(secret, `.data.tls\.crt`))

	// The hub goes first. No container runs here, so the test ends the processes that stand for the pods.
	initArgs := []string{"init", "--external", "--webhook-url", "https://" + FreeAddress(t)}
	hub.EspalierFails(initArgs, "OCM's operator", "--take-over")
	printed := hub.Espalier(append(initArgs, "--take-over")...)
	Must(t, Equal("OCM's pods", len(hub.List("pods")), 0))
	for _, part := range stockParts {
		hub.Kill(part)
	}
	Must(t, hub.RunPrinted(t.Context(), printed))
	hub.Espalier(append(initArgs, "--wait")...)
	hub.Await(
		hub.Says("manifestworks/edge-1/addon-caller-deploy-0", ".metadata.annotations", "fleet.espalier.dev/rendered"),
		hub.Condition(addOn, "Progressing=False", "Completed"),
	)
	delivers()
	hub.Expect(undisturbed)

	joinArgs := []string{
		"join",
		"--image",
		"agent:1",
		"--cluster-name",
		edge.Name,
		"--hub-apiserver",
		hub.Config.Host,
		"--hub-token",
		token,
		"--hub-ca-data",
		base64.StdEncoding.EncodeToString(hub.Config.CAData),
	}
	edge.EspalierFails(joinArgs, "OCM's operator", "--take-over")
	edge.Espalier(append(joinArgs, "--take-over")...)
	edge.Expect(edge.Has(stock.KlusterletPods, ".spec.replicas", "0"), edge.Has(stock.Klusterlet, ".metadata.finalizers", ""))
	edge.Kill(agent)
	edge.StandInForPod(AgentPods)
	edge.Espalier("join", "--wait")
	delivers()
	// Secrets can now be sealed for the agent, under the name in OCM's certificate.
	hub.Await(hub.Says("managedclusters/edge-1", `.metadata.annotations.fleet\.espalier\.dev/sealing-key`, edge.UID(stock.Klusterlet)))
	const callersWork = "manifestworks/edge-1/addon-caller-deploy-0"
	hub.Await(hub.HasReferences(callersWork, true))
	Throughout(t, 3*time.Second, All(undisturbed, certificatesStay))

	// The way back, as the manual has it.
	hub.Espalier("uninstall")
	hub.Kill(lab.Espalier)
	hub.Patch("deployments/open-cluster-management/cluster-manager", `spec: {replicas: 1}`)
	stock.RunHub(t, hub)
	hub.Await(hub.HasReferences(callersWork, false))
	delivers()
	edge.Delete("klusterlets.operator.open-cluster-management.io/espalier")
	edge.Await(edge.Gone("deployments/" + stock.AgentNamespace + "/espalier-agent"))
	edge.Kill(lab.Espalier)
	edge.Patch("deployments/open-cluster-management/klusterlet", `spec: {replicas: 1}`)
	runStockAgent(t, edge)
	delivers()
	hub.Expect(undisturbed)
}
