package sandbox

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

func FuzzOutput(f *testing.F) {
	f.Add(configMap("a") + "  labels: {a: null}\n---\n# nothing")
	f.Add("{kind: PodList, apiVersion: v1, metadata: {annotations: {helm.sh/hook: test}}, items: [{metadata: {generateName: a}}, null]}")
	f.Add("{kind: List, items: [{metadata: 1}, &a [], *a]}")
	f.Fuzz(func(t *testing.T, text string) {
		objects, fault := (&output{progress: func(string) {}}).read("file", text)
		if fault != nil && fault.Where != "file" {
			t.Errorf("the fault is placed at %q", fault.Where)
		}
		for _, o := range objects {
			decoded, err := manifest.Decode(o.raw)
			if err != nil {
				t.Fatalf("%s: %v", o.raw, err)
			}
			for _, field := range []string{"labels", "annotations"} {
				if _, _, err := unstructured.NestedStringMap(decoded.Object, "metadata", field); err != nil {
					t.Errorf("%s: %v", o.raw, err)
				}
			}
		}
	})
}

func FuzzArchive(f *testing.F) {
	f.Add(requestFor(f, files{"charts/db.tgz": subchart(f, "db", nil)}).Archive)
	f.Add([]byte("\x1f\x8b"))
	f.Fuzz(func(t *testing.T, archive []byte) {
		if metadata, fault := inspect(archive); (fault == nil) == (metadata.Name == "") {
			t.Errorf("got %v with the fault %v", metadata, fault)
		}
	})
}

// Whatever was stored, a chart still gets its value.
func FuzzGenerated(f *testing.F) {
	f.Add(`{"value":"x","retired":3}`)
	f.Add(`{"value":{"Cert":"-----BEGIN"}}`)
	f.Add(`{"value":null`)
	f.Fuzz(func(t *testing.T, stored string) {
		key := hashOf(hashOf("file", "uuidv4"), 1)
		record := newRecorder(Generated{key: json.RawMessage(stored)}, "", time.Now())
		got := record.functions(func() string { return "file" })["uuidv4"].(func() string)()
		generated, fault := record.result()
		var kept struct{ Value string }
		if fault != nil || json.Unmarshal(generated[key], &kept) != nil || kept.Value != got {
			t.Errorf("gave %q and kept %s (%v)", got, generated[key], fault)
		}
		if !strings.Contains(stored, `"`) && len(got) != 36 {
			t.Errorf("gave %q, want a new UUID", got)
		}
	})
}
