package revision

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/espalier-fleet/espalier/internal/addon/values"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// overlayPackage lays over on base, either of which may be nil. Each field that over sets wins, and valuesFrom is appended.
// What to install, such as helm, is merged in the same way if both name the same, and is replaced otherwise.
func overlayPackage(base, over *fleet.AddOnPackageSpec) *fleet.AddOnPackageSpec {
	if base == nil || over == nil {
		return cmp.Or(over, base)
	}
	merged := overlaid(reflect.ValueOf(base).Elem(), reflect.ValueOf(over).Elem())
	replaces := slices.ContainsFunc(sourceFields, func(name string) bool { return !reflect.ValueOf(over).Elem().FieldByName(name).IsNil() })
	for _, name := range sourceFields {
		below := reflect.ValueOf(base).Elem().FieldByName(name)
		above := reflect.ValueOf(over).Elem().FieldByName(name)
		switch {
		case !below.IsNil() && !above.IsNil():
			merged.FieldByName(name).Set(overlaid(below.Elem(), above.Elem()).Addr())
		case replaces:
			merged.FieldByName(name).Set(above)
		}
	}
	spec, _ := reflect.TypeAssert[*fleet.AddOnPackageSpec](merged.Addr())
	spec.ValuesFrom = slices.Concat(base.ValuesFrom, over.ValuesFrom)
	return spec
}

// sourceFields are the fields of a package that say what to install. All its blocks do, but for the executor.
var sourceFields = func() (names []string) {
	for field := range reflect.TypeFor[fleet.AddOnPackageSpec]().Fields() {
		if field.Type.Kind() == reflect.Pointer && field.Type != reflect.TypeFor[*fleet.Executor]() {
			names = append(names, field.Name)
		}
	}
	return names
}()

// overlaid returns a copy of the struct base, with each field that over sets.
func overlaid(base, over reflect.Value) reflect.Value {
	merged := reflect.New(base.Type()).Elem()
	merged.Set(base)
	for _, field := range reflect.VisibleFields(base.Type()) {
		if value := over.FieldByIndex(field.Index); !field.Anonymous && !value.IsZero() {
			merged.FieldByIndex(field.Index).Set(value)
		}
	}
	return merged
}

// overlayGardenlet merges as JSON, where a field that is not set is not there to beat the parent's. A garden, a chart and a reference are replaced whole.
func overlayGardenlet(parent, over *fleet.GardenletConfigSpec) *fleet.GardenletConfigSpec {
	if parent == nil || over == nil {
		return cmp.Or(over, parent)
	}
	base := parent.DeepCopy()
	if over.MergeWithParent != nil && !*over.MergeWithParent {
		base.Config = nil
	}
	if base.Deployment != nil && base.Deployment.Image != nil && over.Deployment != nil && over.Deployment.Image != nil {
		// A ref beats repository and tag, so the parent's is taken apart for an overlay that sets either.
		if image, own := base.Deployment.Image, over.Deployment.Image; image.Ref != "" && own.Repository+own.Tag != "" {
			image.Repository, image.Tag = splitImage(image.Ref)
			image.Ref = ""
		}
	}
	trees := make([]values.Tree, 2)
	for i, spec := range []*fleet.GardenletConfigSpec{base, over} {
		trees[i], _ = runtime.DefaultUnstructuredConverter.ToUnstructured(spec) // It was decoded from JSON.
	}
	trees[0] = values.Merge(trees[0], trees[1])
	merged := &fleet.GardenletConfigSpec{}
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(trees[0], merged) // Both sides fit the type.
	merged.Garden = cmp.Or(over.Garden, base.Garden)
	merged.Chart = cmp.Or(over.Chart, base.Chart)
	merged.GardenletKubeconfigSecretRef = cmp.Or(over.GardenletKubeconfigSecretRef, base.GardenletKubeconfigSecretRef)
	return merged
}

// splitImage takes a digest for the tag, as the gardenlet's chart does.
func splitImage(ref string) (repository, tag string) {
	repository, digest, _ := strings.Cut(ref, "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository, tag = repository[:colon], repository[colon+1:]
	}
	return repository, cmp.Or(digest, tag)
}
