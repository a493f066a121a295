//go:build nodes && linux

package nodes_test

import (
	"testing"

	"github.com/espalier-fleet/espalier/test/nodes"
)

func TestMain(m *testing.M) {
	nodes.Main(m)
}
