// Command espalier is described by its --help.
package main

import (
	"os"

	"github.com/espalier-fleet/espalier/internal/process/program"
	"github.com/espalier-fleet/espalier/pkg/cli"
)

func main() {
	os.Exit(program.Run(cli.NewCommand()))
}
