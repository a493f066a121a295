package sandbox

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	helmarchive "helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
)

func inspect(archive []byte) (Metadata, *Error) {
	loaded, fault := load(archive)
	if fault != nil {
		return Metadata{}, fault
	}
	return Metadata{Name: loaded.Name(), Version: loaded.Metadata.Version}, nil
}

// load reads a chart that can be installed.
func load(archive []byte) (*chart.Chart, *Error) {
	files, fault := unpack(archive)
	if fault != nil {
		return nil, fault
	}
	loaded, err := loader.LoadFiles(files)
	switch {
	case isAliasBomb(err):
		return nil, tooManyAliases("")
	case err != nil:
		return nil, invalidChart(err)
	case loaded.Metadata.APIVersion != chart.APIVersionV1 && loaded.Metadata.APIVersion != chart.APIVersionV2:
		return nil, &Error{Detail: shorten(fmt.Sprintf("the chart has apiVersion %q: use a chart of apiVersion v1 or v2", loaded.Metadata.APIVersion))}
	case loaded.Metadata.Type == "library":
		return nil, &Error{Detail: fmt.Sprintf("%s is a library chart, which installs nothing: use a chart that depends on it", loaded.Name())}
	}
	for _, wanted := range loaded.Metadata.Dependencies {
		if !slices.ContainsFunc(loaded.Dependencies(), func(c *chart.Chart) bool { return c.Name() == wanted.Name }) {
			return nil, &Error{Detail: fmt.Sprintf("the chart depends on %s, which its charts/ folder lacks: run helm dependency build, and pack it again", wanted.Name)}
		}
	}
	// Helm loads subcharts in a map's order, which would show in the output.
	for _, c := range family(loaded) {
		slices.SortFunc(c.Dependencies(), func(a, b *chart.Chart) int {
			return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.Metadata.Version, b.Metadata.Version))
		})
	}
	return loaded, nil
}

func invalidChart(cause error) *Error {
	return &Error{Detail: shorten(fmt.Sprintf("the archive is not a valid chart (%v): check it with helm lint, and pack it with helm package", cause))}
}

// unpack returns files that other renders share.
func unpack(archive []byte) ([]*helmarchive.BufferedFile, *Error) {
	key := sha256.Sum256(archive)
	if files, known := unpacked.Get(key); known {
		return files, nil
	}
	left := int64(MaxUnpackedBytes)
	if fault := measure(bytes.NewReader(archive), &left, MaxArchiveDepth); fault != nil {
		return nil, fault
	}
	files, err := helmarchive.LoadArchiveFiles(bytes.NewReader(archive))
	if err != nil {
		return nil, invalidChart(err)
	}
	unpacked.Put(key, files, int(MaxUnpackedBytes-left))
	return files, nil
}

// measure takes an archive's unpacked size from left, without keeping it in
// memory. Helm's own limit starts afresh for each subchart. A damaged archive
// is left for Helm to report.
func measure(archive io.Reader, left *int64, depth int) *Error {
	const headerBytes = 512
	if depth < 0 {
		return exceeded("", "the archives of subcharts nest deeper than the limit of %d: flatten the chart's dependencies", MaxArchiveDepth)
	}
	if unzipped, err := gzip.NewReader(archive); err == nil {
		entries := tar.NewReader(unzipped)
		for header, err := entries.Next(); err == nil; header, err = entries.Next() {
			if header.Size > *left-headerBytes {
				return exceeded(
					"",
					"the chart and its subcharts unpack to more than the limit of %d MiB: leave files out with .helmignore, or split the chart",
					MaxUnpackedBytes>>20,
				)
			}
			*left -= max(header.Size, 0) + headerBytes
			if subchart, _ := path.Match("charts/*.tgz", lastTwoElements(header.Name)); subchart {
				if fault := measure(entries, left, depth-1); fault != nil {
					return fault
				}
			}
		}
	}
	return nil
}

func lastTwoElements(name string) string {
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	return path.Join(path.Base(path.Dir(name)), path.Base(name))
}

// family lists a chart and all its subcharts.
func family(c *chart.Chart) []*chart.Chart {
	charts := []*chart.Chart{c}
	for _, subchart := range c.Dependencies() {
		charts = append(charts, family(subchart)...)
	}
	return charts
}
