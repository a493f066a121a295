package e2e

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// binding gives a user a role, such as "ClusterRole/espalier:viewer", in a namespace or for "" in all.
func binding(user, role, namespace string) string {
	roleKind, roleName, _ := strings.Cut(role, "/")
	kind := "ClusterRoleBinding"
	if namespace != "" {
		kind = "RoleBinding"
	}
	return fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {namespace: %q, name: "%[3]s:%[5]s"},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %[4]s, name: %[5]q}, subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: %[3]s}]}`,
		kind, namespace, user, roleKind, roleName)
}

// bindRoles makes the users TEAM-viewer, TEAM-author and TEAM-admin, as docs/teams.md says. The author's namespace is TEAM.
func bindRoles(hub Cluster, team string) {
	hub.Apply(Namespace(team),
		binding(team+"-viewer", "ClusterRole/espalier:viewer", ""),
		binding(team+"-author", "ClusterRole/espalier:addon-author", team),
		binding(team+"-author", "ClusterRole/espalier:addon-author:fleet", ""),
		binding(team+"-admin", "Role/espalier:cluster-admin", "open-cluster-management"),
		binding(team+"-admin", "ClusterRole/espalier:cluster-admin", ""))
	hub.Await(hub.AsUser(team + "-admin").Exists("managedclusters/edge-1"))
}

// person runs the CLI on the hub as a user.
type person struct {
	hub        Cluster
	kubeconfig string
}

func (p person) runs(args ...string) string {
	return p.hub.Espalier(append(slices.Clone(args), "--kubeconfig", p.kubeconfig)...)
}

func (p person) isRefused(args []string, parts ...string) {
	p.hub.EspalierFails(append(slices.Clone(args), "--kubeconfig", p.kubeconfig), parts...)
}

func TestEachRoleCanDoItsJobAndNoMore(t *testing.T) {
	hub, _ := Shared(t)
	bindRoles(hub, "shop")
	as := func(user string) person { return person{hub, hub.KubeconfigOf(user)} }
	viewer := as("shop-viewer")
	author := as("shop-author")
	admin := as("shop-admin")
	const addOn = "managedclusteraddons/store/till"

	// The cluster administrator joins a cluster, and lends it to the team.
	store := NewSpoke(t, "store")
	Must(t, store.AskToJoin(t.Context(), joinArgs(t, hub, "--cluster", "store", "--kubeconfig", admin.kubeconfig)))
	admin.runs("accept", "store", "--wait")
	hub.AsUser("shop-admin").Apply(
		`{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSet, metadata: {name: stores}}`,
		`{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {namespace: shop, name: stores}, spec: {clusterSet: stores}}`,
		Work(
			"store",
			"shop",
			"",
			Namespace("shop"),
			`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: shop, name: deployer}, rules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}]}`,
			`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {namespace: shop, name: deployer},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: deployer}, subjects: [{kind: ServiceAccount, namespace: shop, name: deployer}]}`,
		),
	)
	hub.AsUser("shop-admin").Patch("managedclusters/store", `metadata: {labels: {cluster.open-cluster-management.io/clusterset: stores}}`)
	hub.Await(hub.Condition("manifestworks/store/shop", "Available=True"))

	// The author installs a chart on every cluster that a Placement of the team can reach.
	hub.AsUser("shop-author").Apply(`{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {namespace: shop, name: all}, spec: {}}`)
	chart := File(t, "till.tgz", string(registrytest.Archive(t, "till", "1.0.0", DatabaseChart())))
	install := []string{"addon", "install", "till", "--chart", chart, "--config-namespace", "shop", "-n", "shop", "--placement", "shop/all"}
	author.isRefused(install, "without spec.executor", `"update" on manifestworks`)
	author.isRefused(append(install, "--executor", "kube-system/default"), `"execute-as"`)
	install = append(install, "--executor", "shop/deployer")
	author.runs(append(install, "--wait")...)
	running := store.Intact("shop")
	hub.Expect(hub.Gone("managedclusteraddons/edge-1/till"))

	for _, someone := range []person{viewer, author, admin} {
		Must(t, Mentions(someone.runs("status"), "store", "till", "Available"))
		Must(t, Mentions(someone.runs("why", "store/till"), "till"))
	}
	t.Run("somebody who may see one cluster sees that one", func(t *testing.T) {
		hub := hub.In(t)
		hub.Apply(binding("clerk", "ClusterRole/espalier:viewer", "store"),
			Grant("clerk", "clerk", `{apiGroups: [cluster.open-cluster-management.io], resources: [managedclusters], resourceNames: [store], verbs: [get]}`))
		hub.Await(hub.AsUser("clerk").Exists("managedclusters/store"))
		clerk := person{hub, hub.KubeconfigOf("clerk")}
		address, _ := hub.Dashboard("--kubeconfig", clerk.kubeconfig)
		for _, shown := range []string{clerk.runs("status"), clerk.runs("why", "store/till"), fetch(t, address+"api/fleet", "")} {
			Must(t, Mentions(shown, "store", "till"))
			Must(t, Refused(Mentions(shown, "edge-1")))
		}
		clerk.runs("why")
		clerk.isRefused([]string{"why", "edge-1"}, `cannot get resource "managedclusters"`)
	})

	author.isRefused(with(install, "--placement", "fleet/all"), "placements")
	author.isRefused(append(with(install, "--placement", ""), "--clusters", "edge-1"), `cannot create resource "managedclusteraddons"`)
	author.isRefused([]string{"deny", "store"}, `resource "managedclusters"`)
	viewer.isRefused([]string{"addon", "disable", "till", "store"}, "forbidden")
	viewer.isRefused([]string{"token", "create"}, "forbidden")
	viewer.isRefused([]string{"addon", "render", "till", "--cluster", "store"}, "forbidden")
	admin.isRefused(install, `resource "addonpackages"`)

	// The executor's rights end at its namespace.
	author.runs(
		"addon",
		"install",
		"stray",
		"--chart",
		File(t, "web.tgz", string(webChart(t, "1.0.0"))),
		"--config-namespace",
		"shop",
		"--executor",
		"shop/deployer",
		"--placement",
		"shop/all",
		"-n",
		"kube-system",
	)
	hub.Await(hub.Condition("managedclusteraddons/store/stray", "Degraded=True", "shop", "deployer", "kube-system"))
	hub.Expect(store.Gone("deployments/kube-system/web"), running)

	// The author answers for the team's own data, and removes the add-on.
	author.runs(append(install, "--set", "volume=false")...)
	hub.Await(hub.Condition(addOn, "DeletionHeld=True"))
	viewer.isRefused([]string{"confirm", "till", "--yes"}, "forbidden")
	author.runs("confirm", "till", "--yes")
	store.Await(store.Gone("persistentvolumeclaims/shop/data"))
	author.runs(append(install, "--set", "volume=true", "--wait")...)
	author.isRefused([]string{"addon", "uninstall", "till", "--yes"}, "forbidden", "take the Placements out")
	hub.AsUser("shop-author").Patch("clustermanagementaddons/till", `spec: {installStrategy: {placements: []}}`)
	hub.Await(hub.Condition(addOn, "DeletionHeld=True"))
	author.runs("confirm", "till", "--yes")
	hub.Await(hub.Gone(addOn), store.Gone("deployments/shop/server"))
	hub.AsUser("shop-author").Delete("clustermanagementaddons/till")

	admin.runs("rekey", "store")
	token := newToken(t, hub, "--kubeconfig", admin.kubeconfig)
	admin.runs("token", "revoke", token.ID)
	hub.Await(func() error { return Refused(token.on(hub).Exists("managedclusters/store")()) })
	admin.runs("deny", "store")
	admin.runs("accept", "store", "--wait")
	admin.runs("detach", "store", "--yes")
}

// fetch returns the body of an answer. A host that is not empty replaces the address's in the request.
func fetch(t *testing.T, address, host string) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	Must(t, err)
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	Must(t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	Must(t, err)
	return string(body)
}
