package manifest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// MaxExpandedBytes bounds a file once its aliases are filled in.
const MaxExpandedBytes = 16 << 20

// maxMarks bounds the number of values before any is parsed, for each takes some hundred bytes of memory.
const maxMarks = 400_000

// countMarks counts the punctuation of which each value needs some.
func countMarks(text []byte) (count int) {
	for _, mark := range []string{"\n", ",", "[", "{", ": ", "- ", "? "} {
		count += bytes.Count(text, []byte(mark))
	}
	return count
}

// checkWhole refuses a file of which Kubernetes' decoder would silently read only a part, or that would outgrow memory in it.
func checkWhole(text []byte) error {
	if countMarks(text) > maxMarks {
		return fmt.Errorf("it has more than the limit of %d lines, commas, colons, dashes and brackets: split it", maxMarks)
	}
	if isJSONSequence(text) {
		return nil
	}
	documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	size := expansion{sizes: map[*yaml.Node]int{}}
	total := 0
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		var root *yaml.Node
		if err == nil {
			root, err = parseSingle(document)
		}
		if err != nil {
			return fmt.Errorf("document %d: %w", number, err)
		}
		total += size.of(root)
		if total > MaxExpandedBytes {
			return fmt.Errorf("with its aliases filled in, it has more than the limit of %d MiB: use its anchors less often", MaxExpandedBytes>>20)
		}
	}
}

// isJSONSequence is true of JSON objects in a row, as jq prints them. The decoder reads each of those.
func isJSONSequence(text []byte) bool {
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil || value[0] != '{' {
			return errors.Is(err, io.EOF)
		}
	}
}

var errUnseparated = errors.New("it holds more than one object, of which only one would be read: put a line with --- between them")

func parseSingle(document []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(document))
	root := &yaml.Node{}
	if err := decoder.Decode(root); errors.Is(err, io.EOF) {
		return root, nil
	} else if err != nil {
		return nil, err
	}
	if err := decoder.Decode(&yaml.Node{}); !errors.Is(err, io.EOF) {
		return nil, errUnseparated
	}
	apiVersions := 0
	for _, top := range root.Content {
		for i := 0; top.Kind == yaml.MappingNode && i < len(top.Content); i += 2 {
			if top.Content[i].Value == "apiVersion" {
				apiVersions++
			}
		}
	}
	if apiVersions > 1 {
		return nil, errUnseparated
	}
	return root, nil
}

// expansion measures each node once, however many aliases lead to it.
type expansion struct {
	sizes map[*yaml.Node]int
}

func (e expansion) of(node *yaml.Node) int {
	if node.Alias != nil {
		node = node.Alias
	}
	if size, known := e.sizes[node]; known {
		return size
	}
	if node.Anchor != "" {
		e.sizes[node] = MaxExpandedBytes + 1 // That is the size of an anchor that contains itself.
	}
	// Even an empty value takes room once it is decoded.
	const overhead = 4
	size := len(node.Value) + overhead
	for _, child := range node.Content {
		size = min(size+e.of(child), MaxExpandedBytes+1)
	}
	if node.Anchor != "" {
		e.sizes[node] = size
	}
	return size
}
