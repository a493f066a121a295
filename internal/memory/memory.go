// Package memory gives back what a burst of work took.
//
// A hub or an agent is idle nearly all the time. Go keeps room for twice the live heap, and takes minutes to return the rest.
package memory

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/espalier-fleet/espalier/internal/kube"
)

const period = 5 * time.Second

// ReturnWhenCalm hands free memory to the system once after each busy spell, until ctx ends.
func ReturnWhenCalm(ctx context.Context) {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	var allocated uint64
	for wasBusy := true; kube.Pause(ctx, period); {
		metrics.Read(samples)
		// Heartbeats allocate in proportion to the fleet, as the heap is.
		busy := samples[0].Value.Uint64()-allocated > samples[1].Value.Uint64()/4
		if wasBusy && !busy {
			debug.FreeOSMemory()
		}
		allocated, wasBusy = samples[0].Value.Uint64(), busy
	}
}
