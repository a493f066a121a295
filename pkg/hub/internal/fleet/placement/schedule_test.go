package placement

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"open-cluster-management.io/sdk-go/pkg/cel/library"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/kube/expression"
)

func parse[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func testInputs(t *testing.T) inputs {
	const set = "cluster.open-cluster-management.io/clusterset"
	now := time.Date(2030, 1, 1, 0, 1, 0, 0, time.UTC)
	return inputs{
		now:   now,
		bound: []*clusterv1beta2.ManagedClusterSet{{ObjectMeta: metav1.ObjectMeta{Name: "s"}}},
		clusters: parse[[]clusterv1.ManagedCluster](t, `[
 {metadata: {name: a, labels: {`+set+`: s, tier: gold}}, status: {capacity: {cpu: 9}, allocatable: {cpu: 1}}},
 {metadata: {name: b, labels: {`+set+`: s}}, status: {capacity: {cpu: 9}, allocatable: {cpu: 8}, clusterClaims: [{name: region, value: north}]}},
 {metadata: {name: c, labels: {`+set+`: s}}, spec: {taints: [{key: new, effect: NoSelectIfNew}, {key: soft, effect: PreferNoSelect}]}},
 {metadata: {name: d, labels: {`+set+`: s}}, spec: {taints: [{key: cluster.open-cluster-management.io/unreachable, effect: NoSelect, timeAdded: "2030-01-01T00:00:00Z"}]}},
 {metadata: {name: e, labels: {`+set+`: unbound}}}]`),
		selected:  map[string]bool{"c": true},
		elsewhere: map[string]int{"a": 2, "c": 1},
		scores: func(cluster, _ string) *clusterv1alpha1.AddOnPlacementScore {
			until := map[string]time.Duration{"a": -time.Second, "b": time.Hour}[cluster]
			return &clusterv1alpha1.AddOnPlacementScore{Status: clusterv1alpha1.AddOnPlacementScoreStatus{
				ValidUntil: new(metav1.NewTime(now.Add(until))), Scores: []clusterv1alpha1.AddOnPlacementScoreItem{{Name: "n", Value: 50}},
			}}
		},
	}
}

func testRules(t *testing.T, text string) (*clusterv1beta1.PlacementSpec, *rules, error) {
	compiler, err := expression.NewCompiler(nil, library.ManagedClusterLib(nil))
	if err != nil {
		t.Fatal(err)
	}
	spec := parse[clusterv1beta1.PlacementSpec](t, "{"+text+"}")
	r, err := newRules(&spec, compiler)
	return &spec, r, err
}

const gold = `{requiredClusterSelector: {labelSelector: {matchLabels: {tier: gold}}}}`

func TestSchedule(t *testing.T) {
	exactly := func(coordinate string) string {
		return `numberOfClusters: 1, prioritizerPolicy: {mode: Exact, configurations: [{weight: 1, scoreCoordinate: {` + coordinate + `}}]}`
	}
	for _, tc := range []struct{ name, spec, want string }{
		{"bound sets only, and no untolerated taint", "", "a,b,c AllDecisionsScheduled"},
		{"an unbound set is no source", "clusterSets: [unbound]", "NoIntersection"},
		{"predicates are alternatives", `predicates: [` + gold + `, {requiredClusterSelector: {claimSelector: {matchExpressions: [{key: region, operator: In, values: [north]}]}}}]`, "a,b AllDecisionsScheduled"},
		{"an expression's error is no match", `predicates: [{requiredClusterSelector: {celSelector: {celExpressions: ["managedCluster.metadata.labels.tier == 'lead'"]}}}]`, "NoManagedClusterMatched"},
		{"a toleration runs from the taint's time", "tolerations: [{operator: Exists, tolerationSeconds: 90}]", "a,b,c,d AllDecisionsScheduled 30s"},
		{"and runs out", "tolerations: [{operator: Exists, tolerationSeconds: 60}]", "a,b,c AllDecisionsScheduled"},
		{"Steady and Balance count by default", "numberOfClusters: 2", "b,c AllDecisionsScheduled"},
		{"a weight of zero turns one off", "numberOfClusters: 1, prioritizerPolicy: {configurations: [{weight: 0, scoreCoordinate: {builtIn: Balance}}]}", "c AllDecisionsScheduled"},
		{"ties go by name", "numberOfClusters: 1, prioritizerPolicy: {mode: Exact}", "a AllDecisionsScheduled"},
		{"most allocatable", exactly("builtIn: ResourceAllocatableCPU"), "b AllDecisionsScheduled"},
		{"an expired score is zero, and a valid one sets a timer", exactly("type: AddOn, addOn: {resourceName: r, scoreName: 'n'}"), "b AllDecisionsScheduled 1h0m0s"},
		{"too few are all taken", "numberOfClusters: 9", "a,b,c NotAllDecisionsScheduled"},
		{"groups come in order and are cut to size", `decisionStrategy: {groupStrategy: {clustersPerDecisionGroup: 30%, decisionGroups: [{groupName: first, groupClusterSelector: {claimSelector: {matchExpressions: [{key: region, operator: Exists}]}}}]}}`,
			"b a c AllDecisionsScheduled"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			spec, r, err := testRules(t, tc.spec)
			if err != nil {
				t.Fatal(err)
			}
			o := schedule(t.Context(), spec, r, testInputs(t))
			got := ""
			for _, group := range o.groups {
				got += strings.Join(group.Clusters, ",") + " "
			}
			got = strings.TrimSuffix(got+o.satisfied.Reason+" "+o.recheckIn.String(), " 0s")
			if got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestAMisconfigurationIsFoundWithoutAnyCluster(t *testing.T) {
	for _, spec := range []string{
		`predicates: [{requiredClusterSelector: {labelSelector: {matchExpressions: [{key: k, operator: Near}]}}}]`,
		`predicates: [{requiredClusterSelector: {celSelector: {celExpressions: ["nothing"]}}}]`,
		`tolerations: [{operator: Equal}]`, `tolerations: [{key: k, operator: Exists, value: v}]`,
		`prioritizerPolicy: {mode: Other}`, `prioritizerPolicy: {configurations: [{weight: 1}]}`, `prioritizerPolicy: {configurations: [{scoreCoordinate: {builtIn: Other}}]}`,
		`decisionStrategy: {groupStrategy: {clustersPerDecisionGroup: half}}`,
	} {
		t.Run(spec, func(t *testing.T) {
			if _, _, err := testRules(t, spec); err == nil {
				t.Errorf("%s was accepted", spec)
			}
		})
	}
}

func TestAClusterThatStaysSelectedIsOnSomePageAfterEveryWrite(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	stored := map[string][]string{}
	all := func() []string {
		return slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(stored))...)))
	}
	for range 30 {
		var chosen []string
		for i := range 400 {
			if random.IntN(3) > 0 {
				chosen = append(chosen, fmt.Sprintf("c%03d", i))
			}
		}
		staying := slices.DeleteFunc(all(), func(cluster string) bool { return !slices.Contains(chosen, cluster) })
		pages, _ := paginate("p", []Group{{Clusters: chosen}})
		for _, write := range writeOrder(pages, maps.Clone(stored)) {
			stored[write.name] = write.clusters
			if present := all(); slices.ContainsFunc(staying, func(cluster string) bool { return !slices.Contains(present, cluster) }) {
				t.Fatalf("a cluster is on no page after the write of %s", write.name)
			}
		}
		maps.DeleteFunc(stored, func(name string, _ []string) bool {
			return !slices.ContainsFunc(pages, func(p page) bool { return p.name == name })
		})
		if !slices.Equal(all(), chosen) || len(stored["p-decision-1"]) != clustersPerDecision {
			t.Fatalf("the pages end as %v", stored)
		}
	}
}
