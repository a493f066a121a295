package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

// securityTable returns the rows of the table under a heading of docs/security.md.
func securityTable(t *testing.T, heading string) (rows [][]string) {
	_, section, _ := strings.Cut(readPage(t, "docs/security.md").text, "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	_, body, found := strings.Cut(section, "---|\n")
	Must(t, Equal("that there is a table under "+heading, found, true))
	for line := range strings.Lines(body) {
		if strings.HasPrefix(line, "|") {
			rows = append(rows, strings.Split(strings.Trim(line, "| \n"), " | "))
		}
	}
	return rows
}

// caller is a column of a table. own takes the place of OWN in names and manifests.
type caller struct {
	Cluster
	own string
}

// attempt tries a row as a caller, and stores nothing.
type attempt func(as Cluster, own string) error

// attempts makes them for the shared hub.
type attempts struct {
	t   *testing.T
	hub Cluster
}

func (attempts) read(name string) attempt {
	return func(as Cluster, own string) error { return as.Exists(strings.ReplaceAll(name, "OWN", own))() }
}

// update reads as the administrator, so that only the write is on trial.
func (a attempts) update(name string, value any, path ...string) attempt {
	return func(as Cluster, own string) error {
		return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
			object, err := a.hub.Get(strings.ReplaceAll(name, "OWN", own))
			Must(a.t, err)
			Must(a.t, unstructured.SetNestedField(object.Object, value, path...))
			if path[0] == "status" {
				return as.API.Status().Update(a.t.Context(), object, client.DryRunAll)
			}
			return as.API.Update(a.t.Context(), object, client.DryRunAll)
		})
	}
}

func (attempts) add(document string) attempt {
	return func(as Cluster, own string) error {
		return client.IgnoreAlreadyExists(create(as, strings.ReplaceAll(document, "OWN", own), client.DryRunAll))
	}
}

func (a attempts) drop(name string) attempt {
	return func(as Cluster, own string) error {
		return as.API.Delete(a.t.Context(), a.hub.Ref(strings.ReplaceAll(name, "OWN", own)), client.DryRunAll)
	}
}

// eachRow also holds the table and the attempts to the same rows.
func eachRow(t *testing.T, heading string, tries map[string]attempt, check func(cells []string, try attempt)) {
	untried := maps.Clone(tries)
	for _, cells := range nonempty.Slice(t, securityTable(t, heading)) {
		if try, known := tries[cells[0]]; known {
			check(cells, try)
		} else {
			t.Errorf("nothing tries the documented row %q", cells[0])
		}
		delete(untried, cells[0])
	}
	for row := range untried {
		t.Errorf("docs/security.md lacks the row %q", row)
	}
}

func tryEveryCell(t *testing.T, heading string, callers []caller, tries map[string]attempt) {
	eachRow(t, heading, tries, func(cells []string, try attempt) {
		Must(t, Equal("the number of columns", len(cells), 1+len(callers)))
		for i, c := range nonempty.Slice(t, callers) {
			err := try(c.Cluster, c.own)
			// As in OCM, an executor that its author may not use makes a bad request.
			refused := apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) && strings.Contains(err.Error(), "execute-as")
			if allowed := cells[1+i] == "yes"; allowed && err != nil || !allowed && !refused {
				t.Errorf("%s, in column %d: documented as %q, but got %v", cells[0], 1+i, cells[1+i], err)
			}
		}
	})
}

func TestWhatClustersMayDo(t *testing.T) {
	hub, _ := Shared(t)
	try := attempts{t, hub}
	callers := []caller{
		{newToken(t, hub, "--cluster", "rights-token").on(hub), "rights-token"},
		{joinByHand(t, hub, "rights-agent", "a"), "rights-agent"},
		{joinByHand(t, hub, "rights-denied", "a"), "rights-denied"},
		{joinByHand(t, hub, "rights-replaced", "a"), "rights-replaced"},
	}
	joinByHand(t, hub, "rights-token", "a")
	for _, c := range callers {
		hub.Apply(Work(c.own, "w", "", ConfigMap("default", "c", "v")), ConfigMap(c.own, "note", "v"), enabled(c.own, "rights", ""))
	}
	hub.Espalier("deny", "rights-denied")
	submitRequest(t, newToken(t, hub, "--cluster", "rights-replaced").on(hub), "rights-replaced", agentSubject("rights-replaced", "b"))
	hub.Espalier("accept", "rights-replaced", "--replace")
	hub.Await(refusedTo(callers[3].Cluster, "manifestworks/rights-replaced/w"), refusedTo(callers[3].Cluster, "leases/rights-replaced/managed-cluster-lease"))

	const stored = `{apiVersion: fleet.espalier.dev/v1alpha1, kind: SharedContent, metadata: {name: rights}, data: AAAA}`
	hub.Apply(WithMetadata(stored, "finalizers: [example.com/uncollected]"))

	const cluster, work = "managedclusters/OWN", "manifestworks/OWN/w"
	tryEveryCell(t, "What a cluster may do on the hub", callers, map[string]attempt{
		"Ask for a certificate": func(as Cluster, own string) error {
			csr, _ := newRequest(t, own, agentSubject(own, "a"))
			return as.API.Create(t.Context(), csr, client.DryRunAll)
		},
		"Approve a certificate request": func(as Cluster, own string) error {
			request := hub.List("certificatesigningrequests", client.MatchingLabels{"open-cluster-management.io/cluster-name": own})[0]
			return as.API.SubResource("approval").Update(t.Context(), &request, client.DryRunAll)
		},
		"Create its ManagedCluster, not accepted": try.add(managedCluster("OWN", "")),
		"Create one that is accepted":             try.add(managedCluster("OWN", "hubAcceptsClient: true")),
		"Create one with labels":                  try.add(WithMetadata(managedCluster("OWN", ""), "labels: {tier: gold}")),
		"Create one under another name":           try.add(managedCluster("rights-other", "")),
		"Read its ManagedCluster":                 try.read(cluster),
		"Read another ManagedCluster":             try.read("managedclusters/edge-1"),
		"Write its cluster's status":              try.update(cluster, "v9", "status", "version", "kubernetes"),
		"Set its client configs": try.update(
			cluster,
			[]any{map[string]any{"url": "https://127.0.0.1:1"}},
			"spec",
			"managedClusterClientConfigs",
		),
		"Set its `agent.` annotations":                try.update(cluster, "v", "metadata", "annotations", "agent.open-cluster-management.io/k"),
		"Set other annotations":                       try.update(cluster, "b", "metadata", "annotations", "fleet.espalier.dev/agent"),
		"Set its labels":                              try.update(cluster, "gold", "metadata", "labels", "tier"),
		"Set its taints":                              try.update(cluster, []any{}, "spec", "taints"),
		"Set its lease duration":                      try.update(cluster, int64(3600), "spec", "leaseDurationSeconds"),
		"Remove its cluster's finalizer":              try.update(cluster, []any{}, "metadata", "finalizers"),
		"Delete its ManagedCluster":                   try.drop(cluster),
		"Renew its lease":                             try.update("leases/OWN/managed-cluster-lease", "2030-01-01T00:00:00.000000Z", "spec", "renewTime"),
		"Renew another cluster's lease":               try.update("leases/edge-1/managed-cluster-lease", "2030-01-01T00:00:00.000000Z", "spec", "renewTime"),
		"Read its works":                              try.read(work),
		"Read another cluster's works":                try.read("manifestworks/edge-1/any"),
		"Write a work's status":                       try.update(work, []any{}, "status", "conditions"),
		"Set a work's finalizers":                     try.update(work, []any{"cluster.open-cluster-management.io/manifest-work-cleanup"}, "metadata", "finalizers"),
		"Change a work's spec":                        try.update(work, "Orphan", "spec", "deleteOption", "propagationPolicy"),
		"Change a work's labels":                      try.update(work, "v", "metadata", "labels", "k"),
		"Create a work":                               try.add(Work("OWN", "new", "", ConfigMap("default", "c", "v"))),
		"Delete a work":                               try.drop(work),
		"Read shared content whose name it knows":     try.read("sharedcontents/rights"),
		"List shared content":                         func(as Cluster, _ string) error { return as.API.List(t.Context(), &fleet.SharedContentList{}) },
		"Create shared content":                       try.add(stored),
		"Delete shared content":                       try.drop("sharedcontents/rights"),
		"Write an add-on's status":                    try.update("managedclusteraddons/OWN/rights", "n", "status", "namespace"),
		"Change an add-on's spec or annotations":      try.update("managedclusteraddons/OWN/rights", "v", "metadata", "annotations", "k"),
		"Read ConfigMaps or Secrets in its namespace": try.read("configmaps/OWN/note"),
		"Read the hub's Secrets":                      try.read("secrets/open-cluster-management-hub/espalier-hub-webhook"),
	})
}

func packageDefinitionIn(namespace, name, spec string) string {
	return strings.Replace(PackageDefinition(name, spec), "namespace: default", "namespace: "+namespace, 1)
}

func enabledWith(cluster, resource, namespace, name string) string {
	return fmt.Sprintf(`{apiVersion: addon.open-cluster-management.io/v1beta1, kind: ManagedClusterAddOn, metadata: {namespace: %s, name: configured},
 spec: {configs: [{group: addon.open-cluster-management.io, resource: %s, namespace: %q, name: %s}]}}`, cluster, resource, namespace, name)
}

func TestWhatPeopleMayDo(t *testing.T) {
	hub, _ := Shared(t)
	try := attempts{t, hub}
	joinByHand(t, hub, "people", "a")
	hub.Apply(
		Namespace("rival"),
		Secret("rival", "values", "k", "v"),
		DeploymentConfig("rival", "proxy", ""),
		Package("rival", "rival", ""),
		packageDefinitionIn("rival", "rival", ""),
		Work("people", "w", "", ConfigMap("default", "c", "v")),
		enabled("people", "rival", ""),
	)
	bindRoles(hub, "crew")
	hub.Apply(Secret("crew", "values", "k", "v"), packageDefinitionIn("crew", "crew", ""))
	callers := []caller{{hub.AsUser("crew-viewer"), "crew"}, {hub.AsUser("crew-author"), "crew"}, {hub.AsUser("crew-admin"), "crew"}}

	const cluster, executor = "managedclusters/people", "executor: {namespace: OWN, name: deployer}"
	follows := func(namespace string) string {
		return "installStrategy: {type: Placements, placements: [{namespace: " + namespace + ", name: all}]}"
	}
	tryEveryCell(t, "What people may do", callers, map[string]attempt{
		"See clusters":                                try.read(cluster),
		"See add-ons and their states":                try.read("managedclusteraddons/people/rival"),
		"Read works":                                  try.read("manifestworks/people/w"),
		"Write works":                                 try.add(Work("people", "new", "", ConfigMap("default", "c", "v"))),
		"Read the team's Secrets":                     try.read("secrets/OWN/values"),
		"Read another team's Secrets":                 try.read("secrets/rival/values"),
		"Read another team's configs":                 try.read("addondeploymentconfigs/rival/proxy"),
		"Write a package with the team's executor":    try.add(Package("OWN", "new", executor+", valuesFrom: [{secretRef: {name: values}}]")),
		"Write one without an executor":               try.add(Package("OWN", "new", "")),
		"Write one with another namespace's executor": try.add(Package("OWN", "new", "executor: {namespace: kube-system, name: default}")),
		"Write one that names another team's Secret": try.add(
			Package("OWN", "new", executor+", valuesFrom: [{secretRef: {namespace: rival, name: values}}]"),
		),
		"Write a template": try.add(Template("new", "", ConfigMap("default", "c", "v"))),
		"Define an add-on of the team's package and Placement": try.add(packageDefinitionIn("OWN", "new", follows("OWN"))),
		"Define one of another team's package":                 try.add(packageDefinitionIn("rival", "new", follows("OWN"))),
		"Define one that follows another team's Placement":     try.add(packageDefinitionIn("OWN", "new", follows("rival"))),
		"Delete the team's add-on":                             try.drop("clustermanagementaddons/OWN"),
		"Change another team's add-on":                         try.update("clustermanagementaddons/rival", "v", "metadata", "annotations", "k"),
		"Delete another team's add-on":                         try.drop("clustermanagementaddons/rival"),
		"Enable an add-on on one cluster":                      try.add(enabled("people", "crew", "")),
		"Enable one with another team's config":                try.add(enabledWith("people", "addondeploymentconfigs", "rival", "proxy")),
		"Enable one with a template of their choice":           try.add(enabledWith("people", "addontemplates", "people", "any")),
		"Bind a cluster set to a namespace": try.add(
			`{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {namespace: OWN, name: global}, spec: {clusterSet: global}}`,
		),
		"Label a cluster":        try.update(cluster, "gold", "metadata", "labels", "tier"),
		"Accept a cluster":       try.add(managedCluster("accepted", "hubAcceptsClient: true")),
		"Deny a cluster":         try.update(cluster, false, "spec", "hubAcceptsClient"),
		"Detach a cluster":       try.drop(cluster),
		"Make a join token":      try.add(`{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: open-cluster-management, name: token}}`),
		"Read the hub's Secrets": try.read("secrets/open-cluster-management-hub/espalier-hub-webhook"),
	})
}

// TestWhatAdmissionAsksFor tries each row as somebody who may write the object and lacks the further right, and then as the administrator.
func TestWhatAdmissionAsksFor(t *testing.T) {
	hub, _ := Shared(t)
	try := attempts{t, hub}
	joinByHand(t, hub, "asked", "a")
	hub.Apply(
		Namespace("asking"),
		Package("asking", "asking", ""),
		packageDefinitionIn("asking", "asking", ""),
		ConfigMapReader("asking-reader"),
		Grant("asking", "asking",
			`{apiGroups: [cluster.open-cluster-management.io], resources: [managedclusters, managedclustersetbindings], verbs: [get, create, update]}`,
			`{apiGroups: [addon.open-cluster-management.io], resources: [addontemplates, clustermanagementaddons], verbs: [create]}`,
			`{apiGroups: [fleet.espalier.dev], resources: [addonpackages, gardenletconfigs, bundles, joinpolicies], verbs: [get, create]}`),
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: asked, name: asking}, rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, create, update]}]}`,
		binding("asking", "Role/asking", "asked"),
	)
	writer := hub.AsUser("asking")
	hub.Await(writer.Exists("leases/asked/managed-cluster-lease"))

	const cluster, executor = "managedclusters/asked", "executor: {namespace: asking, name: deployer}"
	small := ConfigMap("default", "c", "v")
	eachRow(t, "What admission asks for", map[string]attempt{
		"Accept a cluster":                  try.add(managedCluster("asked-too", "hubAcceptsClient: true")),
		"Choose its agent":                  try.update(cluster, "b", "metadata", "annotations", "fleet.espalier.dev/agent"),
		"Change its sealing key":            try.update(cluster, "0", "metadata", "annotations", "fleet.espalier.dev/rekey"),
		"Let secrets travel to it unsealed": try.update(cluster, "true", "metadata", "annotations", "fleet.espalier.dev/allow-plain-secrets"),
		"Detach it by force":                try.update(cluster, "true", "metadata", "annotations", "fleet.espalier.dev/force-detach"),
		"Move it between sets":              try.update(cluster, "gold", "metadata", "labels", "cluster.open-cluster-management.io/clusterset"),
		"Bind a set to a namespace": try.add(
			`{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {namespace: asking, name: global}, spec: {clusterSet: global}}`,
		),
		"Write a work with an executor": try.add(
			Work("asked", "w", "executor: {subject: {type: ServiceAccount, serviceAccount: {namespace: a, name: b}}}", small),
		),
		"Name a config in an add-on":            try.add(enabledWith("asked", "addondeploymentconfigs", "asking", "proxy")),
		"Name a template in an add-on":          try.add(enabledWith("asked", "addontemplates", "asked", "any")),
		"Define an add-on of a package":         try.add(packageDefinitionIn("asking", "asking", "")),
		"Define any other add-on":               try.add(CMA("asking-too", "")),
		"Name a Secret in a package":            try.add(Package("asking", "new", executor+", valuesFrom: [{secretRef: {name: values}}]")),
		"Name a chart's ConfigMap in a package": try.add(Package("asking", "new", executor+", helm: {chart: {configMapRef: {name: chart}}}")),
		"Name a values provider in a package":   try.add(Package("asking", "new", executor+", valuesFrom: [{providerRef: {apiGroup: a.example, kind: A, name: a}}]")),
		"Write a package without an executor":   try.add(Package("asking", "new", "")),
		"Name an executor in another namespace": try.add(Package("asking", "new", "executor: {namespace: kube-system, name: default}")),
		"Give an overlay a chart of its own":    try.add(Package("asked", "asking", `helm: {chart: {oci: {ref: "oci://registry.example/a:1"}}}`)),
		"Name a role in a template":             try.add(Template("new", "registration: ["+KubeClient("not-yet-made")+"]", small)),
		"Name a signing CA in a template":       try.add(Template("new", "registration: ["+customSigner("example.com/a", "ca")+"]", small)),
		"Name a hub Secret in a template": try.add(
			Template("new", "", WithMetadata(Secret("default", "s"), "annotations: {fleet.espalier.dev/content-from: asking/content}")),
		),
		"Write a GardenletConfig": try.add(
			`{apiVersion: fleet.espalier.dev/v1alpha1, kind: GardenletConfig, metadata: {namespace: asking, name: new}, spec: {}}`,
		),
		"Write a JoinPolicy": try.add(joinPolicy("asking", "https://hub.example", "")),
		"Write a Bundle": try.add(
			`{apiVersion: fleet.espalier.dev/v1alpha1, kind: Bundle, metadata: {namespace: asking, name: new}, spec: {placementRef: {name: all}, releases: [{name: one, addons: [{name: a}]}]}}`,
		),
	}, func(cells []string, try attempt) {
		// The cell begins with the verb and the resource.
		right := inlineCode.FindAllStringSubmatch(cells[1], 2)
		if err := Refused(try(writer, ""), fmt.Sprintf("%q on %s", right[0][1], right[1][1])); err != nil {
			t.Errorf("%s: %v", cells[0], err)
		}
		if err := try(hub, ""); err != nil {
			t.Errorf("%s, as the administrator: %v", cells[0], err)
		}
	})
}

func TestEachPromiseNamesItsTest(t *testing.T) {
	t.Parallel()
	var sources []string
	for _, folder := range []string{"test", "internal", "pkg"} {
		Must(t, filepath.WalkDir(filepath.Join(Root, folder), func(file string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(file, "_test.go") {
				return err
			}
			text, err := os.ReadFile(file) //nolint:gosec // These are the checkout's own files.
			sources = append(sources, string(text))
			return err
		}))
	}
	for _, cells := range nonempty.Slice(t, slices.Concat(securityTable(t, "Credentials"), securityTable(t, "What one party can cost the others"), securityTable(t, "Further promises"))) {
		name := regexp.MustCompile(`Test\w+`).FindString(cells[len(cells)-1])
		if !slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, "\nfunc "+name+"(") }) {
			t.Errorf("no test holds the row %q", cells[0])
		}
	}
}
