package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// judging is longer than the hub takes to judge a removal, and an agent to carry it out.
const judging = 4 * time.Second

// neverConfirm is the patch for an owner whose deletions go ahead unasked.
const neverConfirm = `metadata: {annotations: {fleet.espalier.dev/confirm-deletions: never}}`

// pair is a hub with two clusters.
type pair struct {
	hub, one, two Cluster
	metrics       Metrics
}

func (p pair) in(t *testing.T) pair {
	return pair{hub: p.hub.In(t), one: p.one.In(t), two: p.two.In(t), metrics: p.metrics}
}

func (p pair) intact(namespace string) func() error {
	return All(p.one.Intact(namespace), p.two.Intact(namespace))
}

// held is a check that the removal of an add-on waits on both clusters.
func (p pair) held(addOn string, parts ...string) func() error {
	return All(
		p.hub.Condition("managedclusteraddons/edge-1/"+addOn, "DeletionHeld=True", parts...),
		p.hub.Condition("managedclusteraddons/edge-2/"+addOn, "DeletionHeld=True", parts...))
}

func (p pair) settled(addOn string) func() error {
	var checks []func() error
	for _, cluster := range []string{"edge-1", "edge-2"} {
		name := "managedclusteraddons/" + cluster + "/" + addOn
		checks = append(checks, p.hub.NothingWaits(name), p.hub.Condition(name, "Progressing=False", "Completed"))
	}
	return All(checks...)
}

// place puts an add-on on both clusters, by a Placement and a label of its name.
func (p pair) place(name string, manifests ...string) {
	label(p.hub, name, "x", "edge-1", "edge-2")
	p.hub.Apply(Placement(name, name, selecting(name)), Template(name, "", manifests...), CMA(name, byPlacement(name, name, "")))
	p.hub.Await(p.settled(name))
}

// TestMistakes shares one lab. The cases that stop a program take turns, and the others run side by side.
func TestMistakes(t *testing.T) {
	t.Parallel()
	clusters := NewLab(t, lab.Options{}).Add(lab.Names(2)...)
	metrics := NewMetrics(t).From(clusters[0])
	Must(t, clusters[0].InstallHub(t.Context(), "--lease-duration=3s", metrics.Flag()))
	for _, edge := range clusters[1:] {
		Must(t, edge.Join(t.Context(), clusters[0].Cluster))
	}
	p := pair{hub: clusters[0], one: clusters[1], two: clusters[2], metrics: metrics}
	type step struct {
		name string
		run  func(*testing.T, pair)
	}
	for _, s := range []step{
		{"a typo waits through a restart, and is undone while a cluster is offline", typoIsUndone},
		{"a replica set keeps a cluster that is offline", replicaSetKeepsALostCluster},
		{"a lost hash key runs no hook", lostHashKeyRunsNoHook},
		{"a forced detachment and a new join keep the password", rejoinKeepsThePassword},
		{"a cluster's namespace that is deleted all the same comes back", clusterNamespaceComesBack},
	} {
		if !t.Run(s.name, func(t *testing.T) { s.run(t, p.in(t)) }) {
			return // A program may still be stopped.
		}
	}
	for _, s := range []step{
		{"an answer covers what was listed", answerCoversWhatWasListed},
		{"a stateless add-on leaves one cluster unasked, and not both", breadthIsCounted},
		{"a deleted ClusterManagementAddOn waits", deletedDefinitionWaits},
		{"uninstall lists, asks and confirms", uninstallAsks},
		{"a missing fact rules nothing out", missingFactsRuleNothingOut},
		{"another Placement moves nothing", anotherPlacementMovesNothing},
		{"a replica set's data waits", replicaSetDataWaits},
		{"a bundle waits whole", bundleWaitsWhole},
		{"a deleted bundle waits, and one that goes with its namespace is let go", deletedBundleWaits},
		{"an add-on passes between owners in place", ownersChangeInPlace},
	} {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			s.run(t, p.in(t))
		})
	}
}

func typoIsUndone(t *testing.T, p pair) {
	hub := p.hub
	p.place("typo", Database("typo", "db:1")...)
	hub.Apply(CMA("typo", byPlacement("typo", "typo", "type: Progressive, progressive: {maxConcurrency: 1}")))
	intact := p.intact("typo")
	mistyped := Placement("typo", "typo", selecting("tpyo"))
	Must(t, Mentions(lines(t, hub, 1, mistyped), "typo would be removed from 2 clusters", "Waits: ", "PersistentVolumeClaim typo/data"))

	p.two.Kill(lab.Espalier)
	hub.Await(hub.Condition("managedclusters/edge-2", Available+"=Unknown"))
	hub.Apply(mistyped)
	held := p.held("typo", "DataWouldBeDeleted", "PersistentVolumeClaim typo/data", "Placement typo/typo asks for tpyo", "espalier confirm typo")
	hub.Await(held, func() error {
		return Mentions(strings.Join(hub.Warnings("clustermanagementaddons/typo"), "\n"), "edge-1, edge-2", "tpyo")
	})
	hub.Await(p.metrics.Shows(`espalier_deletions_held{kind="addon",name="typo"}`, 2))
	Must(t, Mentions(hub.Espalier("why"), "a deletion waits", "edge-2", "tpyo"))
	Must(t, Mentions(hub.Espalier("status"), "DeletionHeld", "edge-1, edge-2", "tpyo"))

	const record = `.metadata.annotations.fleet\.espalier\.dev/held-removal`
	sameWait := hub.Unchanged("managedclusteraddons/edge-1/typo", record)
	hub.Kill(lab.Espalier)
	hub.Revive(lab.Espalier)
	p.one.Patch("deployments/typo/server", "spec: {replicas: 5}")
	hub.Await(p.one.Has("deployments/typo/server", ".spec.replicas", "1"))
	Throughout(t, judging, All(intact, held, sameWait))

	hub.Apply(Placement("typo", "typo", selecting("typo")))
	hub.Await(hub.Has("managedclusteraddons/edge-2/typo", record, ""))
	p.two.Revive(lab.Espalier)
	hub.Await(hub.Condition("managedclusters/edge-2", Available+"=True"), p.settled("typo"))
	Throughout(t, time.Second, intact)
}

func answerCoversWhatWasListed(t *testing.T, p pair) {
	hub := p.hub
	p.place("answer", Database("answer", "db:1")...)
	onTwo := p.two.Intact("answer")
	label(hub, "answer", "null", "edge-1")
	const first = "managedclusteraddons/edge-1/answer"
	hub.Await(hub.Condition(first, "DeletionHeld=True"))
	hub.EspalierFails([]string{"confirm", "answer"}, "--yes")

	// The condition gives the annotation, as it would be put into Git.
	message := hub.Field(first, `.status.conditions[?(@.type=="DeletionHeld")].message`)
	stamp := regexp.MustCompile(`deletion-confirmed=([^)]+)`).FindStringSubmatch(message)[1]
	hub.Patch("clustermanagementaddons/answer", fmt.Sprintf(`metadata: {annotations: {fleet.espalier.dev/deletion-confirmed: %q}}`, stamp))
	hub.Await(hub.Gone(first), p.one.Gone("persistentvolumeclaims/answer/data"))

	label(hub, "answer", "null", "edge-2")
	hub.Await(hub.Condition("managedclusteraddons/edge-2/answer", "DeletionHeld=True"))
	Must(t, Mentions(hub.Espalier("confirm", "answer", "--keep", "--yes"), "PersistentVolumeClaim answer/data", "Kept"))
	hub.Await(hub.Gone("managedclusteraddons/edge-2/answer"), hub.Gone("manifestworks/edge-2/addon-answer-deploy-0"))
	hub.Expect(onTwo, p.two.Has("persistentvolumeclaims/answer/data", ".metadata.ownerReferences", ""))
}

func breadthIsCounted(t *testing.T, p pair) {
	hub := p.hub
	const web = "deployments/default/breadth"
	p.place("breadth", Deployment("default", "breadth", "web:1", 1))
	label(hub, "breadth", "null", "edge-1")
	hub.Await(p.one.Gone(web))
	label(hub, "breadth", "x", "edge-1")
	hub.Await(p.settled("breadth"))

	kept := All(p.one.Kept(web), p.two.Kept(web))
	label(hub, "breadth", "null", "edge-1", "edge-2")
	hub.Await(p.held("breadth", "TooManyClusters"), kept)
	hub.Espalier("confirm", "breadth", "--clusters", "edge-1", "--yes")
	hub.Await(p.one.Gone(web))
	Throughout(t, judging, p.two.Exists(web))

	hub.Patch("clustermanagementaddons/breadth", neverConfirm)
	hub.Await(p.two.Gone(web))
}

func deletedDefinitionWaits(_ *testing.T, p pair) {
	hub := p.hub
	p.place("undefined", Database("undefined", "db:1")...)
	intact := p.intact("undefined")
	for _, policy := range propagationPolicies() {
		hub.DeleteBy("clustermanagementaddons/undefined", policy)
		hub.Await(hub.Gone("clustermanagementaddons/undefined"))
		if policy != "Orphan" {
			hub.Await(p.held("undefined", "ClusterManagementAddOn undefined was deleted"))
		}
		hub.Apply(CMA("undefined", byPlacement("undefined", "undefined", "")))
		owned := hub.Has("managedclusteraddons/edge-1/undefined", ".metadata.ownerReferences[*].uid", hub.UID("clustermanagementaddons/undefined"))
		hub.Await(p.settled("undefined"), owned)
		hub.Expect(intact)
	}
	hub.Delete("clustermanagementaddons/undefined")
	hub.Espalier("confirm", "undefined", "--yes")
	hub.Await(p.one.Gone("namespaces/undefined"), p.two.Gone("namespaces/undefined"))
}

func uninstallAsks(t *testing.T, p pair) {
	hub := p.hub
	p.place("retired", Database("retired", "db:1")...)
	onTwo := p.two.Intact("retired")
	hub.EspalierFails([]string{"addon", "uninstall", "retired"}, "--yes")
	hub.Expect(hub.Exists("clustermanagementaddons/retired"), p.one.Intact("retired"))

	hub.Apply(CMA("retired", "installStrategy: {type: Manual}"))
	hub.Espalier("addon", "disable", "retired", "edge-2", "--keep", "--wait")
	Must(t, Mentions(hub.Espalier("addon", "uninstall", "retired", "--yes", "--wait"), "PersistentVolumeClaim retired/data", "edge-1"))
	hub.Expect(p.one.Gone("namespaces/retired"), hub.Gone("addontemplates/retired"), hub.Gone("clustermanagementaddons/retired"), onTwo)
}

func setBinding(namespace, set string) string {
	return fmt.Sprintf(
		`{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {namespace: %s, name: %[2]s}, spec: {clusterSet: %[2]s}}`,
		namespace,
		set,
	)
}

func clusterClaim(name string) string {
	return fmt.Sprintf(`{apiVersion: cluster.open-cluster-management.io/v1alpha1, kind: ClusterClaim, metadata: {name: %s}, spec: {value: v}}`, name)
}

// missingFactsRuleNothingOut uses a stateless add-on, which would leave one cluster without a question.
func missingFactsRuleNothingOut(t *testing.T, p pair) {
	hub := p.hub
	const placement, web = "placements/facts/facts", "deployments/default/facts"
	for _, edge := range []Cluster{p.one, p.two} {
		label(hub, "facts", edge.Name, edge.Name)
		edge.Apply(clusterClaim("zone"))
		hub.Apply(
			Namespace("facts"),
			setBinding("facts", "facts-"+edge.Name),
			fmt.Sprintf(`{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSet,
 metadata: {name: facts-%s}, spec: {clusterSelector: {selectorType: LabelSelector, labelSelector: {matchLabels: {facts: %[1]s}}}}}`, edge.Name),
		)
	}
	members(hub, "web:1", "probed")
	hub.Espalier("addon", "enable", "probed", "edge-1", "edge-2", "--wait")
	hub.Apply(
		`{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {namespace: facts, name: facts}, spec: {predicates: [{requiredClusterSelector: {
 claimSelector: {matchExpressions: [{key: zone, operator: Exists}]}, labelSelector: {matchLabels: {feature.open-cluster-management.io/addon-probed: available}}}}]}}`,
		Template("facts", "", Deployment("default", "facts", "web:1", 1)),
		CMA("facts", byPlacement("facts", "facts", "")),
	)
	kept := All(p.one.Kept(web), p.two.Kept(web), hub.NothingWaits("managedclusteraddons/edge-2/facts"))
	survives := func(reason string, mistake, undo func()) {
		t.Helper()
		mistake()
		hub.Await(hub.Has(placement, ".status.numberOfSelectedClusters", "1"))
		Throughout(t, judging, kept)
		hub.Expect(hub.Says("managedclusteraddons/edge-2/facts", ".status.conditions", reason))
		undo()
		hub.Await(hub.Has(placement, ".status.numberOfSelectedClusters", "2"))
	}

	survives("does not report", func() {
		for i := range 20 {
			p.two.Apply(clusterClaim(fmt.Sprint("other-", i)))
		}
	}, func() { p.two.Delete("clusterclaims.cluster.open-cluster-management.io/other-0") })
	survives("does not report", func() { hub.Espalier("addon", "disable", "probed", "edge-2") },
		func() { hub.Espalier("addon", "enable", "probed", "edge-2") })
	survives("facts-edge-2", func() { hub.Delete("managedclustersetbindings/facts/facts-edge-2") },
		func() { hub.Apply(setBinding("facts", "facts-edge-2")) })

	label(hub, "facts", "null", "edge-2")
	hub.Await(p.two.Gone(web))
}

func anotherPlacementMovesNothing(t *testing.T, p pair) {
	hub := p.hub
	const chosen = ".status.decisions[*].clusterName"
	hub.Apply(Placement("seated", "seated", "numberOfClusters: 1, prioritizerPolicy: {configurations: [{weight: 10, scoreCoordinate: {builtIn: Balance}}]}"))
	hub.Await(hub.Says("placementdecisions/seated/seated-decision-1", chosen, "edge-"))
	seat := hub.Field("placementdecisions/seated/seated-decision-1", chosen)
	label(hub, "wanted-by-others", "x", seat)
	for i := range 30 {
		hub.Apply(Placement("others", fmt.Sprint("unused-", i), selecting("wanted-by-others")))
	}
	hub.Await(hub.Has("placementdecisions/others/unused-29-decision-1", chosen, seat))
	Throughout(t, 2*time.Second, hub.Has("placementdecisions/seated/seated-decision-1", chosen, seat))

	// A free seat goes by the others' choices, and not by those of a namespace with no bound set.
	free := map[string]string{"edge-1": "edge-2", "edge-2": "edge-1"}[seat]
	hub.Apply(Namespace("unbound"))
	for i := range 60 {
		name := fmt.Sprint("forged-", i)
		hub.Apply(`{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: PlacementDecision, metadata: {namespace: unbound, name: ` + name + `}}`)
		hub.Patch("placementdecisions/unbound/"+name, `status: {decisions: [{clusterName: `+free+`, reason: ""}]}`)
	}
	hub.Apply(Placement("seated", "late", "numberOfClusters: 1"))
	hub.Await(hub.Has("placementdecisions/seated/late-decision-1", chosen, free))
	hub.Delete("namespaces/others")
}

func replicaSet(name, spec string, manifests ...string) string {
	return fmt.Sprintf(`{apiVersion: work.open-cluster-management.io/v1alpha1, kind: ManifestWorkReplicaSet, metadata: {namespace: %[1]s, name: %[1]s},
 spec: {placementRefs: [{name: %[1]s}], manifestWorkTemplate: {workload: {manifests: [%s]}, %s}}}`, name, strings.Join(manifests, ", "), spec)
}

func replicaSetKeepsALostCluster(t *testing.T, p pair) {
	hub := p.hub
	hub.Apply(Placement("silent", "silent", ""), replicaSet("silent", "", Deployment("default", "silent", "web:1", 1)))
	kept := p.two.Kept("deployments/default/silent")
	p.two.Kill(lab.Espalier)
	hub.Await(hub.Has("placements/silent/silent", ".status.numberOfSelectedClusters", "1"))
	Throughout(t, judging, func() error {
		for _, work := range hub.List("manifestworks/edge-2") {
			if work.GetDeletionTimestamp() != nil {
				return fmt.Errorf("work %s is deleted", work.GetName())
			}
		}
		return nil
	})
	p.two.Revive(lab.Espalier)
	hub.Await(hub.Has("manifestworkreplicasets/silent/silent", ".status.summary.available", "2"))
	hub.Expect(kept, hub.NothingWaits("manifestworkreplicasets/silent/silent"))
}

func replicaSetDataWaits(t *testing.T, p pair) {
	hub := p.hub
	const set = "manifestworkreplicasets/copied/copied"
	whole := replicaSet("copied", "", append(Database("copied", "db:1"), UnboundClaim("copied", "spare"))...)
	hub.Apply(Placement("copied", "copied", ""), whole)
	intact := p.intact("copied")
	spare := p.one.Kept("persistentvolumeclaims/copied/spare")

	hub.Apply(Placement("copied", "copied", selecting("nowhere")))
	hub.Await(hub.Condition(set, "DeletionHeld=True", "edge-1, edge-2", "asks for nowhere", "espalier confirm replicaset/copied/copied"))
	hub.Apply(Placement("copied", "copied", ""))
	hub.Await(hub.NothingWaits(set))

	hub.Delete(set)
	hub.Await(hub.Gone(set))
	Must(t, Mentions(hub.Espalier("confirm"), "ManifestWorkReplicaSet copied/copied was deleted"))
	hub.Apply(replicaSet("copied", "", Database("copied", "db:2")...))
	hub.Await(p.one.Has("deployments/copied/server", FirstImage, "db:2"), p.two.Has("deployments/copied/server", FirstImage, "db:2"))
	hub.Await(hub.Condition(set, "DeletionHeld=True", "edge-1, edge-2, PersistentVolumeClaim copied/spare would be deleted"))
	hub.Espalier("confirm", "replicaset/copied/copied", "--clusters", "edge-1", "--keep", "--yes")
	hub.Espalier("confirm", "replicaset/copied/copied", "--clusters", "edge-2", "--yes")
	hub.Await(p.two.Gone("persistentvolumeclaims/copied/spare"), p.one.Has("persistentvolumeclaims/copied/spare", ".metadata.labels", ""), hub.NothingWaits(set))

	// The template's wish counts at once.
	hub.Apply(replicaSet("copied", "deleteOption: {propagationPolicy: Orphan}", Database("copied", "db:2")...))
	hub.Delete(set)
	hub.Espalier("confirm", "replicaset/copied/copied", "--yes")
	hub.Await(hub.Gone(set))
	Throughout(t, 2*time.Second, All(intact, spare))
}
