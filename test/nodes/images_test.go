//go:build nodes && linux

package nodes_test

import (
	"fmt"
	"os"
	"testing"

	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nodes"
)

// job meets the Pod Security level of its namespace, "strict". Its pod's spec and its container take further fields.
func job(name string, image nodes.Image, spec, container string) string {
	return fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {namespace: strict, name: %s}, spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never,
 securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},
 containers: [{name: app, image: %q, securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}, %s}], %s}}}}`,
		name, image.Name, container, spec)
}

func TestImagesRunOnRealNodes(t *testing.T) {
	const version = "v0.0.1-test"
	programs := map[string]nodes.Image{
		"espalier-hub":   nodes.Build(t, nodes.Hub, version),
		"espalier-agent": nodes.Build(t, nodes.Agent, version).Tag(t, "localhost/renamed:v2"),
	}
	beacon, busybox, bad := nodes.Build(t, nodes.Beacon, version), nodes.Busybox(t), nodes.Bad(t)
	clusters := nodes.Start(t, nodes.Options{Name: "hub"}, nodes.Options{Name: "edge", WithoutCNI: true})
	hub, edge := clusters[0], clusters[1]
	for _, c := range clusters {
		c.Load(programs["espalier-hub"], programs["espalier-agent"], beacon, busybox, bad)
		c.Apply(WithMetadata(Namespace("strict"), "labels: {pod-security.kubernetes.io/enforce: restricted}"))
	}

	t.Run("a node without a CNI runs pods on the host network, which can give it one", func(t *testing.T) {
		edge := edge.In(t)
		edge.Await(edge.Condition("nodes/"+edge.Node, "Ready=False", "cni plugin not initialized"))
		edge.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {namespace: default, name: cni}, spec: {hostNetwork: true, restartPolicy: Never,
 tolerations: [{operator: Exists}], securityContext: {runAsUser: 0}, volumes: [{name: cni, hostPath: {path: %q, type: FileOrCreate}}],
 containers: [{name: app, image: %q, command: [sh, -c, 'echo "$0" >/cni', %q], volumeMounts: [{name: cni, mountPath: /cni}]}]}}`, edge.CNIFile, busybox.Name, edge.CNIConfig))
		edge.Await(edge.Condition("nodes/"+edge.Node, "Ready=True"))
	})
	edge.InstallCNI()

	t.Run("both programs run as restricted pods", func(t *testing.T) {
		for _, c := range clusters {
			c := c.In(t)
			for name, image := range programs {
				c.Apply(job(name, image, "", "args: [--version]"))
			}
			for name := range programs {
				c.Await(c.Condition("jobs/strict/"+name, "Complete=True"), c.Prints("strict", "job-name="+name, name, version))
			}
		}
	})

	t.Run("the bad image crashes", func(t *testing.T) {
		hub := hub.In(t)
		hub.Apply(job("bad", bad, "", "args: [--version]"))
		hub.Await(hub.Condition("jobs/strict/bad", "Failed=True"), hub.Prints("strict", "job-name=bad", nodes.BadMessage))
	})

	t.Run("a pod reaches its own API server and the hub's", func(t *testing.T) {
		hub, edge := hub.In(t), edge.In(t)
		kubeconfig, err := os.ReadFile(hub.Kubeconfig)
		Must(t, err)
		hub.Apply(Namespace(edge.Name))
		edge.Apply(
			Grant("beacon", "system:serviceaccount:strict:default", `{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}`),
			fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {namespace: strict, name: hub}, stringData: {kubeconfig: %q}}`, kubeconfig),
			job("beacon", beacon, "volumes: [{name: hub, secret: {secretName: hub}}]",
				"args: [-cluster, edge, -namespace, strict, -hub-kubeconfig, /hub/kubeconfig, agent], volumeMounts: [{name: hub, mountPath: /hub}]"))
		hub.Await(hub.Exists("configmaps/edge/beacon"), edge.Exists("leases/strict/beacon"))
	})

	t.Run("the API server reaches a webhook's Service", func(t *testing.T) {
		hub := hub.In(t)
		hub.Apply(
			job("webhook", busybox, "", `command: [nc, -ll, -p, "8443", -e, sh, -c, "echo HTTP/1.0 400; cat >/dev/null"]`),
			`{apiVersion: v1, kind: Service, metadata: {namespace: strict, name: webhook}, spec: {selector: {job-name: webhook}, ports: [{port: 443, targetPort: 8443}]}}`,
			`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: plain}, webhooks: [{name: plain.example.com,
 sideEffects: None, admissionReviewVersions: [v1], timeoutSeconds: 2, clientConfig: {service: {namespace: strict, name: webhook}}, objectSelector: {matchLabels: {ask: webhook}},
 rules: [{operations: ["*"], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}]}]}`)
		// The pod speaks no TLS, so this error is its answer.
		hub.Await(func() error {
			return Refused(hub.TryApply(WithMetadata(ConfigMap("strict", "asked", "v"), "labels: {ask: webhook}")), "server gave HTTP response")
		})
	})

	t.Run("the CLI reaches a cluster", func(t *testing.T) {
		hub := hub.In(t)
		hub.Espalier("init", "--external", "--webhook-url", "https://"+hub.Address.String()+":9443")
		hub.Expect(hub.Exists("customresourcedefinitions/managedclusters.cluster.open-cluster-management.io"))
	})
}
