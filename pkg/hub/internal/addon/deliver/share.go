package deliver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/addon/schemacache"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/contentstore"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/hubcache"
)

func (w work) hasReferences() bool {
	return content.HasIndex(&w.Spec)
}

// getsReferences leaves the works as they are for an agent that has yet to say what it can do.
func (t target) getsReferences() bool {
	if t.ability == content.Unheard {
		return slices.ContainsFunc(t.works.deploy, work.hasReferences)
	}
	return t.ability == content.ReadsReferences
}

// refers reports whether works with those pieces are to have references.
func (t target) refers(pieces []piece, maxWorkBytes int) bool {
	size := sizeOf(pieces)
	return t.getsReferences() && (content.WorthSharing(size) || size > maxWorkBytes)
}

func (r reconciler) placeFor(t target, pieces []piece) []piece {
	return place(pieces, func(p piece) bool { return r.variety.isParticular(t.addOn.Name, t.cluster.Name, p) }, r.MaxWorkBytes)
}

// writeDraft stores a draft's content, and then writes its work. have may be nil.
func (r reconciler) writeDraft(ctx context.Context, p product, d draft, have *work) (work, error) {
	want := build(p, d, r.key)
	// The hash of a spec says nothing of references, so those are compared apart.
	sameSpec := have != nil && !hasNewSpec(want, *have) && have.hasReferences() == d.refers
	if d.refers && (!sameSpec || have.lacksContent) {
		hold := r.contents.Hold(p.addOn.Name)
		defer hold.Release()
		var err error
		if want.Spec, err = store(ctx, hold, want.Spec, d.pieces); err != nil {
			return work{}, err
		}
	}
	if sameSpec && have.lacksContent {
		// Most often the content is now back under the names that the work has.
		var err error
		if sameSpec, err = r.contents.Has(ctx, content.RefsOf(&have.Spec)); err != nil {
			return work{}, err
		}
	}
	if have != nil && !sameSpec {
		have = have.outdated()
	}
	return r.writeWork(ctx, want, have)
}

// outdated returns the work as one whose spec is to be replaced.
func (w work) outdated() *work {
	w.receipt.Spec = ""
	return &w
}

// store takes the whole spec of those pieces, and returns the one that refers to the stored among them.
func store(ctx context.Context, hold *contentstore.Hold, whole workv1.ManifestWorkSpec, pieces []piece) (workv1.ManifestWorkSpec, error) {
	var stored []content.Stored
	var parts []content.Part
	for number, ordinals := range partsOf(pieces) {
		var manifests [][]byte
		for _, ordinal := range ordinals {
			manifests = append(manifests, asInAWork(pieces[ordinal]))
			stored = append(stored, content.Stored{Ordinal: ordinal, Part: number, Stub: deletion.Stub(pieces[ordinal].object)})
		}
		part, err := hold.Put(ctx, manifests)
		if err != nil {
			return workv1.ManifestWorkSpec{}, err
		}
		parts = append(parts, part)
	}
	return content.Refer(whole, stored, parts), nil
}

// asInAWork drops the empty and unknown fields of a piece's metadata, as the hub's API server does in a work.
// An agent thus gets the same manifest in either way.
func asInAWork(p piece) []byte {
	given, _ := p.object.Object["metadata"].(map[string]any)
	var typed metav1.ObjectMeta
	if runtime.DefaultUnstructuredConverter.FromUnstructured(given, &typed) != nil {
		return p.raw // The cluster says what is wrong with it.
	}
	tidy, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&typed)
	if err != nil || reflect.DeepEqual(tidy, given) {
		return p.raw
	}
	fields := maps.Clone(p.object.Object)
	fields["metadata"] = tidy
	raw, _ := schemacache.Encode(&unstructured.Unstructured{Object: fields}) // The piece was encoded before.
	return raw
}

// moveToReferences rewrites the whole works of an add-on that runs, once its agent reads references. It renders nothing.
func (r reconciler) moveToReferences(ctx context.Context, t target) ([]work, error) {
	works := slices.Clone(t.works.deploy)
	if t.ability != content.ReadsReferences || !slices.ContainsFunc(works, isBulky) || !assess(works).complete() {
		return works, nil
	}
	for i, have := range works {
		if !isBulky(have) {
			continue
		}
		moved, err := r.moveWork(ctx, t, have)
		if err != nil {
			return works, err
		}
		works[i] = moved
	}
	return works, nil
}

func isBulky(w work) bool {
	return hubcache.IsBulky(w.ManifestWork)
}

func (r reconciler) moveWork(ctx context.Context, t target, have work) (work, error) {
	whole, err := control.Find[workv1.ManifestWork](ctx, r.hub.Live, have.Namespace, have.Name)
	if err != nil {
		return work{}, fmt.Errorf("read work %q: %w", have.Name, err)
	}
	if whole == nil || whole.UID != have.UID || whole.Generation != have.Generation {
		return work{}, control.ErrOvertaken
	}
	pieces, err := piecesIn(&whole.Spec)
	if err != nil {
		return work{}, fmt.Errorf("read work %q: %w", have.Name, err)
	}
	hold := r.contents.Hold(t.addOn.Name)
	defer hold.Release()
	if whole.Spec, err = store(ctx, hold, whole.Spec, r.placeFor(t, pieces)); err != nil {
		return work{}, err
	}
	want := work{ManifestWork: whole, receipt: have.receipt}
	want.receipt.Moved = true
	return r.writeWork(ctx, want, have.outdated())
}

// piecesIn reads a whole spec.
func piecesIn(spec *workv1.ManifestWorkSpec) ([]piece, error) {
	pieces := make([]piece, len(spec.Workload.Manifests))
	for i, m := range spec.Workload.Manifests {
		object, err := schemacache.Decode(m.Raw)
		if err != nil {
			return nil, err
		}
		pieces[i] = piece{object: object, raw: m.Raw, private: staysInWork(object)}
	}
	return pieces, nil
}

// expand puts the stored manifests into works. Those that are lost stay stubs, and are named.
func (r reconciler) expand(ctx context.Context, works []*workv1.ManifestWork) (lost sets.Set[manifest.ID], err error) {
	lost = sets.New[manifest.ID]()
	for _, w := range works {
		outline, _ := content.OutlineOf(&w.Spec) // With an unreadable index, every stub is lost.
		reader := outline.Reader(r.contents.Source(ctx))
		w.Spec = *outline.Spec.DeepCopy()
		for ordinal, listed := range w.Spec.Workload.Manifests {
			raw, err := reader.Manifest(ordinal)
			switch {
			case err == nil:
				w.Spec.Workload.Manifests[ordinal].Raw = raw
			case !errors.Is(err, content.ErrMissing) && !errors.Is(err, content.ErrDamaged):
				return nil, err
			default:
				if stub, err := manifest.Decode(listed.Raw); err == nil {
					lost.Insert(manifest.IDOf(stub))
				}
			}
		}
	}
	return lost, nil
}

// contentCondition is absent unless the agent is why large works are whole.
func contentCondition(ability content.Ability, works []work) []metav1.Condition {
	if ability != content.NeedsWholeWorks || !slices.ContainsFunc(works, isBulky) {
		return nil
	}
	return []metav1.Condition{condition.False(fleet.ConditionContentShared, reason.AgentReadsNoReferences,
		"the cluster's agent does not read shared content, so the hub stores a whole copy for it: run the current Espalier agent there")}
}
