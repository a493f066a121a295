package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// The test stands in for Cluster API's controllers: it applies what a ClusterResourceSet names.

func joinPolicy(name, hubAPIServer, spec string) string {
	return fmt.Sprintf(`{apiVersion: fleet.espalier.dev/v1alpha1, kind: JoinPolicy, metadata: {name: %s},
 spec: {namespaces: [clusters], hubAPIServer: %q, agentImage: "agent:1", %s}}`, name, hubAPIServer, spec)
}

func selectableCluster(name, labels, podCIDR string) string {
	return fmt.Sprintf(
		`{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {namespace: clusters, name: %s, labels: {%s}, finalizers: [example.com/nodes]},
 spec: {controlPlaneEndpoint: {host: api.example, port: 6443}, clusterNetwork: {pods: {cidrBlocks: [%s]}}}}`,
		name,
		labels,
		podCIDR,
	)
}

// looseCRD defines a kind of Cluster API in one version, with no schema.
func looseCRD(group, kind, version string) string {
	return strings.NewReplacer("Widget", kind, "widgets", strings.ToLower(kind)+"s", "name: v1", "name: "+version).Replace(CRD(group))
}

func TestAClusterOfClusterAPIJoinsByItselfAndGetsItsOwnFacts(t *testing.T) {
	t.Parallel()
	clusters := NewLab(t, lab.Options{}).Add(lab.Names(1)...)
	hub := clusters[0]
	edge := clusters[1]
	Must(t, hub.InstallHub(t.Context()))
	const policy, cluster, carrier = "joinpolicies.fleet.espalier.dev/labelled", capiClusters + "clusters/edge-1", "secrets/clusters/edge-1-espalier-join"
	hub.Apply(Namespace("clusters"), looseCRD("cluster.x-k8s.io", "Cluster", "v1alpha4"),
		joinPolicy("labelled", hub.Config.Host, "clusterSelector: {matchLabels: {join: now}}, labels: {tier: gold}, copyLabels: [region, tier]"))
	hub.Await(hub.Condition(policy, "Ready=False", "v1beta2 or v1beta1"))

	hub.Delete("customresourcedefinitions/clusters.cluster.x-k8s.io")
	hub.Await(hub.Gone("customresourcedefinitions/clusters.cluster.x-k8s.io"))
	for _, kind := range []string{"Cluster", "Machine", "MachinePool"} {
		hub.Apply(looseCRD("cluster.x-k8s.io", kind, "v1beta1"))
	}
	hub.Apply(looseCRD("addons.cluster.x-k8s.io", "ClusterResourceSet", "v1beta1"))
	hub.Await(func() error {
		return hub.TryApply(strings.Join([]string{
			selectableCluster("edge-1", "join: now, region: north, tier: chosen, private: x", "10.1.0.0/16"),
			selectableCluster("unselected", "", "10.2.0.0/16"), selectableCluster("kube-system", "join: now", "10.3.0.0/16"),
		}, "\n---\n"))
	}, hub.Exists("clusterresourcesets.addons.cluster.x-k8s.io/clusters/edge-1-espalier-join"), hub.Condition(policy, "Ready=False", "kube-system", "reserved"))
	hub.Expect(hub.Gone("managedclusters/unselected"), hub.Has("managedclusters/edge-1", ".metadata.labels['region','tier','private']", "north gold"))

	// A token that ends before the cluster has joined is replaced.
	hub.Await(hub.Says("managedclusters/edge-1", ".metadata.annotations", state.JoinDelivered.Name))
	first := hub.Unchanged(carrier, ".data")
	hub.Espalier("token", "revoke", regexp.MustCompile(`capi-\w+`).FindString(hub.Espalier("token", "list")))
	hub.Await(func() error { return Refused(first()) })

	agent, err := os.ReadFile(filepath.Join(hub.Mount(carrier), "agent.json"))
	Must(t, err)
	edge.Apply(`{"apiVersion": "v1", "kind": "List", "items": ` + string(agent) + `}`)
	edge.StandInForPod(AgentPods)
	hub.Await(hub.Condition("managedclusters/edge-1", Available+"=True"), hub.Gone(carrier), hub.Has(policy, ".status.joined", "1"))
	Must(t, Equal("a token is left", strings.Contains(hub.Espalier("token", "list"), "edge-1"), false))

	factsAreFollowed(t, hub, edge, cluster)

	hub.Apply(
		`{apiVersion: cluster.x-k8s.io/v1beta1, kind: MachinePool, metadata: {namespace: clusters, name: pool, labels: {cluster.x-k8s.io/cluster-name: edge-1}}}`,
	)
	hub.Await(hub.Condition("clusterbundles/edge-1/facts", "NodesHeld=False", "MachinePool"))
	hub.Delete(cluster)
	hub.Await(edge.Gone("deployments/facts/web"))
	hub.Expect(hub.Exists("managedclusters/edge-1"))
	edge.Kill(lab.Espalier)
	hub.Patch(cluster, "metadata: {finalizers: []}")
	hub.Await(hub.Gone("managedclusters/edge-1"))

	// A Cluster that has joined before needs its mark removed, and a token ends with its policy.
	hub.Apply(WithMetadata(selectableCluster("returning", "join: now", "10.4.0.0/16"), `annotations: {fleet.espalier.dev/joined: "true"}`))
	Throughout(t, time.Second, hub.Gone("managedclusters/returning"))
	hub.Patch(capiClusters+"clusters/returning", "metadata: {annotations: {fleet.espalier.dev/joined: null}}")
	hub.Await(hub.Exists("secrets/clusters/returning-espalier-join"))
	Must(t, Mentions(hub.Espalier("token", "list"), "returning"))
	hub.Delete(policy)
	hub.Await(func() error {
		return Equal("its token is left", strings.Contains(hub.Espalier("token", "list"), "returning"), false)
	})
}

func factsAreFollowed(t *testing.T, hub, edge Cluster, cluster string) {
	const web, addOn = "deployments/facts/web", "managedclusteraddons/edge-1/facts"
	hub.Apply(
		Placement("bundles", "facts", ""),
		PackageDefinition("facts", ""),
		ChartHolder("facts", webChart(t, "1.0.0")),
		Package(
			"default",
			"facts",
			HeldChart("facts")+`, valuesFrom: [{inline: {note: "{{cluster-api:podCIDR}}", other: "https://{{cluster-api:controlPlaneEndpoint}}"}}]`,
		),
		bundle("facts", "", "{name: only, addons: [{name: facts}]}"),
	)
	edge.Await(
		edge.Has(web, ".metadata.annotations['note','other']", "10.1.0.0/16 https://api.example:6443"),
		hub.Condition(addOn, "Progressing=False", "Completed"),
	)
	Must(t, Mentions(hub.Espalier("addon", "render", "facts", "--cluster", "edge-1"), "note: 10.1.0.0/16"))

	same := hub.Unchanged("manifestworks/edge-1/addon-facts-deploy-0", ".metadata.generation")
	hub.Patch(cluster, "spec: {clusterNetwork: {serviceDomain: other.local}}")
	Throughout(t, time.Second, same)
	hub.Patch(cluster, "spec: {clusterNetwork: {pods: null}}")
	hub.Await(hub.Condition(addOn, "Degraded=True", `gives no fact "podCIDR"`), same)
	hub.Patch(cluster, "spec: {clusterNetwork: {pods: {cidrBlocks: [10.9.0.0/16]}}}")
	edge.Await(edge.Has(web, ".metadata.annotations.note", "10.9.0.0/16"), hub.Condition("clusterbundles/edge-1/facts", "Ready=True"))
}
