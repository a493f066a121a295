// Command espalier-lab is described by its --help.
package main

import (
	"os"

	"github.com/espalier-fleet/espalier/internal/lab/command"
	"github.com/espalier-fleet/espalier/internal/process/program"
)

func main() {
	os.Exit(program.Run(command.New()))
}
