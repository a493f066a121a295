package credential

import (
	"bytes"
	"encoding/base64"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// FuzzKeep puts a password into any text, and has a cluster hold any other text.
func FuzzKeep(f *testing.F) {
	f.Add("db://app:", "@server", []byte("db://app:theirs@server"))
	f.Add("", "", []byte("theirs\n"))
	f.Add("a: 1\npassword: ", "\n", []byte("password: one\npassword: two\n"))
	f.Fuzz(func(t *testing.T, before, after string, live []byte) {
		const password = "Generated0123456"
		name := types.NamespacedName{Namespace: "shop", Name: "login"}
		rendered := []byte(before + password + after)
		object := manifest.New("v1", "Secret", name.Namespace, name.Name, nil)
		object.Object["data"] = map[string]any{"key": base64.StdEncoding.EncodeToString(rendered)}
		values, err := Trace(
			[]*unstructured.Unstructured{object},
			Made{Passwords: []string{password}},
			func([]string) ([]*unstructured.Unstructured, error) { return nil, nil },
		)
		if err != nil {
			t.Fatal(err)
		}
		secret := Secret{Name: name, Data: DataOf(object), Values: values}
		kept, err := secret.Keep(Cluster{Secrets: map[types.NamespacedName]map[string][]byte{name: {"key": live}}})
		if err != nil {
			t.Fatal(err)
		}
		// The choice must hold when the Secret has been deleted.
		again, err := secret.Keep(Cluster{Earlier: kept.Choices})
		if err != nil || !bytes.Equal(again.Data["key"], kept.Data["key"]) {
			t.Errorf("first it keeps %q, and then %q: %v", kept.Data["key"], again.Data["key"], err)
		}
	})
}
