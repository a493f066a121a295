package sandbox

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"k8s.io/apimachinery/pkg/util/sets"
)

// checkSchemas checks values against the schemas of a chart and its subcharts.
func checkSchemas(c *chart.Chart, values map[string]any, unsupported sets.Set[string]) *Error {
	if len(c.Schema) > 0 {
		file := c.ChartFullPath() + "/values.schema.json"
		schema, err := schemaOf(c.Schema)
		if err != nil {
			return &Error{Where: file, Detail: shorten(fmt.Sprintf("the schema is not valid (%v): correct the chart", err))}
		}
		if schema.outside {
			unsupported.Insert(file + " refers to a schema outside the file, which is not fetched: the values that it describes are not checked.")
		}
		if failure, failed := errors.AsType[*jsonschema.ValidationError](schema.Validate(values)); failed {
			// A subchart's values sit under its name in the parent's.
			prefix := strings.TrimPrefix(c.ChartPath(), c.Root().Name())
			broken := sets.List(sets.New(violations(failure, prefix)...))
			return &Error{Where: file, Detail: shorten("correct the values, which do not meet the schema: " + strings.Join(broken, "; "))}
		}
	}
	for _, subchart := range c.Dependencies() {
		if own, ok := values[subchart.Name()].(map[string]any); ok {
			if fault := checkSchemas(subchart, own, unsupported); fault != nil {
				return fault
			}
		}
	}
	return nil
}

func schemaOf(text []byte) (compiledSchema, error) {
	key := sha256.Sum256(text)
	schema, known := compiled.Get(key)
	if known {
		return schema, nil
	}
	var err error
	if schema.Schema, schema.outside, err = compileSchema(text); err != nil {
		return compiledSchema{}, err
	}
	const growth = 20 // A compiled schema has a large struct for each few bytes of its text.
	compiled.Put(key, schema, growth*len(text))
	return schema, nil
}

// compileSchema reads nothing but text. outside says that text refers to
// other schemas, which were taken to allow everything.
func compileSchema(text []byte) (schema *jsonschema.Schema, outside bool, err error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, false, err
	}
	base := &url.URL{Scheme: "file", Path: "/values.schema.json"}
	inside := sets.New[string]()
	walkSchema(document, base, func(_ map[string]any, base *url.URL) { inside.Insert(documentOf(base)) })
	// A loader could not do this: a reference may point into its document.
	walkSchema(document, base, func(node map[string]any, base *url.URL) {
		for _, keyword := range []string{"$ref", "$dynamicRef", "$schema"} {
			reference, isText := node[keyword].(string)
			target, err := base.Parse(reference)
			// The library has the standard's own schemas built in.
			if isText && err == nil && !inside.Has(documentOf(target)) && target.Host != "json-schema.org" {
				delete(node, keyword)
				outside = true
			}
		}
	})
	compiler := jsonschema.NewCompiler()
	loader := &permissiveLoader{}
	compiler.UseLoader(loader)
	if err := compiler.AddResource(base.String(), document); err != nil {
		return nil, false, err
	}
	schema, err = compiler.Compile(base.String())
	return schema, outside || loader.used, err
}

// permissiveLoader replaces the library's default, which reads files.
type permissiveLoader struct{ used bool }

func (l *permissiveLoader) Load(string) (any, error) {
	l.used = true
	return true, nil
}

// walkSchema visits each object with the URL that its references start from.
func walkSchema(value any, base *url.URL, visit func(node map[string]any, base *url.URL)) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			walkSchema(item, base, visit)
		}
	case map[string]any:
		if id, isText := value["$id"].(string); isText {
			if moved, err := base.Parse(id); err == nil {
				base = moved
			}
		}
		visit(value, base)
		for _, item := range value {
			walkSchema(item, base, visit)
		}
	}
}

func documentOf(u *url.URL) string {
	document, _, _ := strings.Cut(u.String(), "#")
	return document
}

// violations names each path and the rule that it breaks. The library's own
// messages quote the value.
func violations(failure *jsonschema.ValidationError, prefix string) []string {
	if _, isName := failure.ErrorKind.(*kind.PropertyNames); len(failure.Causes) == 0 || isName {
		path := strings.Join(append([]string{prefix}, failure.InstanceLocation...), ".")
		if path == "" {
			path = "the top level"
		}
		return []string{strings.TrimPrefix(path, ".") + " " + rule(failure.ErrorKind)}
	}
	var all []string
	for _, cause := range failure.Causes {
		all = append(all, violations(cause, prefix)...)
	}
	return all
}

func rule(broken jsonschema.ErrorKind) string {
	switch broken := broken.(type) {
	case *kind.Type:
		return "must be of type " + strings.Join(broken.Want, " or ")
	case *kind.Required:
		return "lacks the required " + strings.Join(broken.Missing, ", ")
	case *kind.AdditionalProperties:
		return "may not have " + strings.Join(sets.List(sets.New(broken.Properties...)), ", ")
	case *kind.Enum:
		return fmt.Sprintf("must be one of %v", broken.Want)
	case *kind.Pattern:
		return "must match the pattern " + broken.Want
	case *kind.Minimum:
		return "must be at least " + broken.Want.RatString()
	case *kind.Maximum:
		return "must be at most " + broken.Want.RatString()
	case *kind.Not, *kind.FalseSchema:
		return "is not allowed"
	}
	if keywords := broken.KeywordPath(); len(keywords) > 0 {
		return "breaks the rule " + keywords[0]
	}
	return "is not valid"
}
