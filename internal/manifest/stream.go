package manifest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// EachDocument passes on, as JSON, the documents of a YAML file that are not empty.
func EachDocument(file []byte, visit func(document []byte) error) error {
	documents := utilyaml.NewYAMLReader(bufio.NewReader(transform.NewReader(bytes.NewReader(file), unicode.BOMOverride(transform.Nop))))
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			document, err = yaml.YAMLToJSON(document)
		}
		if err == nil && string(document) != "null" {
			err = visit(document)
		}
		if err != nil {
			return fmt.Errorf("document %d: %w", number, err)
		}
	}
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
