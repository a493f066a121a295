package values

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// Tree is decoded values, whose shape only their chart knows.
type Tree = map[string]any

// Parse reads a values file. Its documents are merged in order.
func Parse(file []byte) (Tree, error) {
	merged := Tree{}
	err := manifest.EachDocument(file, func(document []byte) error {
		var tree Tree
		if utiljson.Unmarshal(document, &tree) != nil {
			return errNoMap
		}
		if manifest.TooDeep(tree) {
			return errTooDeep
		}
		merged = Merge(merged, tree)
		return nil
	})
	return merged, err
}

type shapeError string

func (e shapeError) Error() string { return string(e) }

var (
	errNoMap   = shapeError("it is not a map of values")
	errTooDeep = shapeError(fmt.Sprintf("it nests more than %d levels deep", manifest.MaxDepth))
	lineNumber = regexp.MustCompile(`yaml: (line \d+):`)
)

// Decode returns the layer's values. Its errors quote nothing from a Secret.
func (l Layer) Decode() (Tree, error) {
	if l.Path != "" {
		tree := Tree{}
		Put(tree, string(l.Data), strings.Split(l.Path, ".")...)
		return tree, nil
	}
	tree, err := Parse(l.Data)
	if err == nil || l.Secret == "" {
		return tree, err
	}
	cause := "it is not valid YAML"
	if shape, ok := errors.AsType[shapeError](err); ok {
		cause = string(shape)
	} else if line := lineNumber.FindStringSubmatch(err.Error()); line != nil {
		cause += " at " + line[1]
	}
	return nil, fmt.Errorf("cannot read the values in %s, for %s: correct it, or give a single value a targetPath", l.Secret, cause)
}

// Merge lays over on base as Helm does: maps key by key, while anything else replaces. The result shares parts with both.
func Merge(base, over Tree) Tree {
	return loader.MergeMaps(base, over)
}

// Put merges a value into tree at a path.
func Put(tree Tree, value any, path ...string) {
	for _, key := range slices.Backward(path[1:]) {
		value = Tree{key: value}
	}
	maps.Copy(tree, Merge(tree, Tree{path[0]: value}))
}
