package deliver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/statuspatch"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// writeDeployWorks writes those that differ, and returns them all. After an error it returns them as they were. A fault in what was rendered changes nothing.
func (r reconciler) writeDeployWorks(ctx context.Context, p product) ([]work, error) {
	before := p.works.deploy
	pieces := p.pieces
	refers := p.refers(pieces, r.MaxWorkBytes)
	if refers {
		pieces = r.placeFor(p.target, pieces)
	}
	homes, err := r.currentHomes(ctx, p.target, pieces)
	if err != nil {
		return before, err
	}
	drafts, err := deployDrafts(p, pieces, homes, r.key, r.MaxWorkBytes)
	if err != nil {
		return before, renderFault(err)
	}
	var written []work
	for _, d := range drafts {
		d.refers = refers
		w, err := r.writeDraft(ctx, p, d, findWork(before, d.name))
		if err != nil {
			return before, err
		}
		written = append(written, w)
	}
	slices.SortFunc(written, byName)

	if !assess(written).allApplied() {
		return written, nil // Deleting a surplus work prunes, which must wait for the whole new version.
	}
	for _, old := range before {
		if findWork(written, old.Name) != nil {
			continue
		}
		if err := write.Remove(ctx, r.hub, old.ManifestWork, "revision "+p.Admitted.ID()+" is applied, and needs fewer works"); err != nil {
			return written, err
		}
	}
	return written, nil
}

// currentHomes says which work each object is in. Only a large add-on needs its works read for that.
func (r reconciler) currentHomes(ctx context.Context, t target, pieces []piece) (map[manifest.ID]int, error) {
	homes := map[manifest.ID]int{}
	deployed := t.works.deploy
	if len(deployed) == 1 && deployed[0].Name == deployWorkName(t.addOn.Name, 0) && sizeOf(pieces) <= comfortable(r.MaxWorkBytes) {
		return homes, nil
	}
	works, err := r.liveWorks(ctx, deployed)
	if err != nil {
		return nil, err
	}
	for _, w := range works {
		number, _ := deployWorkNumber(t.addOn.Name, w.Name)
		for _, m := range content.Listed(&w.Spec).Workload.Manifests {
			if object, err := manifest.Decode(m.Raw); err == nil {
				homes[manifest.IDOf(object)] = number
			}
		}
	}
	return homes, nil
}

// liveWorks reads works from the server, because the cache holds only their outlines.
func (r reconciler) liveWorks(ctx context.Context, outlines []work) ([]*workv1.ManifestWork, error) {
	var works []*workv1.ManifestWork
	for _, outline := range outlines {
		whole, err := control.Find[workv1.ManifestWork](ctx, r.hub.Live, outline.Namespace, outline.Name)
		if err != nil {
			return nil, fmt.Errorf("read work %q: %w", outline.Name, err)
		}
		if whole != nil {
			works = append(works, whole)
		}
	}
	return works, nil
}

// writeWork creates want, or makes have like it. have may be nil.
func (r reconciler) writeWork(ctx context.Context, want work, have *work) (work, error) {
	var written work
	var err error
	if have == nil {
		written, err = r.createWork(ctx, want)
	} else {
		written, err = r.updateWork(ctx, want, *have)
	}
	if err != nil {
		return work{}, fmt.Errorf("write work %q: %w", want.Name, err)
	}
	return written, nil
}

func (r reconciler) createWork(ctx context.Context, want work) (work, error) {
	want.receipt.Generation = 1
	state.Rendered.Write(want, want.receipt)
	if err := r.hub.Create(ctx, want.ManifestWork); !apierrors.IsAlreadyExists(err) {
		return want, err
	}
	// Someone has taken its label off.
	have, err := control.Find[workv1.ManifestWork](ctx, r.hub, want.Namespace, want.Name)
	if have == nil {
		return work{}, cmp.Or(err, errors.New("it was deleted meanwhile"))
	}
	receipt, err := state.Rendered.ReadOrZero(have)
	if err != nil {
		return work{}, err
	}
	found := work{ManifestWork: have, receipt: receipt}
	return r.updateWork(ctx, want, *found.outdated())
}

func (r reconciler) updateWork(ctx context.Context, want, have work) (work, error) {
	if have.DeletionTimestamp != nil {
		return have, nil // Its removal wakes us.
	}
	next, operations := patchFor(want, have)
	if operations == nil {
		return have, nil
	}
	patch, err := json.Marshal(operations)
	if err != nil {
		return work{}, err
	}
	if err := r.hub.Patch(ctx, next.ManifestWork, client.RawPatch(types.JSONPatchType, patch)); err != nil {
		return work{}, err
	}
	// The spec may have been right after all, as when a work is taken over.
	next.receipt.Generation = next.Generation
	return next, write.Change(ctx, r.hub, next.ManifestWork, func() { state.Rendered.Write(next, next.receipt) })
}

func hasNewSpec(want, have work) bool {
	return have.receipt.Spec != want.receipt.Spec || have.receipt.Generation != have.Generation
}

// patchFor returns no operations if have is as it should be.
func patchFor(want, have work) (work, []statuspatch.Operation) {
	next := work{ManifestWork: have.DeepCopy(), receipt: want.receipt}
	// The generation guards the write, because the agent's status changes the resource version all the time.
	operations := []statuspatch.Operation{{Op: "test", Path: "/metadata/generation", Value: have.Generation}}
	// The generation that the write will give is foreseen, so that one write is enough.
	next.receipt.Generation = have.Generation
	newSpec := hasNewSpec(want, have)
	if newSpec {
		next.receipt.Generation++
		operations = append(operations, statuspatch.Operation{Op: "replace", Path: "/spec", Value: want.Spec})
	}
	if newSpec && want.hasReferences() {
		// One empty entry has the API server stop tracking who set which field, which takes a tenth of such a work and of each write's time.
		operations = append(operations, statuspatch.Operation{Op: "add", Path: "/metadata/managedFields", Value: []metav1.ManagedFieldsEntry{{}}})
	}
	for key, value := range want.Annotations {
		metav1.SetMetaDataAnnotation(&next.ObjectMeta, key, value)
	}
	metav1.SetMetaDataLabel(&next.ObjectMeta, addonv1beta1.AddonLabelKey, want.Labels[addonv1beta1.AddonLabelKey])
	state.Rendered.Write(next, next.receipt)

	sameOwners := equality.Semantic.DeepEqual(have.OwnerReferences, want.OwnerReferences)
	if !newSpec && sameOwners && maps.Equal(next.Annotations, have.Annotations) && maps.Equal(next.Labels, have.Labels) {
		return have, nil
	}
	return next, append(operations,
		statuspatch.Operation{Op: "add", Path: "/metadata/annotations", Value: next.Annotations},
		statuspatch.Operation{Op: "add", Path: "/metadata/labels", Value: next.Labels},
		statuspatch.Operation{Op: "add", Path: "/metadata/ownerReferences", Value: want.OwnerReferences})
}
