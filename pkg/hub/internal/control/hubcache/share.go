package hubcache

import (
	"crypto/sha256"
	"encoding/json"
	"hash/maphash"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/process/memory"
)

// The caches' objects are never changed, so what most clusters have in common need be in memory only once.
var (
	texts      memory.Recent[string, string]
	textMaps   memory.Recent[[sha256.Size]byte, map[string]string]
	owners     memory.Recent[[sha256.Size]byte, []metav1.OwnerReference]
	manifests  memory.Recent[[sha256.Size]byte, []workv1.ManifestCondition]
	indexes    memory.Recent[[sha256.Size]byte, []byte]
	references memory.Recent[[sha256.Size]byte, []addonv1beta1.ConfigReference]
	supported  memory.Recent[[sha256.Size]byte, []addonv1beta1.ConfigGroupResource]

	deleteOptions memory.Recent[[sha256.Size]byte, *workv1.DeleteOption]

	conditionLists memory.Recent[uint64, []metav1.Condition]
	conditionSeed  = maphash.MakeSeed()
)

// maxSharedText bounds what is remembered of objects that are gone.
const maxSharedText = 2 << 10

func shareText(each ...*string) {
	for _, text := range each {
		if len(*text) <= maxSharedText {
			*text = texts.Get(*text, func() string { return *text })
		}
	}
}

func share[T any](known *memory.Recent[[sha256.Size]byte, T], value T) T {
	encoded, _ := json.Marshal(value) // API types always encode.
	return known.Get(sha256.Sum256(encoded), func() T { return value })
}

// shareEntries is for maps that differ between clusters in a value or two. It returns a copy.
func shareEntries(entries map[string]string) map[string]string {
	if entries == nil {
		return nil
	}
	shared := make(map[string]string, len(entries))
	for key, value := range entries {
		shareText(&key, &value)
		shared[key] = value
	}
	return shared
}

// compactMeta drops the managed fields, and shares the texts of the rest.
func compactMeta(kind *metav1.TypeMeta, object *metav1.ObjectMeta) {
	object.ManagedFields = nil
	object.Labels = shareEntries(object.Labels)
	object.Annotations = shareEntries(object.Annotations)
	shareText(&kind.APIVersion, &kind.Kind, &object.GenerateName)
	for i := range object.Finalizers {
		shareText(&object.Finalizers[i])
	}
	object.OwnerReferences = slices.Clone(object.OwnerReferences)
	for i := range object.OwnerReferences {
		owner := &object.OwnerReferences[i]
		shareText(&owner.APIVersion, &owner.Kind, &owner.Name)
	}
}

// shareConditions counts on clusters that reach a state in the same second, as many do in a rollout.
// It runs for every event, so it does without encoding.
func shareConditions(conditions []metav1.Condition) []metav1.Condition {
	if len(conditions) == 0 {
		return conditions
	}
	var hash maphash.Hash
	hash.SetSeed(conditionSeed)
	for _, c := range conditions {
		maphash.WriteComparable(&hash, c)
	}
	known := conditionLists.Get(hash.Sum64(), func() []metav1.Condition {
		compact := slices.Clone(conditions) // Decoding leaves room at the end.
		for i := range compact {
			c := &compact[i]
			shareText(&c.Type, (*string)(&c.Status), &c.Reason, &c.Message)
		}
		return compact
	})
	if !slices.Equal(known, conditions) {
		return conditions
	}
	return known
}
