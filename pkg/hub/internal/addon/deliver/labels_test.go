package deliver

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

func TestStillStarting(t *testing.T) {
	now := time.Unix(1e9, 0)
	type ages = []time.Duration
	for _, tc := range []struct {
		name       string
		rendered   bool
		age        time.Duration
		conditions ages
		starting   bool
		left       time.Duration
	}{
		{"an external manager's add-on has its time from its creation", false, time.Second, nil, true, startPatience - time.Second},
		{"and is labelled even if nobody ever reports on it", false, time.Minute, nil, false, 0},
		{"one that the hub has yet to get to waits on, with no timer", true, time.Hour, nil, true, 0},
		{"its time starts with the hub's first report", true, time.Hour, ages{time.Second}, true, startPatience - time.Second},
		{"and no later report starts it again", true, time.Hour, ages{time.Second, time.Minute}, false, 0},
		{"a time in the future holds nothing up", true, time.Hour, ages{-time.Hour}, false, 0},
	} {
		t.Run(tc.name, func(t *testing.T) {
			addOn := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(now.Add(-tc.age))}}
			state.AdmittedRevision.Write(addOn, state.Revision{Stored: tc.rendered})
			for _, age := range tc.conditions {
				addOn.Status.Conditions = append(addOn.Status.Conditions, metav1.Condition{LastTransitionTime: metav1.NewTime(now.Add(-age))})
			}
			if starting, left := stillStarting(addOn, now); starting != tc.starting || left != tc.left {
				t.Errorf("got %v for %v, want %v for %v", starting, left, tc.starting, tc.left)
			}
		})
	}
}
