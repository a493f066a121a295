//go:build upgrade

// Package upgrade lets the programs of stored format 1 build a fleet, and upgrades that to the programs under test.
package upgrade

import (
	"testing"

	"github.com/espalier-fleet/espalier/test/harness"
)

func TestMain(m *testing.M) {
	harness.Main(m)
}
