// Package memory keeps a process small.
//
// A hub or an agent is idle nearly all the time. Go keeps room for twice the live heap, and takes minutes to return the rest.
package memory

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
)

const (
	period = 5 * time.Second
	// headroomPercent is below Go's 100, because what is cached during a burst ends up scattered over all the room there is, and pins it.
	headroomPercent = 50
)

// ReturnWhenCalm keeps the heap tight, and hands free memory to the system once after each busy spell, until ctx ends.
func ReturnWhenCalm(ctx context.Context) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(headroomPercent)
	}
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	var allocated uint64
	for wasBusy := true; timing.Pause(ctx, period); {
		metrics.Read(samples)
		// Heartbeats allocate in proportion to the fleet, as the heap is.
		busy := samples[0].Value.Uint64()-allocated > samples[1].Value.Uint64()/4
		if wasBusy && !busy {
			runtime.GC() // Pooled buffers outlive one collection.
			debug.FreeOSMemory()
		}
		allocated = samples[0].Value.Uint64()
		wasBusy = busy
	}
}
