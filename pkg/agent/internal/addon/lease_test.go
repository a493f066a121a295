package addon

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

func TestAwaitMode(t *testing.T) {
	now := time.Now()
	placed := map[string]string{state.AdmittedRevision.Name: "{}"}
	for name, c := range map[string]struct {
		age         time.Duration
		annotations map[string]string
		status      addonv1beta1.ManagedClusterAddOnStatus
		want        time.Duration
	}{
		"new":                        {age: 10 * time.Second, want: 20 * time.Second},
		"without a manager":          {age: time.Minute},
		"made by a clock ahead":      {age: -time.Hour, want: 30 * time.Second},
		"in the hub's backlog":       {age: 5 * time.Minute, annotations: placed, want: 10 * time.Minute},
		"placed and never looked at": {age: time.Hour, annotations: placed},
		"placed and looked at":       {age: time.Minute, annotations: placed, status: addonv1beta1.ManagedClusterAddOnStatus{Conditions: []metav1.Condition{{Type: "Configured"}}}},
		"with a mode":                {annotations: placed, status: addonv1beta1.ManagedClusterAddOnStatus{HealthCheck: addonv1beta1.HealthCheck{Mode: addonv1beta1.HealthCheckModeLease}}},
	} {
		t.Run(name, func(t *testing.T) {
			addOn := &addonv1beta1.ManagedClusterAddOn{
				ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(now.Add(-c.age)), Annotations: c.annotations},
				Status:     c.status,
			}
			if got := awaitMode(addOn, now); got != c.want {
				t.Errorf("it waits %s, want %s", got, c.want)
			}
		})
	}
}
