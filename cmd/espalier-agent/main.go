// Command espalier-agent is described by its --help.
package main

import (
	"os"

	"github.com/espalier-fleet/espalier/internal/process/program"
	"github.com/espalier-fleet/espalier/pkg/agent"
)

func main() {
	os.Exit(program.Run(agent.NewCommand()))
}
