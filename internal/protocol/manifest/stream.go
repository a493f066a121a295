package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// Text returns a file's text without a byte order mark, and with each line ending in one line feed.
func Text(file []byte) ([]byte, error) {
	text, err := io.ReadAll(transform.NewReader(bytes.NewReader(file), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	// Kubernetes' reader would lose a last line that fills its buffer, and all documents after a lone CR.
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
	return []byte(strings.TrimSuffix(lines, "\n") + "\n"), nil
}

// EachDocument passes on, as JSON, the documents of a YAML or JSON file that are not empty.
func EachDocument(file []byte, visit func(document []byte) error) error {
	text, err := Text(file)
	if err != nil {
		return err
	}
	if err := checkWhole(text); err != nil {
		return err
	}
	const lookAhead = 4096
	decoder := utilyaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), lookAhead)
	for number := 1; ; number++ {
		var document json.RawMessage
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && len(document) > 0 && string(document) != "null" {
			err = visit(document)
		}
		if err != nil {
			return fmt.Errorf("document %d: %w", number, err)
		}
	}
}

// DecodeAll reads the objects in a YAML or JSON file, also those in a list.
func DecodeAll(file []byte) (objects []*unstructured.Unstructured, err error) {
	err = EachDocument(file, func(document []byte) error {
		found, err := flatten(document)
		objects = append(objects, found...)
		return err
	})
	if err != nil {
		return nil, err
	}
	return objects, nil
}

// flatten returns the object in a document, or the objects in a list. As for kubectl, those of a ConfigMapList need no kind.
func flatten(document []byte) ([]*unstructured.Unstructured, error) {
	var head struct {
		Kind  string            `json:"kind"`
		Items []json.RawMessage `json:"items"`
	}
	if json.Unmarshal(document, &head) != nil || !strings.HasSuffix(head.Kind, "List") || head.Items == nil {
		object, err := Decode(document)
		if err != nil {
			return nil, err
		}
		return []*unstructured.Unstructured{object}, checkTexts(object)
	}
	var list unstructured.UnstructuredList
	if err := list.UnmarshalJSON(document); err != nil {
		return nil, fmt.Errorf("its items are not objects: %w", err)
	}
	var objects []*unstructured.Unstructured
	for i := range list.Items {
		if TooDeep(list.Items[i].Object) {
			return nil, fmt.Errorf("item %d nests more than %d levels deep", i+1, MaxDepth)
		}
		item, _ := json.Marshal(list.Items[i].Object) // Decoded JSON always encodes.
		found, err := flatten(item)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// checkTexts refuses what YAML has read as a number or a boolean where an API server takes only text.
func checkTexts(object *unstructured.Unstructured) error {
	paths := [][]string{
		{"metadata", "labels"},
		{"metadata", "annotations"},
		{"spec", "template", "metadata", "labels"},
		{"spec", "template", "metadata", "annotations"},
	}
	if object.GetAPIVersion() == "v1" {
		paths = append(paths, []string{"data"}, []string{"stringData"})
	}
	for _, path := range paths {
		field, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
		entries, _ := field.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if _, isText := entries[key].(string); !isText && entries[key] != nil {
				return fmt.Errorf("%s: %s.%s must be text: put its value in quotes", IDOf(object), strings.Join(path, "."), key)
			}
		}
	}
	return nil
}
