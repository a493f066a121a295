//go:build nodes && linux

package nodes_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nodes"
)

const (
	hubNamespace, agentNamespace, addOnNamespace = "open-cluster-management-hub", "open-cluster-management-agent", "open-cluster-management-agent-addon"

	manager    = "clustermanagers.operator.open-cluster-management.io/espalier"
	klusterlet = "klusterlets.operator.open-cluster-management.io/espalier"
	hubPods    = "deployments/" + hubNamespace + "/espalier-hub"
	agentPods  = "deployments/" + agentNamespace + "/espalier-agent"
)

// fleet is a hub and one cluster, as one step of the story sees them.
type fleet struct {
	t         *testing.T
	hub, edge nodes.Cluster
}

// delivers shows that webhooks, hub and agent all work.
func (f fleet) delivers() {
	f.t.Helper()
	mark := fmt.Sprint("at-", time.Now().UnixNano())
	f.hub.Apply(Template("mark", "", ConfigMap("default", "mark", mark)), CMA("mark", ""))
	f.hub.Espalier("addon", "enable", "mark", "edge")
	f.edge.Await(f.edge.Says("configmaps/default/mark", ".data", mark))
}

// admitting runs do, and fails if the hub's webhooks miss one call meanwhile.
func (f fleet) admitting(do func()) {
	f.t.Helper()
	stop := make(chan struct{})
	calls := 0
	failures := make(chan []error, 1)
	go func() {
		var errs []error
		for tick := time.Tick(100 * time.Millisecond); ; calls++ {
			select {
			case <-stop:
				failures <- errs
				return
			case <-tick:
			}
			if err := f.hub.API.Create(f.t.Context(), &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: "probe"}}, client.DryRunAll); err != nil {
				errs = append(errs, err)
			}
		}
	}()
	func() {
		defer close(stop)
		do()
	}()
	errs := <-failures
	f.t.Logf("%d of %d calls of the webhook failed", len(errs), calls)
	if len(errs) > 0 {
		f.t.Error(errs[0])
	}
}

func (f fleet) joinArgs(tokenArgs ...string) []string {
	f.t.Helper()
	args, err := f.hub.JoinArgs(f.t.Context(), append(tokenArgs, "--cluster", "edge")...)
	Must(f.t, err)
	return args
}

func (f fleet) replaceAgent() {
	f.t.Helper()
	f.hub.Await(f.hub.Condition("managedclusters/edge", "IdentityConflict=True"))
	f.hub.Espalier("accept", "edge", "--replace", "--wait")
}

func read(t *testing.T, example string) string {
	t.Helper()
	data, err := os.ReadFile(Root + "/deploy/examples/" + example + "/addon.yaml")
	Must(t, err)
	return string(data)
}

func restricted(namespace string) string {
	return WithMetadata(Namespace(namespace), "labels: {pod-security.kubernetes.io/enforce: restricted}")
}

func TestAFleetOnRealNodes(t *testing.T) {
	hub1 := nodes.Build(t, nodes.Hub, "v0.0.1")
	hub2 := nodes.Build(t, nodes.Hub, "v0.0.2")
	agent1 := nodes.Build(t, nodes.Agent, "v0.0.1")
	agent2 := nodes.Build(t, nodes.Agent, "v0.0.2")
	beacon := nodes.Build(t, nodes.Beacon, "v0.0.1")
	busybox := nodes.Busybox(t)
	bad := nodes.Bad(t)
	clusters := nodes.Start(t, nodes.Options{Name: "hub"}, nodes.Options{Name: "edge", WithoutCNI: true})
	clusters[0].Load(hub1, hub2, agent2, beacon, bad)
	clusters[1].Load(agent1, agent2, beacon, busybox, bad)
	step := func(name string, do func(f fleet, hub, edge nodes.Cluster)) {
		if !t.Run(name, func(t *testing.T) {
			f := fleet{t, clusters[0].In(t), clusters[1].In(t)}
			do(f, f.hub, f.edge)
		}) {
			t.FailNow()
		}
	}
	const release = `.metadata.annotations.fleet\.espalier\.dev/version`
	const works, records = "customresourcedefinitions/manifestworks.work.open-cluster-management.io", "customresourcedefinitions/appliedmanifestworks.work.open-cluster-management.io"

	step("init", func(_ fleet, hub, _ nodes.Cluster) {
		hub.Apply(restricted(hubNamespace))
		hub.Espalier("init", "--image", hub1.Name, "--agent-image", agent1.Name, "--replicas", "2", "--wait")
		hub.Expect(hub.Condition(manager, "Applied=True"), hub.Has(hubPods, ".status.availableReplicas", "2"), hub.Has(works, release, "v0.0.1"))
	})

	step("join before there is a pod network, and deliver one", func(f fleet, hub, edge nodes.Cluster) {
		edge.Espalier(append(f.joinArgs(), "--host-network", "--cluster-apiserver", edge.Config.Host)...)
		hub.Espalier("accept", "edge", "--wait")
		edge.Expect(edge.Condition("nodes/"+edge.Node, "Ready=False"))
		hub.Apply(
			Work(
				"edge",
				"cni",
				"",
				fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {namespace: default, name: cni}, spec: {template: {spec: {hostNetwork: true, restartPolicy: Never,
 tolerations: [{operator: Exists}], securityContext: {runAsUser: 0}, volumes: [{name: cni, hostPath: {path: %q, type: FileOrCreate}}],
 containers: [{name: app, image: %q, command: [sh, -c, 'echo "$0" >/cni', %q], volumeMounts: [{name: cni, mountPath: /cni}]}]}}}}`, edge.CNIFile, busybox.Name, edge.CNIConfig),
			),
		)
		edge.Await(edge.Condition("nodes/"+edge.Node, "Ready=True"))
		edge.Espalier("join", "--host-network=false", "--cluster-apiserver=", "--wait")
		edge.Expect(edge.Has(agentPods, ".spec.template.spec.hostNetwork", ""), edge.Condition(klusterlet, "Available=True"))
	})

	var workloadStays func() error
	step("the example add-on calls the hub from its pod", func(f fleet, hub, edge nodes.Cluster) {
		hub.Apply(
			read(f.t, "beacon"),
			`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: beacon}, roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, namespace: default, name: default}]}`,
			fmt.Sprintf(
				`{apiVersion: v1, kind: Pod, metadata: {namespace: default, name: beacon}, spec: {terminationGracePeriodSeconds: 1, containers: [{name: manager, image: %[1]q, args: [-image, %[1]q, manager]}]}}`,
				beacon.Name,
			),
		)
		hub.Espalier("addon", "enable", "beacon", "edge")
		hub.Await(hub.Has("configmaps/edge/beacon", ".data.message", "still here"), hub.Condition("managedclusteraddons/edge/beacon", "Available=True"))
		hub.Espalier("addon", "install", "greeter", "--chart", Root+"/deploy/examples/greeter", "--clusters", "edge")
		edge.Await(edge.Exists("secrets/greeter/greeter"))
		pods := edge.List("pods/" + addOnNamespace)
		Must(f.t, Equal("the number of its pods", len(pods), 1))
		pod := "pods/" + addOnNamespace + "/" + pods[0].GetName()
		cluster := clusters[1]
		edge.Await(edge.Condition(pod, "Ready=True"))
		workloadStays = All(cluster.Has(pod, ".metadata.deletionTimestamp", ""), cluster.Unchanged(pod, ".status.containerStatuses[0].containerID"))
	})

	step("the leader's pod is deleted", func(f fleet, hub, _ nodes.Cluster) {
		leader, _, _ := strings.Cut(hub.Field("leases/"+hubNamespace+"/espalier-hub", ".spec.holderIdentity"), "_")
		f.admitting(func() {
			hub.Delete("pods/" + hubNamespace + "/" + leader)
			hub.Await(hub.Gone("pods/" + hubNamespace + "/" + leader))
			f.delivers()
		})
		hub.Expect(hub.Condition("managedclusters/edge", Available+"=True"))
	})

	step("the hub upgrades itself, and then the agent", func(f fleet, hub, edge nodes.Cluster) {
		f.admitting(func() { hub.Espalier("init", "--image", hub2.Name, "--wait") })
		hub.Await(hub.Has(works, release, "v0.0.2"))
		hub.Apply(strings.Replace(read(f.t, "agent-upgrade"), "REGISTRY/espalier-agent:TAG", agent2.Name, 1))
		hub.Await(hub.Condition("managedclusteraddons/edge/espalier-agent", "Progressing=False", "Completed"))
		edge.Expect(edge.Has(agentPods, FirstImage, agent2.Name), edge.Has(agentPods, ".status.replicas", "1"))
		edge.Await(edge.Has(records, release, "v0.0.2"))
		hub.Delete("clustermanagementaddons/espalier-agent")
		hub.Await(hub.Gone("manifestworks/edge/addon-espalier-agent-deploy-0"))
		f.delivers()
		edge.Expect(workloadStays)
	})

	step("a bad image leaves the old pods working", func(f fleet, hub, edge nodes.Cluster) {
		f.admitting(func() {
			hub.Espalier("init", "--image", bad.Name)
			edge.Espalier("join", "--image", bad.Name)
			hub.Await(
				hub.Prints(hubNamespace, "app.kubernetes.io/name=espalier-hub", nodes.BadMessage),
				edge.Prints(agentNamespace, "app.kubernetes.io/name=espalier-agent", nodes.BadMessage),
				func() error {
					_, err := edge.CLI(f.t.Context(), "join", "--wait", "--timeout", "10s")
					return Refused(err, nodes.BadMessage)
				},
			)
			f.delivers()
			hub.Espalier("init", "--image", hub2.Name, "--wait")
			edge.Espalier("join", "--image", agent2.Name, "--wait")
		})
	})

	step("join repairs an agent that has no pod", func(f fleet, _, edge nodes.Cluster) {
		edge.Delete("clusterrolebindings/espalier:agent")
		edge.Delete(agentPods)
		edge.Espalier("join", "--wait")
		f.delivers()
	})

	step("unjoin", func(_ fleet, _, edge nodes.Cluster) {
		edge.Espalier("unjoin")
		edge.Expect(edge.Gone(agentPods), workloadStays)
		edge.Await(edge.Gone("namespaces/" + agentNamespace))
	})

	step("a hosted agent takes its place", func(f fleet, hub, edge nodes.Cluster) {
		const hosted = "deployments/espalier-agent-edge/espalier-agent"
		edge.Espalier(slices.Concat(f.joinArgs(), []string{"--image", agent2.Name, "--hosted-on", hub.Kubeconfig, "--token-lifetime", "10m"})...)
		firstToken := hub.Unchanged("secrets/espalier-agent-edge/external-managed-kubeconfig", ".data")
		f.replaceAgent()
		f.delivers()
		hub.Await(hub.Has(hosted, ".status.readyReplicas", "1"), func() error { return Refused(firstToken(), "want") })
		edge.Expect(edge.Gone(agentPods), workloadStays)
		edge.Espalier("unjoin", "--hosted-on", hub.Kubeconfig)
		hub.Expect(hub.Gone(hosted), workloadStays)
	})

	step("uninstall, with an agent from printed manifests", func(f fleet, hub, edge nodes.Cluster) {
		edge.Await(edge.Gone("namespaces/"+agentNamespace), edge.Gone(records))
		edge.Apply(edge.Espalier(append(f.joinArgs(), "--dry-run", "-o", "yaml")...))
		f.replaceAgent()
		f.delivers()
		hub.Espalier("uninstall")
		Must(f.t, Equal("the number of the hub's pods", len(hub.List("pods/"+hubNamespace)), 0))
		hub.Expect(hub.Gone(manager), hub.Exists("manifestworks/edge/cni"))
		edge.Await(edge.Has("configmaps/"+agentNamespace+"/espalier-agent-status", ".data.reason", "AccessDenied"))
		edge.Expect(workloadStays)
	})
}
