package e2e

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install/steps"
	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

// These tests keep what OCM's own suites expect of a hub and an agent.

func TestAnInvalidObjectIsABadRequestAndAMissingRightIsForbidden(t *testing.T) {
	hub, _ := Shared(t)
	hub.Apply(Grant("coded", "coded", `{apiGroups: [cluster.open-cluster-management.io, work.open-cluster-management.io],
 resources: [managedclusters, managedclustersetbindings, manifestworks], verbs: [get, create, patch]}`))
	writer := hub.AsUser("coded")
	hub.Await(writer.Exists("managedclusters/edge-1"))
	small := ConfigMap("default", "coded", "v")
	for _, tc := range []struct {
		name, object string
		want         int32
	}{
		{"a work without manifests", Work("edge-1", "coded", ""), http.StatusBadRequest},
		{"a manifest without a name", Work("edge-1", "coded", "", `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default}}`), http.StatusBadRequest},
		{"another's executor", Work("edge-1", "coded", "executor: {subject: {type: ServiceAccount, serviceAccount: {namespace: a, name: b}}}", small), http.StatusBadRequest},
		{"a cluster's name with a dot", managedCluster("coded.example", "hubAcceptsClient: false"), http.StatusBadRequest},
		{"a URL without TLS", managedCluster("coded", `managedClusterClientConfigs: [{url: "http://coded.example"}]`), http.StatusBadRequest},
		{"a binding of another name", strings.Replace(setBinding("default", "coded"), "clusterSet: coded", "clusterSet: global", 1), http.StatusBadRequest},
		{"accepting without the right", managedCluster("coded", "hubAcceptsClient: true"), http.StatusForbidden},
		{"binding without the right", setBinding("default", "coded"), http.StatusForbidden},
	} {
		t.Run(tc.name, func(t *testing.T) {
			err := writer.TryApply(tc.object)
			Must(t, Refused(err, "denied the request"))
			Must(t, Equal("it is a bad request", apierrors.IsBadRequest(err), tc.want == http.StatusBadRequest))
			Must(t, Equal("it is forbidden", apierrors.IsForbidden(err), tc.want == http.StatusForbidden))
		})
	}
}

func TestAClusterMayHaveAGeneratedName(t *testing.T) {
	hub, _ := Shared(t)
	cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{GenerateName: "generated-"}}
	Must(t, hub.API.Create(t.Context(), cluster))
	Must(t, Equal("the length of "+cluster.Name, len(cluster.Name), len("generated-")+5))
	hub.Delete("managedclusters/" + cluster.Name)
	Must(t, Refused(hub.API.Create(t.Context(), &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{GenerateName: "kube-"}}), "reserved"))
}

func TestABindingThatComesLastStartsAPlacementThatIsScheduledFromOutside(t *testing.T) {
	hub, edge := Shared(t)
	const set = "manifestworkreplicasets/outside/outside"
	hub.Apply(Namespace("outside"),
		`{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, spec: {}, metadata: {namespace: outside, name: outside,
 annotations: {cluster.open-cluster-management.io/experimental-scheduling-disable: "true"}}}`,
		`{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: PlacementDecision, metadata: {namespace: outside, name: outside-1,
 labels: {cluster.open-cluster-management.io/placement: outside, cluster.open-cluster-management.io/decision-group-index: "0"}}}`)
	hub.Patch("placementdecisions/outside/outside-1", `status: {decisions: [{clusterName: edge-1, reason: ""}]}`)
	hub.Patch("placements/outside/outside", `status: {numberOfSelectedClusters: 1}`)
	hub.Apply(`{apiVersion: work.open-cluster-management.io/v1alpha1, kind: ManifestWorkReplicaSet, metadata: {namespace: outside, name: outside},
 spec: {placementRefs: [{name: outside}], manifestWorkTemplate: {workload: {manifests: [` + ConfigMap("default", "outside", "v") + `]}}}}`)
	hub.Await(hub.Says(set, ".status.conditions[*].message", "bound"), edge.Gone("configmaps/default/outside"))
	hub.Apply(setBinding("outside", "global"))
	edge.Await(edge.Exists("configmaps/default/outside"))
	hub.Delete(set)
}

func TestATemplatesOwnEntryForAWorkloadIsMergedWithTheProbes(t *testing.T) {
	hub, _ := Shared(t)
	entry := configs(configFor("deployments.apps", "default", "entered", "updateStrategy: {type: ServerSideApply}"))
	hub.Apply(
		strings.Replace(Template("entered", "", Deployment("default", "entered", "web:1", 1)), "agentSpec: {", "agentSpec: {"+entry+", ", 1),
		CMA("entered", ""),
	)
	hub.Espalier("addon", "enable", "entered", "edge-1", "--wait")
	const work = "manifestworks/edge-1/addon-entered-deploy-0"
	hub.Expect(hub.Has(work, ".spec.manifestConfigs[*].resourceIdentifier.name", "entered"),
		hub.Has(work, ".spec.manifestConfigs[0].updateStrategy.type", "ServerSideApply"))
}

func TestARecordFollowsItsWorksLabels(t *testing.T) {
	hub, edge := Shared(t)
	work := deliver(hub, edge, "relabelled", "", ConfigMap("default", "relabelled", "v"))
	for _, team := range []string{"red", "blue"} {
		hub.Patch(work, "metadata: {labels: {relabelled: "+team+"}}")
		edge.Await(func() error {
			return Equal("records of the team "+team, len(edge.List("appliedmanifestworks", client.MatchingLabels{"relabelled": team})), 1)
		})
	}
}

func TestADetachmentEndsThoughItsFinalizerIsRemovedByHand(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "unfinalized")
	work := deliver(hub, edge, "payload", "", ConfigMap("default", "payload", "v"))
	hub.Patch(work, "metadata: {finalizers: [example.com/audit, "+workv1.ManifestWorkFinalizer+"]}")
	edge.Kill(lab.Espalier)
	hub.Delete("managedclusters/unfinalized")
	hub.Await(hub.Condition("managedclusters/unfinalized", "Deleting=False", "ManifestWork payload"))
	hub.Patch("managedclusters/unfinalized", "metadata: {finalizers: []}")
	hub.Await(hub.Has(work, ".metadata.finalizers[*]", "example.com/audit"))
	hub.Patch(work, "metadata: {finalizers: []}")
	hub.Await(hub.Gone(work), hub.Gone("leases/unfinalized/managed-cluster-lease"))
	edge.Expect(edge.Exists("configmaps/default/payload"))
}

func TestACopyFollowsItsSetToAnotherPlacement(t *testing.T) {
	hub, _ := Shared(t)
	first := `predicates: [{requiredClusterSelector: {celSelector: {celExpressions: ['managedCluster.metadata.name == "edge-1"']}}}]`
	hub.Apply(Placement("replaced", "replaced-old", first), Placement("replaced", "replaced-new", first))
	for _, placement := range []string{"replaced-old", "replaced-new"} {
		hub.Apply(`{apiVersion: work.open-cluster-management.io/v1alpha1, kind: ManifestWorkReplicaSet, metadata: {namespace: replaced, name: replaced},
 spec: {placementRefs: [{name: ` + placement + `}], manifestWorkTemplate: {workload: {manifests: [` + ConfigMap("default", "replaced", "v") + `]}}}}`)
		hub.Await(func() error {
			return Equal("works of "+placement, len(hub.List("manifestworks", client.MatchingLabels{"work.open-cluster-management.io/placementname": placement})), 1)
		})
	}
}

func TestAnAddOnsTokenOutlastsItsAccountAndItsDriver(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "retokened", "--addon-auth", "token")
	const secret, account, role = "secrets/default/retokened-hub-kubeconfig", "serviceaccounts/retokened/retokened-agent", "roles/retokened/retokened-token-role"
	hub.Apply(ConfigMapReader("retokened"), ConfigMap(edge.Name, "note", "v"), CMA("retokened", ""),
		Template("retokened", "registration: ["+KubeClient("retokened")+"]", Deployment("default", "retokened", "web:1", 1)))
	hub.Espalier("addon", "enable", "retokened", edge.Name, "--wait")
	works := func() error { return hub.AsAddOn(edge, secret).Exists("configmaps/retokened/note")() }
	hub.Await(
		edge.Exists(secret),
		works,
		hub.Has("managedclusters/retokened", `.metadata.labels.feature\.open-cluster-management\.io/addon-retokened`, "available"),
	)
	token := edge.Unchanged(secret, ".data.token")
	for _, name := range []string{role, account} {
		hub.Delete(name)
		Within(t, 20*time.Second, hub.Exists(name))
	}
	hub.Await(func() error { return Refused(token()) }, works)

	kept := edge.Kept(secret)
	joinArgs, err := hub.JoinArgs(t.Context(), "--cluster", edge.Name)
	Must(t, err)
	Must(t, edge.AskToJoin(t.Context(), joinArgs, "--addon-auth", "csr"))
	hub.Await(edge.Says(secret, ".data", "tls.crt"), works)
	edge.Expect(kept)
}

func TestAClusterCanJoinUnderAGeneratedName(t *testing.T) {
	hub, _ := Shared(t)
	edge := NewSpoke(t, "nameless")
	joinArgs, err := hub.JoinArgs(t.Context(), "--auto-accept")
	Must(t, err)
	edge.EspalierFails(joinArgs, "--cluster-name", "--generate-name")
	for range 2 {
		Must(t, edge.AskToJoin(t.Context(), append(joinArgs, "--generate-name")))
		hub.Await(hub.Condition("managedclusters/"+edge.UID("namespaces/kube-system"), Available+"=True"))
	}
}

// warnings collects what an API server warns of.
type warnings []string

func (w *warnings) HandleWarningHeaderWithContext(_ context.Context, _ int, _, text string) {
	*w = append(*w, text)
}

func TestAFieldWithoutEffectIsNamed(t *testing.T) {
	hub, _ := Shared(t)
	var heard warnings
	config := rest.CopyConfig(hub.Config)
	config.WarningHandlerWithContext = &heard
	api, err := client.New(config, client.Options{Scheme: hub.API.Scheme()})
	Must(t, err)
	warnedOf := func(spec string) string {
		heard = nil
		objects, err := manifest.DecodeAll([]byte(Placement("spread", "spread", spec)))
		Must(t, err)
		Must(t, steps.Apply(t.Context(), api, nonempty.Slice(t, objects)...))
		return strings.Join(heard, "\n")
	}
	Must(t, Equal("the warnings for a plain Placement", warnedOf("numberOfClusters: 1"), ""))
	Must(t, Mentions(warnedOf("spreadPolicy: {spreadConstraints: [{topologyKey: zone, topologyKeyType: Label}]}"), "spec.spreadPolicy has no effect"))

	Must(t, Refused(hub.TryApply(`{apiVersion: addon.open-cluster-management.io/v1beta1, kind: ManagedClusterAddOn, spec: {},
 metadata: {namespace: edge-1, name: hosted, annotations: {addon.open-cluster-management.io/hosting-cluster-name: host}}}`), "no hosted mode"))
}

func TestAClustersAddOnAnnotationsReachItsAddOns(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "annotated")
	hub.Patch("managedclusters/annotated", "metadata: {labels: {annotated: x}, annotations: {addon.open-cluster-management.io/hosting-cluster-name: host}}")
	hub.Apply(Placement("annotated-fleet", "annotated", selecting("annotated")), Template("annotated", "", ConfigMap("default", "annotated", "v")),
		CMA("annotated", byPlacement("annotated-fleet", "annotated", "")))
	edge.Await(edge.Exists("configmaps/default/annotated"), hub.Says("managedclusteraddons/annotated/annotated", ".metadata.annotations", "hosting-cluster-name"))
}
