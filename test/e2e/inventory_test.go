package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func clusterProperty(name, value, labels string) string {
	return fmt.Sprintf(`{apiVersion: about.k8s.io/v1alpha1, kind: ClusterProperty, metadata: {name: %s, labels: {%s}}, spec: {value: %s}}`, name, labels, value)
}

func TestClusterProfilesFollowTheirClustersWhereASetIsBound(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "profiled")
	const profiles = "clusterprofiles.multicluster.x-k8s.io/"
	const profile, foreign = profiles + "inventory/profiled", profiles + "inventory/foreign"
	hub.Apply(Namespace("inventory"), `{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSet, metadata: {name: inventory}}`,
		`{apiVersion: multicluster.x-k8s.io/v1alpha1, kind: ClusterProfile, metadata: {namespace: inventory, name: foreign}, spec: {clusterManager: {name: other}}}`,
		setBinding("inventory", "inventory"))
	untouched := hub.Unchanged(foreign, Version)
	moveTo := func(set string) {
		hub.Patch("managedclusters/profiled", "metadata: {labels: {cluster.open-cluster-management.io/clusterset: "+set+"}}")
	}
	moveTo("inventory")
	edge.Apply(clusterProperty("zone.example.com", "north", ""))
	hub.Await(hub.Condition(profile, "ControlPlaneHealthy=True"), hub.Condition(profile, "Joined=True"),
		hub.Says(profile, ".status.version.kubernetes", "v1."), hub.Has(profile, `.status.properties[?(@.name=="zone.example.com")].value`, "north"),
		hub.Has(profile, `.metadata.labels.x-k8s\.io/cluster-manager`, "open-cluster-management"), hub.Gone(profiles+"inventory/edge-1"))

	// What another controller adds stays, and a heartbeat's period passes with no write.
	hub.Patch(profile, `status: {accessProviders: [{name: proxy, cluster: {server: "https://proxy.example"}}]}`)
	audit := hub.Audit(HubUser)
	Throughout(t, 11*time.Second, hub.Has(profile, ".status.accessProviders[*].name", "proxy"))
	wrote := func(r Request) bool { return r.Writes() && r.ObjectRef.Namespace == "inventory" }
	Must(t, Equal("the hub wrote while idle", slices.ContainsFunc(audit(), wrote), false))

	hub.Delete(profile)
	hub.Await(hub.Condition(profile, "Joined=True"))
	moveTo("default")
	hub.Await(hub.Gone(profile))
	moveTo("inventory")
	hub.Await(hub.Exists(profile))
	hub.Delete("managedclustersetbindings/inventory/inventory")
	hub.Await(hub.Gone(profile), untouched)
}

func TestAHubWithoutClusterProfilesRemovesItsOwn(t *testing.T) {
	t.Parallel()
	hub := NewLab(t, lab.Options{}).Add(lab.HubName)[0]
	Must(t, hub.InstallHub(t.Context()))
	const profile = "clusterprofiles.multicluster.x-k8s.io/default/listed"
	hub.Apply(managedCluster("listed", "hubAcceptsClient: true"), setBinding("default", "global"))
	hub.Await(hub.Exists(profile))
	Must(t, hub.InstallHub(t.Context(), "--cluster-profiles=false"))
	hub.Await(hub.Gone(profile))
}

func TestTheAgentsSettingsReachItsManagedCluster(t *testing.T) {
	const cluster = "managedclusters/described"
	hub, edge := SharedWithOwnSpoke(t, "described", "--cluster-url=https://described.example:6443", "--certificate-lifetime=2h",
		"--cluster-annotation=agent.open-cluster-management.io/site=a, b=c", "--max-custom-claims=1", "--reserved-claim-suffixes=.example.com")
	hub.Await(hub.Has(cluster, ".spec.managedClusterClientConfigs[*].url", "https://described.example:6443"),
		hub.Says(cluster, ".spec.managedClusterClientConfigs[0].caBundle", "LS0t"),
		hub.Has(cluster, `.metadata.annotations.agent\.open-cluster-management\.io/site`, "a, b=c"))
	issued, err := os.ReadFile(filepath.Join(edge.Mount(Credential), "tls.crt"))
	Must(t, err)
	chain, err := cert.ParseCertsPEM(issued)
	Must(t, err)
	Must(t, Equal("the hours left", time.Until(chain[0].NotAfter).Round(time.Hour), 2*time.Hour))

	claim := func(name string) string { return `.status.clusterClaims[?(@.name=="` + name + `")].value` }
	edge.Apply(clusterProperty("a-private", "v", `open-cluster-management.io/spoke-only: ""`), clusterProperty("b", "v", ""), clusterProperty("c", "v", ""),
		`{apiVersion: cluster.open-cluster-management.io/v1alpha1, kind: ClusterClaim, metadata: {name: z.example.com}, spec: {value: claimed}}`)
	hub.Await(All(hub.Has(cluster, claim("b"), "v"), hub.Has(cluster, claim("z.example.com"), "claimed"),
		hub.Has(cluster, claim("c"), ""), hub.Has(cluster, claim("a-private"), "")))
	edge.Apply(clusterProperty("z.example.com", "overridden", ""))
	hub.Await(hub.Has(cluster, claim("z.example.com"), "overridden"))

	// A cluster without the CRD has no properties, and is reported on all the same.
	edge.Delete("customresourcedefinitions/clusterproperties.about.k8s.io")
	edge.Await(edge.Gone("customresourcedefinitions/clusterproperties.about.k8s.io"))
	edge.Kill(lab.Espalier)
	edge.Apply(`{apiVersion: cluster.open-cluster-management.io/v1alpha1, kind: ClusterClaim, metadata: {name: z.example.com}, spec: {value: anew}}`)
	edge.Revive(lab.Espalier)
	hub.Await(hub.Has(cluster, claim("z.example.com"), "anew"), hub.Has(cluster, claim("b"), ""))
}

func TestAKlusterletsFieldWorksOrIsRefused(t *testing.T) {
	hub, _ := Shared(t)
	edge := NewSpoke(t, "klusterleted")
	joinAsPod(t, hub, edge, "--image", "agent:1")
	for _, refused := range [][2]string{
		{`deployOption: {mode: Hosted}`, "--hosted-on"},
		{`namespace: open-cluster-management-other`, "spec.namespace"},
		{`clusterName: other`, "keeps the name"},
		{`externalServerURLs: [{url: "http://plain.example"}]`, "https://HOST:PORT"},
		{`workConfiguration: {kubeAPIQPS: 5}`, "QPS"},
		{`registrationConfiguration: {registrationDriver: {authType: grpc}}`, "the driver csr"},
		{`registrationConfiguration: {bootstrapKubeConfigs: {type: LocalSecrets}}`, "one hub"},
		{`registrationConfiguration: {clientCertExpirationSeconds: 60}`, "600 seconds"},
		{`registrationConfiguration: {addOnKubeClientRegistrationDriver: {authType: token, token: {expirationSeconds: 90000}}}`, "at most a day"},
		{`registrationConfiguration: {clusterAnnotations: {team: a}}`, "agent.open-cluster-management.io/"},
		{`registrationConfiguration: {featureGates: [{feature: MultipleHubs, mode: Enable}]}`, "feature gates"},
	} {
		Must(t, Refused(edge.TryPatch(ourKlusterlet, "spec: {"+refused[0]+"}"), refused[1]))
	}
	edge.Patch(ourKlusterlet, `spec: {externalServerURLs: [{url: "https://edge.example"}], registrationConfiguration: {clientCertExpirationSeconds: 3600,
 clusterAnnotations: {agent.open-cluster-management.io/site: "$(HOME)"}, featureGates: [{feature: ClusterProperty, mode: Disable}],
 clusterClaimConfiguration: {maxCustomClusterClaims: 5, reservedClusterClaimSuffixes: [a.example, b.example]}}}`)
	edge.Await(edge.Condition(ourKlusterlet, "SpecHonoured=True"), edge.Says(AgentPods, ".spec.template.spec.containers[0].args",
		"--cluster-url=https://edge.example", "--certificate-lifetime=3600s", "--cluster-annotation=agent.open-cluster-management.io/site=$$(HOME)",
		"--max-custom-claims=5", "--reserved-claim-suffixes=a.example,b.example", "--cluster-properties=false"))
}
