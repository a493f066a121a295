package summary

import (
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
)

func TestAnAddOnIsStaleOnceItsClusterIsSilent(t *testing.T) {
	now := time.Now()
	for name, tc := range map[string]struct {
		silence, skew time.Duration
		available     metav1.ConditionStatus
		want          State
	}{
		"a live cluster":                     {5 * time.Second, 0, metav1.ConditionTrue, Available},
		"a wrong clock is no silence":        {5 * time.Second, -time.Hour, metav1.ConditionTrue, Available},
		"the hub has marked it":              {5 * time.Second, 0, metav1.ConditionUnknown, Stale},
		"the hub is down and has not marked": {time.Minute, time.Hour, metav1.ConditionTrue, Stale},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := &clusterv1.ManagedCluster{
				ObjectMeta: metav1.ObjectMeta{Name: "c"},
				Spec:       clusterv1.ManagedClusterSpec{HubAcceptsClient: true, LeaseDurationSeconds: 10},
			}
			cluster.Status.Conditions = []metav1.Condition{{Type: clusterv1.ManagedClusterConditionAvailable, Status: tc.available}}
			written := now.Add(-tc.silence)
			lease := &coordinationv1.Lease{Spec: coordinationv1.LeaseSpec{RenewTime: new(metav1.NewMicroTime(written.Add(tc.skew)))}}
			lease.Namespace = "c"
			lease.ManagedFields = []metav1.ManagedFieldsEntry{{Time: new(metav1.NewTime(written)), FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:renewTime":{}}}`)}}
			addOn := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: "c"}}
			addOn.Status.Conditions = []metav1.Condition{condition.True("Available", "", "")}

			got := Of(Objects{Clusters: []*clusterv1.ManagedCluster{cluster}, Leases: []*coordinationv1.Lease{lease}, AddOns: []*addonv1beta1.ManagedClusterAddOn{addOn}}, now).Clusters[0]
			if got.AddOns[0].State != tc.want || !got.LastHeartbeat.Equal(written) {
				t.Errorf("got %+v, want the add-on %s", got, tc.want)
			}
		})
	}
}
