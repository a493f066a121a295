package work

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
)

const (
	maxRawBytes = 1024
	// maxStringBytes keeps one value from making the whole status too large to store.
	maxStringBytes = 64 << 10
)

var (
	jobKind = schema.GroupKind{Group: "batch", Kind: "Job"}
	podKind = schema.GroupKind{Kind: "Pod"}
)

var wellKnownStatus = map[schema.GroupKind][]workv1.JsonPath{
	{Group: "apps", Kind: "Deployment"}: {
		{Name: "ReadyReplicas", Path: ".status.readyReplicas"},
		{Name: "Replicas", Path: ".status.replicas"},
		{Name: "AvailableReplicas", Path: ".status.availableReplicas"},
	},
	{Group: "apps", Kind: "DaemonSet"}: {
		{Name: "NumberReady", Path: ".status.numberReady"},
		{Name: "DesiredNumberScheduled", Path: ".status.desiredNumberScheduled"},
		{Name: "NumberAvailable", Path: ".status.numberAvailable"},
	},
	jobKind: {
		{Name: "JobComplete", Path: `.status.conditions[?(@.type=="Complete")].status`},
		{Name: "JobSucceeded", Path: ".status.succeeded"},
	},
	podKind: {
		{Name: "PodReady", Path: `.status.conditions[?(@.type=="Ready")].status`},
		{Name: "PodPhase", Path: ".status.phase"},
	},
}

// feedback reads the values that rules ask for. Good values are kept when others fail.
func feedback(rules []workv1.FeedbackRule, object *unstructured.Unstructured, raw bool) ([]workv1.FeedbackValue, metav1.Condition) {
	if len(rules) == 0 {
		return nil, condition.True(conditionFeedback, "NoStatusFeedbackSynced", "")
	}
	gvk := object.GroupVersionKind()
	var values []workv1.FeedbackValue
	var faults []string
	for _, rule := range rules {
		paths := rule.JsonPaths
		if rule.Type == workv1.WellKnownStatusType {
			paths = wellKnownStatus[gvk.GroupKind()]
			if paths == nil {
				faults = append(faults, fmt.Sprintf("kind %s has no well-known status: use JSONPaths", gvk.Kind))
			}
		}
		for _, path := range paths {
			if slices.ContainsFunc(values, func(value workv1.FeedbackValue) bool { return value.Name == path.Name }) {
				continue
			}
			value, err := readPath(path, object, raw)
			if err != nil {
				faults = append(faults, fmt.Sprintf("%s: %v", path.Name, err))
			} else if value != nil {
				values = append(values, workv1.FeedbackValue{Name: path.Name, Value: *value})
			}
		}
	}
	if len(faults) > 0 {
		return values, condition.False(conditionFeedback, "StatusFeedbackSyncFailed", wording.FirstFew(faults, "; "))
	}
	return values, condition.True(conditionFeedback, conditionFeedback, "")
}

// readPath returns nil for a value that is missing or null.
func readPath(path workv1.JsonPath, object *unstructured.Unstructured, raw bool) (*workv1.FieldValue, error) {
	if version := object.GroupVersionKind().Version; path.Version != "" && path.Version != version {
		return nil, fmt.Errorf("the path is for version %s and the object is %s", path.Version, version)
	}
	found, err := findJSONPath(path.Path, object.Object)
	if err != nil {
		// The library's errors may quote the object.
		return nil, fmt.Errorf("%q is not a JSONPath that fits the object", path.Path)
	}
	if len(found) == 0 {
		return nil, nil
	}
	// Maps are walked in random order, and a value that flips would be written to the hub without end.
	if len(found) > 1 && (strings.Contains(path.Path, ".*") || strings.Contains(path.Path, "..")) {
		slices.SortFunc(found, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	}
	value := found[0]
	if raw && len(found) > 1 {
		value = found
	}
	switch value := value.(type) {
	case int64:
		return &workv1.FieldValue{Type: workv1.Integer, Integer: &value}, nil
	case bool:
		return &workv1.FieldValue{Type: workv1.Boolean, Boolean: &value}, nil
	case string:
		if len(value) > maxStringBytes {
			return nil, fmt.Errorf("the value has %d bytes and the limit is %d", len(value), maxStringBytes)
		}
		return &workv1.FieldValue{Type: workv1.String, String: &value}, nil
	}
	if !raw {
		return nil, fmt.Errorf("%q gives no integer, string or boolean: narrow it, or start the agent with --raw-feedback", path.Path)
	}
	encoded, err := json.Marshal(value)
	if err == nil && len(encoded) > maxRawBytes {
		err = fmt.Errorf("the value has %d bytes as JSON and the limit is %d", len(encoded), maxRawBytes)
	}
	if err != nil {
		return nil, err
	}
	return &workv1.FieldValue{Type: workv1.JsonRaw, JsonRaw: new(string(encoded))}, nil
}
