package work

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// fingerprints stand in for a comparison of manifest and object, which a server's defaults make impossible.
// Each is of a manifest together with what the server made of it. While the live object
// still gives that fingerprint nothing needs writing, also after a restart.
type fingerprints map[string]bool

func fingerprintsOf(record *workv1.AppliedManifestWork) fingerprints {
	known := fingerprints{}
	for _, fingerprint := range state.InSync.Of(record) {
		known[fingerprint] = true
	}
	return known
}

func (f fingerprints) store(record *workv1.AppliedManifestWork) {
	state.InSync.Write(record, slices.Sorted(maps.Keys(f)))
}

func keyedHash(key []byte, parts ...any) string {
	mac := hmac.New(sha256.New, key)
	_ = json.NewEncoder(mac).Encode(parts) // Decoded JSON always encodes.
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:12])
}

// liveView returns the part of live that the target has a say in. governed is
// the manifest without its ignored fields.
func liveView(t *target, governed map[string]any, live *unstructured.Unstructured) any {
	switch t.strategy() {
	case workv1.UpdateStrategyTypeServerSideApply:
		return project(live.Object, governed)
	case workv1.UpdateStrategyTypeUpdate:
		return []any{replacedBody(t.want, live), metadataView(t.want.GetLabels(), live.GetLabels()), metadataView(t.want.GetAnnotations(), live.GetAnnotations())}
	default:
		return nil
	}
}

func metadataView(want, live map[string]string) map[string]string {
	view := map[string]string{}
	for key := range want {
		key = strings.TrimSuffix(key, "-")
		if value, present := live[key]; present {
			view[key] = value
		}
	}
	return view
}

// project returns what live holds at the places that shape mentions.
func project(live, shape any) any {
	switch shape := shape.(type) {
	case map[string]any:
		fields, ok := live.(map[string]any)
		if !ok {
			return live
		}
		view := make(map[string]any, len(shape))
		for key, inner := range shape {
			view[key] = project(fields[key], inner)
		}
		return view
	case []any:
		items, ok := live.([]any)
		if !ok {
			return live
		}
		view := slices.Clone(items)
		for i := range min(len(items), len(shape)) {
			view[i] = project(items[i], shape[i])
		}
		return view
	}
	return live
}

// covers reports whether live holds all that want says, whatever else it holds.
func covers(live, want any) bool {
	switch want := want.(type) {
	case nil:
		return true
	case map[string]any:
		fields, _ := live.(map[string]any)
		for key, inner := range want {
			if !covers(fields[key], inner) {
				return false
			}
		}
		return true
	case []any:
		items, _ := live.([]any)
		for _, inner := range want {
			at := slices.IndexFunc(items, func(item any) bool { return covers(item, inner) })
			if at < 0 {
				return false
			}
			items = items[at+1:]
		}
		return true
	}
	// Servers leave out zero values.
	return live == want || live == nil && reflect.ValueOf(want).IsZero()
}
