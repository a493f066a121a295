package diff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/addon/fit"
	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

func TestOnlyWhatTheDecoyAgreesOnIsShown(t *testing.T) {
	for _, tc := range []struct{ name, value, decoy, want string }{
		{"a value", `{a: same, b: secret, c: 1}`, `{a: same, b: other, c: 2}`, `{a: same, b: "[hidden]", c: "[hidden]"}`},
		{"a key", `{secret: 1}`, `{other: 1}`, `{"[hidden]": "[hidden]"}`},
		{"a line", `{a: "same\nsecret"}`, `{a: "same\nother"}`, `{a: "same\n[hidden]"}`},
		{"a list of another length", `{a: [s, e]}`, `{a: [s]}`, `{a: "[hidden]"}`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tree := func(text string) values.Tree {
				parsed, err := values.Parse([]byte(text))
				if err != nil {
					t.Fatal(err)
				}
				return parsed
			}
			got, _ := yaml.Marshal(hideSecrets(tree(tc.value), tree(tc.decoy)))
			if diff := cmp.Diff(tree(tc.want), tree(withoutMarks(string(got)))); diff != "" {
				t.Errorf("%s", diff)
			}
		})
	}
}

func TestAChartThatRefusesTheDecoyShowsNoContent(t *testing.T) {
	side := func(note string) *input {
		in := &input{works: fit.Works{Bytes: fit.DefaultWorkBytes}}
		in.AddOn = "web"
		in.Package = &fleet.AddOnPackageSpec{Helm: &fleet.Helm{Chart: &fleet.ChartSource{}}}
		in.Values = []values.Layer{{Secret: "Secret a/b", Data: []byte("mode: strict")}}
		in.Helm = func(request sandbox.Request) (result sandbox.Result, err error) {
			if !strings.Contains(string(request.Values), "strict") {
				return result, &sandbox.Error{Detail: "unknown mode"}
			}
			result.Manifests = append(
				result.Manifests,
				fmt.Appendf(nil, `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"strict"},"data":{"note":"strict %s"}}`, note),
			)
			return result, nil
		}
		return in
	}
	c := comparison{from: side("one"), to: side("two")}
	c.run()
	if shown := fmt.Sprint(c.Change); len(c.Objects) != 1 || strings.Contains(shown, "strict") || !strings.Contains(shown, "all content is hidden") {
		t.Errorf("got %s", shown)
	}
}

func TestClustersShareAComparisonUnlessItNamesThem(t *testing.T) {
	for inline, want := range map[string]bool{`{"a":"b"}`: true, `{"a":"{{CLUSTER_NAME}}"}`: false} {
		t.Run(inline, func(t *testing.T) {
			id := func(cluster string) string {
				in := render.Input{Cluster: cluster, Content: revision.Content{Package: &fleet.AddOnPackageSpec{}}, Values: []values.Layer{{Data: []byte(inline)}}}
				return (&comparison{to: &input{Input: in}}).id()
			}
			if got := id("one") == id("two"); got != want {
				t.Errorf("with %s, shared is %t", inline, got)
			}
		})
	}
}

func TestGroup(t *testing.T) {
	on := func(cluster, diff string) Group {
		return Group{AddOn: "a", Clusters: []string{cluster}, Change: Change{Objects: []Object{{Diff: diff}}}}
	}
	var got []string
	for _, g := range group([]Group{
		on("alone", "+x: alone\n"),
		on("east", " east\n+y: east\n"), on("north", "+y: north\n"), on("west", "+y: west\n"),
		on("one", " context\n+image: web\n"), on("web", " another\n+image: web\n"),
	}) {
		got = append(got, fmt.Sprint(g.Clusters, g.Objects[0].Diff))
	}
	want := []string{"[east north west] east\n+y: {{CLUSTER_NAME}}\n", "[one web] context\n+image: web\n", "[alone]+x: alone\n"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnAddOnThatNoPlacementSelects(t *testing.T) {
	placement := addonv1beta1.PlacementRef{Namespace: "fleet", Name: "edge"}
	cma := &addonv1beta1.ClusterManagementAddOn{}
	cma.Spec.InstallStrategy = addonv1beta1.InstallStrategy{Type: addonv1beta1.AddonInstallStrategyPlacements, Placements: []addonv1beta1.PlacementStrategy{
		{
			PlacementRef: placement,
			Configs:      []addonv1beta1.AddOnConfig{{ConfigGroupResource: ocm.Templates(), ConfigReferent: addonv1beta1.ConfigReferent{Name: "placed"}}},
		},
	}}
	for _, tc := range []struct {
		name, owner, from  string
		decided, available bool
		want               string
	}{
		{"goes", state.OwnerPlacement, "fleet/former", true, true, "removed"},
		{"stays if a person made it", "", "", true, true, "0 configs"},
		{"is held while its cluster is away", state.OwnerPlacement, "fleet/former", true, false, "held"},
		{"is held while a Placement is undecided", state.OwnerPlacement, "fleet/former", false, true, "held"},
		{"follows the Placement that it will return to", state.OwnerPlacement, "fleet/edge", true, false, "1 configs"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			cluster := &clusterv1.ManagedCluster{}
			c := clusters{byName: map[string]*clusterv1.ManagedCluster{"": cluster}}
			s := &hubState{placementState: placementState{selected: map[addonv1beta1.PlacementRef][]string{}}}
			if tc.decided {
				s.selected[placement] = nil
			}
			if tc.available {
				cluster.Status.Conditions = []metav1.Condition{condition.True(clusterv1.ManagedClusterConditionAvailable, "", "")}
			}
			addOn := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{state.Owner.Name: tc.owner}}}
			state.AdmittedRevision.Write(addOn, state.Revision{From: tc.from})
			got := "removed"
			if target := c.targetOf(s, addOn, cma, nil); target != nil && target.held {
				got = "held"
			} else if target != nil {
				got = fmt.Sprint(len(target.Configs()), " configs")
			}
			if got != tc.want {
				t.Errorf("got %s, want %s", got, tc.want)
			}
		})
	}
}
