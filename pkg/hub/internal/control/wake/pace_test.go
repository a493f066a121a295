package wake

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func TestWhenABurstIsDue(t *testing.T) {
	const delay = 500 * time.Millisecond
	for _, tc := range []struct {
		name         string
		clusters     int64
		lasted, want time.Duration
	}{
		{"a small fleet waits only the delay, however the events go on", 20, 400 * time.Millisecond, delay},
		{"one event in a middling fleet waits no longer", 500, 0, delay},
		{"a large fleet waits for a lull", 2000, 3 * time.Second, 3*time.Second + 4*delay},
		{"but not for ever", 2000, time.Minute, 10 * time.Second},
		{"the lull grows with the fleet", 10_000, 0, 20 * delay},
	} {
		t.Run(tc.name, func(t *testing.T) {
			start := time.Unix(0, 0)
			if got := (burst{start, start.Add(tc.lasted)}).due(delay, tc.clusters).Sub(start); got != tc.want {
				t.Errorf("due after %v, want %v", got, tc.want)
			}
		})
	}
}

// passCounter is a queue that only counts.
type passCounter struct {
	Queue
	passes atomic.Int64
}

func (c *passCounter) Add(reconcile.Request) { c.passes.Add(1) }

func TestAPassesOwnWriteJoinsTheFleetsBurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var pacer Pacer
		pacer.clusters.Store(2000)
		same := func(context.Context, client.Object) []reconcile.Request { return Request("", "web") }
		ofClusters := pacer.Paced(time.Second, same)
		ofItself := pacer.Paced(time.Second, same)
		busy := &passCounter{}
		other := &passCounter{}
		change := event.CreateEvent{Object: &clusterv1.ManagedCluster{}}

		ofClusters.Create(t.Context(), change, other)
		var reported int64
		for ticks, end := time.Tick(70*time.Millisecond), time.Now().Add(time.Minute+5*time.Second); time.Now().Before(end); <-ticks {
			ofClusters.Create(t.Context(), change, busy)
			if busy.passes.Load() > reported {
				reported++
				ofItself.Create(t.Context(), change, busy)
			}
		}
		if got := busy.passes.Load(); got != 6 {
			t.Errorf("a busy minute took %d passes, want one in 10 s", got)
		}
		if got := other.passes.Load(); got != 1 {
			t.Errorf("another controller made %d passes for its one event", got)
		}
	})
}
