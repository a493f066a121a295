package deletion

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/process/memory"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// dataManifest is all that a decision needs to know of a manifest that is data.
type dataManifest struct {
	object   state.DataObject
	resource workv1.ResourceIdentifier
	// stub is a small manifest that reads as the same data.
	stub []byte
}

// Most clusters get the same manifests, and the hub looks at them for each event of each work.
var dataManifests memory.Recent[[sha256.Size]byte, *dataManifest]

// readData is nil for a manifest that is no data, or that is marked to stay.
func readData(raw []byte) *dataManifest {
	return dataManifests.Get(sha256.Sum256(raw), func() *dataManifest {
		object, err := manifest.Decode(raw)
		if err != nil || !IsData(object) || manifest.IsOrphan(object) {
			return nil
		}
		encoded, _ := Stub(object).MarshalJSON() // It holds only strings.
		return &dataManifest{object: ObjectOf(object), resource: resourceOf(object), stub: encoded}
	})
}

// resourceOf names an object as the agent will, when it looks for the work's settings.
func resourceOf(object *unstructured.Unstructured) workv1.ResourceIdentifier {
	resource := manifest.GuessResource(object)
	resource.Namespace = ObjectOf(object).Namespace
	if kind := object.GroupVersionKind().GroupKind(); kind == claimKind || kind == statefulSetKind {
		resource.Namespace = cmp.Or(resource.Namespace, metav1.NamespaceDefault)
	}
	return resource
}

// ownedData returns the manifests of a spec whose objects are data and go with it.
func ownedData(spec *workv1.ManifestWorkSpec) []*dataManifest {
	spec = content.Listed(spec)
	var owned []*dataManifest
	for _, m := range spec.Workload.Manifests {
		data := readData(m.Raw)
		if data == nil || Protected(data.resource) || Orphans(spec.DeleteOption, data.resource) {
			continue
		}
		strategy := manifest.ConfigFor(data.resource, spec.ManifestConfigs).UpdateStrategy
		if strategy == nil || strategy.Type != workv1.UpdateStrategyTypeReadOnly {
			owned = append(owned, data)
		}
	}
	return owned
}

// Stub returns as little of an object as reads the same to every rule here.
func Stub(object *unstructured.Unstructured) *unstructured.Unstructured {
	stub := manifest.New(object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), object.GetName(), nil)
	if IsData(stub) != IsData(object) || state.Data.On(object) {
		state.Data.Write(stub, strconv.FormatBool(IsData(object)))
	}
	if manifest.IsOrphan(object) {
		manifest.Orphan(stub)
	}
	return stub
}

// NeedsReport is true of the kinds that a work's status must name even while they are well. MayDrop finds them there.
func NeedsReport(kind schema.GroupKind) bool {
	return kind == claimKind || kind == statefulSetKind
}

// Outline returns as little of a spec as DataIn needs, for a cache that must stay small.
func Outline(spec *workv1.ManifestWorkSpec) workv1.ManifestWorkSpec {
	outline := workv1.ManifestWorkSpec{DeleteOption: spec.DeleteOption}
	for _, data := range ownedData(spec) {
		outline.Workload.Manifests = append(outline.Workload.Manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Raw: data.stub}})
	}
	return outline
}

// DataIn lists, in order, the data that deleting the works would delete. A work may be whole or an outline.
func DataIn(works ...*workv1.ManifestWork) []state.DataObject {
	var objects []state.DataObject
	for _, work := range works {
		if work.DeletionTimestamp != nil {
			continue
		}
		for _, data := range ownedData(&work.Spec) {
			if !data.object.In(objects) && !adopted(work, data.object) && !neverMade(work, data.object) {
				objects = append(objects, data.object)
			}
		}
	}
	Sort(objects)
	return objects
}

// Sort puts claims and volumes first, because a short message has room for only a few objects.
func Sort(objects []state.DataObject) {
	rank := func(o state.DataObject) int {
		if kind := kindOf(o); kind == claimKind || kind == volumeKind {
			return 0
		}
		return 1
	}
	slices.SortFunc(objects, func(a, b state.DataObject) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.String(), b.String()), cmp.Compare(a.Group, b.Group))
	})
}

func reported(report workv1.ManifestCondition) state.DataObject {
	m := report.ResourceMeta
	return tidy(state.DataObject{Group: m.Group, Kind: m.Kind, Namespace: m.Namespace, Name: m.Name})
}

// reportOn is zero if the agent has said nothing of the object.
func reportOn(work *workv1.ManifestWork, object state.DataObject) workv1.ManifestCondition {
	for _, report := range work.Status.ResourceStatus.Manifests {
		if object.Same(reported(report)) {
			return report
		}
	}
	return workv1.ManifestCondition{}
}

// applied reports whether the agent has applied an object's manifest as the work now has it.
func applied(work *workv1.ManifestWork, object state.DataObject) bool {
	if report := reportOn(work, object); len(report.Conditions) > 0 {
		return condition.CurrentlyTrue(report.Conditions, workv1.ManifestApplied, work.Generation)
	}
	truncated := condition.Current(work.Status.Conditions, fleet.ConditionStatusTruncated, work.Generation)
	return truncated != nil && truncated.Reason == fleet.ReasonHealthyLeftOut
}

// adopted objects are released by the agent, and never deleted.
func adopted(work *workv1.ManifestWork, object state.DataObject) bool {
	return meta.IsStatusConditionTrue(reportOn(work, object).Conditions, fleet.ConditionAdopted)
}

// neverMade reports whether the cluster has refused a manifest, and has no such object.
func neverMade(work *workv1.ManifestWork, object state.DataObject) bool {
	report := reportOn(work, object)
	attempt := condition.Current(report.Conditions, workv1.ManifestApplied, work.Generation)
	if attempt == nil || attempt.Status != metav1.ConditionFalse {
		return false
	}
	// Every cluster serves the kinds that are data by nature, so a miss for one of those is a passing fault.
	unknownKind := report.ResourceMeta.Resource == "" && !isDataKind(kindOf(object)) && kindOf(object) != statefulSetKind
	return unknownKind || meta.IsStatusConditionFalse(report.Conditions, workv1.ManifestAvailable)
}
