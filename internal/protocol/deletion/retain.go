package deletion

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// Update is a new version on its way to one cluster.
type Update struct {
	// Works hold what the cluster has now. They must be whole, not outlines.
	Works []*workv1.ManifestWork
	// Wanted are the objects of the new version.
	Wanted []*unstructured.Unstructured
	// Cause names the change, for a wait that begins now.
	Cause string
	// Recorded is the wait for pruning that is on record, or nil.
	Recorded *state.DeletionWait
	Answers  Answers
}

// Retention is what an update may not delete yet.
type Retention struct {
	// Objects go into the new works beside the wanted ones, with Configs before any other settings.
	Objects []*unstructured.Unstructured
	Configs []workv1.ManifestConfigOption
	// Record is the wait to have on record, or nil. It must be stored no later than the works.
	Record *state.DeletionWait
	// Blocked means that nothing of the new version may be delivered.
	Blocked bool
}

// delivered is one manifest of a work.
type delivered struct {
	state.DataObject
	manifest *unstructured.Unstructured
	work     *workv1.ManifestWork
}

// Retain decides about the objects that an update drops.
func Retain(u Update, now time.Time) Retention {
	dropped := droppedBy(u)
	stranded := strandedBy(u, dropped)
	atStake := slices.Concat(DataIn(u.Works...), stranded)
	var listed []state.DataObject
	answer := NoAnswer
	if u.Recorded != nil {
		listed = u.Recorded.Objects
		answer = u.Answers.To(u.Recorded)
	}

	var r Retention
	var waiting []state.DataObject
	handingBack := false
	for _, d := range dropped {
		if d.In(listed) {
			r.Record = u.Recorded // The record stays until the works have lost all that it lists.
		}
		switch {
		case d.In(listed) && answer == Keep:
			if !d.released() {
				manifest.Orphan(d.manifest)
				r.carry(d)
				handingBack = true
			}
		case d.In(listed) && answer == Delete, u.Answers.Never:
		case d.In(atStake):
			r.carry(d)
			waiting = append(waiting, d.DataObject)
			r.Blocked = r.Blocked || d.In(stranded)
		}
	}
	// A new wait would take the place of the answer that the hand-back still needs. Its objects are safe meanwhile.
	if len(waiting) == 0 || handingBack && !r.Blocked {
		return r
	}
	Sort(waiting)
	wait := state.DeletionWait{Scope: state.Pruning, Reason: reason.DataWouldBeDeleted, Cause: u.Cause, Objects: waiting}
	if r.Blocked {
		wait.Reason = reason.DataWouldStayBehind
	}
	r.Record = u.Answers.Renew(wait, u.Recorded, now)
	if u.Recorded != nil && r.Record.Since.Equal(u.Recorded.Since) {
		r.Record.Cause = u.Recorded.Cause // A later change is not why these objects would go.
	}
	return r
}

func (r *Retention) carry(d delivered) {
	r.Objects = append(r.Objects, d.manifest)
	resource := resourceOf(d.manifest)
	if strategy := manifest.ConfigFor(resource, d.work.Spec.ManifestConfigs).UpdateStrategy; strategy != nil {
		r.Configs = append(r.Configs, workv1.ManifestConfigOption{ResourceIdentifier: resource, UpdateStrategy: strategy})
	}
}

// released reports whether the agent has seen that the object is an orphan. Until then, dropping it could delete it.
func (d delivered) released() bool {
	return manifest.IsOrphan(d.manifest) && applied(d.work, d.DataObject) || neverMade(d.work, d.DataObject)
}

func objectsOf(manifests []*unstructured.Unstructured) []state.DataObject {
	objects := make([]state.DataObject, len(manifests))
	for i, m := range manifests {
		objects[i] = ObjectOf(m)
	}
	return objects
}

func droppedBy(u Update) []delivered {
	seen := objectsOf(u.Wanted)
	var dropped []delivered
	for _, work := range u.Works {
		if work.DeletionTimestamp != nil {
			continue
		}
		for _, m := range work.Spec.Workload.Manifests {
			// No agent has made an object of a manifest that cannot be read.
			if object, err := manifest.Decode(m.Raw); err == nil && !ObjectOf(object).In(seen) {
				dropped = append(dropped, delivered{ObjectOf(object), object, work})
				seen = append(seen, ObjectOf(object))
			}
		}
	}
	return dropped
}

// strandedBy returns the data that stays behind in a namespace from which the update moves objects to another.
// Volumes count even if nothing deletes them, because the moved workload would start without them.
func strandedBy(u Update, dropped []delivered) []state.DataObject {
	wanted := objectsOf(u.Wanted)
	left := map[string]bool{}
	for _, d := range dropped {
		if slices.ContainsFunc(wanted, func(o state.DataObject) bool {
			return kindOf(o) == kindOf(d.DataObject) && o.Name == d.Name && !delivers(u.Works, o)
		}) {
			left[d.Namespace] = true
		}
	}
	data := DataIn(u.Works...)
	var stranded []state.DataObject
	for _, d := range dropped {
		inside := left[d.Namespace]
		if kindOf(d.DataObject) == namespaceKind {
			inside = left[d.Name]
		}
		hasVolumes := kindOf(d.DataObject) == claimKind || hasClaimTemplates(d.manifest)
		disposable := state.Data.Of(d.manifest) == "false"
		if inside && !isClusterWide(d.DataObject) && (d.In(data) || hasVolumes && !disposable && !neverMade(d.work, d.DataObject)) {
			stranded = append(stranded, d.DataObject)
		}
	}
	return stranded
}

func isClusterWide(o state.DataObject) bool {
	return kindOf(o) == volumeKind || kindOf(o) == crdKind
}

// delivers reports whether a work already lists the object, which then is a namesake and has not moved.
func delivers(works []*workv1.ManifestWork, object state.DataObject) bool {
	for _, work := range works {
		for _, m := range work.Spec.Workload.Manifests {
			if listed, err := manifest.Decode(m.Raw); err == nil && ObjectOf(listed).Same(object) {
				return true
			}
		}
	}
	return false
}

// MayDrop reports whether Retain could have something to say, from the works' outlines alone.
func MayDrop(works []*workv1.ManifestWork, wanted []*unstructured.Unstructured) bool {
	objects := objectsOf(wanted)
	if len(Without(DataIn(works...), objects)) > 0 {
		return true
	}
	// An outline lacks the volumes that stay, but the agent's reports name them.
	for _, work := range works {
		for _, report := range work.Status.ResourceStatus.Manifests {
			object := reported(report)
			if NeedsReport(kindOf(object)) && !object.In(objects) {
				return true
			}
		}
	}
	return false
}

// Settled reports whether works that are otherwise up to date also agree with their carrier's wait for pruning.
func Settled(carrier metav1.Object, answers Answers, works ...*workv1.ManifestWork) bool {
	if !state.Pruning.Recorded(carrier) {
		return true
	}
	wait, err := state.Pruning.Read(carrier)
	if err != nil || wait.Reason == reason.DataWouldStayBehind || answers.To(wait) != NoAnswer {
		return false
	}
	return len(Without(wait.Objects, DataIn(works...))) == 0
}
