//go:build interop && linux

// Package interop runs Espalier against stock OCM v1.3.1 and clusteradm v1.3.1, taken from $OCM_BIN.
package interop

import (
	"fmt"
	"os"
	"testing"

	"github.com/espalier-fleet/espalier/test/harness"
)

// TestMain runs the suite in a network namespace of its own, which keeps every listener off the host's network.
func TestMain(m *testing.M) {
	if os.Getenv("OCM_BIN") == "" {
		fmt.Fprintln(os.Stderr, "this suite needs OCM's programs and clusteradm: set OCM_BIN to their folder")
		os.Exit(1)
	}
	harness.IsolatedMain(m)
}
