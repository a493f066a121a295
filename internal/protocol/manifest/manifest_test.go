package manifest

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	workv1 "open-cluster-management.io/api/work/v1"
)

const clean = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  text: |\n    one\n    two\n---\napiVersion: v1\nkind: Secret\nmetadata: {name: b}\n"

const (
	firstJSON  = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"text": "one\ntwo\n"}}`
	secondJSON = `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "b"}}`
)

func TestJSONIsReadWholeOrRefused(t *testing.T) {
	got, err := DecodeAll([]byte(strings.Replace(secondJSON, `"b"`, `"\ud83c\udf33\/"`, 1)))
	if err != nil || got[0].GetName() != "🌳/" {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := DecodeAll([]byte(firstJSON + "\n" + secondJSON[:20])); err == nil || !strings.Contains(err.Error(), "more than one object") {
		t.Errorf("of a file that is cut short, got %v, %v", got, err)
	}
}

func TestAMissingSeparatorLosesNoObject(t *testing.T) {
	if got, err := DecodeAll([]byte(strings.Replace(clean, "---\n", "", 1))); err == nil || !strings.Contains(err.Error(), "---") {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestFilesAsPeopleSaveThemReadLikeCleanOnes(t *testing.T) {
	want, err := DecodeAll([]byte(clean))
	if err != nil || len(want) != 2 {
		t.Fatalf("got %d objects, %v", len(want), err)
	}
	for name, file := range map[string]string{
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":             "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"a BOM":              "\ufeff---\n" + clean,
		"files joined":       strings.Replace(clean, "---\n", "---\n\ufeff", 1),
		"a List":             `{apiVersion: v1, kind: List, items: [` + firstJSON + `, ` + secondJSON + `]}`,
		"a JSON List":        "\ufeff{\r\n\t\"kind\": \"List\",\r\n\t\"items\": [" + firstJSON + ",\r\n" + secondJSON + "]}",
		"a typed list":       `{apiVersion: v1, kind: ConfigMapList, items: [{metadata: {name: a}, data: {text: "one\ntwo\n"}}]}` + "\n---\n" + secondJSON,
		"lists in a list":    `{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: List, items: [` + firstJSON + `]}, ` + secondJSON + `]}`,
		"JSON and then YAML": firstJSON + "\n---\n{apiVersion: v1, kind: Secret, metadata: {name: b}}",
		"JSON in a row":      firstJSON + "\n" + secondJSON,
		"empty documents":    "---\n---\n# nothing\n---\n" + clean + "---\n\n",
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := DecodeAll([]byte(file)); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
}

func TestALastLineOfAnyLengthIsRead(t *testing.T) {
	const head, tail = `{apiVersion: v1, kind: ConfigMap, metadata: {name: z}, data: {a: "`, `"}}`
	for _, length := range []int{4095, 4096, 4097, 8192, 65536} {
		t.Run(fmt.Sprintf("%d bytes", length), func(t *testing.T) {
			got, err := DecodeAll([]byte(clean + "---\n" + head + strings.Repeat("x", length-len(head+tail)) + tail))
			if err != nil || len(got) != 3 {
				t.Errorf("with %d bytes: got %d objects, %v", length, len(got), err)
			}
		})
	}
}

func TestAFileIsRefusedRatherThanReadInPart(t *testing.T) {
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a"
	for _, tc := range []struct{ name, file, want string }{
		{"a comment between JSON objects", firstJSON + "\n# next\n" + secondJSON + "\n" + secondJSON, "---"},
		{"a comment before them", "# both\n" + firstJSON + "\n" + secondJSON, "---"},
		{"JSON in a row after a separator", clean + "---\n" + firstJSON + secondJSON, "---"},
		{"text after the end of a document", head + "}\n...\n" + clean, "---"},
		{"a number for a label", head + ", labels: {version: 1.0}}", "ConfigMap a: metadata.labels.version must be text"},
		{"an anchor that is used too often", head + "}\nx: &x " + strings.Repeat("x", 200_000) + "\ny: [" + strings.Repeat("*x, ", 1000) + "]", "limit of 16 MiB"},
		{"an anchor that contains itself", head + "}\nx: &x [*x]", "limit of 16 MiB"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got, err := DecodeAll([]byte(tc.file)); err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %d objects and %v, want %q", len(got), err, tc.want)
			}
		})
	}
}

func TestDecodeRefuses(t *testing.T) {
	const head = `{"apiVersion":"v1","kind":"A",`
	for raw, want := range map[string]string{
		`[]`:                        "not a JSON object",
		`{"metadata":{"name":"a"}}`: "needs an apiVersion",
		head + `"metadata":{}}`:     "needs a metadata.name",
		head + `"metadata":{"name":"a","generateName":"a"}}`:                                                            "generateName",
		head + `"metadata":{"name":"a"},"x":` + strings.Repeat("[", MaxDepth+2) + strings.Repeat("]", MaxDepth+2) + "}": "levels deep",
	} {
		t.Run(raw, func(t *testing.T) {
			if _, err := Decode([]byte(raw)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.60s: got %v, want %q", raw, err, want)
			}
		})
	}
}

func TestConfigForTakesEachSettingFromTheFirstEntryThatHasIt(t *testing.T) {
	id := func(resource, name string) workv1.ResourceIdentifier {
		return workv1.ResourceIdentifier{Resource: resource, Namespace: "n", Name: name}
	}
	strategy := func(kind workv1.UpdateStrategyType) *workv1.UpdateStrategy { return &workv1.UpdateStrategy{Type: kind} }
	rules := []workv1.FeedbackRule{{Type: workv1.WellKnownStatusType}}
	got := ConfigFor(id("pods", "web-1"), []workv1.ManifestConfigOption{
		{ResourceIdentifier: id("*", "*"), UpdateStrategy: strategy("no wildcard in the resource")},
		{ResourceIdentifier: id("pods", "db-*"), UpdateStrategy: strategy("another name")},
		{ResourceIdentifier: id("pods", "web-*"), UpdateStrategy: strategy("first")},
		{ResourceIdentifier: id("pods", "web-1"), UpdateStrategy: strategy("second"), FeedbackRules: rules},
	})
	if want := (workv1.ManifestConfigOption{UpdateStrategy: strategy("first"), FeedbackRules: rules}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func FuzzDecodeAll(f *testing.F) {
	f.Add(clean)
	f.Add(firstJSON + secondJSON)
	f.Fuzz(func(t *testing.T, file string) {
		objects, _ := DecodeAll([]byte(file))
		for _, object := range objects {
			if id := IDOf(object); id.Kind == "" || id.Name == "" {
				t.Errorf("accepted %+v", id)
			}
		}
	})
}
