package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func byPlacement(namespace, name, strategy string) string {
	return fmt.Sprintf(`installStrategy: {type: Placements, placements: [{namespace: %s, name: %s, rolloutStrategy: {%s}}]}`, namespace, name, strategy)
}

func selecting(label string) string {
	return `predicates: [{requiredClusterSelector: {labelSelector: {matchExpressions: [{key: ` + label + `, operator: Exists}]}}}]`
}

func label(hub Cluster, key, value string, clusters ...string) {
	for _, cluster := range clusters {
		hub.Patch("managedclusters/"+cluster, "metadata: {labels: {"+key+": "+value+"}}")
	}
}

// TestAFleetOfThree shares one lab between its steps, for three clusters take a while to start.
func TestAFleetOfThree(t *testing.T) {
	t.Parallel()
	clusters := NewLab(t, lab.Options{}).Add(lab.Names(3)...)
	Must(t, clusters[0].InstallHub(t.Context(), "--lease-duration=3s"))
	for _, edge := range clusters[1:] {
		Must(t, edge.Join(t.Context(), clusters[0].Cluster))
	}
	for _, step := range []struct {
		name string
		run  func(*testing.T, Cluster, []Cluster)
	}{
		{"a placement follows predicates, scores and groups", placementFollowsItsRules},
		{"a bad version stops at the first cluster and is rolled back", badVersionIsRolledBack},
		{"a halted rollout is rolled back by hand", haltedRolloutIsRolledBackByHand},
		{"only an intent withdraws an add-on", onlyAnIntentWithdraws},
		{"a replica set rolls out and follows its placement", replicaSetFollowsItsPlacement},
	} {
		t.Run(step.name, func(t *testing.T) {
			step.run(t, clusters[0].In(t), []Cluster{clusters[1].In(t), clusters[2].In(t), clusters[3].In(t)})
		})
	}
}

func images(edges []Cluster, name, want string) func() error {
	return func() error {
		var checks []func() error
		for i, tag := range strings.Fields(want) {
			checks = append(checks, edges[i].Has("deployments/default/"+name, FirstImage, "web:"+tag))
			if tag == "-" {
				checks[i] = edges[i].Gone("deployments/default/" + name)
			}
		}
		return All(checks...)()
	}
}

func rolloutIs(hub Cluster, name string, parts ...string) func() error {
	return hub.Says("clustermanagementaddons/"+name, ".status.installProgressions[0].conditions[0]", parts...)
}

func placementFollowsItsRules(_ *testing.T, hub Cluster, _ []Cluster) {
	const placement, chosen = "placements/rules/p", ".status.decisions[*].clusterName"
	decided := func(n int, want string) func() error {
		return hub.Has(fmt.Sprint("placementdecisions/rules/p-decision-", n), chosen, want)
	}
	hub.Apply(`{apiVersion: cluster.open-cluster-management.io/v1alpha1, kind: AddOnPlacementScore, metadata: {namespace: edge-3, name: load}}`)
	hub.Patch("addonplacementscores/edge-3/load", `status: {scores: [{name: idle, value: 90}]}`)
	hub.Apply(
		Placement(
			"rules",
			"p",
			`numberOfClusters: 2, prioritizerPolicy: {configurations: [{scoreCoordinate: {type: AddOn, addOn: {resourceName: load, scoreName: idle}}}]},
 decisionStrategy: {groupStrategy: {clustersPerDecisionGroup: 1}}`,
		),
	)
	hub.Await(decided(1, "edge-1"), decided(2, "edge-3"), hub.Condition(placement, "PlacementSatisfied=True"))

	hub.Apply(
		Placement(
			"rules",
			"p",
			`predicates: [{requiredClusterSelector: {celSelector: {celExpressions: ["managedCluster.scores('load').exists(s, s.value > 50)"]}}}]`,
		),
	)
	hub.Await(decided(1, "edge-3"), hub.Gone("placementdecisions/rules/p-decision-2"))
	hub.Apply(Placement("rules", "p", `predicates: [{requiredClusterSelector: {celSelector: {celExpressions: ["managedCluster.("]}}}]`))
	hub.Await(hub.Condition(placement, "PlacementMisconfigured=True", "does not compile"))
	hub.Expect(decided(1, "edge-3"))
	hub.Apply(Placement("rules", "p", `clusterSets: [default]`))
	hub.Await(hub.Condition(placement, "PlacementSatisfied=False", "NoIntersection"), decided(1, ""))
}

func badVersionIsRolledBack(t *testing.T, hub Cluster, edges []Cluster) {
	const definition = "clustermanagementaddons/staged"
	version := func(tag string) { hub.Apply(Template("staged", "", Deployment("default", "staged", "web:"+tag, 1))) }
	version("1")
	hub.Apply(Placement("staged", "all", ""), WithMetadata(CMA("staged", byPlacement("staged", "all",
		`type: Progressive, progressive: {maxConcurrency: 1, progressDeadline: 15s}`)), `annotations: {fleet.espalier.dev/rollback: Automatic}`))
	hub.Await(rolloutIs(hub, "staged", "Completed", "3/3 available, 3 updated"), images(edges, "staged", "1 1 1"))
	untouched := All(
		edges[1].Unchanged("deployments/default/staged", ".metadata.generation"),
		edges[2].Unchanged("deployments/default/staged", ".metadata.generation"),
	)

	version("broken")
	hub.Await(images(edges, "staged", "broken 1 1"), hub.Condition("managedclusteraddons/edge-2/staged", "Configured=False", "waits for its turn"))
	hub.Await(
		rolloutIs(hub, "staged", "RolledBack"),
		images(edges, "staged", "1 1 1"),
		hub.Says(definition, `.metadata.annotations.fleet\.espalier\.dev/totals`, "rolled back"),
	)
	// Neither a restart nor a hand on the annotation brings the bad one back.
	hub.Patch("managedclusteraddons/edge-1/staged", `metadata: {annotations: {fleet.espalier.dev/revision: null}}`)
	hub.Expect(hub.Says("managedclusteraddons/edge-1/staged", `.metadata.annotations.fleet\.espalier\.dev/revision`, "specHash"))
	hub.Kill(lab.Espalier)
	hub.Revive(lab.Espalier)
	Throughout(t, 4*time.Second, All(untouched, images(edges, "staged", "1 1 1")))

	version("2")
	hub.Await(
		images(edges, "staged", "2 2 2"),
		rolloutIs(hub, "staged", "Completed"),
		hub.Has(definition, `.metadata.annotations.fleet\.espalier\.dev/rejected`, ""),
	)
	hub.Await(func() error {
		return Equal("the number of snapshots", len(hub.List("controllerrevisions/open-cluster-management-hub")), 2)
	})
	hub.Espalier("addon", "rollback", "staged")
	hub.Await(images(edges, "staged", "1 1 1"))
}

func haltedRolloutIsRolledBackByHand(t *testing.T, hub Cluster, edges []Cluster) {
	label(hub, "canary", "x", "edge-3")
	hub.Apply(
		Template("halting", "", Deployment("default", "halting", "web:1", 1)),
		Placement(
			"halting",
			"all",
			`decisionStrategy: {groupStrategy: {decisionGroups: [{groupName: canary, groupClusterSelector: {labelSelector: {matchLabels: {canary: x}}}}]}}`,
		),
		CMA("halting", byPlacement("halting", "all", `type: ProgressivePerGroup`)),
	)
	hub.Await(rolloutIs(hub, "halting", "Completed"))
	hub.EspalierFails([]string{"addon", "rollback", "halting"}, "nothing to roll back")

	hub.Apply(Template("halting", "", Deployment("default", "halting", "web:2", 1), Widget("absent.example", "default", "w")))
	hub.Await(rolloutIs(hub, "halting", "Halted", "1 failed (edge-3)"))
	Throughout(t, 2*time.Second, images(edges, "halting", "1 1 2"))
	// A misspelt Placement must not let the clusters under it take the new version as if they had none.
	hub.Apply(CMA("halting", byPlacement("halting", "lal", `type: ProgressivePerGroup`)))
	hub.Await(rolloutIs(hub, "halting", "does not exist"))
	Throughout(t, 3*time.Second, images(edges, "halting", "1 1 2"))
	hub.Apply(CMA("halting", byPlacement("halting", "all", `type: ProgressivePerGroup`)))
	hub.Await(rolloutIs(hub, "halting", "Halted"))
	hub.Espalier("addon", "rollback", "halting")
	hub.Espalier("addon", "rollback", "halting")
	hub.Await(images(edges, "halting", "1 1 1"), hub.Condition("managedclusteraddons/edge-3/halting", "Degraded=False"))
}

func onlyAnIntentWithdraws(t *testing.T, hub Cluster, edges []Cluster) {
	label(hub, "wanted", "x", "edge-1", "edge-2")
	placement := Placement("intent", "p", selecting("wanted"))
	version := func(tag string) { hub.Apply(Template("placed", "", Deployment("default", "placed", "web:"+tag, 1))) }
	version("1")
	hub.Apply(placement, CMA("placed", byPlacement("intent", "p", `type: Progressive, progressive: {maxConcurrency: 1}`)))
	hub.Await(images(edges, "placed", "1 1 -"), rolloutIs(hub, "placed", "Completed"))
	same := All(edges[0].Unchanged("deployments/default/placed", UID), hub.Unchanged("managedclusteraddons/edge-1/placed", UID))

	hub.Delete("placements/intent/p")
	hub.Await(rolloutIs(hub, "placed", "does not exist"))
	Throughout(t, 3*time.Second, same)
	hub.Apply(placement)
	hub.Delete("managedclustersetbindings/intent/global")
	hub.Await(rolloutIs(hub, "placed", "no cluster set is bound"))
	Throughout(t, 3*time.Second, same)
	hub.Apply(placement)

	// A lost cluster keeps its add-on, and does not hold up the others.
	edges[0].Kill(lab.Espalier)
	hub.Await(hub.Has("placementdecisions/intent/p-decision-1", ".status.decisions[*].clusterName", "edge-2"))
	version("2")
	hub.Await(images(edges, "placed", "1 2 -"))
	Throughout(t, 3*time.Second, same)
	edges[0].Revive(lab.Espalier)
	hub.Await(images(edges, "placed", "2 2 -"))
	hub.Expect(same)

	hub.Espalier("addon", "enable", "placed", "edge-3", "--wait")
	label(hub, "wanted", "x", "edge-3")
	hub.Await(hub.Condition("managedclusteraddons/edge-3/placed", "OwnerConflict=True"))
	label(hub, "wanted", "null", "edge-2", "edge-3")
	hub.Await(images(edges, "placed", "2 - 2"))
	Throughout(t, time.Second, images(edges, "placed", "2 - 2"))
}

func replicaSetFollowsItsPlacement(t *testing.T, hub Cluster, edges []Cluster) {
	const set = "manifestworkreplicasets/copies/web"
	label(hub, "copied", "x", "edge-1", "edge-2", "edge-3")
	rule := configs(configFor("deployments.apps", "*", "*", `conditionRules: [{condition: Progressing, type: CEL,
 celExpressions: ["object.status.?observedGeneration.orValue(0) != object.metadata.generation || object.status.?unavailableReplicas.orValue(0) > 0"]}]`))
	version := func(tag, rules string) {
		hub.Apply(
			fmt.Sprintf(
				`{apiVersion: work.open-cluster-management.io/v1alpha1, kind: ManifestWorkReplicaSet, metadata: {namespace: copies, name: web}, spec: {cascadeDeletionPolicy: Foreground,
 placementRefs: [{name: p, rolloutStrategy: {type: Progressive, progressive: {maxConcurrency: 1}}}], manifestWorkTemplate: {workload: {manifests: [%s]}, %s}}}`,
				Deployment("default", "copied", "web:"+tag, 1),
				rules,
			),
		)
	}
	hub.Apply(Placement("copies", "p", selecting("copied")))
	version("1", "")
	hub.Await(images(edges, "copied", "1 1 1"), hub.Condition(set, "PlacementRolledOut=True"), hub.Has(set, ".status.summary.available", "3"))
	version("broken", rule)
	hub.Await(images(edges, "copied", "broken 1 1"))
	Throughout(t, 2*time.Second, images(edges, "copied", "broken 1 1"))
	version("2", rule)
	label(hub, "copied", "null", "edge-3")
	hub.Await(images(edges, "copied", "2 2 -"), hub.Condition(set, "ManifestworkApplied=True"))
	hub.Patch(set, neverConfirm)
	remove(hub, set)
	hub.Expect(images(edges, "copied", "- - -"))
}
