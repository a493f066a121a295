package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func bundle(name, spec string, releases ...string) string {
	return fmt.Sprintf(
		`{apiVersion: fleet.espalier.dev/v1alpha1, kind: Bundle, metadata: {namespace: bundles, name: %[1]s}, spec: {placementRef: {name: %[1]s}, releases: [%s], %s}}`,
		name,
		strings.Join(releases, ", "),
		spec,
	)
}

// members defines add-ons with one Deployment each.
func members(hub Cluster, image string, names ...string) {
	for _, name := range names {
		hub.Apply(Template(name, "", Deployment("default", name, image, 1)), CMA(name, ""))
	}
}

func member(hub Cluster, clusterBundle, name, phase string, parts ...string) func() error {
	path := `.status.addons[?(@.name=="` + name + `")]`
	return All(hub.Has("clusterbundles/"+clusterBundle, path+".phase", phase), hub.Says("clusterbundles/"+clusterBundle, path+".message", parts...))
}

// sequence lists the Deployments that the agent did that to, in order.
func sequence(requests []Request, verb string) string {
	var names []string
	for _, r := range requests {
		if r.Verb == verb && r.ObjectRef.Resource == "deployments" {
			names = append(names, r.ObjectRef.Name)
		}
	}
	return strings.Join(slices.Compact(names), " ")
}

// TestBundles shares one lab between its steps.
func TestBundles(t *testing.T) {
	t.Parallel()
	clusters := NewLab(t, lab.Options{}).Add(lab.Names(2)...)
	Must(t, clusters[0].InstallHub(t.Context()))
	for _, edge := range clusters[1:] {
		Must(t, edge.Join(t.Context(), clusters[0].Cluster))
	}
	for _, step := range []struct {
		name string
		run  func(*testing.T, Cluster, Cluster, Cluster)
	}{
		{"members come in order and go in reverse", membersComeInOrder},
		{"a bad release stops at one cluster and is rolled back", badReleaseIsRolledBack},
		{"pause, skip and other owners", exceptionsAndOwners},
		{"releases follow the cluster's version", releasesFollowTheVersion},
		{"Cluster API waits for the add-ons", machinesWaitForAddOns},
		{"a detached cluster keeps its orphans", detachKeepsOrphans},
	} {
		t.Run(step.name, func(t *testing.T) { step.run(t, clusters[0].In(t), clusters[1].In(t), clusters[2].In(t)) })
	}
}

func membersComeInOrder(t *testing.T, hub, one, two Cluster) {
	const share, metadata = "clusterbundles/edge-2/platform", "configmaps/kube-public/espalier-bundle-platform"
	members(hub, "public/team/web:1", "gateway", "aside")
	hub.Apply(
		Placement("bundles", "platform", selecting("platform")),
		PackageDefinition("network", ""),
		ChartHolder("network", webChart(t, "1.0.0")),
		Package("default", "network", HeldChart("network")),
		Package("edge-2", "network", `valuesFrom: [{inline: {tag: broken}}]`),
	)
	label(hub, "platform", "x", "edge-1", "edge-2")
	audit := one.Audit(AgentUser)
	hub.Apply(bundle("platform", "", `{name: autumn, registries: [{source: public/team, mirror: mirror/team}], addons: [{name: app, dependsOn: [gateway]},
 {name: gateway, dependsOn: [network]}, {name: network, deletionPolicy: Orphan}, {name: aside}]}`))
	hub.Await(member(hub, "edge-1/platform", "app", "Failed", "ClusterManagementAddOn app does not exist"), member(hub, "edge-1/platform", "gateway", "Ready"))
	members(hub, "public/team/web:1", "app")
	hub.Await(hub.Condition("clusterbundles/edge-1/platform", "Ready=True"), member(hub, "edge-2/platform", "aside", "Ready"),
		member(hub, "edge-2/platform", "app", "Waiting", "waits for network", "Deployment network/web has 0 of 1 pods ready"),
		hub.Has("bundles/bundles/platform", ".status.clusters.ready", "1"), hub.Has("bundles/bundles/platform", ".status.slowest[*].cluster", "edge-2"))
	Must(t, Equal("the order", strings.Join(strings.Fields(strings.ReplaceAll(sequence(audit(), "create"), "aside", "")), " "), "gateway app"))
	two.Expect(two.Gone("deployments/default/gateway"), one.Has("deployments/default/app", FirstImage, "mirror/team/web:1"))
	Must(t, Mentions(hub.Espalier("status"), "bundle/platform", "waits for network", "bundles/platform", "1/2"))

	reader := one.AsUser("anybody")
	one.Await(reader.Has(metadata, ".data.release", "autumn"), reader.Has(metadata, ".data.clusterClass", "false"),
		reader.Says(metadata, `.data.addons\.yaml`, "- mirror/team/web:1.0.0\n  name: network\n  version: 1.0.0", "name: app"))

	hub.Delete("addonpackages/edge-2/network")
	hub.Await(hub.Condition("bundles/bundles/platform", "Ready=True", "2/2"))
	t.Log("neither a sick prerequisite nor a lost ClusterBundle or Placement removes anything")
	kept := All(two.Unchanged("deployments/default/gateway", UID), two.Unchanged("deployments/default/app", UID))
	hub.Apply(Package("edge-2", "network", `valuesFrom: [{inline: {tag: broken}}]`))
	hub.Await(hub.Condition(share, "Ready=False", "network"))
	hub.Delete(share)
	hub.Await(hub.Condition(share, "Ready=False", "Paused"))
	hub.Patch(share, `spec: {paused: false}`)
	hub.Await(hub.Condition(share, "Ready=False", "network"))
	hub.Delete("placements/bundles/platform")
	hub.Await(hub.Condition("bundles/bundles/platform", "Stalled=True", "does not exist"))
	Throughout(t, 3*time.Second, kept)
	hub.Apply(Placement("bundles", "platform", selecting("platform")))

	one.Patch("deployments/default/app", `metadata: {finalizers: [example.com/slow]}`)
	label(hub, "platform", "null", "edge-1")
	hub.Await(
		member(hub, "edge-1/platform", "app", "Removing", "example.com/slow"),
		member(hub, "edge-1/platform", "gateway", "Removing", "waits for app"),
		one.Gone("deployments/default/aside"),
	)
	one.Expect(one.Has("deployments/default/gateway", ".metadata.deletionTimestamp", ""))
	orphan := one.Unchanged("deployments/network/web", ".metadata.generation")
	one.Patch("deployments/default/app", `metadata: {finalizers: []}`)
	hub.Await(hub.Gone("clusterbundles/edge-1/platform"), one.Gone("deployments/default/gateway"), one.Gone(metadata))
	hub.Delete("bundles/bundles/platform")
	hub.Await(hub.Gone("bundles/bundles/platform"), two.Gone("deployments/default/gateway"), two.Exists("deployments/network/web"), orphan)
}

func badReleaseIsRolledBack(t *testing.T, hub, one, two Cluster) {
	const object = "bundles/bundles/staged"
	edges := []Cluster{one, two}
	members(hub, "web:1", "base", "top", "dropped")
	hub.Apply(Placement("bundles", "staged", ""))
	define := func(rollback, more string) {
		hub.Apply(bundle("staged", "rollback: "+rollback+", rolloutStrategy: {type: Progressive, progressive: {maxConcurrency: 1, progressDeadline: 15s}}",
			`{name: only, addons: [{name: base}, {name: top, dependsOn: [base]}, `+more+`]}`))
	}
	define("Automatic", "{name: dropped}")
	hub.Await(hub.Condition(object, "Ready=True", "2/2"))

	hub.Patch("clusterbundles/edge-2/staged", `spec: {paused: true}`)
	hub.Patch("clusterbundles/edge-1/staged", `spec: {paused: true}`)
	hub.Await(hub.Has(object, ".status.clusters.paused", "2"))
	members(hub, "web:broken", "base")
	members(hub, "web:2", "top")
	define("Automatic", "")
	Throughout(t, time.Second, images(edges, "base", "1 1"))
	hub.Patch("clusterbundles/edge-1/staged", `spec: {paused: false}`)
	hub.Await(images(edges, "base", "broken 1"), member(hub, "edge-1/staged", "top", "Waiting", "waits for base"))
	hub.Patch("clusterbundles/edge-2/staged", `spec: {paused: false}`)
	untouched := All(images(edges, "top", "1 1"), two.Unchanged("deployments/default/base", Version), one.Unchanged("deployments/default/dropped", UID))
	hub.Await(
		hub.Condition(object, "Stalled=True", "RolledBack"),
		images(edges, "base", "1 1"),
		hub.Has("clusterbundles/edge-1/staged", ".status.phase", "Ready"),
		untouched,
	)

	members(hub, "web:2", "base")
	// A removal that waits holds up no rollout, and misses no deadline.
	hub.Await(
		images(edges, "top", "2 2"),
		hub.Condition(object, "DeletionHeld=True", "TooManyClusters"),
		hub.Condition(object, "Ready=True", "2/2"),
		images(edges, "dropped", "1 1"),
	)
	hub.Espalier("confirm", "bundle/bundles/staged", "--yes")
	hub.Await(images(edges, "dropped", "- -"), hub.Condition(object, "Ready=True", "2/2"))
	hub.Espalier("bundle", "rollback", "bundles/staged")
	hub.Await(images(edges, "top", "1 1"), images(edges, "dropped", "1 1"))

	hub.Patch(object, `metadata: {annotations: {fleet.espalier.dev/abandon: "true"}}`)
	hub.Delete(object)
	hub.Await(hub.Gone(object), hub.Gone("clusterbundles/edge-1/staged"), images(edges, "dropped", "1 1"))
	// What the bundle had rolled back does not come with its end, but the next change does.
	Throughout(t, 2*time.Second, images(edges, "top", "1 1"))
	members(hub, "web:3", "top")
	hub.Await(images(edges, "top", "3 3"))
}

func exceptionsAndOwners(t *testing.T, hub, one, _ Cluster) {
	const share, contested, external = "clusterbundles/edge-1/owners", "managedclusteraddons/edge-1/contested", "managedclusteraddons/edge-1/external"
	members(hub, "web:1", "contested", "later")
	hub.Apply(
		Placement("bundles", "owners", selecting("owners")),
		`{apiVersion: addon.open-cluster-management.io/v1beta1, kind: ClusterManagementAddOn, metadata: {name: external}, spec: {}}`,
	)
	label(hub, "owners", "x", "edge-1")
	hub.Espalier("addon", "enable", "contested", "edge-1", "--wait")
	same := one.Unchanged("deployments/default/contested", UID)
	hub.Apply(bundle("owners", "", `{name: only, addons: [{name: contested}, {name: external}, {name: later, dependsOn: [contested, external]}]}`))
	hub.Await(
		hub.Condition(share, "Stalled=True", "OwnerConflict", "its owner is a person"),
		member(hub, "edge-1/owners", "later", "Waiting", "waits for contested"),
	)

	hub.Patch(share, `spec: {skip: [contested]}`)
	hub.Await(member(hub, "edge-1/owners", "later", "Waiting", "waits for external"))
	hub.Patch(external, `status: {conditions: [{type: Available, status: "True", reason: A, message: a, lastTransitionTime: "2026-01-01T00:00:00Z"}]}`)
	hub.Await(hub.Condition(share, "Ready=True"))

	hub.Patch(contested, `metadata: {annotations: {fleet.espalier.dev/adoptable: "true"}}`)
	hub.Patch(share, `spec: {skip: []}`)
	hub.Await(member(hub, "edge-1/owners", "contested", "Ready"))
	hub.EspalierFails([]string{"addon", "disable", "contested", "edge-1"}, "spec.skip")
	hub.Apply(
		CMA("contested", byPlacement("bundles", "owners", "")),
		Placement("bundles", "rival", selecting("owners")),
		bundle("rival", "", `{name: only, addons: [{name: contested}]}`),
	)
	hub.Await(
		hub.Condition(contested, "OwnerConflict=True", "Bundle bundles/owners"),
		member(hub, "edge-1/rival", "contested", "Conflict", "Bundle/bundles/owners"),
	)
	Throughout(t, time.Second, hub.Unchanged(contested, Version))
	hub.Delete("bundles/bundles/rival")
	hub.Await(hub.Gone("bundles/bundles/rival"))

	hub.Patch(share, `spec: {skip: [contested]}`)
	hub.Await(hub.Condition(contested, "OwnerConflict=True", "MadeByHand"))
	hub.Delete("bundles/bundles/owners")
	hub.Await(hub.Gone("bundles/bundles/owners"), hub.Gone(external), same)

	for release, want := range map[string]string{
		`{name: a, addons: [{name: p, dependsOn: [q]}, {name: q, dependsOn: [p]}]}`: "p -> q -> p",
		`{name: a, addons: [{name: p, dependsOn: [typo]}]}`:                         `unknown add-on "typo"`,
		`{name: a, kubernetesVersion: "soon", addons: [{name: p}]}`:                 "must be a range",
	} {
		Must(t, Refused(hub.TryApply(bundle("refused", "", release)), want))
	}
	hub.Apply(Grant("bundler", "bundler", `{apiGroups: [fleet.espalier.dev], resources: [bundles], verbs: [create, patch]}`))
	hub.Await(func() error {
		return Refused(hub.AsUser("bundler").TryApply(bundle("refused", "", `{name: a, addons: [{name: p}]}`)), `"create" on managedclusteraddons`)
	})
}

func releasesFollowTheVersion(t *testing.T, hub, one, two Cluster) {
	const web, first, second = "deployments/versioned/web", "clusterbundles/edge-1/versioned", "clusterbundles/edge-2/versioned"
	release := func(name, versions, tag string) string {
		hub.Apply(
			Package(
				"bundles",
				name,
				`installNamespace: versioned, helm: {chart: {configMapRef: {namespace: default, name: versioned}}}, valuesFrom: [{inline: {tag: `+tag+`}}]`,
			),
		)
		return fmt.Sprintf(
			`{name: %[1]s, kubernetesVersion: %q, addons: [{name: versioned, configs: [{group: fleet.espalier.dev, resource: addonpackages, name: %[1]s}]}]}`,
			name,
			versions,
		)
	}
	hub.Apply(
		Placement("bundles", "versioned", ""),
		ChartHolder("versioned", webChart(t, "1.0.0")),
		Package("edge-1", "versioned", `valuesFrom: [{inline: {note: own}}]`),
		`{apiVersion: addon.open-cluster-management.io/v1beta1, kind: ClusterManagementAddOn, metadata: {name: versioned}, spec: {}}`,
	)
	autumn := release("autumn", ">=1.30 <1.50", "old")
	winter := release("winter", ">=1.50", "new")
	hub.Apply(bundle("versioned", "", autumn, winter))
	hub.Await(hub.Condition("bundles/bundles/versioned", "Ready=True", "2/2"), one.Has(web, FirstImage, "public/team/web:old"))

	// The agent is stopped to let the status say what no lab can run. Its return reports the old version again, as a control plane does in mid-upgrade.
	one.Kill(lab.Espalier)
	hub.Patch("managedclusters/edge-1", `status: {version: {kubernetes: v1.50.0-vendor.1}}`)
	hub.Await(hub.Has(first, ".status.release", "winter"))
	one.Revive(lab.Espalier)
	hub.Await(
		hub.Says("managedclusters/edge-1", ".status.version.kubernetes", "v1.3"),
		one.Has(web, FirstImage, "public/team/web:new"),
		one.Has(web, ".metadata.annotations.note", "own"),
	)
	Throughout(t, time.Second, All(hub.Has(first, ".status.release", "winter"), two.Has(web, FirstImage, "public/team/web:old")))
	hub.Patch(first, `spec: {release: autumn}`)
	one.Await(one.Has(web, FirstImage, "public/team/web:old"))

	hub.Apply(bundle("versioned", "", winter))
	hub.Await(
		hub.Condition(first, "Stalled=True", `no release "autumn"`),
		hub.Condition(second, "Stalled=True", "NoMatchingRelease", "winter: >=1.50"),
		two.Has(web, FirstImage, "public/team/web:old"),
	)
	hub.Patch(second, `spec: {release: winter}`)
	hub.Await(hub.Condition(second, "Ready=True"), two.Has(web, FirstImage, "public/team/web:new"))
	hub.Patch("bundles/bundles/versioned", neverConfirm)
	hub.Delete("bundles/bundles/versioned")
	hub.Await(one.Gone(web), two.Gone(web))
}

func detachKeepsOrphans(t *testing.T, hub, one, two Cluster) {
	members(hub, "web:1", "cni", "csi", "workload")
	hub.Apply(
		Placement("bundles", "last", selecting("last")),
		bundle("last", "", `{name: only, addons: [{name: cni, deletionPolicy: Orphan}, {name: csi, dependsOn: [cni]}, {name: workload, dependsOn: [csi]}]}`),
	)
	label(hub, "last", "x", "edge-2")
	hub.Await(hub.Condition("clusterbundles/edge-2/last", "Ready=True"))
	hub.Patch("clusterbundles/edge-2/last", `spec: {paused: true}`)
	audit := two.Audit(AgentUser)
	hub.Espalier("detach", "edge-2")
	deleted := slices.DeleteFunc(
		strings.Fields(sequence(audit(), "delete")),
		func(name string) bool { return !slices.Contains([]string{"cni", "csi", "workload"}, name) },
	)
	Must(t, Equal("the order", strings.Join(deleted, " "), "workload csi"))
	hub.Await(hub.Gone("clusterbundles/edge-2/last"), two.Has("deployments/default/cni", ".metadata.ownerReferences", ""), two.Exists("deployments/network/web"))

	const machine = "machines.cluster.x-k8s.io/edge-1/left"
	hub.Apply(capiCluster("edge-1", ""), capiMachine("edge-1", "left"))
	label(hub, "last", "x", "edge-1")
	hub.Await(hooked(hub, machine, true), hub.Condition("clusterbundles/edge-1/last", "Ready=True"))
	hub.Espalier("detach", "edge-1", "--force")
	one.Expect(one.Has("deployments/default/workload", ".metadata.deletionTimestamp", ""))
	hub.Await(hooked(hub, machine, false))
	hub.Kill(lab.Espalier)
	hub.Patch(machine, `metadata: {annotations: {pre-terminate.delete.hook.machine.cluster.x-k8s.io/espalier: ""}}`)
	hub.Espalier("uninstall")
	hub.Expect(hooked(hub, machine, false), hub.Has("bundles/bundles/last", ".metadata.finalizers", ""))
}
