// Packchart writes Gardener's gardenlet chart to the .tgz file that its argument names.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gardener/gardener/charts"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: packchart FILE.tgz")
		os.Exit(2)
	}
	if err := pack(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "pack the gardenlet chart:", err)
		os.Exit(1)
	}
}

// pack writes the same bytes every time, as embedded files have no time or owner.
func pack(file string) error {
	parent, err := fs.Sub(charts.ChartGardenlet, filepath.Dir(charts.ChartPathGardenlet))
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	if err := errors.Join(archive.AddFS(parent), archive.Close(), compressor.Close()); err != nil {
		return err
	}
	return os.WriteFile(file, packed.Bytes(), 0o600)
}
