//go:build charts && linux

// Package charts compares what Espalier makes of published charts with what
// helm template prints.
//
// $CHARTS is a folder of .tgz archives, and $HELM the helm program. A file
// NAME.values.yaml in that folder gives values to the chart of that name.
package charts

import (
	"fmt"
	"os"
	"testing"

	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/test/harness"
)

// TestMain runs the suite in a network namespace of its own, because an API
// server calls a chart's webhooks and API services at their cluster addresses.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) == 2 && os.Args[1] == sandbox.WorkerArgument:
		worker := sandbox.WorkerCommand()
		worker.SetArgs([]string{})
		if worker.Execute() != nil {
			os.Exit(1)
		}
	case os.Getenv("CHARTS") == "" || os.Getenv("HELM") == "":
		fmt.Fprintln(os.Stderr, "this suite needs charts and Helm: set CHARTS to a folder of chart archives, and HELM to the helm program")
		os.Exit(1)
	default:
		harness.IsolatedMain(m)
	}
}
