package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/espalier-fleet/espalier/test/harness"
)

// TestWhoMayDoWhat tries each row of the table in docs/security.md with real credentials.
func TestWhoMayDoWhat(t *testing.T) {
	hub, _ := Shared(t)
	callers := []struct {
		Cluster
		own string
	}{
		{newToken(t, hub, "--cluster", "rights-token").on(hub), "rights-token"},
		{joinByHand(t, hub, "rights-agent", "a"), "rights-agent"},
		{joinByHand(t, hub, "rights-denied", "a"), "rights-denied"},
	}
	joinByHand(t, hub, "rights-token", "a")
	for _, caller := range callers {
		hub.Apply(Work(caller.own, "w", "", ConfigMap("default", "c", "v")), ConfigMap(caller.own, "note", "v"),
			fmt.Sprintf(`{apiVersion: addon.open-cluster-management.io/v1beta1, kind: ManagedClusterAddOn, metadata: {namespace: %s, name: rights}, spec: {}}`, caller.own))
	}
	hub.Espalier("deny", "rights-denied")

	type attempt func(as Cluster, own string) error
	ownName := func(name, own string) string { return strings.ReplaceAll(name, "OWN", own) }
	read := func(name string) attempt {
		return func(as Cluster, own string) error { _, err := as.Get(ownName(name, own)); return err }
	}
	// The administrator reads, so that only the write is on trial. Nothing is stored.
	update := func(name string, value any, path ...string) attempt {
		return func(as Cluster, own string) error {
			return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
				object, err := hub.Get(ownName(name, own))
				Must(t, err)
				Must(t, unstructured.SetNestedField(object.Object, value, path...))
				if path[0] == "status" {
					return as.API.Status().Update(t.Context(), object, client.DryRunAll)
				}
				return as.API.Update(t.Context(), object, client.DryRunAll)
			})
		}
	}
	add := func(document string) attempt {
		return func(as Cluster, own string) error {
			return client.IgnoreAlreadyExists(create(as, ownName(document, own), client.DryRunAll))
		}
	}
	drop := func(name string) attempt {
		return func(as Cluster, own string) error {
			return as.API.Delete(t.Context(), hub.Ref(ownName(name, own)), client.DryRunAll)
		}
	}
	const cluster, work = "managedclusters/OWN", "manifestworks/OWN/w"
	attempts := map[string]attempt{
		"Ask for a certificate": func(as Cluster, own string) error {
			csr, _ := newRequest(t, own, agentSubject(own, "a"))
			return as.API.Create(t.Context(), csr, client.DryRunAll)
		},
		"Approve a certificate request": func(as Cluster, own string) error {
			request := hub.List("certificatesigningrequests", client.MatchingLabels{"open-cluster-management.io/cluster-name": own})[0]
			return as.API.SubResource("approval").Update(t.Context(), &request, client.DryRunAll)
		},
		"Create its ManagedCluster, not accepted":     add(managedCluster("OWN", "")),
		"Create one that is accepted":                 add(managedCluster("OWN", "hubAcceptsClient: true")),
		"Create one with labels":                      add(WithMetadata(managedCluster("OWN", ""), "labels: {tier: gold}")),
		"Create one under another name":               add(managedCluster("rights-other", "")),
		"Read its ManagedCluster":                     read(cluster),
		"Read another ManagedCluster":                 read("managedclusters/edge-1"),
		"Write its cluster's status":                  update(cluster, "v9", "status", "version", "kubernetes"),
		"Set its client configs":                      update(cluster, []any{map[string]any{"url": "https://127.0.0.1:1"}}, "spec", "managedClusterClientConfigs"),
		"Set its `agent.` annotations":                update(cluster, "v", "metadata", "annotations", "agent.open-cluster-management.io/k"),
		"Set other annotations":                       update(cluster, "b", "metadata", "annotations", "fleet.espalier.dev/agent"),
		"Set its labels":                              update(cluster, "gold", "metadata", "labels", "tier"),
		"Set its taints":                              update(cluster, []any{}, "spec", "taints"),
		"Set its lease duration":                      update(cluster, int64(3600), "spec", "leaseDurationSeconds"),
		"Remove its cluster's finalizer":              update(cluster, []any{}, "metadata", "finalizers"),
		"Delete its ManagedCluster":                   drop(cluster),
		"Renew its lease":                             update("leases/OWN/managed-cluster-lease", "2030-01-01T00:00:00.000000Z", "spec", "renewTime"),
		"Renew another cluster's lease":               update("leases/edge-1/managed-cluster-lease", "2030-01-01T00:00:00.000000Z", "spec", "renewTime"),
		"Read its works":                              read(work),
		"Read another cluster's works":                read("manifestworks/edge-1/any"),
		"Write a work's status":                       update(work, []any{}, "status", "conditions"),
		"Set a work's finalizers":                     update(work, []any{"cluster.open-cluster-management.io/manifest-work-cleanup"}, "metadata", "finalizers"),
		"Change a work's spec":                        update(work, "Orphan", "spec", "deleteOption", "propagationPolicy"),
		"Change a work's labels":                      update(work, "v", "metadata", "labels", "k"),
		"Create a work":                               add(Work("OWN", "new", "", ConfigMap("default", "c", "v"))),
		"Delete a work":                               drop(work),
		"Write an add-on's status":                    update("managedclusteraddons/OWN/rights", "n", "status", "namespace"),
		"Change an add-on's spec or annotations":      update("managedclusteraddons/OWN/rights", "v", "metadata", "annotations", "k"),
		"Read ConfigMaps or Secrets in its namespace": read("configmaps/OWN/note"),
		"Read the hub's Secrets":                      read("secrets/open-cluster-management-hub/espalier-hub-webhook"),
	}

	page, err := os.ReadFile(Root + "/docs/security.md")
	Must(t, err)
	for line := range strings.Lines(string(page)) {
		cells := strings.Split(strings.Trim(line, "| \n"), " | ")
		if len(cells) != 1+len(callers) || cells[1] != "yes" && cells[1] != "no" {
			continue
		}
		try, known := attempts[cells[0]]
		if !known {
			t.Errorf("nothing tries the documented row %q", cells[0])
			continue
		}
		delete(attempts, cells[0])
		for i, caller := range callers {
			err := try(caller.Cluster, caller.own)
			if allowed := cells[1+i] == "yes"; allowed && err != nil || !allowed && !apierrors.IsForbidden(err) {
				t.Errorf("%s, as %s: documented as %q, but got %v", cells[0], caller.own, cells[1+i], err)
			}
		}
	}
	for row := range attempts {
		t.Errorf("docs/security.md lacks the row %q", row)
	}
}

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
		return fmt.Sprintf(`{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {namespace: admission, name: %s}, spec: {clusterSet: global}}`, name)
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
	hub.Apply(Namespace("sets"), `{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {namespace: sets, name: members}, spec: {clusterSet: members}}`)
	hub.Await(hub.Condition(binding, "Bound=False", "ClusterSetNotFound"))
	hub.Apply(`{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSet, metadata: {name: members}, spec: {managedNamespaces: [{name: team}]}}`)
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
