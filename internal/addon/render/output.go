package render

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// All returns every object once, hooks too.
func (out *Output) All() []*unstructured.Unstructured {
	all := slices.Clone(out.Objects)
	for _, step := range slices.Concat(out.Before, out.After, out.Removal) {
		for _, hook := range step.Objects {
			if !slices.Contains(all, hook) {
				all = append(all, hook)
			}
		}
	}
	return all
}

// EnsureNamespace puts the install namespace first. Unless the source lists it, it is only made, and never changed or deleted.
func (out *Output) EnsureNamespace(name string) {
	out.Namespace = name
	if at := slices.IndexFunc(out.Objects, func(o *unstructured.Unstructured) bool { return IsNamespace(o) && o.GetName() == name }); at >= 0 {
		listed := out.Objects[at]
		out.Objects = slices.Insert(slices.Delete(out.Objects, at, at+1), 0, listed)
		return
	}
	namespace := manifest.New("v1", "Namespace", "", name, nil)
	manifest.Orphan(namespace)
	out.Objects = slices.Insert(out.Objects, 0, namespace)
	out.Configs = slices.Insert(out.Configs, 0, manifest.CreateOnly(namespace))
}

// assumeNamespace leaves out the namespace that ensureNamespace added, if it is the executor's. That exists, and the executor may hardly create it.
func (out *Output) assumeNamespace(name string) {
	added := out.Objects[0]
	if added.GetName() != name || len(out.Configs) == 0 || out.Configs[0].ResourceIdentifier != manifest.GuessResource(added) {
		return
	}
	out.Objects = out.Objects[1:]
	out.Configs = out.Configs[1:]
	for i := range out.Before {
		out.Before[i].Objects = slices.DeleteFunc(out.Before[i].Objects, func(object *unstructured.Unstructured) bool { return object == added })
	}
	out.Before = slices.DeleteFunc(out.Before, func(step Step) bool { return len(step.Objects) == 0 })
}

// LeavesData reports whether a Secret or a volume may stay when the add-on goes.
func (out *Output) LeavesData() bool {
	return slices.ContainsFunc(out.All(), func(object *unstructured.Unstructured) bool {
		kind := object.GetKind()
		return kind == "StatefulSet" || manifest.IsOrphan(object) && (kind == "Secret" || kind == "PersistentVolumeClaim")
	})
}

// AppliedServerSide lets the fields that a chart does not set be other writers', as Helm does.
func AppliedServerSide(objects []*unstructured.Unstructured) (configs []workv1.ManifestConfigOption) {
	for _, object := range objects {
		id := manifest.GuessResource(object)
		id.Namespace = "*"
		id.Name = "*"
		if !slices.ContainsFunc(configs, func(c workv1.ManifestConfigOption) bool { return c.ResourceIdentifier == id }) {
			configs = append(configs, workv1.ManifestConfigOption{ResourceIdentifier: id, UpdateStrategy: &workv1.UpdateStrategy{
				Type: workv1.UpdateStrategyTypeServerSideApply, ServerSideApply: &workv1.ServerSideApplyConfig{Force: true, FieldManager: workv1.DefaultFieldManager},
			}})
		}
	}
	return configs
}

// CreatedOnly leaves those of objects that exist as they are.
func CreatedOnly(objects []*unstructured.Unstructured) (configs []workv1.ManifestConfigOption) {
	for _, object := range objects {
		configs = append(configs, manifest.CreateOnly(object))
	}
	return configs
}
