package repository

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/transfer"
)

const sampleIndex = `apiVersion: v1
# A comment.
entries:
  another:
  - version: 9.0.0
    app:
    - version: 8.0.0
  app:
  - description: |
      - not an item

      app:
    urls:
    - app-2.tgz
    version: "2.0"
# Another.
  -
    digest: abc
    urls: [app-1.tgz]
    version: 1.0.0
  "zebra":
    - version: 7.0.0
generated: "2020-01-01T00:00:00Z"
`

func TestReleasesOf(t *testing.T) {
	asJSON, err := yaml.YAMLToJSON([]byte(sampleIndex))
	if err != nil {
		t.Fatal(err)
	}
	large := "---\n" + sampleIndex + strings.Repeat("# padding\n", maxParsedBytes/10)
	for form, index := range map[string]string{
		"YAML": sampleIndex, "JSON": string(asJSON), "large YAML": large, "large YAML from Windows": "\ufeff" + strings.ReplaceAll(large, "\n", "\r\n"),
	} {
		t.Run(form, func(t *testing.T) {
			for name, want := range map[string][]release{
				"app":   {{Version: "2.0", URLs: []string{"app-2.tgz"}}, {Version: "1.0.0", URLs: []string{"app-1.tgz"}, Digest: "abc"}},
				"zebra": {{Version: "7.0.0"}},
				"none":  nil,
			} {
				got, err := releasesOf([]byte(index), name)
				if diff := cmp.Diff(want, got); diff != "" || errors.Is(err, transfer.ErrNotFound) != (want == nil) {
					t.Errorf("%s in %s: %v (-want +got):\n%s", name, form, err, diff)
				}
			}
		})
	}
}

func TestChoose(t *testing.T) {
	for _, tc := range []struct {
		name, version, want string
		kind                error
	}{
		{"no version is the newest stable one", "", "v2.1.0", nil},
		{"a range takes its newest", "^1.2", "1.10.0+b", nil},
		{"an exact version tells builds apart", "1.10.0+a", "1.10.0+a", nil},
		{"the v is optional", "2.1.0", "v2.1.0", nil},
		{"a pre-release must be asked for", "3.0.0-rc.1", "3.0.0-rc.1", nil},
		{"a version with no address is not there", "4.0.0", "", transfer.ErrNotFound},
		{"nonsense is refused", "newest", "", transfer.ErrInvalid},
	} {
		t.Run(tc.name, func(t *testing.T) {
			releases := []release{{Version: "4.0.0"}}
			for _, version := range []string{"1.2.0", "1.10.0+b", "1.10.0+a", "v2.1.0", "3.0.0-rc.1", "odd"} {
				releases = append(releases, release{Version: version, URLs: []string{"a.tgz"}})
			}
			if got, err := choose(releases, tc.version); got.Version != tc.want || !errors.Is(err, tc.kind) {
				t.Errorf("got %q (%v), want %q (%v)", got.Version, err, tc.want, tc.kind)
			}
		})
	}
}

func FuzzIndex(f *testing.F) {
	f.Add(sampleIndex, "app", "^1")
	f.Add(`{"entries":{"a":[{"version":"1.0.0","urls":["a"]},null]}}`, "a", "")
	f.Fuzz(func(t *testing.T, index, name, version string) {
		for _, read := range []func([]byte, string) ([]release, bool){readIndex, scanIndex} {
			releases, _ := read([]byte(index), name)
			if chosen, err := choose(releases, version); err == nil && len(chosen.URLs) == 0 {
				t.Errorf("chose %v, which cannot be fetched", chosen)
			}
		}
	})
}
