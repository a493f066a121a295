package work

import (
	"encoding/base64"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// target is one manifest of a work, with all that the work says about it.
type target struct {
	meta workv1.ManifestResourceMeta
	// raw is the manifest as the work has it.
	raw []byte
	// want is nil if the manifest cannot be read.
	want *unstructured.Unstructured
	// crd is nil unless the manifest is a CRD in shared content.
	crd *storedCRD
	// inFull is set while raw and want are abridged.
	inFull func() ([]byte, error)
	// err is why the manifest cannot be applied at all. meta.Resource is then empty.
	err    error
	config workv1.ManifestConfigOption
	// owned means that the object goes when the work no longer asks for it, provided that Espalier made it.
	owned bool
	// definedHere means that the work also holds the CRD of its kind.
	definedHere bool
	// hide are the secret texts that its envelopes held.
	hide []string
}

func (t *target) ref() ref {
	return ref{Group: t.meta.Group, Resource: t.meta.Resource, Namespace: t.meta.Namespace, Name: t.meta.Name}
}

func (t *target) entry() entry {
	return entry{ResourceIdentifier: t.ref(), Version: t.meta.Version}
}

func (t *target) groupKind() schema.GroupKind {
	return schema.GroupKind{Group: t.meta.Group, Kind: t.meta.Kind}
}

func (t *target) strategy() workv1.UpdateStrategyType {
	if t.config.UpdateStrategy == nil || t.config.UpdateStrategy.Type == "" {
		return workv1.UpdateStrategyTypeUpdate
	}
	return t.config.UpdateStrategy.Type
}

func (t *target) isData() bool {
	return t.want != nil && deletion.IsData(t.want)
}

func (t *target) readOnly() bool {
	return t.strategy() == workv1.UpdateStrategyTypeReadOnly
}

func (t *target) serverSide() workv1.ServerSideApplyConfig {
	if t.strategy() != workv1.UpdateStrategyTypeServerSideApply || t.config.UpdateStrategy.ServerSideApply == nil {
		return workv1.ServerSideApplyConfig{}
	}
	return *t.config.UpdateStrategy.ServerSideApply
}

// mayBe reports whether the manifest could stand for r. One whose kind cannot
// be looked up just now might, and that is enough to keep r.
func (t *target) mayBe(r ref) bool {
	if t.err == nil {
		return t.ref() == r
	}
	return t.want == nil || t.meta.Group == r.Group && t.meta.Name == r.Name && (t.meta.Namespace == r.Namespace || t.meta.Namespace == "" || r.Namespace == "")
}

// resolve reads a work's manifests, in their order.
func resolve(spec *workv1.ManifestWorkSpec, mapper meta.RESTMapper) []*target {
	targets := make([]*target, len(spec.Workload.Manifests))
	defined := map[schema.GroupKind]kindInfo{}
	for i, m := range spec.Workload.Manifests {
		t := &target{meta: workv1.ManifestResourceMeta{Ordinal: int32(i)}, raw: m.Raw}
		targets[i] = t
		t.want, t.err = manifest.Decode(m.Raw)
		if t.err != nil {
			continue
		}
		gvk := t.want.GroupVersionKind()
		t.meta.Group = gvk.Group
		t.meta.Version = gvk.Version
		t.meta.Kind = gvk.Kind
		t.meta.Namespace = t.want.GetNamespace()
		t.meta.Name = t.want.GetName()
		t.err = normalize(t.want)
		if t.groupKind() == crdKind {
			kind, info := definedBy(t.want)
			defined[kind] = info
		}
	}

	// A miss costs the mapper a round of discovery, so each kind is looked up once.
	looked := map[schema.GroupVersionKind]kindInfo{}
	seen := map[ref]int32{}
	for _, t := range targets {
		if t.err != nil {
			continue
		}
		gvk := t.want.GroupVersionKind()
		info, here := defined[gvk.GroupKind()]
		if !here {
			if _, done := looked[gvk]; !done {
				looked[gvk] = lookUp(mapper, gvk)
			}
			info = looked[gvk]
		}
		t.err = info.err
		if t.err != nil {
			continue
		}
		t.place(info, spec)
		t.definedHere = here
		if first, again := seen[t.ref()]; again {
			t.err = fmt.Errorf("manifest %d is the same object: remove one", first)
			t.meta.Resource = ""
			continue
		}
		seen[t.ref()] = t.meta.Ordinal
	}
	return targets
}

func (t *target) place(info kindInfo, spec *workv1.ManifestWorkSpec) {
	t.meta.Resource = info.resource
	if !info.namespaced {
		t.meta.Namespace = ""
	} else if t.meta.Namespace == "" {
		t.meta.Namespace = metav1.NamespaceDefault
	}
	t.want.SetNamespace(t.meta.Namespace)
	t.config = manifest.ConfigFor(t.ref(), spec.ManifestConfigs)
	// The hub can only guess a kind's resource name for an orphaning rule, so the annotation counts by itself.
	t.owned = !t.readOnly() && !manifest.IsOrphan(t.want) && !deletion.Orphans(spec.DeleteOption, t.ref()) && !deletion.Protected(t.ref())
}

type kindInfo struct {
	resource   string
	namespaced bool
	err        error
}

func lookUp(mapper meta.RESTMapper, gvk schema.GroupVersionKind) kindInfo {
	mapping, err := mapper.RESTMapping(gvk.GroupKind(), gvk.Version)
	switch {
	case meta.IsNoMatchError(err):
		return kindInfo{err: fmt.Errorf("the cluster serves no kind %q in %s: correct the manifest, or install its CRD", gvk.Kind, gvk.GroupVersion())}
	case err != nil:
		return kindInfo{err: fmt.Errorf("look up kind %q: %w", gvk.Kind, err)}
	}
	return kindInfo{resource: mapping.Resource.Resource, namespaced: mapping.Scope.Name() == meta.RESTScopeNameNamespace}
}

func definedBy(crd *unstructured.Unstructured) (schema.GroupKind, kindInfo) {
	field := func(path ...string) string {
		value, _, _ := unstructured.NestedString(crd.Object, path...)
		return value
	}
	info := kindInfo{resource: field("spec", "names", "plural"), namespaced: field("spec", "scope") != "Cluster"}
	if info.resource == "" {
		info.err = fmt.Errorf("its CRD %s has no spec.names.plural", crd.GetName())
	}
	return manifest.KindDefinedBy(crd), info
}

// normalize drops what only a server may set, and gives a Secret the form in which it is stored.
func normalize(object *unstructured.Unstructured) error {
	delete(object.Object, "status")
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "managedFields", "ownerReferences"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	// A manifest that was exported from a cluster has the origin of the object there.
	unstructured.RemoveNestedField(object.Object, "metadata", "labels", state.DeliveredOrigin.Name)
	dropNullTimestamps(object.Object)
	if object.GroupVersionKind().GroupKind() != secretKind {
		return nil
	}
	for _, field := range []string{"data", "stringData"} {
		values, isMap := object.Object[field].(map[string]any)
		if !isMap && object.Object[field] != nil {
			return fmt.Errorf("its %s must be a map", field)
		}
		for key, value := range values {
			text, isText := value.(string)
			if !isText && value != nil {
				return fmt.Errorf("the value of %s.%s must be a string: quote it", field, key)
			}
			if field == "stringData" {
				if _, has := object.Object["data"].(map[string]any); !has {
					object.Object["data"] = map[string]any{}
				}
				_ = unstructured.SetNestedField(object.Object, base64.StdEncoding.EncodeToString([]byte(text)), "data", key) // data is a map.
			}
		}
	}
	delete(object.Object, "stringData")
	return nil
}

// dropNullTimestamps removes what Go clients leave in embedded metadata.
func dropNullTimestamps(value any) {
	switch value := value.(type) {
	case map[string]any:
		if stamp, present := value["creationTimestamp"]; present && stamp == nil {
			delete(value, "creationTimestamp")
		}
		for _, item := range value {
			dropNullTimestamps(item)
		}
	case []any:
		for _, item := range value {
			dropNullTimestamps(item)
		}
	}
}

func inApplyOrder(targets []*target) []*target {
	return slices.SortedStableFunc(slices.Values(targets), func(a, b *target) int { return applyRank(a.meta.Kind) - applyRank(b.meta.Kind) })
}
