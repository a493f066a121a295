package sandbox

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/espalier-fleet/espalier/internal/addon/schemacache"
	"github.com/espalier-fleet/espalier/internal/protocol/credential"
)

// Trace finds where the values that a render generated stand in its Secrets. It may render a few more times for that.
func (s *Sandbox) Trace(ctx context.Context, request Request, result Result) ([]credential.Value, error) {
	if result.Generated == nil {
		return nil, nil
	}
	objects, err := deliverable(result, request.Namespace)
	if err != nil {
		return nil, err
	}
	request.Generated = result.Generated
	return credential.Trace(objects, result.Made, func(passwords []string) ([]*unstructured.Unstructured, error) {
		request.Vary = passwords
		trial, err := s.Render(ctx, request)
		// A broken limit may be the machine's fault, and must not pass for a chart that hides nothing.
		if failure, ofChart := errors.AsType[*Error](err); ofChart && !failure.Limit {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		return deliverable(trial, request.Namespace)
	})
}

// deliverable returns a result's objects without its tests, and gives each Secret its namespace.
func deliverable(result Result, namespace string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for i, raw := range result.Manifests {
		object, err := schemacache.Decode(raw)
		if err != nil {
			return nil, &Error{Detail: shorten(fmt.Sprintf("object %d of the chart: %v", i, err))}
		}
		if hook := object.GetAnnotations()["helm.sh/hook"]; strings.HasPrefix(hook, "test") && !strings.Contains(hook, ",") {
			continue
		}
		if object.GetKind() == "Secret" && object.GetNamespace() == "" {
			object.SetNamespace(namespace)
		}
		objects = append(objects, object)
	}
	return objects, nil
}
