package repository

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/transfer"
)

// maxParsedBytes bounds the YAML that is parsed at once, since that takes
// dozens of times its size in memory.
const maxParsedBytes = 1 << 20

// release is one version of a chart in an index.
type release struct {
	Version string   `json:"version" yaml:"version"`
	URLs    []string `json:"urls"    yaml:"urls"`
	Digest  string   `json:"digest"  yaml:"digest"`
}

// check passes if the index gives one of digests, or none at all.
func (r release) check(digests ...string) error {
	if r.Digest == "" || slices.Contains(digests, "sha256:"+strings.TrimPrefix(strings.ToLower(r.Digest), "sha256:")) {
		return nil
	}
	return transfer.Failf(transfer.ErrCorrupt, "the archive is not the one that the index names: have the repository's index made again")
}

// releasesOf reads one chart's versions from an index.
func releasesOf(index []byte, name string) ([]release, error) {
	index, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), index)
	releases, readable := readIndex(index, name)
	switch {
	case err != nil || !readable:
		return nil, transfer.Failf(
			transfer.ErrNotChart,
			"index.yaml is not the index of a Helm repository: check the address, or make the index with helm repo index",
		)
	case len(releases) == 0:
		return nil, transfer.Failf(transfer.ErrNotFound, "the index lists no chart of that name: check the name")
	}
	return releases, nil
}

func readIndex(index []byte, name string) (releases []release, readable bool) {
	var asJSON struct {
		Entries map[string]json.RawMessage `json:"entries"`
	}
	if json.Unmarshal(index, &asJSON) == nil {
		raw, listed := asJSON.Entries[name]
		return releases, asJSON.Entries != nil && (!listed || json.Unmarshal(raw, &releases) == nil)
	}
	if len(index) > maxParsedBytes {
		return scanIndex(index, name)
	}
	var asYAML struct {
		Entries map[string]yaml.Node `yaml:"entries"`
	}
	if yaml.Unmarshal(index, &asYAML) != nil || asYAML.Entries == nil {
		return nil, false
	}
	node, listed := asYAML.Entries[name]
	return releases, !listed || node.Decode(&releases) == nil
}

// scanIndex finds a chart in a large index by indentation, and parses its
// versions one by one. It needs the block style, which all generators write.
func scanIndex(index []byte, name string) (releases []release, readable bool) {
	entries, found := blockUnder(index, "entries")
	if !found {
		return nil, false
	}
	versions, _ := blockUnder(entries, name)
	for _, item := range itemsOf(versions) {
		var one []release
		if len(item) > maxParsedBytes || yaml.Unmarshal(item, &one) != nil {
			return nil, false
		}
		releases = append(releases, one...)
	}
	return releases, true
}

// blockUnder returns the lines below one of the outermost keys of a mapping.
func blockUnder(mapping []byte, key string) (block []byte, found bool) {
	spellings := []string{key + ":", `"` + key + `":`, "'" + key + "':"}
	outermost := -1
	start := 0
	offset := 0
	for line := range bytes.Lines(mapping) {
		indent, text := splitLine(line)
		if len(text) > 0 && outermost < 0 {
			outermost = indent
		}
		// A list may be indented no further than its key.
		if len(text) > 0 && indent <= outermost && !startsItem(text) {
			if found {
				break
			}
			found = slices.Contains(spellings, string(text))
			start = offset + len(line)
		}
		offset += len(line)
	}
	if !found {
		return nil, false
	}
	return mapping[start:offset], true
}

// itemsOf cuts a list into lists of one item.
func itemsOf(list []byte) [][]byte {
	var items [][]byte
	outermost := -1
	start := 0
	offset := 0
	for line := range bytes.Lines(list) {
		if indent, text := splitLine(line); startsItem(text) && outermost < 0 {
			outermost = indent
		} else if startsItem(text) && indent == outermost {
			items = append(items, list[start:offset])
			start = offset
		}
		offset += len(line)
	}
	return append(items, list[start:])
}

// splitLine gives no text for a line that is blank or a comment.
func splitLine(line []byte) (indent int, text []byte) {
	text = bytes.TrimLeft(line, " ")
	if bytes.HasPrefix(text, []byte("#")) {
		return 0, nil
	}
	return len(line) - len(text), bytes.TrimSpace(text)
}

func startsItem(text []byte) bool { return bytes.HasPrefix(text, []byte("- ")) || string(text) == "-" }

// choose returns the release with exactly that version, or else the newest in
// that range.
func choose(releases []release, version string) (release, error) {
	releases = slices.DeleteFunc(releases, func(r release) bool { return len(r.URLs) == 0 })
	if version == "" {
		version = "*"
	} else if at := slices.IndexFunc(releases, func(r release) bool { return r.Version == version }); at >= 0 {
		return releases[at], nil
	}
	wanted, err := semver.NewConstraint(version)
	if err != nil {
		return release{}, transfer.Failf(transfer.ErrInvalid, "%q is neither a version nor a range: write one like 1.2.3 or ^1.2", version)
	}
	var chosen release
	var newest *semver.Version
	for _, r := range releases {
		if v, err := semver.NewVersion(r.Version); err == nil && wanted.Check(v) && (newest == nil || v.GreaterThan(newest)) {
			chosen = r
			newest = v
		}
	}
	if newest == nil {
		return release{}, transfer.Failf(
			transfer.ErrNotFound,
			"the index lists no version that matches %q: check the version, and name a pre-release in full",
			version,
		)
	}
	return chosen, nil
}
