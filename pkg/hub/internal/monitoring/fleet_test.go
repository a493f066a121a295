package monitoring

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// fleetOf has every add-on on every cluster. Cluster n's certificate has n days left.
func fleetOf(clusters, addOns int) *cached {
	c := &cached{}
	for a := range addOns {
		cma := cmaAt(clusters, clusters, idle)
		cma.Name = fmt.Sprint("addon-", a)
		c.cmas.Items = append(c.cmas.Items, *cma)
	}
	for n := range clusters {
		cluster := clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("edge-", n)}, Spec: clusterv1.ManagedClusterSpec{HubAcceptsClient: true}}
		cluster.Status.Conditions = []metav1.Condition{
			condition.True(clusterv1.ManagedClusterConditionAvailable, "", ""),
			condition.True(ocm.ConditionCertificateRotated, "", ""),
			state.CertificateExpiry(noon.AddDate(0, 0, n)),
		}
		c.clusters.Items = append(c.clusters.Items, cluster)
		for _, cma := range c.cmas.Items {
			addOn := addOnAt(cluster.Name, "1", "1", up)
			addOn.Name = cma.Name
			c.addOns.Items = append(c.addOns.Items, *addOn)
			c.works.Items = append(c.works.Items, workv1.ManifestWork{})
		}
	}
	return c
}

func TestTheNumberOfSeriesIsBounded(t *testing.T) {
	small := count(fleetOf(1, mostNames+1), noon)
	large := count(fleetOf(20, mostNames+50), noon)
	if len(small) != len(large) {
		t.Errorf("a small fleet has %d series, and a large one %d", len(small), len(large))
	}
	if got := large[series{addOnClusters, otherName, "Available"}]; got != 20*50 {
		t.Errorf("the other add-ons are available %v times, want %d", got, 20*50)
	}
}

func TestCertificatesAreCountedForAcceptedClusters(t *testing.T) {
	c := fleetOf(40, 0)
	c.clusters.Items[0].Spec.HubAcceptsClient = false
	c.clusters.Items[1].Status.Conditions[1].Status = metav1.ConditionFalse
	got := count(c, noon.Add(day))
	for s, want := range (figures{
		{expiring, "cluster", "0d"}: 1, {expiring, "cluster", "7d"}: 8, {expiring, "addon", "7d"}: 0,
		{renewalsFailing, "cluster", ""}: 1, {earliestExpiry, "cluster", ""}: float64(noon.Add(day).Unix()),
	}) {
		if got[s] != want {
			t.Errorf("%v is %v, want %v", s, got[s], want)
		}
	}
}

func TestARestoreIsCountedAndRaised(t *testing.T) {
	c := fleetOf(2, 1)
	before := c.clusters.Items[0].DeepCopy()
	after := &c.clusters.Items[0]
	after.Status.Conditions = append(after.Status.Conditions, condition.True("WorksInDoubt", "HubWentBack", "the hub lacks works"))
	c.works.Items[0].Status.Conditions = []metav1.Condition{condition.Unknown("Applied", "HubWentBack", "")}
	if got := count(c, noon); got[series{gauge: inDoubt}] != 1 || got[series{works, "Failed", ""}] != 0 {
		t.Errorf("%v clusters are in doubt and %v works have failed, want 1 and 0", got[series{gauge: inDoubt}], got[series{works, "Failed", ""}])
	}
	if got, want := clusterChange(before, after), warning("HubWentBack", "the hub lacks works"); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func BenchmarkCount(b *testing.B) {
	c := fleetOf(2000, 10)
	b.ReportAllocs()
	for b.Loop() {
		b.ReportMetric(float64(len(count(c, noon))), "series")
	}
}
