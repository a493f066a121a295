//go:build charts && linux

package charts

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

// The renderer gives helm's objects, hooks too, in helm's order, and gives
// exactly the same when it renders again.
func TestRenderMatchesHelm(t *testing.T) {
	const kubeVersion = "v1.34.3"
	worker := sandbox.New()
	defer worker.Close()
	forEachChart(t, func(t *testing.T, c chart) {
		request := sandbox.Request{Archive: c.archive, Release: c.Name, Namespace: c.Name, KubeVersion: kubeVersion}
		if c.valuesFile != "" {
			values, err := os.ReadFile(c.valuesFile)
			Must(t, err)
			request.Values, err = yaml.YAMLToJSON(values)
			Must(t, err)
		}
		start := time.Now()
		result, err := worker.Render(t.Context(), request)
		Must(t, err)
		took := time.Since(start)

		var rendered []*unstructured.Unstructured
		for _, raw := range nonempty.Slice(t, slices.Concat(result.CRDs, result.Manifests)) {
			object, err := manifest.Decode(raw)
			Must(t, err)
			rendered = append(rendered, object)
		}
		// helm prints hooks last.
		got := slices.Concat(splitHooks(rendered))
		want := slices.Concat(splitHooks(c.expected(t, kubeVersion)))
		if diff := cmp.Diff(namesOf(want), namesOf(got)); diff != "" {
			t.Fatalf("objects (-helm +rendered):\n%s", diff)
		}
		var all comparison
		for i := range want {
			all.compare(manifest.IDOf(want[i]).String(), want[i].Object, got[i].Object)
		}
		for _, difference := range all.differences {
			t.Error(difference)
		}

		request.Generated = result.Generated
		again, err := worker.Render(t.Context(), request)
		Must(t, err)
		if !cmp.Equal(result, again) {
			t.Error("a second render differs from the first")
		}
		t.Logf("%s %s: %d objects, %d fields compared, %d generated, rendered in %s; unsupported: %q",
			c.Name, c.Version, len(want), all.fields, all.generated, took.Round(time.Millisecond), result.Unsupported)
	})
}

func namesOf(objects []*unstructured.Unstructured) []string {
	var names []string
	for _, object := range objects {
		names = append(names, manifest.IDOf(object).String())
	}
	return names
}
