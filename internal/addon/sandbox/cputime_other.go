//go:build !unix

package helm

import "time"

var started = time.Now()

// cpuTime falls back on elapsed time. Only the command line runs here.
func cpuTime() time.Duration { return time.Since(started) }
