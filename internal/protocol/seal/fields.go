package seal

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/espalier-fleet/espalier/internal/protocol/jsontree"
)

// Path leads to a field of an object, by keys and by positions in lists.
type Path []string

// field is one that travels in an envelope.
type field struct {
	Path  Path `json:"path"`
	Value any  `json:"value"`
}

// fieldsContent is what the envelope at the top of an object holds.
type fieldsContent struct {
	Fields []field  `json:"fields"`
	Hide   []string `json:"hide,omitempty"`
}

// HasSealedFields reports whether a manifest has an envelope with fields.
func HasSealedFields(object *unstructured.Unstructured) bool {
	_, sealed := object.Object[dataKey]
	return sealed
}

// fieldsBinding leaves the namespace out, because the agent settles that before it opens the envelope.
func fieldsBinding(cluster string, object *unstructured.Unstructured) []byte {
	return []byte(strings.Join([]string{"espalier sealed fields v1", cluster, object.GetKind(), object.GetName()}, "\x00"))
}

// Fields returns a copy of an object in which only the holder of the key can read the fields at paths.
// Of secrets, those that the fields hold are kept out of the work's status.
func Fields(object *unstructured.Unstructured, paths []Path, cluster string, to PublicKey, secrets []string) (*unstructured.Unstructured, error) {
	sealed := object.DeepCopy()
	var c fieldsContent
	for _, path := range paths {
		value := At(object.Object, path)
		c.Fields = append(c.Fields, field{path, value})
		for _, text := range textsIn(value) {
			held := slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool { return !strings.Contains(text, secret) })
			c.Hide = append(c.Hide, held...)
		}
		if err := Put(sealed.Object, path, standIn(path, value)); err != nil {
			return nil, err
		}
	}
	slices.Sort(c.Hide)
	c.Hide = slices.Compact(c.Hide)
	envelope, err := wrap(c, to, fieldsBinding(cluster, object))
	sealed.Object[dataKey] = envelope
	return sealed, err
}

// standIn keeps a list that has items from looking empty. In metadata, which the hub's API server checks, nothing can stand in.
func standIn(path Path, value any) any {
	if list, isList := value.([]any); isList && len(list) > 0 && path[0] != "metadata" {
		return []any{Hidden}
	}
	return nil
}

// OpenFields puts an object's sealed fields back in place, and returns the texts to keep out of its status.
func OpenFields(object *unstructured.Unstructured, cluster string, keys []PrivateKey) (hide []string, err error) {
	envelope, _ := object.Object[dataKey].(string)
	var c fieldsContent
	if err := unwrap(envelope, cluster, keys, fieldsBinding(cluster, object), &c); err != nil {
		return nil, err
	}
	delete(object.Object, dataKey)
	for _, f := range c.Fields {
		if err := Put(object.Object, f.Path, f.Value); err != nil {
			return nil, err
		}
		c.Hide = append(c.Hide, textsIn(f.Value)...)
	}
	return c.Hide, nil
}

func textsIn(value any) (texts []string) {
	jsontree.MapLeaves(value, func(leaf any) any {
		if text, isText := leaf.(string); isText {
			texts = append(texts, text)
		}
		return nil
	})
	return texts
}

// At returns the value at a path, or nil.
func At(value any, path Path) any {
	for _, step := range path {
		switch container := value.(type) {
		case map[string]any:
			value = container[step]
		case []any:
			position, err := strconv.Atoi(step)
			if err != nil || position < 0 || position >= len(container) {
				return nil
			}
			value = container[position]
		default:
			return nil
		}
	}
	return value
}

var errNoPlace = errors.New("its sealed fields do not fit the rest of it: only the hub may write them")

// Put sets the value at a path, whose map or list must exist. Nil removes a key, and leaves Hidden in a list.
func Put(fields map[string]any, path Path, value any) error {
	if len(path) == 0 {
		return errNoPlace
	}
	last := path[len(path)-1]
	switch container := At(fields, path[:len(path)-1]).(type) {
	case map[string]any:
		container[last] = value
		if value == nil {
			delete(container, last)
		}
		return nil
	case []any:
		position, err := strconv.Atoi(last)
		if err != nil || position < 0 || position >= len(container) {
			return errNoPlace
		}
		container[position] = value
		if value == nil {
			container[position] = Hidden
		}
		return nil
	case nil:
		// An API server drops labels and annotations that are empty.
		if len(path) == 3 && path[0] == "metadata" {
			return unstructured.SetNestedField(fields, value, path...)
		}
	}
	return errNoPlace
}
