package wake

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// A pass over the whole fleet costs in proportion to it, and so do the events of a rollout. Were passes
// a fixed time apart, the cost of a rollout would grow with the square. So both waits grow with the fleet.
const (
	// For each so many clusters a lull is one delay long, so that in a large fleet a stall of the API server is none.
	clustersPerDelay  = 500
	longestPerCluster = 5 * time.Millisecond
)

// burst is the events for one request that no pass has yet been asked for.
type burst struct {
	first, last time.Time
}

// due is at the first lull, or when the burst has gone on for too long. delay is the least of both.
func (b burst) due(delay time.Duration, clusters int64) time.Time {
	lull := b.last.Add(max(delay, time.Duration(clusters)*delay/clustersPerDelay))
	if longest := b.first.Add(max(delay, time.Duration(clusters)*longestPerCluster)); longest.Before(lull) {
		return longest
	}
	return lull
}

// call is one controller's request, at one urgency.
type call struct {
	queue   Queue
	request reconcile.Request
	delay   time.Duration
}

// Pacer joins the events of all kinds in one burst. Kept apart, the status that a pass writes would be a burst
// of its own, and set off the next pass however busy the fleet is. The zero value is ready.
type Pacer struct {
	clusters atomic.Int64

	mu     sync.Mutex
	bursts map[call]burst
}

// Paced wakes what find names at the first lull in the events for it.
func (p *Pacer) Paced(delay time.Duration, find handler.MapFunc) handler.EventHandler {
	return forEachFound(find, func(queue Queue, request reconcile.Request) { p.note(call{queue, request, delay}) })
}

// ClusterCounter must be told of every ManagedCluster, because the waits grow with their number.
func (p *Pacer) ClusterCounter() toolscache.ResourceEventHandler {
	return toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(any) { p.clusters.Add(1) },
		DeleteFunc: func(any) { p.clusters.Add(-1) },
	}
}

func (p *Pacer) note(w call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	b, open := p.bursts[w]
	b.last = time.Now()
	if !open {
		b.first = b.last
		time.AfterFunc(w.delay, func() { p.check(w) })
	}
	if p.bursts == nil {
		p.bursts = map[call]burst{}
	}
	p.bursts[w] = b
}

func (p *Pacer) check(w call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if left := time.Until(p.bursts[w].due(w.delay, p.clusters.Load())); left > 0 {
		time.AfterFunc(left, func() { p.check(w) })
		return
	}
	delete(p.bursts, w)
	w.queue.Add(w.request)
}

// Edited lets through what a person changes, and not the status and totals that a pass writes: those would set off the next at once.
func Edited() builder.Predicates {
	return WhenChanged(func(before, after client.Object) bool {
		annotations := func(object client.Object) map[string]string {
			all := maps.Clone(object.GetAnnotations())
			delete(all, state.Totals.Name)
			delete(all, state.RolloutProgress.Name)
			return all
		}
		return before.GetGeneration() != after.GetGeneration() || !maps.Equal(annotations(before), annotations(after))
	})
}

// Itself names the object of an event.
func Itself(_ context.Context, object client.Object) []reconcile.Request {
	return Request(object.GetNamespace(), object.GetName())
}
