//go:build peers && linux

// Package proxy runs OCM's add-ons cluster-proxy and managed-serviceaccount on Espalier, taken from $PROXY_BIN.
package proxy

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/pods"
)

const (
	namespace = "open-cluster-management-addon"
	// The hub's two public names: one for the clusters' tunnels, and one for people.
	tunnelHost = "tunnel.hub.example"
	userHost   = "clusters.hub.example"
)

var folder string

func TestMain(m *testing.M) {
	folder = pods.Folder("PROXY_BIN", "addon-manager", "addon-agent", "cluster-proxy", "proxy-server", "proxy-agent", "msa",
		"cluster-proxy-chart", "managed-serviceaccount-chart", "helm", "kubectl")
	IsolatedMain(m)
}

func helm(t *testing.T, hub Cluster, args ...string) {
	t.Helper()
	args = append(args, "--kubeconfig", hub.Kubeconfig, "--namespace", namespace)
	if output, err := exec.CommandContext(t.Context(), filepath.Join(folder, "helm"), args...).CombinedOutput(); err != nil {
		t.Fatalf("helm %s: %v\n%s", args[0], err, output)
	}
}

// runPods gives no pod on the hub a route to the cluster, and returns the way to the user server.
func runPods(t *testing.T, hub, edge Cluster) pods.Route {
	image := pods.Image{Files: map[string]string{}}
	for path, program := range map[string]string{
		"/manager": "addon-manager", "/agent": "addon-agent", "/cluster-proxy": "cluster-proxy",
		"/proxy-server": "proxy-server", "/proxy-agent": "proxy-agent", "/msa": "msa",
	} {
		image.Files[path] = filepath.Join(folder, program)
	}
	server := pods.Start(t, hub, pods.Workload{Deployment: "cluster-proxy", Image: image})
	forUsers := pods.Route{Host: "proxy-entrypoint." + namespace + ".svc", Port: 8090, Dial: server.Service(namespace, "proxy-entrypoint", 8090)}
	forTunnels := pods.Route{Host: tunnelHost, Port: 8091, Dial: server.Service(namespace, "proxy-entrypoint", 8091)}
	others := pods.Start(t, hub,
		pods.Workload{Deployment: "cluster-proxy-addon-manager", Image: image},
		pods.Workload{Deployment: "managed-serviceaccount-addon-manager", Image: image},
		pods.Workload{Deployment: "cluster-proxy-addon-user", Image: image, Routes: []pods.Route{forUsers}})
	pods.Start(t, edge,
		pods.Workload{Deployment: "cluster-proxy-proxy-agent", Image: image, Routes: []pods.Route{pods.APIServer(hub), forTunnels}},
		pods.Workload{Deployment: "managed-serviceaccount-addon-agent", Image: image, Routes: []pods.Route{pods.APIServer(hub)}})
	return pods.Route{Port: 9092, Dial: others.Service(namespace, "cluster-proxy-addon-user", 9092)}
}

func TestKubectlReachesAClusterThatAcceptsNoConnection(t *testing.T) {
	hub, edge := NewFleet(t, lab.Options{})
	userServer := runPods(t, hub, edge)
	helm(t, hub, "install", "cluster-proxy", filepath.Join(folder, "cluster-proxy-chart"), "--create-namespace",
		"--set", "enableServiceProxy=true", "--set", "userServer.enabled=true",
		"--set", "proxyServer.entrypointAddress="+tunnelHost, "--set", "userServer.additionalSANs={"+userHost+"}")
	// Both charts make the binding of the set "global".
	helm(t, hub, "install", "managed-serviceaccount", filepath.Join(folder, "managed-serviceaccount-chart"), "--take-ownership")
	const proxy, accounts = "managedclusteraddons/edge-1/cluster-proxy", "managedclusteraddons/edge-1/managed-serviceaccount"
	hub.Await(hub.Condition(proxy, "Available=True"), hub.Condition(accounts, "Available=True"))

	viewer, err := os.ReadFile(Root + "/deploy/examples/cluster-proxy/viewer.yaml")
	Must(t, err)
	hub.Apply(string(viewer))
	edge.Apply(Deployment("default", "web", "web:1", 1))
	hub.Await(hub.Exists("secrets/edge-1/viewer"), hub.Exists("secrets/"+namespace+"/proxy-server-ca"))
	token, err := os.ReadFile(filepath.Join(hub.Mount("secrets/edge-1/viewer"), "token"))
	Must(t, err)
	ca := filepath.Join(hub.Mount("secrets/"+namespace+"/proxy-server-ca"), "ca.crt")
	kubectl := func(args ...string) (string, error) {
		return pods.RunBehind(t, []pods.Route{userServer, pods.APIServer(hub)}, filepath.Join(folder, "kubectl"),
			append(args, "--cache-dir", t.TempDir(), "--request-timeout", "10s")...)
	}
	throughHub := func(args ...string) (string, error) {
		return kubectl(append(args, "--kubeconfig", os.DevNull, "--server", "https://127.0.0.1:9092/edge-1",
			"--tls-server-name", userHost, "--certificate-authority", ca, "--token", string(token))...)
	}
	listsPods := func() error {
		output, err := throughHub("get", "pods")
		if err != nil {
			return err
		}
		return Mentions(output, "web-", "Running")
	}
	hub.Await(listsPods)
	_, err = throughHub("delete", "deployment", "web")
	Must(t, Refused(err, "Forbidden"))
	_, err = kubectl("get", "pods", "--kubeconfig", edge.Kubeconfig)
	Must(t, Refused(err, "refused"))
	Must(t, Mentions(hub.Espalier("status"), "cluster-proxy", "managed-serviceaccount"))

	// Neither Espalier's hub nor its agent carries the tunnel.
	hub.Kill(lab.Espalier)
	edge.Kill(lab.Espalier)
	hub.Expect(listsPods)
	hub.Revive(lab.Espalier)
	edge.Revive(lab.Espalier)

	const tunnel = "deployments/open-cluster-management-cluster-proxy/cluster-proxy-proxy-agent"
	edge.Expect(edge.Exists(tunnel))
	hub.Await(func() error {
		return hub.TryPatch("placements/"+namespace+"/cluster-proxy-placement",
			`spec: {predicates: [{requiredClusterSelector: {labelSelector: {matchLabels: {tunnel: "yes"}}}}]}`)
	})
	hub.Await(hub.Gone(proxy), edge.Gone(tunnel), func() error { return Refused(listsPods()) })
}
