package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

const hookAnnotation = "helm.sh/hook"

// hookEvents are those that Helm knows. It drops an object that names another,
// such as Helm 2's crd-install.
var hookEvents = []string{
	"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback",
	"pre-delete", "post-delete", "test", "test-success",
}

// parseDocument returns the objects in one YAML document: none if it is empty,
// and several if it is a list.
func parseDocument(text string, names hookNames) ([]object, error) {
	raw, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("it is not valid YAML (%w): see it with helm template --debug", err)
	}
	var content any
	if err := utiljson.Unmarshal(raw, &content); err != nil {
		return nil, err
	}
	return objectsIn(content, names)
}

func objectsIn(content any, names hookNames) ([]object, error) {
	fields, isMap := content.(map[string]any)
	switch {
	case content == nil || isMap && len(fields) == 0:
		return nil, nil
	case !isMap:
		return nil, errors.New("it is not an object: look for stray text in the template")
	}
	u := &unstructured.Unstructured{Object: fields}
	if err := errors.Join(checkStrings(u, "labels"), checkStrings(u, "annotations")); err != nil {
		return nil, err
	}
	if _, hasItems := fields["items"]; u.GetKind() == "List" || hasItems && strings.HasSuffix(u.GetKind(), "List") {
		return flatten(u, names)
	}
	events, isHook := u.GetAnnotations()[hookAnnotation]
	if isHook && slices.ContainsFunc(strings.Split(events, ","), isUnknownEvent) {
		return nil, nil
	}
	if prefix := u.GetGenerateName(); isHook && prefix != "" && u.GetName() == "" {
		u.SetName(names.next(prefix))
	}
	if u.GetName() != "" {
		u.SetGenerateName("") // A server ignores it beside a name.
	}
	raw, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	if _, err := manifest.Decode(raw); err != nil {
		return nil, err
	}
	return []object{{id: manifest.IDOf(u), raw: raw, apis: definedBy(u)}}, nil
}

func isUnknownEvent(event string) bool {
	return !slices.Contains(hookEvents, strings.ToLower(strings.TrimSpace(event)))
}

func flatten(list *unstructured.Unstructured, names hookNames) ([]object, error) {
	items, isList := list.Object["items"].([]any)
	if !isList && list.Object["items"] != nil {
		return nil, errors.New("its items must be a list")
	}
	var objects []object
	for i, item := range items {
		if fields, isMap := item.(map[string]any); isMap && len(fields) > 0 {
			inherit(&unstructured.Unstructured{Object: fields}, list)
		}
		found, err := objectsIn(item, names)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// inherit gives an item what its list says of it: its kind, and that it is a hook.
func inherit(item, list *unstructured.Unstructured) {
	if item.GetKind() == "" && item.GetAPIVersion() == "" {
		item.SetKind(strings.TrimSuffix(list.GetKind(), "List"))
		item.SetAPIVersion(list.GetAPIVersion())
	}
	// An item whose annotations are not a map is refused later.
	for key, value := range list.GetAnnotations() {
		if strings.HasPrefix(key, hookAnnotation) && checkStrings(item, "annotations") == nil {
			_ = unstructured.SetNestedField(item.Object, value, "metadata", "annotations", key)
		}
	}
}

// checkStrings refuses labels or annotations that are not strings: accessors
// would silently drop them all. It settles nulls as a server does.
func checkStrings(u *unstructured.Unstructured, field string) error {
	metadata, _ := u.Object["metadata"].(map[string]any)
	if metadata[field] == nil {
		delete(metadata, field)
		return nil
	}
	entries, isMap := metadata[field].(map[string]any)
	if !isMap {
		return fmt.Errorf("metadata.%s must be keys with values", field)
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		switch entries[key].(type) {
		case string:
		case nil:
			entries[key] = ""
		default:
			return fmt.Errorf("%q in metadata.%s is not a string: quote it", key, field)
		}
	}
	return nil
}

// hookNames names the hooks in a file that leave that to the server, the same
// way at every render.
type hookNames struct {
	file   string
	counts map[string]int
}

func (n hookNames) next(prefix string) string {
	// Like a server's, so that a Job's name still fits in a label.
	const maxPrefix, suffix = 58, 5
	n.counts[prefix]++
	return prefix[:min(len(prefix), maxPrefix)] + hashOf(n.file, prefix, n.counts[prefix])[:suffix]
}
