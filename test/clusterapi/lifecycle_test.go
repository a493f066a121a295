//go:build peers && linux

package clusterapi

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/capi"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

const balancer = "deployments/default/balancer"

// applyExample changes only the hub's address, the agent's image and where the chart comes from.
func applyExample(t *testing.T, hub Cluster) {
	t.Helper()
	example, err := os.ReadFile(Root + "/deploy/examples/cluster-api/bundle.yaml")
	Must(t, err)
	chart, err := os.ReadFile(filepath.Join(folder, "flannel.tgz"))
	Must(t, err)
	text := strings.Replace(string(example), "https://hub.example:6443", hub.Config.Host+"\n  agentImage: agent:1", 1)
	text = regexp.MustCompile(`repository: \{.*\}`).ReplaceAllString(text, "configMapRef: {name: flannel}")
	hub.Apply(text, strings.Replace(ChartHolder("flannel", chart), "namespace: default", "namespace: fleet", 1))
}

func held(hub Cluster, machine string, want bool) func() error {
	return func() error {
		object, err := hub.Get(machines + machine)
		if err != nil {
			return err
		}
		_, hooked := object.GetAnnotations()[capi.MachineHook]
		return Equal("Machine "+machine+" on "+hub.Name+" is held", hooked, want)
	}
}

func TestClusterAPI(t *testing.T) {
	all := NewLab(t, lab.Options{}).Add("hub", "other-hub", "edge-1", "edge-2")
	hub, other, edges := all[0], all[1], all[2:]
	Must(t, hub.InstallHub(t.Context()))
	Must(t, other.InstallHub(t.Context()))
	audit := hub.Audit(HubUser)
	applyExample(t, hub)
	hub.Await(hub.Condition("joinpolicies.fleet.espalier.dev/workload", "Ready=False", "ClusterAPINotServed"))
	installClusterAPI(t, hub, edges...)
	installClusterAPI(t, other, edges...)

	for _, step := range []struct {
		name string
		run  func(t *testing.T, hub, other Cluster, edges []Cluster)
	}{
		{"new Clusters join and get their bundle", clustersJoinAndGetTheirBundle},
		{"a single Machine is not held", singleMachineIsNotHeld},
		{"a move removes nothing", moveRemovesNothing},
		{"a deleted Cluster keeps its Machines until its add-ons are gone", deletionWaitsForAddOns},
	} {
		if !t.Run(step.name, func(t *testing.T) { step.run(t, hub.In(t), other.In(t), []Cluster{edges[0].In(t), edges[1].In(t)}) }) {
			return
		}
	}
	for _, r := range nonempty.Slice(t, audit()) {
		if r.ObjectRef.Resource == "secrets" && r.ObjectRef.Namespace == namespace && !r.Writes() {
			t.Errorf("the hub read Secrets beside the clusters' kubeconfigs: %+v", r)
		}
	}
}

func clustersJoinAndGetTheirBundle(t *testing.T, hub, _ Cluster, edges []Cluster) {
	for i, podCIDR := range []string{"10.1.0.0/16", "10.2.0.0/16"} {
		edge := edges[i]
		provision(t, hub, edge, podCIDR)
		edge.Await(edge.Has(AgentPods, ".status.readyReplicas", "1"), edge.Has(AgentPods, ".spec.template.spec.hostNetwork", "true"))

		// A token that ends before the cluster has joined is replaced there.
		const delivered = "secrets/open-cluster-management-agent/bootstrap-hub-kubeconfig"
		edge.Await(edge.Exists(delivered))
		hub.Espalier("token", "revoke", regexp.MustCompile(`capi-\w+`).FindString(hub.Espalier("token", "list")))
		var withToken Cluster
		hub.Await(func() error {
			bootstrap, err := clientcmd.BuildConfigFromFlags("", filepath.Join(edge.Mount(delivered), "kubeconfig"))
			Must(t, err)
			withToken = hub.As(bootstrap)
			return withToken.Exists("managedclusters/" + edge.Name)()
		})

		edge.StandInForPod(AgentPods)
		hub.Await(hub.Condition("clusterbundles/"+edge.Name+"/workload", "Ready=True"))
		edge.Expect(edge.Says("configmaps/kube-flannel/kube-flannel-cfg", `.data.net-conf\.json`, `"Network": "`+podCIDR+`"`))
		carrier := namespace + "/" + capi.JoinResourceSet(edge.Name)
		hub.Await(hub.Gone("secrets/"+carrier), hub.Gone("clusterresourcesets.addons.cluster.x-k8s.io/"+carrier),
			func() error { return Refused(withToken.Exists("managedclusters/"+edge.Name)(), "Unauthorized") })
	}
	hub.Await(hub.Has("joinpolicies.fleet.espalier.dev/workload", ".status.joined", "2"), held(hub, "edge-1", false))

	// Only a member that is removed with its cluster has a reason to hold Machines.
	hub.Apply(Template("balancer", "", Deployment("default", "balancer", "web:1", 1)), CMA("balancer", ""))
	hub.Patch("bundles/fleet/workload", `spec: {releases: [{name: first, addons: [{name: balancer, dependsOn: [flannel]},
 {name: flannel, deletionPolicy: Orphan, configs: [{group: fleet.espalier.dev, resource: addonpackages, name: flannel-0-28}]}]}]}`)
	hub.Await(hub.Condition("bundles/fleet/workload", "Ready=True", "2/2"), held(hub, "edge-1", true), held(hub, "edge-2", true))
}

func singleMachineIsNotHeld(_ *testing.T, hub, _ Cluster, _ []Cluster) {
	hub.Apply(machine("edge-1", "worker", ""))
	hub.Await(held(hub, "worker", true), hub.Says(machines+"worker", ".metadata.finalizers", "machine"))
	hub.Delete(machines + "worker")
	hub.Await(hub.Gone(machines+"worker"), hub.Gone(labMachines+"worker"), held(hub, "edge-1", true))
}

func moveRemovesNothing(t *testing.T, hub, other Cluster, edges []Cluster) {
	var undisturbed []func() error
	for _, edge := range edges {
		undisturbed = append(undisturbed, edge.Kept(balancer, "daemonsets/kube-flannel/kube-flannel-ds"), hub.Kept("managedclusters/"+edge.Name),
			edge.Unchanged("configmaps/kube-flannel/kube-flannel-cfg", Version),
			edge.Unchanged("secrets/open-cluster-management-agent/hub-kubeconfig-secret", `.data.tls\.crt`))
	}
	move := func(from, to Cluster) {
		for _, edge := range edges {
			from.Await(from.Has(machines+edge.Name, ".status.nodeRef.name", edge.Name+"-node"),
				from.Condition(clusters+namespace+"/"+edge.Name, "ControlPlaneInitialized=True"))
		}
		clusterctl(t, "move", "--kubeconfig", from.Kubeconfig, "--to-kubeconfig", to.Kubeconfig, "--namespace", namespace)
		from.Expect(from.Gone(clusters+namespace+"/edge-1"), from.Gone(machines+"edge-1"))
	}
	applyExample(t, other)
	move(hub, other)
	other.Await(held(other, "edge-1", false), held(other, "edge-2", false))
	hub.Await(hub.Condition("managedclusteraddons/edge-1/flannel", "Degraded=True", "clusters/edge-1", "does not exist"))
	Throughout(t, 5*time.Second, All(All(undisturbed...), other.Gone("managedclusters/edge-1")))

	move(other, hub)
	hub.Await(held(hub, "edge-1", true), hub.Condition("managedclusteraddons/edge-1/flannel", "Degraded=False"),
		hub.Condition("bundles/fleet/workload", "Ready=True", "2/2"))
	hub.Expect(undisturbed...)
}

func deletionWaitsForAddOns(t *testing.T, hub, _ Cluster, edges []Cluster) {
	edge := edges[0]
	neighbour := edges[1].Kept(balancer)
	edge.Patch(balancer, `metadata: {finalizers: [example.com/load-balancer]}`)
	hub.Delete(clusters + namespace + "/edge-1")
	hub.Await(hub.Condition(machines+"edge-1", "Deleting=True", "WaitingForPreTerminateHook"), edge.Says(balancer, ".metadata.deletionTimestamp", "T"))
	Throughout(t, 3*time.Second, hub.Has(labMachines+"edge-1", ".metadata.deletionTimestamp", ""))

	edge.Patch(balancer, `metadata: {finalizers: []}`)
	hub.Await(hub.Gone(labMachines + "edge-1"))
	edge.Expect(edge.Gone(balancer), edge.Exists("daemonsets/kube-flannel/kube-flannel-ds"))
	edge.Kill(lab.Espalier) // It goes with its node.
	hub.Await(hub.Gone(clusters+namespace+"/edge-1"), hub.Gone("managedclusters/edge-1"), neighbour)
}
