package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	capi "sigs.k8s.io/cluster-api/api/core/v1beta2"

	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

// The finalizers stand in for Cluster API's controllers, which keep a Cluster and its Machines until they are torn down.

func capiCluster(name, spec string) string {
	return fmt.Sprintf(
		`{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {namespace: %[1]s, name: %[1]s, finalizers: [%s]}, spec: {paused: false, %s}}`,
		name,
		capi.ClusterFinalizer,
		spec,
	)
}

func capiMachine(cluster, name string) string {
	return fmt.Sprintf(`{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, metadata: {namespace: %[1]s, name: %s, labels: {%s: %[1]s}, finalizers: [%[4]s]},
 spec: {clusterName: %[1]s, bootstrap: {dataSecretName: data}, infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: TestMachine, name: m}}}`, cluster, name, capi.ClusterNameLabel, capi.MachineFinalizer)
}

func hooked(hub Cluster, machine string, want bool) func() error {
	return func() error {
		return Equal(machine+" is held", strings.Contains(hub.Field(machine, ".metadata.annotations"), `"`+capi.PreTerminateDeleteHookAnnotationPrefix+"/"), want)
	}
}

const capiMachines, capiClusters = "machines.cluster.x-k8s.io/", "clusters.cluster.x-k8s.io/"

// movedClusterIsNotEnding does what "clusterctl move" does, there and back.
func movedClusterIsNotEnding(t *testing.T, hub, edge Cluster) {
	const cluster, machine = capiClusters + "edge-2/edge-2", capiMachines + "edge-2/node"
	kept := edge.Kept("deployments/default/balancer")
	hub.Patch(cluster, "spec: {paused: true}")
	hub.Await(hooked(hub, machine, false))
	hub.Patch(cluster, `metadata: {annotations: {clusterctl.cluster.x-k8s.io/delete-for-move: ""}}`)
	hub.Delete(cluster)
	Throughout(t, time.Second, kept)
	hub.Patch(cluster, `metadata: {finalizers: []}`)
	Throughout(t, time.Second, kept)
	hub.Apply(capiCluster("edge-2", ""))
	hub.Await(hooked(hub, machine, true), kept)
}

func machinesWaitForAddOns(t *testing.T, hub, one, two Cluster) {
	members(hub, "web:1", "net", "balancer")
	hub.Apply(
		Placement("bundles", "cloud", ""),
		bundle("cloud", "", `{name: only, addons: [{name: net, deletionPolicy: Orphan}, {name: balancer, dependsOn: [net]}]}`),
	)
	hub.Await(hub.Condition("bundles/bundles/cloud", "Ready=True", "2/2"))
	audit := hub.Audit(HubUser)
	for _, resource := range []string{"clusters", "machines"} {
		crd, err := os.ReadFile("testdata/cluster.x-k8s.io_" + resource + ".yaml")
		Must(t, err)
		hub.Apply(string(crd))
	}
	hub.Await(func() error {
		return hub.TryApply(
			strings.Join([]string{capiCluster("edge-1", "topology: {classRef: {name: quick}, version: v1.34.0}"), capiCluster("edge-2", ""), capiCluster("default", ""),
				capiMachine("edge-1", "single"), capiMachine("edge-1", "node"), capiMachine("edge-2", "node"), capiMachine("default", "unmanaged")}, "\n---\n"),
		)
	})
	hub.Apply(Secret("edge-1", "edge-1-kubeconfig", "value", "admin"))
	hub.Await(
		hooked(hub, capiMachines+"edge-1/single", true),
		hooked(hub, capiMachines+"edge-2/node", true),
		one.Has("configmaps/kube-public/espalier-bundle-cloud", ".data.clusterClass", "true"),
	)
	hub.Delete(capiMachines + "edge-1/single")
	hub.Await(
		hooked(hub, capiMachines+"edge-1/single", false),
		hooked(hub, capiMachines+"edge-1/node", true),
		hooked(hub, capiMachines+"default/unmanaged", false),
	)

	movedClusterIsNotEnding(t, hub, two)

	for _, edge := range []Cluster{one, two} {
		edge.Patch("deployments/default/balancer", `metadata: {finalizers: [example.com/load-balancer]}`)
		hub.Delete(capiClusters + edge.Name + "/" + edge.Name)
		hub.Delete(capiMachines + edge.Name + "/node")
		hub.Await(member(hub, edge.Name+"/cloud", "balancer", "Removing", "example.com/load-balancer"))
	}
	Throughout(t, time.Second, All(hooked(hub, capiMachines+"edge-1/node", true), hooked(hub, capiMachines+"edge-2/node", true)))
	one.Patch("deployments/default/balancer", `metadata: {finalizers: []}`)
	hub.Await(
		hooked(hub, capiMachines+"edge-1/node", false),
		one.Gone("deployments/default/balancer"),
		one.Exists("deployments/default/net"),
		hooked(hub, capiMachines+"edge-2/node", true),
	)

	hub.Patch("bundles/bundles/cloud", `metadata: {annotations: {fleet.espalier.dev/pre-delete-timeout: 1s}}`)
	hub.Await(hooked(hub, capiMachines+"edge-2/node", false), func() error {
		return Mentions(strings.Join(hub.Warnings("clusterbundles/edge-2/cloud"), "\n"), "may be left behind: balancer")
	})
	for _, r := range nonempty.Slice(t, audit()) {
		if r.ObjectRef.Resource == "secrets" && strings.HasPrefix(r.ObjectRef.Namespace, "edge-") {
			t.Errorf("the hub read a cluster's Secrets: %+v", r)
		}
	}
	two.Patch("deployments/default/balancer", `metadata: {finalizers: []}`)
	for _, name := range []string{"edge-1", "edge-2"} {
		hub.Patch(capiClusters+name+"/"+name, `metadata: {finalizers: []}`)
	}
	Throughout(t, 2*time.Second, hub.Gone("managedclusteraddons/edge-1/balancer"))
	hub.Delete("bundles/bundles/cloud")
	hub.Await(hub.Gone("bundles/bundles/cloud"))
}
