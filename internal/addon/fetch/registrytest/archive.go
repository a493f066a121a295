package registrytest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
)

// Archive builds a chart's .tgz from files, which are keyed by paths such as
// "templates/app.yaml". It adds a Chart.yaml unless files has one.
func Archive(t testing.TB, name, version string, files map[string]string) []byte {
	t.Helper()
	all := map[string]string{"Chart.yaml": fmt.Sprintf("apiVersion: v2\nname: %q\nversion: %q\n", name, version)}
	maps.Copy(all, files)
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	entries := tar.NewWriter(zipped)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		err := entries.WriteHeader(&tar.Header{Name: name + "/" + path, Mode: 0o644, Size: int64(len(all[path]))})
		if err == nil {
			_, err = entries.Write([]byte(all[path]))
		}
		if err != nil {
			t.Fatalf("pack %s: %v", path, err)
		}
	}
	if err := errors.Join(entries.Close(), zipped.Close()); err != nil {
		t.Fatalf("pack chart %s: %v", name, err)
	}
	return archive.Bytes()
}
