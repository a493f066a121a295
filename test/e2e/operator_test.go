package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	. "github.com/espalier-fleet/espalier/test/harness"
)

const (
	ourManager    = "clustermanagers.operator.open-cluster-management.io/espalier"
	ourKlusterlet = "klusterlets.operator.open-cluster-management.io/espalier"
)

func writesOnlyLeases(on Cluster, user string) func() error {
	audit := on.Audit(user)
	return func() error {
		if writes := slices.DeleteFunc(audit(), func(r Request) bool { return !r.Writes() || r.ObjectRef.Resource == "leases" }); len(writes) > 0 {
			return fmt.Errorf("it wrote %+v", writes)
		}
		return nil
	}
}

// joinAsPod joins an empty cluster with further flags, and returns when it is available.
func joinAsPod(t *testing.T, hub, edge Cluster, flags ...string) {
	t.Helper()
	args, err := hub.JoinArgs(t.Context(), "--cluster", edge.Name, "--auto-accept")
	Must(t, err)
	edge.Espalier(append(slices.DeleteFunc(args, func(arg string) bool { return arg == "--external" }), flags...)...)
	edge.StandInForPod(AgentPods)
	hub.Await(hub.Condition("managedclusters/"+edge.Name, Available+"=True"))
}

func TestTheHubKeepsItsInstallation(t *testing.T) {
	t.Parallel()
	hub := NewLab(t, lab.Options{}).Add("hub")[0]
	const role, sets = "clusterroles/open-cluster-management:managedcluster:work", "customresourcedefinitions/managedclustersets.cluster.open-cluster-management.io"
	hub.EspalierFails([]string{"init"}, "--image", "make push")
	hub.Expect(hub.Gone(sets))
	hub.Apply(WithMetadata(Namespace("open-cluster-management-hub"), "labels: {pod-security.kubernetes.io/enforce: restricted}"))
	hub.Espalier("init", "--image", "hub:1")
	Must(t, Equal("the join command says how to run the agent", strings.Contains(hub.Espalier("token", "create"), "--external"), false))
	hub.Espalier("init", "--agent-image", "agent:1")
	Must(t, Mentions(hub.Espalier("token", "create"), "--image agent:1"))
	hub.EspalierFails([]string{"init", "--external", "--webhook-url", "https://127.0.0.1:1"}, "runs as a pod")
	address, err := lab.FreeAddress(t.Context())
	Must(t, err)
	hub.StandInForPod(HubPods, "--webhook-url", "https://"+address)
	settled := All(
		hub.Condition(ourManager, "Applied=True"),
		hub.Condition(ourManager, "Progressing=False"),
		hub.Condition(ourManager, "HubRegistrationDegraded=False"),
	)
	hub.Await(
		settled,
		hub.Condition(ourManager, "SpecHonoured=True"),
		hub.Says(ourManager, ".status.relatedResources[*].name", "espalier:hub", "placements.cluster"),
		hub.Exists("managedclustersets/global"),
	)
	for _, name := range layout.ConvertedCRDs() { // The hub's start ends with these.
		hub.Await(hub.Says("customresourcedefinitions/"+name, ".spec.conversion.webhook.clientConfig.caBundle", "LS0t"))
	}

	// A pass that finds nothing to do writes nothing.
	quiet := writesOnlyLeases(hub, "espalier-hub")
	reads := hub.Audit("espalier-hub")
	hub.Patch(ourManager, `metadata: {labels: {touched: "yes"}}`)
	hub.Await(func() error {
		return Equal("it looked", slices.ContainsFunc(reads(), func(r Request) bool { return r.ObjectRef.Resource == "services" }), true)
	})
	Throughout(t, 2*time.Second, quiet)

	// Edits by hand are undone.
	mended := All(hub.Unchanged(role, ".rules"), hub.Unchanged(HubPods, ".spec"), hub.Exists("services/open-cluster-management-hub/espalier-hub"),
		hub.Says("validatingwebhookconfigurations/espalier-hub", ".webhooks[0].clientConfig.caBundle", "LS0t"))
	hub.Patch(role, `rules: []`)
	hub.Patch(HubPods, `spec: {replicas: 2, template: {spec: {hostname: edited}}}`)
	hub.Delete("services/open-cluster-management-hub/espalier-hub")
	hub.Delete("validatingwebhookconfigurations/espalier-hub")
	hub.Await(mended)

	// It follows its spec and its cluster, and names what it cannot do.
	const pull = "open-cluster-management-image-pull-credentials"
	for i, label := range []string{"control-plane", "master"} {
		hub.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: n%d, labels: {node-role.kubernetes.io/%s: ""}}}`, i, label))
	}
	hub.Apply(Secret("open-cluster-management", pull, "key", "v"))
	for _, refused := range [][2]string{
		{`registrationConfiguration: {autoApproveUsers: [someone]}`, "--auto-accept"},
		{`registrationConfiguration: {registrationDrivers: [{authType: grpc}]}`, "the drivers kube and csr"},
		{`registrationConfiguration: {importerConfiguration: {renderers: [render-auto]}}`, "JoinPolicy"},
		{`workConfiguration: {featureGates: [{feature: CloudEventsDrivers, mode: Enable}]}`, "feature gates"},
		{`deployOption: {mode: Hosted}`, "no hosted mode"},
		{`deployOption: {default: {workWebhookConfiguration: {bindConfiguration: {hostNetwork: true}}}}`, "bindConfiguration"},
	} {
		Must(t, Refused(hub.TryPatch(ourManager, "spec: {"+refused[0]+"}"), refused[1]))
	}
	hub.Patch(ourManager, `spec: {nodePlacement: {nodeSelector: {kubernetes.io/os: linux}}, workImagePullSpec: "other:1",
  registrationConfiguration: {featureGates: [{feature: ClusterProfile, mode: Disable}]},
  workConfiguration: {featureGates: [{feature: NilExecutorValidating, mode: Enable}, {feature: Misspelt, mode: Enable}]}}`)
	hub.Await(
		hub.Has(HubPods, ".spec.replicas", "3"),
		hub.Says(HubPods, ".spec.template.spec", "--require-executor", "--cluster-profiles=false", "kubernetes.io/os", pull),
		hub.Holds("secrets/open-cluster-management-hub/"+pull, "key", "v"),
		hub.Condition(ourManager, "SpecHonoured=False", "spec.workImagePullSpec"),
		hub.Condition(ourManager, "ValidFeatureGates=False", "Misspelt"),
	)
	hub.Delete("secrets/open-cluster-management/" + pull)
	hub.Await(hub.Gone("secrets/open-cluster-management-hub/" + pull))
	hub.Espalier("init", "--image", "hub:2", "--replicas", "1")
	hub.Await(hub.Has(HubPods, FirstImage, "hub:2"), hub.Has(HubPods, ".spec.replicas", "1"), hub.Says(HubPods, ".spec.template.spec", "--require-executor"))

	// Deleting the ClusterManager stops the hub, and takes no data along.
	Must(t, Equal("what owns a CRD or the agents' role", hub.Field(sets, ".metadata.ownerReferences")+hub.Field(role, ".metadata.ownerReferences"), ""))
	hub.Delete(ourManager)
	hub.Await(hub.Gone(HubPods), hub.Gone("clusterroles/espalier:hub"))
	hub.Expect(hub.Exists("managedclustersets/global"))
	hub.Espalier("uninstall")
	hub.Expect(hub.Gone("validatingwebhookconfigurations/espalier-hub"), hub.Gone("configmaps/open-cluster-management/espalier-hub"))

	// What another tool applied is left to that tool.
	hub.Apply(hub.Espalier("init", "--image", "hub:3", "--dry-run", "-o", "yaml"))
	hub.EspalierFails([]string{"init", "--image", "hub:4"}, "Helm")
}

func TestTheHubUpgradesAgentsInStages(t *testing.T) {
	t.Parallel()
	clusters := NewLab(t, lab.Options{}).Add(lab.Names(2)...)
	hub := clusters[0]
	edges := clusters[1:]
	Must(t, hub.InstallHub(t.Context()))
	for _, edge := range edges {
		edge.Apply(WithMetadata(Namespace("open-cluster-management-agent"), "labels: {pod-security.kubernetes.io/enforce: restricted}"))
		joinAsPod(t, hub, edge, "--image", "agent:1")
	}
	first := edges[0]
	second := edges[1]
	hub.Apply(Work(first.Name, "payload", "", ConfigMap("default", "payload", "v")))
	first.Await(
		first.Exists("configmaps/default/payload"),
		first.Condition(ourKlusterlet, "HubConnectionDegraded=False"),
		first.Condition(ourKlusterlet, "SpecHonoured=True"),
	)
	payload := first.Unchanged("configmaps/default/payload", ".metadata.uid")

	example, err := os.ReadFile(Root + "/deploy/examples/agent-upgrade/addon.yaml")
	Must(t, err)
	release := func(image string) {
		hub.Apply(strings.Replace(string(example), "REGISTRY/espalier-agent:TAG", image, 1))
	}
	runs := func(image string) {
		t.Helper()
		for _, edge := range edges {
			hub.Await(edge.Has(AgentPods, FirstImage, image), hub.Condition("managedclusteraddons/"+edge.Name+"/espalier-agent", "Progressing=False", "Completed"))
			edge.Await(edge.Condition(ourKlusterlet, "Progressing=False"))
		}
	}
	release("agent:1")
	runs("agent:1")

	release("agent:broken")
	first.Await(first.Has(AgentPods, FirstImage, "agent:broken"), first.Condition(ourKlusterlet, "Progressing=True", "1 old"))
	hub.Await(hub.Condition("managedclusteraddons/edge-1/espalier-agent", "Progressing=True", "1 old"))
	Throughout(t, 2*time.Second, All(second.Has(AgentPods, FirstImage, "agent:1"), first.Condition(ourKlusterlet, "Available=True")))
	release("agent:2")
	runs("agent:2")

	installed := All(first.Unchanged(ourKlusterlet, ".metadata.uid"), first.Unchanged(ourKlusterlet, ".spec"), first.Unchanged(AgentPods, ".metadata.uid"))
	hub.Espalier("addon", "uninstall", "espalier-agent", "--yes")
	hub.Await(hub.Gone("manifestworks/edge-1/addon-espalier-agent-deploy-0"), first.Has(ourKlusterlet, ".metadata.ownerReferences", ""))
	first.Expect(installed)
	second.Await(second.Has(ourKlusterlet, ".metadata.ownerReferences", ""), func() error { return Equal("records", len(second.List("appliedmanifestworks")), 0) })
	quiet := writesOnlyLeases(second, "espalier-agent")
	second.Patch(ourKlusterlet, `metadata: {labels: {touched: "yes"}}`)
	Throughout(t, 2*time.Second, quiet)

	first.EspalierFails([]string{"join", "--image", "agent:broken", "--wait", "--timeout", "4s"}, "ImagePullBackOff")
	first.Espalier("unjoin")
	first.Expect(
		payload,
		first.Gone(AgentPods),
		first.Gone("clusterroles/espalier:agent"),
		first.Has("configmaps/default/payload", ".metadata.ownerReferences", ""),
	)
}
