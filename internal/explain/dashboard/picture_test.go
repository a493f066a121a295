package dashboard

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/test/fleets"
)

func cluster(name string) *clusterv1.ManagedCluster {
	c := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: clusterv1.ManagedClusterSpec{HubAcceptsClient: true}}
	c.Status.Conditions = []metav1.Condition{condition.True(clusterv1.ManagedClusterConditionAvailable, "", "")}
	return c
}

func addOn(cluster, name string, conditions ...metav1.Condition) *addonv1beta1.ManagedClusterAddOn {
	return &addonv1beta1.ManagedClusterAddOn{
		ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: name},
		Status:     addonv1beta1.ManagedClusterAddOnStatus{Conditions: conditions},
	}
}

func TestACellsLetter(t *testing.T) {
	available := condition.True("Available", "", "")
	for _, tc := range []struct {
		name       string
		conditions []metav1.Condition
		phase      fleet.Phase
		want       string
	}{
		{"it runs", []metav1.Condition{available}, "", "A"},
		{"it runs, with a remark", []metav1.Condition{available, condition.False("VariablesResolved", "", "undefined")}, "", "N"},
		{"it runs, and waits for its turn", []metav1.Condition{available, condition.False("Configured", "", "waits")}, "", "W"},
		{"a broken config is no wait", []metav1.Condition{available, condition.False("Configured", "", ""), condition.True("Degraded", "", "")}, "", "D"},
		{"its new pods cannot start", []metav1.Condition{available, condition.True("Progressing", "", ""), condition.True("Stalled", "ImagePullBackOff", "")}, "", "B"},
		{"its new pods cannot be made", []metav1.Condition{condition.True("Progressing", "", ""), condition.True("Stalled", "FailedCreate", "")}, "", "B"},
		{"a message alone makes nothing stuck", []metav1.Condition{condition.True("Progressing", "", "pod web-1: ImagePullBackOff: not found")}, "", "P"},
		{"it runs, after a rollback", []metav1.Condition{available, condition.True("RevisionHeld", "RolledBack", "")}, "", "O"},
		{"it runs, and the rollout has halted", []metav1.Condition{available, condition.True("RevisionHeld", "Halted", "")}, "", "L"},
		{"a member that is not delivered yet", nil, fleet.PhaseWaiting, "W"},
		{"a member that is skipped", nil, fleet.PhaseSkipped, "."},
		{"a member that runs and has another owner", []metav1.Condition{available}, fleet.PhaseConflict, "D"},
		{"the add-on's own state comes first", []metav1.Condition{condition.False("Available", "", "")}, fleet.PhaseWaiting, "U"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			objects := summary.Objects{Clusters: []*clusterv1.ManagedCluster{cluster("edge"), cluster("other")}}
			if tc.conditions != nil {
				objects.AddOns = append(objects.AddOns, addOn("edge", "web", tc.conditions...))
			}
			if tc.phase != "" {
				objects.ClusterBundles = []*fleet.ClusterBundle{
					{ObjectMeta: metav1.ObjectMeta{Namespace: "edge"}, Status: fleet.ClusterBundleStatus{AddOns: []fleet.MemberStatus{{Name: "web", Phase: tc.phase}}}},
				}
			}
			if got := pictureOf(objects, time.Now()).Clusters; got[0].Cells != tc.want || got[1].Cells != "." {
				t.Errorf("got %+v, want %s", got, tc.want)
			}
		})
	}
}

func BenchmarkPictureOf2000ClustersWith20AddOns(b *testing.B) {
	var objects summary.Objects
	for i := range 2000 {
		name := fmt.Sprint("edge-", i)
		objects.Clusters = append(objects.Clusters, cluster(name))
		for j := range 20 {
			objects.AddOns = append(objects.AddOns, addOn(name, fmt.Sprint("add-on-", j), condition.True("Configured", "", ""), condition.True("Available", "", "")))
		}
	}
	for b.Loop() {
		encoded, _ := json.Marshal(pictureOf(objects, time.Now()))
		b.ReportMetric(float64(len(encoded))/1024, "KiB")
	}
}

func attentionOf(letter byte) fleets.Attention {
	switch letter {
	case cellAbsent:
		return fleets.Absent
	case cellAvailable:
		return fleets.Well
	case cellWarning:
		return fleets.Warns
	case cellProgressing, cellRemoving, cellWaiting, cellUnknown:
		return fleets.Waits
	}
	return fleets.NeedsPerson
}

// The page's header and its filter follow from these. "make test-dashboard" compares the page itself.
func TestCellsAndCardsAgreeWithWhyInGeneratedFleets(t *testing.T) {
	seen := map[byte]bool{}
	for seed := range uint64(400) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			f := fleets.Generate(t, seed)
			want := f.Why(t)
			if want.HubDown {
				return // The page shows all as stale, whatever the picture says.
			}
			p := pictureOf(f.Objects, fleets.Now)
			got := map[string]fleets.Attention{}
			for _, r := range p.Clusters {
				for i, addOn := range p.AddOns {
					seen[r.Cells[i]] = true
					if r.Cells[i] != cellAbsent {
						got[r.Name+"/"+addOn.Name] = attentionOf(r.Cells[i])
					}
				}
			}
			if diff := cmp.Diff(want.Cells, got); diff != "" {
				t.Errorf("why says - and the grid +: %s", diff)
			}
			stopped := slices.DeleteFunc(p.AddOns, func(c column) bool { return !c.Stopped })
			stalled := slices.DeleteFunc(p.Orders, func(o order) bool { return !o.Stalled })
			if len(stopped)+len(stalled) != len(want.Stopped) {
				t.Errorf("the cards %+v and %+v have stopped, and why warns of %+v", stopped, stalled, want.Stopped)
			}
		})
	}
	const letters = 15
	if ranAll := flag.Lookup("test.run").Value.String() == ""; ranAll && len(seen) != letters {
		t.Errorf("the fleets had %d of the %d kinds of cell", len(seen), letters)
	}
}
