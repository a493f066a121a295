package sandbox

import (
	"os"
	"runtime/metrics"
	"time"
)

// A worker's exit codes. The runtime uses 2, and a failed command 1.
const (
	exitCPU    = 3
	exitMemory = 4
)

// watchInterval is too short for a chart to fill much memory in.
const watchInterval = 10 * time.Millisecond

// watch ends the process if it passes a limit before stop is called. Nothing
// gentler interrupts a template.
func watch(allowance time.Duration) (stop func()) {
	deadline := cpuTime() + allowance
	done := make(chan struct{})
	go func() {
		memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		ticker := time.NewTicker(watchInterval)
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
			}
			metrics.Read(memory)
			if memory[0].Value.Uint64()-memory[1].Value.Uint64() > MaxMemoryBytes {
				os.Exit(exitMemory)
			}
			if cpuTime() > deadline {
				os.Exit(exitCPU)
			}
		}
	}()
	// The send waits for the watchdog, so that it cannot strike after a reply.
	return func() { done <- struct{}{} }
}
