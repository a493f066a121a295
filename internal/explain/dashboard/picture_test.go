package dashboard

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

func cluster(name string) *clusterv1.ManagedCluster {
	c := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: clusterv1.ManagedClusterSpec{HubAcceptsClient: true}}
	c.Status.Conditions = []metav1.Condition{condition.True(clusterv1.ManagedClusterConditionAvailable, "", "")}
	return c
}

func addOn(cluster, name string, conditions ...metav1.Condition) *addonv1beta1.ManagedClusterAddOn {
	return &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: name}, Status: addonv1beta1.ManagedClusterAddOnStatus{Conditions: conditions}}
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
		objects := summary.Objects{Clusters: []*clusterv1.ManagedCluster{cluster("edge"), cluster("other")}}
		if tc.conditions != nil {
			objects.AddOns = append(objects.AddOns, addOn("edge", "web", tc.conditions...))
		}
		if tc.phase != "" {
			objects.ClusterBundles = []*fleet.ClusterBundle{{ObjectMeta: metav1.ObjectMeta{Namespace: "edge"}, Status: fleet.ClusterBundleStatus{AddOns: []fleet.MemberStatus{{Name: "web", Phase: tc.phase}}}}}
		}
		if got := pictureOf(objects, time.Now()).Clusters; got[0].Cells != tc.want || got[1].Cells != "." {
			t.Errorf("%s: got %+v, want %s", tc.name, got, tc.want)
		}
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
