package work

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"
)

// each stands for every item of a list in a path.
const each = "*"

// filledIn lists the fields that Kubernetes or a well-known controller sets. A
// manifest that leaves one out does not mean to clear it.
var filledIn = map[schema.GroupKind][][]string{
	{Kind: "ServiceAccount"}:        {{"secrets"}, {"imagePullSecrets"}},
	{Kind: "PersistentVolume"}:      {{"spec", "claimRef"}},
	{Kind: "PersistentVolumeClaim"}: {{"spec", "volumeName"}, {"spec", "storageClassName"}},
	{Kind: "Service"}:               {{"spec", "loadBalancerClass"}},

	{Group: "apps", Kind: "Deployment"}:  {{"spec", "replicas"}, restartedAt},
	{Group: "apps", Kind: "StatefulSet"}: {{"spec", "replicas"}, restartedAt},
	{Group: "apps", Kind: "DaemonSet"}:   {restartedAt},
	{Group: "batch", Kind: "Job"}: {
		{"spec", "selector"},
		jobLabel("controller-uid"), jobLabel("batch.kubernetes.io/controller-uid"),
		jobLabel("job-name"), jobLabel("batch.kubernetes.io/job-name"),
	},

	{Group: admissionGroup, Kind: "MutatingWebhookConfiguration"}:   {{"webhooks", each, "clientConfig", "caBundle"}},
	{Group: admissionGroup, Kind: "ValidatingWebhookConfiguration"}: {{"webhooks", each, "clientConfig", "caBundle"}},
	{Group: "apiregistration.k8s.io", Kind: "APIService"}:           {{"spec", "caBundle"}},
	crdKind: {{"spec", "conversion", "webhook", "clientConfig", "caBundle"}},
}

var restartedAt = []string{"spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt"}

func jobLabel(key string) []string {
	return []string{"spec", "template", "metadata", "labels", key}
}

// keptPaths returns the places where live keeps its value unless want has one.
func keptPaths(want, live *unstructured.Unstructured) [][]string {
	kind := want.GroupVersionKind().GroupKind()
	paths := slices.Clone(filledIn[kind])
	switch {
	case kind == schema.GroupKind{Group: rbacGroup, Kind: "ClusterRole"} && want.Object["aggregationRule"] != nil:
		paths = append(paths, []string{"rules"})
	case kind == secretKind && secretType(want) == corev1.SecretTypeServiceAccountToken:
		data, _ := live.Object["data"].(map[string]any)
		for key := range data {
			paths = append(paths, []string{"data", key})
		}
	}
	return paths
}

func metadataOnly(object *unstructured.Unstructured) bool {
	kind := object.GroupVersionKind().GroupKind()
	return kind == schema.GroupKind{Kind: "Namespace"} || kind == schema.GroupKind{Kind: "Pod"}
}

// body copies everything outside an object's identity, metadata and status.
func body(object *unstructured.Unstructured) map[string]any {
	fields := maps.Clone(object.Object)
	for _, key := range []string{"apiVersion", "kind", "metadata", "status"} {
		delete(fields, key)
	}
	return runtime.DeepCopyJSON(fields)
}

// replacedBody is the part of live that the Update strategy would overwrite.
func replacedBody(want, live *unstructured.Unstructured) map[string]any {
	if metadataOnly(want) {
		return nil
	}
	fields := body(live)
	for _, path := range keptPaths(want, live) {
		dropUnset(fields, want.Object, path)
	}
	return fields
}

// updated returns live as the Update strategy wants it.
func updated(want, live *unstructured.Unstructured) *unstructured.Unstructured {
	next := live.DeepCopy()
	if !metadataOnly(want) {
		fields := body(want)
		for _, path := range keptPaths(want, live) {
			keepUnset(fields, live.Object, path)
		}
		if placeholder(want, live) {
			keepUnset(fields, live.Object, []string{"data"})
			keepUnset(fields, live.Object, []string{"binaryData"})
		}
		for key := range body(live) {
			delete(next.Object, key)
		}
		maps.Copy(next.Object, fields)
	}
	next.SetLabels(mergeMetadata(live.GetLabels(), want.GetLabels()))
	next.SetAnnotations(mergeMetadata(live.GetAnnotations(), want.GetAnnotations()))
	return next
}

// placeholder is true of a ConfigMap or Secret that is delivered empty for
// something on the cluster to fill, and none of whose data came from us.
func placeholder(want, live *unstructured.Unstructured) bool {
	kind := want.GroupVersionKind().GroupKind()
	if kind != secretKind && (kind != schema.GroupKind{Kind: "ConfigMap"}) || !unset(want.Object["data"]) || !unset(want.Object["binaryData"]) {
		return false
	}
	return !slices.ContainsFunc(live.GetManagedFields(), func(fields metav1.ManagedFieldsEntry) bool {
		return fields.Manager == workv1.DefaultFieldManager && fields.FieldsV1 != nil &&
			(bytes.Contains(fields.FieldsV1.GetRawBytes(), []byte(`"f:data"`)) || bytes.Contains(fields.FieldsV1.GetRawBytes(), []byte(`"f:binaryData"`)))
	})
}

// mergeMetadata lays want over live. A key that ends in "-" removes that key.
func mergeMetadata(live, want map[string]string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, live)
	for key, value := range want {
		if removed, ok := strings.CutSuffix(key, "-"); ok {
			delete(merged, removed)
		} else {
			merged[key] = value
		}
	}
	if len(merged) == 0 {
		return nil
	}
	return merged
}

func secretType(secret *unstructured.Unstructured) corev1.SecretType {
	if named, _ := secret.Object["type"].(string); named != "" {
		return corev1.SecretType(named)
	}
	return corev1.SecretTypeOpaque
}

func unset(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == ""
}

// keepUnset copies the value at path from live to want, where want has none.
func keepUnset(want, live map[string]any, path []string) {
	key := path[0]
	switch {
	case live[key] == nil:
	case len(path) == 1:
		if unset(want[key]) {
			want[key] = runtime.DeepCopyJSONValue(live[key])
		}
	case path[1] == each:
		eachPair(want[key], live[key], func(wantItem, liveItem map[string]any) { keepUnset(wantItem, liveItem, path[2:]) })
	default:
		liveInner, _ := live[key].(map[string]any)
		inner, _ := want[key].(map[string]any)
		if inner == nil {
			inner = map[string]any{}
		}
		keepUnset(inner, liveInner, path[1:])
		if len(inner) > 0 {
			want[key] = inner
		}
	}
}

// dropUnset removes the value at path from live, where want has none.
func dropUnset(live, want map[string]any, path []string) {
	key := path[0]
	switch {
	case len(path) == 1:
		if unset(want[key]) {
			delete(live, key)
		}
	case path[1] == each:
		eachPair(want[key], live[key], func(wantItem, liveItem map[string]any) { dropUnset(liveItem, wantItem, path[2:]) })
	default:
		inner, _ := live[key].(map[string]any)
		wantInner, _ := want[key].(map[string]any)
		dropUnset(inner, wantInner, path[1:])
		if len(inner) == 0 {
			delete(live, key)
		}
	}
}

func eachPair(want, live any, visit func(wantItem, liveItem map[string]any)) {
	wantItems, _ := want.([]any)
	liveItems, _ := live.([]any)
	for i, item := range wantItems {
		if at := counterpart(wantItems, i, liveItems); at >= 0 {
			wantItem, wantIsMap := item.(map[string]any)
			liveItem, liveIsMap := liveItems[at].(map[string]any)
			if wantIsMap && liveIsMap {
				visit(wantItem, liveItem)
			}
		}
	}
}

// counterpart finds items[i] in others: by its name if it has one, else by position. It returns -1 for none.
func counterpart(items []any, i int, others []any) int {
	nameOf := func(item any) string {
		fields, _ := item.(map[string]any)
		name, _ := fields["name"].(string)
		return name
	}
	if name := nameOf(items[i]); name != "" {
		return slices.IndexFunc(others, func(other any) bool { return nameOf(other) == name })
	}
	if i < len(others) {
		return i
	}
	return -1
}
