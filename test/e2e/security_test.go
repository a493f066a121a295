package e2e

import (
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	. "github.com/espalier-fleet/espalier/test/harness"
)

func TestAnOldCertificateDoesNotComeBackWithItsName(t *testing.T) {
	hub, _ := Shared(t)
	old := joinByHand(t, hub, "reused", "old")
	hub.Espalier("detach", "reused")
	hub.Await(hub.Gone("namespaces/reused"))
	joinByHand(t, hub, "reused", "new")
	if _, err := old.Get("leases/reused/managed-cluster-lease"); !apierrors.IsForbidden(err) {
		t.Errorf("reading with the earlier cluster's certificate gave %v, want it forbidden", err)
	}
}

func TestAdmissionHoldsUsersToTheirRights(t *testing.T) {
	hub, _ := Shared(t)
	hub.Apply(Namespace("admission"), managedCluster("admitted", ""), Grant("admission", "editor",
		`{apiGroups: [cluster.open-cluster-management.io], resources: [managedclusters, managedclustersetbindings], verbs: ["*"]}`,
		`{apiGroups: [work.open-cluster-management.io], resources: [manifestworks], verbs: [get, create, patch]}`))
	editor := hub.AsUser("editor")
	hub.Await(editor.Exists("managedclusters/admitted"))
	const cluster, small = "managedclusters/admitted", `{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}`
	const executor = `executor: {subject: {type: ServiceAccount, serviceAccount: {namespace: team, name: deployer}}}`
	binding := func(name string) string {
		return fmt.Sprintf(
			`{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {namespace: admission, name: %s}, spec: {clusterSet: global}}`,
			name,
		)
	}
	hub.Apply(Work("admission", "bounded", executor, small))

	for name, check := range map[string]error{
		"accepting needs its right":            Refused(editor.TryPatch(cluster, `spec: {hubAcceptsClient: true}`), "managedclusters/accept"),
		"choosing the agent needs it too":      Refused(editor.TryPatch(cluster, `metadata: {annotations: {fleet.espalier.dev/agent: mine}}`), "managedclusters/accept"),
		"changing sets needs the right":        Refused(editor.TryPatch(cluster, `metadata: {labels: {cluster.open-cluster-management.io/clusterset: gold}}`), "managedclustersets/join"),
		"client configs are https":             Refused(editor.TryPatch(cluster, `spec: {managedClusterClientConfigs: [{url: "http://127.0.0.1:1"}]}`), "https://"),
		"only the hub dates a taint":           Refused(editor.TryPatch(cluster, `spec: {taints: [{key: k, effect: NoSelect, timeAdded: "2020-01-01T00:00:00Z"}]}`), "timeAdded"),
		"a reserved name is refused":           Refused(createCluster(hub, "managed-clusters"), "reserved"),
		"binding needs the right":              Refused(editor.TryApply(binding("global")), "managedclustersets/bind"),
		"a binding is named after its set":     Refused(hub.TryApply(binding("other")), `name it "global"`),
		"a set's selector must parse":          Refused(hub.TryApply(`{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSet, metadata: {name: bad}, spec: {clusterSelector: {selectorType: LabelSelector, labelSelector: {matchExpressions: [{key: k, operator: Near}]}}}}`), "not valid"),
		"an empty work is refused":             Refused(editor.TryApply(Work("admission", "empty", "")), "at least one manifest"),
		"a repeated manifest is refused":       Refused(editor.TryApply(Work("admission", "twice", "", small, small)), "both ConfigMap c"),
		"an oversized work gives both sizes":   Refused(editor.TryApply(Work("admission", "big", "", ConfigMap("default", "c", strings.Repeat("x", 600_000)))), "total 600", "limit is 512000"),
		"a long name is refused":               Refused(editor.TryApply(Work("admission", strings.Repeat("n", 189), "", small)), "limit is 188"),
		"an executor needs execute-as":         Refused(editor.TryApply(Work("admission", "as", executor, small)), "execute-as"),
		"so does an edit that keeps it":        Refused(editor.TryPatch("manifestworks/admission/bounded", `spec: {deleteOption: {propagationPolicy: Orphan}}`), "execute-as"),
		"and an edit that removes it":          Refused(editor.TryPatch("manifestworks/admission/bounded", `spec: {executor: null}`), "execute-as"),
		"a work without one needs nothing":     editor.TryApply(Work("admission", "plain", "", small)),
		"a new taint is dated by the hub":      editor.TryPatch(cluster, `spec: {taints: [{key: k, effect: NoSelect}]}`),
		"a work no agent has seen has no hold": hub.Has("manifestworks/admission/bounded", ".metadata.finalizers", "")(),
	} {
		if check != nil {
			t.Errorf("%s: %v", name, check)
		}
	}
	hub.Expect(hub.Says(cluster, `.spec.taints[?(@.key=="k")].timeAdded`, "T"))
}

func TestClusterSets(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "member")
	const cluster, set, binding = "managedclusters/member", "managedclustersets/members", "managedclustersetbindings/sets/members"
	hub.Expect(hub.Has(cluster, `.metadata.labels.cluster\.open-cluster-management\.io/clusterset`, "default"))
	hub.Apply(
		Namespace("sets"),
		`{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {namespace: sets, name: members}, spec: {clusterSet: members}}`,
	)
	hub.Await(hub.Condition(binding, "Bound=False", "ClusterSetNotFound"))
	hub.Apply(
		`{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSet, metadata: {name: members}, spec: {managedNamespaces: [{name: team}]}}`,
	)
	hub.Await(hub.Condition(binding, "Bound=True"), hub.Condition(set, "ClusterSetEmpty=True"))

	hub.Patch(cluster, `metadata: {labels: {cluster.open-cluster-management.io/clusterset: members}}`)
	hub.Await(
		hub.Condition(set, "ClusterSetEmpty=False", "1 ManagedClusters"),
		hub.Has(cluster, ".status.managedNamespaces[0].conditions[0].reason", "NamespaceApplied"),
		edge.Says("namespaces/team", ".metadata.labels", "clusterset.open-cluster-management.io/", `"true"`),
	)
	hub.Delete(set)
	hub.Await(hub.Has(cluster, ".status.managedNamespaces", ""), edge.Says("namespaces/team", ".metadata.labels", `"false"`))
	edge.Expect(edge.Has("namespaces/team", ".status.phase", "Active"))

	hub.Patch("managedclustersets/default", `spec: {clusterSelector: {selectorType: LabelSelector}}`)
	hub.Await(hub.Has("managedclustersets/default", ".spec.clusterSelector.selectorType", "ExclusiveClusterSetLabel"))
	hub.Delete("managedclustersets/default")
	hub.Await(hub.Condition("managedclustersets/default", "ClusterSetEmpty=False"), hub.Condition("managedclustersets/global", "ClusterSetEmpty=False"))
}
