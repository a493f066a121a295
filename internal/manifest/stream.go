package manifest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// EachDocument passes on, as JSON, the documents of a YAML or JSON file that are not empty.
func EachDocument(file []byte, visit func(document []byte) error) error {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(file))
	if err != nil {
		return err
	}
	// YAML takes a lone CR for a line's end, but the reader would miss the separators and so all later documents.
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	documents := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(text)))
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = eachValue(document, visit)
		}
		if err != nil {
			return fmt.Errorf("document %d: %w", number, err)
		}
	}
}

var objectStart = regexp.MustCompile(`(?m)^apiVersion: `)

// eachValue also takes JSON values in a row, as jq prints them, of which YAML would read only the first.
func eachValue(document []byte, visit func(document []byte) error) error {
	document = bytes.TrimPrefix(document, []byte("\ufeff")) // Files that were joined each bring their own.
	if len(objectStart.FindAll(document, 2)) > 1 {
		return errors.New("it has two apiVersions, of which YAML would keep the last: put a line with --- between the objects")
	}
	values, err := splitJSON(document)
	if len(values) == 0 {
		values = []json.RawMessage{document}
	} else if err != nil {
		return err
	}
	for _, value := range values {
		// JSON goes this way too, so that a number means the same in both. Only some of its escapes are not YAML's.
		converted, err := yaml.YAMLToJSON(value)
		if err != nil && json.Valid(value) {
			converted, err = value, nil
		}
		if err == nil && string(converted) != "null" {
			err = visit(converted)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// splitJSON returns the JSON objects that a document starts with, and an error if a further one is broken.
func splitJSON(document []byte) (objects []json.RawMessage, err error) {
	for rest := bytes.TrimSpace(document); bytes.HasPrefix(rest, []byte("{")); {
		var object json.RawMessage
		if err := json.NewDecoder(bytes.NewReader(rest)).Decode(&object); err != nil {
			return objects, fmt.Errorf("JSON object %d: %w", len(objects)+1, err)
		}
		objects, rest = append(objects, object), bytes.TrimSpace(rest[len(object):])
	}
	return objects, nil
}

// DecodeAll reads the objects in a YAML or JSON file, also those in a List.
func DecodeAll(file []byte) (objects []*unstructured.Unstructured, err error) {
	if err := EachDocument(file, func(document []byte) error {
		var list struct {
			Kind  string
			Items []json.RawMessage
		}
		if json.Unmarshal(document, &list) != nil || !strings.HasSuffix(list.Kind, "List") || list.Items == nil {
			list.Items = []json.RawMessage{document}
		}
		for _, item := range list.Items {
			object, err := Decode(item)
			if err != nil {
				return err
			}
			objects = append(objects, object)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	return objects, nil
}
