package work

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/gojq"
	"k8s.io/client-go/util/jsonpath"
	"k8s.io/utils/lru"
	workv1 "open-cluster-management.io/api/work/v1"
)

// place is a path into an object: map keys, and list positions in decimal.
type place []string

// ignoreError is a selector of ignoreFields that cannot be used.
type ignoreError struct {
	selector string
	cause    error
}

func (e ignoreError) Error() string {
	return fmt.Sprintf("cannot use %q in ignoreFields: %v", e.selector, e.cause)
}

// selectPlaces returns the places in object that a rule selects. Some may not exist.
func selectPlaces(ctx context.Context, rule workv1.IgnoreField, object map[string]any) ([]place, error) {
	var places []place
	for _, path := range rule.JSONPaths {
		// OCM passes over a faulty JSONPath, and works that rely on that must keep applying.
		places = append(places, selectJSONPath(path, object)...)
	}
	for _, pointer := range rule.JSONPointers {
		p, err := parsePointer(pointer)
		if err != nil {
			return nil, ignoreError{pointer, err}
		}
		places = append(places, p)
	}
	for _, expression := range rule.JQPathExpressions {
		found, err := selectJQ(ctx, expression, object)
		if err != nil {
			return nil, ignoreError{expression, err}
		}
		places = append(places, found...)
	}
	return places, nil
}

func parsePointer(pointer string) (place, error) {
	rest, ok := strings.CutPrefix(pointer, "/")
	if !ok {
		return nil, errors.New(`a JSON pointer starts with "/"`)
	}
	p := strings.Split(rest, "/")
	for i := range p {
		p[i] = strings.NewReplacer("~1", "/", "~0", "~").Replace(p[i])
	}
	return p, nil
}

// lastKey splits a JSONPath before its final .key or ['key'].
var lastKey = regexp.MustCompile(`^(.*?)(?:\.((?:[^.\[\]\\]|\\.)+)|\['([^']+)'\])$`)

// selectJSONPath finds the maps that hold the last key, and then where in the object those are.
func selectJSONPath(path string, object map[string]any) []place {
	parts := lastKey.FindStringSubmatch(path)
	if parts == nil {
		return nil
	}
	key := strings.ReplaceAll(parts[2]+parts[3], `\`, "")
	if parts[1] == "" {
		return []place{{key}}
	}
	parents, _ := findJSONPath(parts[1], object)
	selected := map[uintptr]bool{}
	for _, parent := range parents {
		if fields, ok := parent.(map[string]any); ok {
			selected[reflect.ValueOf(fields).Pointer()] = true
		}
	}
	var places []place
	var walk func(at place, value any)
	walk = func(at place, value any) {
		switch value := value.(type) {
		case map[string]any:
			if selected[reflect.ValueOf(value).Pointer()] {
				places = append(places, slices.Concat(at, place{key}))
			}
			for name, inner := range value {
				walk(append(at, name), inner)
			}
		case []any:
			for i, inner := range value {
				walk(append(at, strconv.Itoa(i)), inner)
			}
		}
	}
	walk(nil, object)
	return places
}

// findJSONPath runs a Kubernetes JSONPath that is written without braces.
func findJSONPath(path string, object map[string]any) (values []any, err error) {
	// The library panics on some slices and filters, and the path is a user's.
	defer func() {
		if recovered := recover(); recovered != nil {
			values = nil
			err = fmt.Errorf("%v", recovered)
		}
	}()
	finder := jsonpath.New("path").AllowMissingKeys(true)
	if err := finder.Parse("{" + path + "}"); err != nil {
		return nil, err
	}
	results, err := finder.FindResults(object)
	for _, result := range slices.Concat(results...) {
		if result.IsValid() && result.Interface() != nil {
			values = append(values, result.Interface())
		}
	}
	return values, err
}

const jqTimeLimit = time.Second

var compiledJQ = lru.New(maxCompiled)

func selectJQ(ctx context.Context, expression string, object map[string]any) ([]place, error) {
	cached, _ := compiledJQ.Get(expression)
	code, ok := cached.(*gojq.Code)
	if !ok {
		query, err := gojq.Parse("path(" + expression + ")")
		if err != nil {
			return nil, err
		}
		if code, err = gojq.Compile(query); err != nil {
			return nil, err
		}
		compiledJQ.Add(expression, code)
	}
	// jq knows only the number types of encoding/json.
	var input any
	encoded, _ := json.Marshal(object)
	_ = json.Unmarshal(encoded, &input)

	ctx, cancel := context.WithTimeout(ctx, jqTimeLimit)
	defer cancel()
	const maxPlaces = 10_000
	var places []place
	for results := code.RunWithContext(ctx, input); len(places) < maxPlaces; {
		result, more := results.Next()
		if !more {
			return places, nil
		}
		if err, failed := result.(error); failed {
			// A list that is not there selects nothing. Other errors quote values, which may be secret.
			switch {
			case strings.Contains(err.Error(), "cannot iterate over: null"):
				return places, nil
			case ctx.Err() != nil:
				return nil, fmt.Errorf("it runs longer than %s", jqTimeLimit)
			}
			return nil, errors.New("it does not select paths in this object")
		}
		steps, _ := result.([]any)
		p := make(place, len(steps))
		for i, step := range steps {
			p[i] = fmt.Sprint(step)
		}
		places = append(places, p)
	}
	return nil, fmt.Errorf("it selects more than %d fields", maxPlaces)
}
