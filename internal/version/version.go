// Package version names this build, to people and to servers.
package version

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
)

// version is set by the Makefile.
var version string

// String names this build.
func String() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// UserAgent goes with every request. An API server also takes its first word as the field manager of a write that names none.
func UserAgent() string {
	return fmt.Sprintf("%s/%s (%s/%s)", filepath.Base(os.Args[0]), String(), runtime.GOOS, runtime.GOARCH)
}
