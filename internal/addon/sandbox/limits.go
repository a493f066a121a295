package sandbox

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"
)

// The limits of one render.
const (
	// MaxArchiveBytes bounds a chart's .tgz.
	MaxArchiveBytes = 5 << 20
	// MaxUnpackedBytes bounds its files, with those in its subcharts' archives.
	MaxUnpackedBytes = 64 << 20
	// MaxArchiveDepth is how deeply the archives of subcharts may nest.
	MaxArchiveDepth = 10
	// MaxOutputBytes bounds what is rendered, both as text and as JSON.
	MaxOutputBytes = 32 << 20
	// MaxGeneratedBytes bounds a Generated, which must fit in a Secret.
	MaxGeneratedBytes = 512 << 10
	// MaxMemoryBytes bounds a worker's memory.
	MaxMemoryBytes = 512 << 20
	// MaxStackBytes ends the recursion of tpl and template. It leaves room for
	// the 1000 levels of include that Helm allows.
	MaxStackBytes = 16 << 20
	// MaxCPUTime counts processor time, so that a busy machine fails no chart.
	MaxCPUTime = 10 * time.Second
	// MaxWallTime ends a worker that cannot end itself.
	MaxWallTime = 40 * time.Second
)

// cpuAllowance is MaxCPUTime, or more under the race detector, which slows a
// render several times over.
func cpuAllowance() time.Duration {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return 3 * MaxCPUTime
	}
	return MaxCPUTime
}

func exceeded(where, format string, args ...any) *Error {
	return &Error{Where: where, Detail: fmt.Sprintf(format, args...), Limit: true}
}

func archiveTooLarge() *Error {
	return exceeded("", "the chart's archive is larger than the limit of %d MiB: leave files out with .helmignore, or split the chart", MaxArchiveBytes>>20)
}

func outputTooLarge(where string) *Error {
	return exceeded(where, "the chart renders more than the limit of %d MiB: turn parts of it off, or split it", MaxOutputBytes>>20)
}

func tooDeep(where string) *Error {
	return exceeded(
		where,
		"rendering exceeded the limit on recursion depth: look for an include, template or tpl that calls itself, or a value that contains itself",
	)
}

func tooManyAliases(where string) *Error {
	return exceeded(where, "YAML aliases expand beyond the parser's limit: remove the aliases that refer to other aliases")
}
