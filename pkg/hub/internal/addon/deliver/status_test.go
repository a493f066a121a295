package deliver

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
)

func TestASoakStartsWhenAFailedAddOnRecovers(t *testing.T) {
	longAgo := metav1.NewTime(time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC))
	completed := condition.False(progressing, addonv1beta1.ProgressingReasonCompleted, "")
	for _, tc := range []struct {
		name, before string
		restarts     bool
	}{
		{"a recovery is a transition", addonv1beta1.ProgressingReasonFailed, true},
		{"staying complete is none", addonv1beta1.ProgressingReasonCompleted, false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			stored := condition.False(progressing, tc.before, "")
			stored.LastTransitionTime = longAgo
			status := conditionsOnly(completed).applyTo(addonv1beta1.ManagedClusterAddOnStatus{Conditions: []metav1.Condition{stored}}, 1)
			if since := status.Conditions[0].LastTransitionTime; since.Equal(&longAgo) == tc.restarts {
				t.Errorf("the soak starts at %s", since)
			}
		})
	}
}

func TestAnObjectThatCannotBeReadIsNotTakenForMissing(t *testing.T) {
	for status, want := range map[metav1.ConditionStatus]bool{metav1.ConditionUnknown: true, metav1.ConditionFalse: false} {
		t.Run(string(status), func(t *testing.T) {
			var a assessment
			a.addManifest(workv1.ManifestCondition{Conditions: []metav1.Condition{{Type: workv1.ManifestAvailable, Status: status}}})
			if a.servesAsBefore() != want {
				t.Errorf("got %+v", a)
			}
		})
	}
}
