package schemacache

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

func crd(schema string) []byte {
	return fmt.Appendf(nil, `{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"c"},`+
		`"spec":{"group":"g","versions":[{"description":%q,"schema":%s}]}}`, strings.Repeat("<d>", smallest), schema)
}

func TestOneClustersEditsReachNoOther(t *testing.T) {
	for _, cluster := range []string{"a", "b"} {
		cached, cachedErr := Decode(crd("{}"))
		plain, plainErr := manifest.Decode(crd("{}"))
		if cachedErr != nil || plainErr != nil {
			t.Fatal(cachedErr, plainErr)
		}
		for _, fields := range []map[string]any{cached.Object, plain.Object} {
			fields["metadata"].(map[string]any)[cluster] = "edited"
			fields["spec"].(map[string]any)[cluster] = "edited"
		}
		got, err := Encode(cached)
		want, _ := json.Marshal(plain.Object)
		if err != nil || string(got) != string(want) {
			t.Errorf("for cluster %s the error is %v, and the CRD starts %.200s, want %.200s", cluster, err, got, want)
		}
	}
}

func TestSchemasThatNestTooDeeplyAreRefused(t *testing.T) {
	object, err := Decode(crd("{}"))
	if err != nil {
		t.Fatal(err)
	}
	var deep any
	for range manifest.MaxDepth {
		deep = []any{deep}
	}
	object.Object["spec"].(map[string]any)["versions"] = deep
	if _, err := Encode(object); err == nil || !strings.Contains(err.Error(), "levels deep") {
		t.Errorf("the error is %v, want one about the depth", err)
	}
}
