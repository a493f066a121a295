package work

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

var orphanAll = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}

// terms say how a record parts with objects. On the zero terms it deletes all that it made and owns.
type terms struct {
	option *workv1.DeleteOption
	// orphans are the manifests that are marked to stay.
	orphans []*target
	// keepsData hands data back to the cluster.
	keepsData bool
	// adoptedToo deletes also what Espalier did not make.
	adoptedToo bool
	// keepsOrigin means that what stays is not handed back, so that a later work may own it again.
	keepsOrigin bool
}

var (
	// handBack leaves objects to the cluster for good.
	handBack = terms{option: orphanAll}
	// letGo leaves objects for another record to take up.
	letGo = terms{option: orphanAll, keepsOrigin: true}
)

// pruningTerms keep the data of a work that returns without it, because the hub no longer knew that it had to ask.
func pruningTerms(work *workv1.ManifestWork, record *workv1.AppliedManifestWork) terms {
	return terms{option: work.Spec.DeleteOption, keepsData: awaitsReturn(record)}
}

// deletionTerms follow the work as it is now, even if no pass has seen it yet.
func deletionTerms(work *workv1.ManifestWork, mapper meta.RESTMapper) terms {
	t := terms{option: work.Spec.DeleteOption, adoptedToo: deletesAdopted(work)}
	for _, target := range resolve(content.Listed(&work.Spec), mapper) {
		if target.want != nil && (manifest.IsOrphan(target.want) || target.readOnly()) {
			t.orphans = append(t.orphans, target)
		}
	}
	// The works of hooks come and go while their add-on stays, and some of them make its Namespace.
	r, err := state.Rendered.ReadOrZero(work)
	t.keepsOrigin = err == nil && r.Hook.Phase != ""
	return t
}

// deletesAdopted is true of a hook's Job, which could not run anew if one of its name stayed, and of a work that asks for it.
// An executor's right to delete is not checked for adopted objects.
func deletesAdopted(work *workv1.ManifestWork) bool {
	r, err := state.Rendered.ReadOrZero(work)
	runsHook := err == nil && r.Hook.Runs
	return work.Spec.Executor == nil && (runsHook || state.DeleteAdopted.IsSet(work))
}

// orphan reports whether the work says that an object stays.
func (t terms) orphan(r ref) bool {
	return deletion.Orphans(t.option, r) || slices.ContainsFunc(t.orphans, func(orphan *target) bool { return orphan.mayBe(r) })
}

// mayDelete reports whether an object is the record's to delete. An earlier orphaning shows only in the object's owners.
func (t terms) mayDelete(record *workv1.AppliedManifestWork, live *unstructured.Unstructured, origin fleet.Origin) bool {
	switch {
	case t.keepsData && deletion.IsData(live):
		return false
	case origin == fleet.OriginMade:
		return ownedBy(live, record.UID)
	}
	return t.adoptedToo && lists(record, live)
}
