package sandbox

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
)

// Pack returns a chart folder as a .tgz, without what .helmignore names. The
// same content gives the same bytes, so packing again rolls nothing out.
func Pack(folder string) ([]byte, error) {
	loaded, err := loader.LoadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("read the chart in %s: %w", folder, err)
	}
	archive, err := compress(loaded.Name(), loaded.Raw)
	if err != nil {
		return nil, fmt.Errorf("pack the chart in %s: %w", folder, err)
	}
	if len(archive) > MaxArchiveBytes {
		return nil, archiveTooLarge()
	}
	return archive, nil
}

func compress(top string, files []*common.File) ([]byte, error) {
	slices.SortFunc(files, func(a, b *common.File) int { return strings.Compare(a.Name, b.Name) })
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	entries := tar.NewWriter(zipped)
	for _, file := range files {
		if err := entries.WriteHeader(&tar.Header{Name: top + "/" + file.Name, Mode: 0o644, Size: int64(len(file.Data))}); err != nil {
			return nil, err
		}
		if _, err := entries.Write(file.Data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(entries.Close(), zipped.Close())
	return archive.Bytes(), err
}
