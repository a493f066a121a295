package seal

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func withSecrets(name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.com/v1", "kind": "Widget",
		"metadata": map[string]any{"name": name, "labels": map[string]any{"pin": "hunter2"}},
		"spec":     map[string]any{"args": []any{"-v", "-p=hunter2"}, "pin": int64(123456789012), "open": "text"},
	}}
}

func TestSealedFieldsOpenOnlyWhereTheyBelong(t *testing.T) {
	keys := []PrivateKey{key(t, 'a')}
	paths := []Path{{"metadata", "labels", "pin"}, {"spec", "args", "1"}, {"spec", "pin"}}
	sealed, err := Fields(withSecrets("w"), paths, "c", keys[0].Public(), []string{"hunter2"})
	text, _ := json.Marshal(sealed)
	if err != nil || strings.Contains(string(text), "hunter2") || strings.Contains(string(text), "123456789012") ||
		!strings.Contains(string(text), `"open":"text"`) {
		t.Fatalf("got %s, %v", text, err)
	}
	renamed := sealed.DeepCopy()
	renamed.SetName("thief")
	if _, err := OpenFields(renamed, "c", keys); err == nil {
		t.Error("it opens under another name")
	}
	if _, err := OpenFields(sealed.DeepCopy(), "another", keys); err == nil {
		t.Error("it opens on another cluster")
	}
	if _, err := OpenFields(sealed, "c", keys); err != nil || !reflect.DeepEqual(sealed, withSecrets("w")) {
		t.Errorf("got %v, %v", sealed, err)
	}
}

// Whoever knows the public key can make an envelope, so its paths are input like any other.
func FuzzPut(f *testing.F) {
	f.Add("spec/args/1")
	f.Add("metadata/annotations/a")
	f.Fuzz(func(t *testing.T, steps string) {
		fields := withSecrets("w").Object
		path := Path(strings.Split(steps, "/"))
		if err := Put(fields, path, "new"); err == nil && At(fields, path) != "new" {
			t.Errorf("got %v", fields)
		}
	})
}
