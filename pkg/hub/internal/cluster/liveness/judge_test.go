package liveness

import (
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
)

func at(seconds int) time.Time {
	return time.Unix(1_000_000+int64(seconds), 0)
}

func TestJudge(t *testing.T) {
	for _, tc := range []struct {
		name               string
		period, pulse, now int
		want               verdict
	}{
		{"a live agent is rechecked when its grace ends", 10, 9, 10, verdict{recheckIn: 20 * time.Second}},
		{"silence of exactly the grace counts as lost", 10, 29, 30, verdict{silent: true}},
		{"an hour later it is still lost", 10, 3599, 3600, verdict{silent: true}},
		{"a hub that cannot see its own lease judges nobody", 10, 23, 30, verdict{recheckIn: PulseEvery}},
		{"nor does one that went blind within a short grace", 1, 0, 3, verdict{recheckIn: PulseEvery}},
	} {
		period := time.Duration(tc.period) * time.Second
		if got := judge(hearing{last: at(0), pulse: at(tc.pulse)}, period, 3*period, at(tc.now)); got != tc.want {
			t.Errorf("%s: got %+v, want %+v", tc.name, got, tc.want)
		}
	}
}

func TestAGapInThePulseRestartsEveryTimer(t *testing.T) {
	e := newEars()
	e.notePulse(at(0))
	e.noteHeartbeat("c", at(-600), at(1))
	e.notePulse(at(2))
	if heard, skew := e.hearing("c", at(3)); !heard.last.Equal(at(1)) || clockStateOf(*skew) != behind {
		t.Errorf("heard at %s with skew %s, want the hub's time of the heartbeat", heard.last, skew)
	}
	e.notePulse(at(100))
	if heard, _ := e.hearing("c", at(101)); !heard.last.Equal(at(100)) {
		t.Errorf("the timer runs from %s, want the end of the gap", heard.last)
	}
}

func TestTaintsFollowHealthAndKeepOthers(t *testing.T) {
	for status, want := range map[metav1.ConditionStatus][]string{
		metav1.ConditionTrue:    {"mine"},
		metav1.ConditionFalse:   {"mine", clusterv1.ManagedClusterTaintUnavailable},
		metav1.ConditionUnknown: {clusterv1.ManagedClusterTaintUnreachable, "mine"},
	} {
		var cluster clusterv1.ManagedCluster
		cluster.Spec.Taints = []clusterv1.Taint{{Key: clusterv1.ManagedClusterTaintUnreachable}, {Key: "mine"}}
		cluster.Status.Conditions = []metav1.Condition{{Type: clusterv1.ManagedClusterConditionAvailable, Status: status}}
		if got := taints(&cluster, at(0)); !slices.EqualFunc(got, want, func(taint clusterv1.Taint, key string) bool { return taint.Key == key }) {
			t.Errorf("%s: got %v, want %v", status, got, want)
		}
	}
}
