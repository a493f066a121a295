//go:build interop && linux

package interop

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/stock"
)

func acceptWithClusteradm(t *testing.T, hub Cluster) {
	t.Helper()
	hub.Await(hub.Exists("managedclusters/edge-1"), func() error { return Equal("a request exists", len(hub.List("certificatesigningrequests")) > 0, true) })
	stock.Clusteradm(t, hub, "accept", "--clusters", "edge-1")
	hub.Await(hub.Condition("managedclusters/edge-1", Available+"=True"))
}

// runAddOnWithCredential enables an add-on with clusteradm, uses its credential, changes it and removes it.
func runAddOnWithCredential(t *testing.T, hub, edge Cluster) {
	t.Helper()
	const namespace = "open-cluster-management-agent-addon"
	const addOn, web, secret = "managedclusteraddons/edge-1/caller", "deployments/" + namespace + "/web", "secrets/" + namespace + "/caller-hub-kubeconfig"
	version := func(image string) {
		hub.Apply(strings.Replace(Template("caller", "registration: ["+KubeClient("reader")+"]", Deployment(namespace, "web", image, 1)), "v1beta1", "v1alpha1", 1))
	}
	version("web:1")
	hub.Apply(ConfigMapReader("reader"), ConfigMap("edge-1", "note", "v"), CMA("caller", ""))
	stock.Clusteradm(t, hub, "addon", "enable", "--names", "caller", "--clusters", "edge-1")
	hub.Await(hub.Has(addOn, `.status.conditions[?(@.type=="Available")].status`, "True"), edge.Exists(secret))
	hub.Await(hub.AsAddOn(edge, secret).Exists("configmaps/edge-1/note"))
	version("web:2")
	hub.Await(edge.Has(web, FirstImage, "web:2"), hub.Has(addOn, `.status.conditions[?(@.type=="Progressing")].reason`, "Completed"))
	stock.Clusteradm(t, hub, "addon", "disable", "--names", "caller", "--clusters", "edge-1")
	hub.Await(edge.Gone(web), edge.Gone(secret))
}

// runChartOnStockAgent installs a chart with a hook and a Secret, which that agent can get only plain.
func runChartOnStockAgent(t *testing.T, hub, edge Cluster) {
	t.Helper()
	chart := File(t, "chart.tgz", string(registrytest.Archive(t, "web", "1.0.0", map[string]string{
		"templates/web.yaml":    Deployment("charted", "web", "web:1", 1),
		"templates/bulk.yaml":   Bulk("charted", "bulk", "whole"),
		"templates/secret.yaml": Secret("charted", "web", "key", "value"),
		"templates/hook.yaml":   WithMetadata(Job("charted", "prepare", "prepare:1"), "annotations: {helm.sh/hook: pre-install}"),
	})))
	hub.EspalierFails([]string{"addon", "install", "charted", "--chart", chart, "--clusters", "edge-1", "--wait"}, "allow-plain-secrets")
	edge.Expect(edge.Gone("jobs/charted/prepare"))
	hub.Patch("managedclusters/edge-1", `metadata: {annotations: {fleet.espalier.dev/allow-plain-secrets: "true"}}`)
	hub.Await(hub.Condition("managedclusteraddons/edge-1/charted", "Progressing=False", "Completed"))
	hub.Expect(edge.Holds("secrets/charted/web", "key", "value"), edge.Has("jobs/charted/prepare", ".status.succeeded", "1"),
		hub.Condition("managedclusteraddons/edge-1/charted", "SecretsSealed=False", "AgentCannotUnseal"))
	hub.Expect(edge.Says("configmaps/charted/bulk", ".data.key", "whole"), hub.Condition("managedclusteraddons/edge-1/charted", "ContentShared=False"))
	hub.Espalier("addon", "disable", "charted", "edge-1", "--wait")
	edge.Expect(edge.Gone("deployments/charted/web"), edge.Has("namespaces/charted", ".status.phase", "Active"))
}

func TestAStockAgentOnOurHub(t *testing.T) {
	for _, driver := range []string{"csr", "token"} {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			clusters := NewLab(t, lab.Options{}).Add(lab.Names(1)...)
			hub := clusters[0]
			edge := clusters[1]
			Must(t, hub.InstallHub(t.Context()))
			// Our join stands in for OCM's operator: it makes the same CRDs, namespaces and bootstrap Secret.
			joinWithStockToken(t, hub, edge)
			stock.RunAgent(t, edge, "stock", "--addon-kubeclient-registration-auth="+driver)
			acceptWithClusteradm(t, hub)
			runAddOnWithCredential(t, hub, edge)
			hub.Expect(hub.Condition("managedclusters/edge-1", Available+"=True"), hub.Condition("managedclusters/edge-1", "AgentAdmitted=True", "stock"))
			runChartOnStockAgent(t, hub, edge)
			hub.ExpectStubsToBeHarmless(edge)
			hub.Espalier("detach", "edge-1")
		})
	}
}

func TestOurAgentOnAStockHub(t *testing.T) {
	for _, driver := range []string{"csr", "token"} {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			clusters := NewLab(t, lab.Options{}).Add(lab.Names(1)...)
			hub := clusters[0]
			edge := clusters[1]
			stock.InstallHub(t, hub)
			Must(t, edge.RunPrinted(t.Context(), joinWithStockToken(t, hub, edge), "--addon-auth", driver))
			acceptWithClusteradm(t, hub)
			runAddOnWithCredential(t, hub, edge)
			hub.EspalierFails([]string{"init", "--external", "--webhook-url", "https://127.0.0.1:1"}, "OCM's operator")
		})
	}
}

func TestClusteradmOnOurHub(t *testing.T) {
	t.Parallel()
	clusters := NewLab(t, lab.Options{}).Add(lab.Names(1)...)
	hub := clusters[0]
	edge := clusters[1]
	Must(t, hub.InstallHub(t.Context()))
	Must(t, edge.RunPrinted(t.Context(), joinWithStockToken(t, hub, edge)))
	acceptWithClusteradm(t, hub)
	says := func(command string, parts ...string) {
		t.Helper()
		Must(t, Mentions(stock.Clusteradm(t, hub, strings.Fields(command)...), parts...))
	}
	says("get clusters", "edge-1", "v1.")
	says("get hub-info", "Registration Operator")

	file := filepath.Join(t.TempDir(), "work.yaml")
	Must(t, os.WriteFile(file, []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: sent, namespace: default}\n"), 0o600))
	says("create work sent --clusters edge-1 -f " + file)
	hub.Await(hub.Condition("manifestworks/edge-1/sent", "Available=True"))
	says("get works --cluster edge-1", "sent")
	says("delete work sent --clusters edge-1")
	edge.Await(edge.Gone("configmaps/default/sent"))

	says("create clusterset north")
	says("clusterset set north --clusters edge-1")
	says("clusterset bind north --namespace default")
	hub.Await(hub.Condition("managedclustersets/north", "ClusterSetEmpty=False"), hub.Condition("managedclustersetbindings/default/north", "Bound=True"))
	says("get clustersets", "north", "1 ManagedClusters selected")
	says("get clusters --clusterset north", "edge-1")
	says("clusterset unbind north --namespace default")
	// clusteradm deletes the set while it opens the watch for that, and waits for ever if the deletion is faster.
	hub.Patch("managedclustersets/north", `metadata: {finalizers: [example.com/until-watched]}`)
	audit := hub.Audit("lab-admin")
	deleting := stock.ClusteradmCommand(t, hub, "delete", "clusterset", "north")
	Must(t, deleting.Start())
	hub.Await(hub.Says("managedclustersets/north", ".metadata.deletionTimestamp", "T"), func() error {
		return Equal("it watches", slices.ContainsFunc(audit(), func(r Request) bool { return r.Verb == "watch" && r.ObjectRef.Name == "north" }), true)
	})
	hub.Patch("managedclustersets/north", `metadata: {finalizers: []}`)
	Must(t, deleting.Wait())
	runAddOnWithCredential(t, hub, edge)
}

// joinWithStockToken runs our join with the token that clusteradm gives, and returns the agent's command.
func joinWithStockToken(t *testing.T, hub, edge Cluster) string {
	t.Helper()
	token := stock.Token(t, hub)
	return edge.Espalier("join", "--external", "--cluster-name", edge.Name, "--hub-apiserver", hub.Config.Host, "--hub-token", token,
		"--hub-ca-data", base64.StdEncoding.EncodeToString(hub.Config.CAData))
}

func TestClusteradmJoinsOurHub(t *testing.T) {
	t.Parallel()
	clusters := NewLab(t, lab.Options{}).Add(lab.Names(1)...)
	hub := clusters[0]
	edge := clusters[1]
	initArgs := []string{"init", "--external", "--webhook-url", "https://" + FreeAddress(t), "--use-bootstrap-token"}
	Must(t, hub.RunPrinted(t.Context(), hub.Espalier(initArgs...)))
	hub.Espalier(append(initArgs, "--wait")...)

	token := stock.Token(t, hub, "--use-bootstrap-token")
	Must(t, Equal("the token is a bootstrap token", regexp.MustCompile(`^[a-z0-9]{6}\.[a-z0-9]{16}$`).MatchString(token), true))
	stock.Join(t, hub, edge, token)
	runStockAgent(t, edge)
	acceptWithClusteradm(t, hub)
	runAddOnWithCredential(t, hub, edge)
}
