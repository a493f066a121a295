package monitoring

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/scheme"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

var (
	up       = condition.True("Available", "ProbeAvailable", "")
	down     = condition.False("Available", "ProbeUnavailable", "no pod is ready")
	rolling  = condition.True("Progressing", "Progressing", "")
	degraded = condition.True("Degraded", "WorkloadFailed", "it failed")
)

// addOnAt is on a cluster that wants one config, and last ran another or the same.
func addOnAt(cluster, wants, ran string, conditions ...metav1.Condition) *addonv1beta1.ManagedClusterAddOn {
	addOn := &addonv1beta1.ManagedClusterAddOn{
		ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: "web", UID: types.UID(cluster), ResourceVersion: fmt.Sprint(wants, ran, len(conditions))},
	}
	addOn.Status.Conditions = conditions
	addOn.Status.ConfigReferences = []addonv1beta1.ConfigReference{
		{DesiredConfig: &addonv1beta1.ConfigSpecHash{SpecHash: wants}, LastAppliedConfig: &addonv1beta1.ConfigSpecHash{SpecHash: ran}},
	}
	return addOn
}

// idle is the phase of an add-on without a Placement.
const idle rollout.Phase = ""

func cmaAt(updated, total int, placement rollout.Phase) *addonv1beta1.ClusterManagementAddOn {
	cma := &addonv1beta1.ClusterManagementAddOn{ObjectMeta: metav1.ObjectMeta{Name: "web", ResourceVersion: fmt.Sprint(updated, placement)}}
	state.Totals.Write(cma, fmt.Sprintf("%d/%[1]d available, %d updated, 0 failed", total, updated))
	state.RolloutProgress.Write(cma, state.Progress{Total: total, Available: total, Updated: updated})
	if placement != idle {
		cma.Status.InstallProgressions = []addonv1beta1.InstallProgression{{Conditions: []metav1.Condition{condition.True("Progressing", string(placement), "")}}}
	}
	return cma
}

func TestWhichChangesAreNews(t *testing.T) {
	for _, tc := range []struct {
		name   string
		got    change
		want   string
		summed bool
	}{
		{"a rollout's step is routine", addOnChange(addOnAt("a", "1", "1", up), addOnAt("a", "2", "1", up, rolling)), "Normal Progressing", true},
		{"so is going down for a new revision", addOnChange(addOnAt("a", "1", "1", up), addOnAt("a", "2", "1", down, rolling)), "Normal Progressing", true},
		{"and coming up at it", addOnChange(addOnAt("a", "2", "1", down, rolling), addOnAt("a", "2", "2", up)), "Normal Available", true},
		{"going down otherwise is a warning", addOnChange(addOnAt("a", "1", "1", up), addOnAt("a", "1", "1", down, rolling)), "Warning Unavailable", false},
		{"whose end is never summed up", addOnChange(addOnAt("a", "1", "1", down, rolling), addOnAt("a", "1", "1", up)), "Normal Available", false},
		{"a fault keeps its own reason", addOnChange(addOnAt("a", "1", "1", up), addOnAt("a", "1", "1", down, degraded)), "Warning WorkloadFailed", false},
		{"the same state is no news", addOnChange(addOnAt("a", "2", "1", up, rolling), addOnAt("a", "3", "1", up, rolling)), " ", false},
		{"clusters enabled by hand roll out too", rolloutChange(cmaAt(2, 3, idle), cmaAt(3, 3, idle)), "Normal RolloutCompleted", false},
		{"a small rollout has no quarters", rolloutChange(cmaAt(1, 4, rollout.Progressing), cmaAt(2, 4, rollout.Progressing)), " ", false},
		{"a stuck one is a warning", rolloutChange(cmaAt(0, 0, idle), cmaAt(0, 0, rollout.Stuck)), "Warning RolloutStuck", false},
		{"a halt is left to the hub's alarm", rolloutChange(cmaAt(1, 4, rollout.Progressing), cmaAt(1, 4, rollout.Halted)), " ", false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := tc.got.severity + " " + tc.got.reason; got != tc.want || tc.got.summed != tc.summed {
				t.Errorf("got %q, summed %t; want %q, summed %t", got, tc.got.summed, tc.want, tc.summed)
			}
		})
	}
}

func drain(q *queue) (reasons []string) {
	for event := q.next(); event != nil; event = q.next() {
		reasons = append(reasons, event.Reason)
	}
	return reasons
}

func TestARestartAndARolloutToALargeFleetCostFewEvents(t *testing.T) {
	const size = 2000
	q := newQueue(scheme.New(), nil)
	addOns := newObserver(q, addOnChange)
	cmas := newObserver(q, rolloutChange)
	cmas.OnAdd(cmaAt(size, size, rollout.Completed), true)
	for i := range size {
		addOns.OnAdd(addOnAt(strconv.Itoa(i), "1", "1", up), true)
	}
	if got := drain(q); got != nil {
		t.Fatalf("a restart gave %q", got)
	}

	cmas.OnUpdate(cmaAt(size, size, rollout.Completed), cmaAt(0, size, rollout.Progressing))
	for i := range size {
		cluster := strconv.Itoa(i)
		addOns.OnUpdate(addOnAt(cluster, "1", "1", up), addOnAt(cluster, "2", "1", up, rolling))
		addOns.OnUpdate(addOnAt(cluster, "2", "1", up, rolling), addOnAt(cluster, "2", "2", up))
		cmas.OnUpdate(cmaAt(i, size, rollout.Progressing), cmaAt(i+1, size, rollout.Progressing))
	}
	cmas.OnUpdate(cmaAt(size, size, rollout.Progressing), cmaAt(size, size, rollout.Completed))
	// Both the controller and the cache report this one.
	broken := addOnAt("7", "2", "2", down, degraded)
	(&Monitor{events: q}).Warn(broken, degraded)
	addOns.OnUpdate(addOnAt("7", "2", "2", up), broken)

	want := []string{"WorkloadFailed", "RolloutStarted", "RolloutProgressing", "RolloutProgressing", "RolloutProgressing", "RolloutCompleted"}
	if got := drain(q); !slices.Equal(got, want) {
		t.Errorf("got %.12q, want %q", got, want)
	}
}

func TestTheQueueIsBoundedAndKeepsItsRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		written := make(chan *eventsv1.Event, 2*roomForWarnings)
		q := newQueue(scheme.New(), func(_ context.Context, event *eventsv1.Event) error {
			written <- event
			return nil
		})
		for i := range roomForWarnings + 100 {
			q.add(addOnAt(strconv.Itoa(i), "", ""), normal("Routine", "").notice)
			q.add(addOnAt(strconv.Itoa(i), "", ""), warning("Urgent", "").notice)
		}
		go q.run(t.Context())
		timing.Pause(t.Context(), 10*time.Second+time.Millisecond)
		if want := eventBurst + 10*eventsPerSecond; len(written) != want {
			t.Errorf("%d were sent in 10 s, want %d", len(written), want)
		}
		timing.Pause(t.Context(), time.Hour)
		if len(written) != roomForWarnings+roomForRoutine {
			t.Fatalf("%d were sent in all", len(written))
		}
		for i := range roomForWarnings {
			if event := <-written; event.Type != corev1.EventTypeWarning || event.Namespace != strconv.Itoa(100+i) {
				t.Fatalf("event %d is a %s one of cluster %s, want the newest warnings first, in order", i, event.Type, event.Namespace)
			}
		}
	})
}

func TestOnlyAPassingFailureIsTriedAgain(t *testing.T) {
	for want, answer := range map[int]error{1: apierrors.NewBadRequest("no"), 3: apierrors.NewServiceUnavailable("soon")} {
		t.Run(answer.Error(), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				attempts := 0
				q := newQueue(nil, func(context.Context, *eventsv1.Event) error {
					attempts++
					if attempts < 3 {
						return answer
					}
					return nil
				})
				if err := q.send(t.Context(), &eventsv1.Event{}); attempts != want || (err == nil) != (want > 1) {
					t.Errorf("%v: %d attempts ended in %v, want %d", answer, attempts, err, want)
				}
			})
		})
	}
}
