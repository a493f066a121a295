// Command espalier-hub is described by its --help.
package main

import (
	"os"

	"github.com/espalier-fleet/espalier/internal/process/program"
	"github.com/espalier-fleet/espalier/pkg/hub"
)

func main() {
	os.Exit(program.Run(hub.NewCommand()))
}
