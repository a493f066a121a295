//go:build peers && linux

package clusterapi

import (
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/pods"
)

// The test plays the infrastructure provider. Its clusters are the lab's, so its objects are provisioned from the start.

const (
	namespace     = "clusters"
	providerGroup = "infrastructure.cluster.x-k8s.io"
	clusters      = "clusters.cluster.x-k8s.io/"
	machines      = "machines.cluster.x-k8s.io/" + namespace + "/"
	labMachines   = "labmachines." + providerGroup + "/" + namespace + "/"
)

func providerCRD(kind string) string {
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
 metadata: {name: %[1]ss.%[3]s, labels: {cluster.x-k8s.io/v1beta2: v1beta2, clusterctl.cluster.x-k8s.io: ""}},
 spec: {group: %[3]s, scope: Namespaced, names: {kind: %[2]s, plural: %[1]ss},
 versions: [{name: v1beta2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`,
		strings.ToLower(kind), kind, providerGroup)
}

func provisioned(kind, name, spec string) string {
	return fmt.Sprintf(`{apiVersion: %s/v1beta2, kind: %s, metadata: {namespace: %s, name: %s}, spec: {%s}, status: {initialization: {provisioned: true}}}`,
		providerGroup, kind, namespace, name, spec)
}

func machine(cluster, name, labels string) string {
	return provisioned("LabMachine", name, "providerID: lab://"+name) + "\n---\n" +
		fmt.Sprintf(`{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, metadata: {namespace: %s, name: %s, labels: {%s}},
 spec: {clusterName: %s, bootstrap: {dataSecretName: none}, infrastructureRef: {apiGroup: %s, kind: LabMachine, name: %[2]s}}}`,
			namespace, name, labels, cluster, providerGroup)
}

// provision makes the Cluster of a lab's cluster, with one Machine of the same name for its node.
func provision(t *testing.T, hub, edge Cluster, podCIDR string) {
	t.Helper()
	kubeconfig, err := os.ReadFile(edge.Kubeconfig)
	Must(t, err)
	edge.Patch("nodes/"+edge.Name+"-node", "spec: {providerID: lab://"+edge.Name+"}")
	hub.Apply(
		WithMetadata(Secret(namespace, edge.Name+"-kubeconfig", "value", string(kubeconfig)), "labels: {cluster.x-k8s.io/cluster-name: "+edge.Name+"}"),
		provisioned("LabCluster", edge.Name, fmt.Sprintf("controlPlaneEndpoint: {host: 127.0.0.1, port: %d}", pods.APIServer(edge).Port)),
		fmt.Sprintf(`{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {namespace: %s, name: %s},
 spec: {clusterNetwork: {pods: {cidrBlocks: [%s]}}, infrastructureRef: {apiGroup: %s, kind: LabCluster, name: %[2]s}}}`, namespace, edge.Name, podCIDR, providerGroup),
		machine(edge.Name, edge.Name, `cluster.x-k8s.io/control-plane: ""`))
}
