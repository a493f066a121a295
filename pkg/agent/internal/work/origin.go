package work

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// origins maps the UIDs of a record's objects to their origins, and leaves out those that were made.
type origins map[string]fleet.Origin

func originsOf(record *workv1.AppliedManifestWork) origins {
	known := origins{}
	for _, field := range state.NotMade.Of(record) {
		uid, origin, _ := strings.Cut(field, "=")
		known[uid] = fleet.OriginAdopted
		if fleet.Origin(origin) == fleet.OriginReturned {
			known[uid] = fleet.OriginReturned
		}
	}
	return known
}

func (o origins) note(object metav1.Object, origin fleet.Origin) {
	if origin == fleet.OriginMade {
		delete(o, string(object.GetUID()))
		return
	}
	o[string(object.GetUID())] = origin
}

// store keeps the origins of the objects that the record still lists.
func (o origins) store(record *workv1.AppliedManifestWork) {
	var fields []string
	for _, item := range record.Status.AppliedResources {
		if origin, known := o[item.UID]; known {
			fields = append(fields, item.UID+"="+string(origin))
		}
	}
	state.NotMade.Write(record, fields)
}

// originOf decides who made an object that record lists or is about to. all returns the cluster's records.
func originOf(live *unstructured.Unstructured, record *workv1.AppliedManifestWork, all func() []*workv1.AppliedManifestWork) fleet.Origin {
	mark := state.DeliveredOrigin.Of(live)
	switch {
	case !state.DeliveredOrigin.On(live):
		return inferOrigin(live, record, recordsThatDelivered(live, record, all()))
	case fleet.Origin(mark) == fleet.OriginReturned:
		return fleet.OriginReturned
	case fleet.Origin(mark) != fleet.OriginMade:
		return fleet.OriginAdopted
	case metav1.GetControllerOf(live) != nil && len(recordsThatDelivered(live, record, all())) == 0:
		// Controllers copy the labels of a delivered object to the objects that they make for it.
		return fleet.OriginAdopted
	}
	return fleet.OriginMade
}

// inferOrigin is for an object without the label. It counts as made only if it is no older than a record that delivered it.
func inferOrigin(live *unstructured.Unstructured, record *workv1.AppliedManifestWork, deliverers []*workv1.AppliedManifestWork) fleet.Origin {
	for _, r := range append([]*workv1.AppliedManifestWork{record}, deliverers...) {
		if origin, known := originsOf(r)[string(live.GetUID())]; known {
			return origin
		}
	}
	for _, r := range deliverers {
		if !live.GetCreationTimestamp().Time.Before(r.CreationTimestamp.Time) {
			return fleet.OriginMade
		}
	}
	if live.GroupVersionKind().GroupKind() == crdKind && (len(deliverers) > 0 || agentWroteSpec(live)) {
		return fleet.OriginReturned
	}
	return fleet.OriginAdopted
}

// recordsThatDelivered does not take another record's word alone, because the object may have been handed back since.
func recordsThatDelivered(live *unstructured.Unstructured, own *workv1.AppliedManifestWork, all []*workv1.AppliedManifestWork) []*workv1.AppliedManifestWork {
	var found []*workv1.AppliedManifestWork
	if ownedBy(live, own.UID) || lists(own, live) {
		found = append(found, own)
	}
	for _, other := range all {
		if other.UID != own.UID && (ownedBy(live, other.UID) || labelled(live) && lists(other, live)) {
			found = append(found, other)
		}
	}
	return found
}

func lists(record *workv1.AppliedManifestWork, object metav1.Object) bool {
	return slices.ContainsFunc(record.Status.AppliedResources, func(item entry) bool { return item.UID == string(object.GetUID()) })
}

func labelled(object metav1.Object) bool {
	present := state.Delivered.On(object)
	return present
}

// agentWroteSpec recognises a CRD that was handed back, which has no label or record left.
func agentWroteSpec(live *unstructured.Unstructured) bool {
	return slices.ContainsFunc(live.GetManagedFields(), func(fields metav1.ManagedFieldsEntry) bool {
		ours := strings.HasPrefix(fields.Manager, workv1.DefaultFieldManager)
		return ours && fields.FieldsV1 != nil && bytes.Contains(fields.FieldsV1.GetRawBytes(), []byte(`"f:spec"`))
	})
}

// originIn takes an object that does not exist for one that is about to be made.
func (e *Engine) originIn(record *workv1.AppliedManifestWork, live *unstructured.Unstructured) fleet.Origin {
	if live == nil {
		return fleet.OriginMade
	}
	return originOf(live, record, e.records.mirror.List)
}

// leavesAlone reports whether a manifest is an add-on's copy of a CRD that somebody else installed.
func (p *pass) leavesAlone(o *manifestResult, origin fleet.Origin) bool {
	return origin == fleet.OriginAdopted && isCRD(o.ref()) && addOnOf(p.work) != ""
}

// noteOrigin works out what the record and the status say about who made a manifest's object.
func (p *pass) noteOrigin(o *manifestResult, known origins) {
	if o.live == nil || o.readOnly() {
		return
	}
	origin := p.originIn(p.record, o.live)
	known.note(o.live, origin)
	switch {
	case p.leavesAlone(o, origin):
		o.adopted = new(condition.True(fleet.ConditionAdopted, fleet.ReasonForeignCRD, fmt.Sprintf(
			`somebody else installed CRD %[1]s, so the add-on's copy is not applied: to have the add-on upgrade it, run "kubectl label --overwrite crd %[1]s %s=%s" on the cluster`,
			o.meta.Name,
			state.DeliveredOrigin.Name,
			fleet.OriginReturned,
		)))
	case origin != fleet.OriginMade && !deletesAdopted(p.work):
		o.adopted = new(
			condition.True(fleet.ConditionAdopted, fleet.ReasonNotMade, "the object belongs to the cluster, and stays when the work no longer asks for it"),
		)
	}
}
