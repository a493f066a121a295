// Package e2e tests Espalier through its programs, against real API servers.
package e2e

import (
	"testing"

	"github.com/espalier-fleet/espalier/test/harness"
)

func TestMain(m *testing.M) {
	harness.Main(m)
}
