package placement

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

type clusterOption func(*clusterv1.ManagedCluster)

func withLabel(key, value string) clusterOption {
	return func(c *clusterv1.ManagedCluster) { c.Labels[key] = value }
}

func withTaint(key string) clusterOption {
	return func(c *clusterv1.ManagedCluster) {
		c.Spec.Taints = append(c.Spec.Taints, clusterv1.Taint{Key: key, Effect: clusterv1.TaintEffectNoSelect})
	}
}

func withClaim(name, value string) clusterOption {
	return func(c *clusterv1.ManagedCluster) {
		c.Status.ClusterClaims = append(c.Status.ClusterClaims, clusterv1.ManagedClusterClaim{Name: name, Value: value})
	}
}

func withOtherClaims(count int) clusterOption {
	return func(c *clusterv1.ManagedCluster) {
		for i := range count {
			withClaim(fmt.Sprint("other-", i), "x")(c)
		}
	}
}

func TestAbsence(t *testing.T) {
	const network = ocm.AddOnLabelPrefix + "network"
	where := func(selector string) string { return `predicates: [{requiredClusterSelector: {` + selector + `}}]` }
	cel := func(source string) string { return where(fmt.Sprintf(`celSelector: {celExpressions: [%q]}`, source)) }
	var (
		isGold      = where(`labelSelector: {matchLabels: {tier: gold}}`)
		hasNetwork  = where(`labelSelector: {matchLabels: {` + network + `: available}}`)
		noNetwork   = where(`labelSelector: {matchExpressions: [{key: ` + network + `, operator: DoesNotExist}]}`)
		north       = `claimSelector: {matchExpressions: [{key: region, operator: In, values: [north]}]}`
		celNorth    = cel(`managedCluster.status.clusterClaims.exists(c, c.name == 'region')`)
		lost        = withTaint(clusterv1.ManagedClusterTaintUnreachable)
		inSecondSet = withLabel(clusterv1beta2.ClusterSetLabel, "second")
		second      = &clusterv1beta2.ManagedClusterSet{ObjectMeta: metav1.ObjectMeta{Name: "second"}}
	)
	for _, tc := range []struct {
		name, spec string
		cluster    []clusterOption
		view       View
		want       Standing
	}{
		{name: "a health taint rules nothing out", cluster: []clusterOption{lost}, want: Entitled},
		{name: "a person's taint does", cluster: []clusterOption{withTaint("retired")}, want: Excluded},
		{name: "a label does, also while the cluster is lost", spec: isGold, cluster: []clusterOption{lost}, want: Excluded},
		{name: "a fault of the Placement rules nothing out", spec: isGold, view: View{Problem: "it is misconfigured"}, want: Uncertain},
		{name: "nor does an expression's error", spec: cel("managedCluster.absent"), want: Uncertain},
		{name: "a false expression does", spec: cel("managedCluster.metadata.name == 'other'"), want: Excluded},

		{name: "an unhealthy add-on rules nothing out", spec: hasNetwork, cluster: []clusterOption{withLabel(network, ocm.AddOnUnhealthy)}, want: Uncertain},
		{name: "nor does one whose health is not known", spec: hasNetwork, want: Uncertain},
		{name: "nor does it in an expression", spec: cel(`managedCluster.metadata.labels['` + network + `'] == 'available'`), cluster: []clusterOption{withLabel(network, ocm.AddOnUnhealthy)}, want: Uncertain},
		{name: "an add-on that must be absent does", spec: noNetwork, cluster: []clusterOption{withLabel(network, ocm.AddOnUnhealthy)}, want: Excluded},

		{name: "a missing claim rules nothing out", spec: where(north), want: Uncertain},
		{name: "a claim with another value does", spec: where(north), cluster: []clusterOption{withClaim("region", "south")}, want: Excluded},
		{name: "so does a label beside a missing claim", spec: where(north + `, labelSelector: {matchLabels: {tier: gold}}`), want: Excluded},
		{name: "a full list of claims may be cut short", spec: celNorth, cluster: []clusterOption{withOtherClaims(20)}, want: Uncertain},
		{name: "a shorter list is whole", spec: celNorth, cluster: []clusterOption{withOtherClaims(3)}, want: Excluded},

		{name: "leaving the set rules a cluster out", cluster: []clusterOption{inSecondSet}, want: Excluded},
		{name: "a lost binding does not", cluster: []clusterOption{inSecondSet}, view: View{lostSets: []lostSet{{"second", second}}}, want: Uncertain},
		{name: "nor does a lost set", cluster: []clusterOption{inSecondSet}, view: View{lostSets: []lostSet{{name: "second"}}}, want: Uncertain},
		{name: "a label still does then", spec: isGold, cluster: []clusterOption{inSecondSet}, view: View{lostSets: []lostSet{{"second", second}}}, want: Excluded},

		{name: "taken seats outrank", spec: "numberOfClusters: 1", view: View{seatsTaken: true}, want: Outranked},
		{name: "a free seat outranks nobody", spec: "numberOfClusters: 1", want: Entitled},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, r, err := testRules(t, tc.spec)
			if err != nil {
				t.Fatal(err)
			}
			cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: "edge", Labels: map[string]string{clusterv1beta2.ClusterSetLabel: "first"}}}
			for _, option := range tc.cluster {
				option(cluster)
			}
			tc.view.rules = r
			tc.view.sets = []*clusterv1beta2.ManagedClusterSet{{ObjectMeta: metav1.ObjectMeta{Name: "first"}}}
			got := tc.view.Absence(t.Context(), cluster, time.Time{})
			if got.Standing != tc.want || (got.Cause == "") != (tc.want == Entitled) {
				t.Errorf("got %+v, want the standing %d", got, tc.want)
			}
		})
	}
}
