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
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// fleetOf has every add-on on every cluster. Cluster n's certificate has n days left.
func fleetOf(clusters, addOns int) *cached {
	c := &cached{}
	for a := range addOns {
		definition := definitionAt(clusters, clusters, idle)
		definition.Name = fmt.Sprint("addon-", a)
		c.definitions.Items = append(c.definitions.Items, *definition)
	}
	for n := range clusters {
		cluster := clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("edge-", n)}, Spec: clusterv1.ManagedClusterSpec{HubAcceptsClient: true}}
		cluster.Status.Conditions = []metav1.Condition{
			condition.True(clusterv1.ManagedClusterConditionAvailable, "", ""),
			condition.True(ocm.ConditionCertificateRotated, "", "valid until "+noon.AddDate(0, 0, n).Format(time.RFC3339)),
		}
		c.clusters.Items = append(c.clusters.Items, cluster)
		for _, definition := range c.definitions.Items {
			addOn := addOnAt(cluster.Name, "1", "1", up)
			addOn.Name = definition.Name
			c.addOns.Items, c.works.Items = append(c.addOns.Items, *addOn), append(c.works.Items, workv1.ManifestWork{})
		}
	}
	return c
}

func TestTheNumberOfSeriesIsBounded(t *testing.T) {
	small, large := count(fleetOf(1, mostNames+1), noon), count(fleetOf(20, mostNames+50), noon)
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
	before, after := c.clusters.Items[0].DeepCopy(), &c.clusters.Items[0]
	after.Status.Conditions = append(after.Status.Conditions, condition.True("WorksInDoubt", "HubWentBack", "the hub lacks works"))
	c.works.Items[0].Status.Conditions = []metav1.Condition{condition.Unknown("Applied", "HubWentBack", "")}
	if got := count(c, noon); got[series{gauge: inDoubt}] != 1 || got[series{works, "Failed", ""}] != 0 {
		t.Errorf("%v clusters are in doubt and %v works have failed, want 1 and 0", got[series{gauge: inDoubt}], got[series{works, "Failed", ""}])
	}
	if got, want := clusterChange(before, after), warning("HubWentBack", "the hub lacks works"); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func FuzzExpiryIn(f *testing.F) {
	f.Add("valid until 2030-13-45T00:00:00Z", uint32(1900000000))
	f.Fuzz(func(t *testing.T, cause string, seconds uint32) {
		want := time.Unix(int64(seconds), 0).UTC()
		for _, message := range []string{
			"the client certificate is valid until " + want.Format(time.RFC3339),
			"cannot renew the client certificate, which expires at " + want.Format(time.RFC3339) + ": " + cause,
			fmt.Sprintf("client certificate rotated starting from %v to %v", noon, want),
		} {
			if got, told := expiryIn(message); !told || !got.Equal(want) {
				t.Errorf("%q gives %v, want %v", message, got, want)
			}
		}
		if got, told := expiryIn(cause); told && got.Location() != time.UTC {
			t.Errorf("%q gives %v", cause, got)
		}
	})
}

func BenchmarkCount(b *testing.B) {
	c := fleetOf(2000, 10)
	b.ReportAllocs()
	for b.Loop() {
		b.ReportMetric(float64(len(count(c, noon))), "series")
	}
}
