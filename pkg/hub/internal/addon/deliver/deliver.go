package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// deliver makes the output's objects the content of the deploy works, writing those that differ. A fault in what was rendered changes nothing.
func (u *update) deliver(ctx context.Context) error {
	orphanContainers(u.output.All())
	pieces, err := encode(u.output.Objects, &u.output, u.recipient, seal.Notes{Hide: u.output.Hide, Generated: u.generated})
	if err != nil {
		return renderFault(err)
	}
	if len(pieces) == 0 {
		return renderFault(errors.New(`it has no manifests, and what was delivered stays: add one, or remove the add-on with "espalier addon disable"`))
	}
	// What is retained is sealed already, if it needs to be.
	retained, err := encode(u.retention.Objects, &render.Output{}, recipient{}, seal.Notes{})
	if err != nil {
		return renderFault(err)
	}
	pieces = append(pieces, retained...)
	configs := slices.Concat(u.retention.Configs, u.output.Configs)
	current, err := u.currentHomes(ctx, pieces)
	if err != nil {
		return err
	}
	parts, err := split(pieces, current, u.MaxWorkBytes)
	if err != nil {
		return renderFault(err)
	}

	surplus := map[string]*workv1.ManifestWork{}
	for _, work := range u.deployed {
		surplus[work.Name] = work
	}
	proof := receipt{Works: len(parts), Namespace: u.output.Namespace, Remarks: u.output.Brief(), Hooks: len(u.output.Removal) > 0, Release: u.release, Note: u.output.Stamp,
		Inventory: render.InventoryOf(u.input, &u.output)}
	proof.Retains = u.retains(u.retention.Record)
	proof.Fields = u.exposure.fields
	if u.exposure.hasSecrets {
		proof.SealedFor = u.recipient.id()
	}
	var works []*workv1.ManifestWork
	for _, number := range writeOrder(parts, current) {
		name := deployWorkName(u.addOn.Name, number)
		written, err := u.writePieces(ctx, name, surplus[name], parts[number], configs, proof)
		if err != nil {
			return err
		}
		works = append(works, written)
		delete(surplus, name)
	}
	u.deployed = slices.SortedFunc(slices.Values(works), byName)
	if !assess(u.deployed).allApplied() {
		return nil // Deleting a surplus work prunes, which must wait for the whole new version.
	}
	for _, name := range slices.Sorted(maps.Keys(surplus)) {
		if err := write.Remove(ctx, u.hub, surplus[name]); err != nil {
			return err
		}
	}
	return nil
}

// deliverApart puts objects into one work beside the deploy works. have is that work, or nil.
func (u *update) deliverApart(ctx context.Context, name string, have *workv1.ManifestWork, objects []*unstructured.Unstructured, configs []workv1.ManifestConfigOption, proof receipt) (*workv1.ManifestWork, error) {
	output := &u.output
	if proof.Hook.Phase == "" {
		output = &render.Output{} // A side work is no part of the render.
	}
	pieces, err := encode(objects, output, u.recipient, seal.Notes{Generated: u.generated})
	if size := sizeOf(pieces); size > u.MaxWorkBytes {
		err = fmt.Errorf("%s and what goes with it have %d bytes, and a work holds at most %d: make them smaller, or raise the hub's --max-work-bytes", manifest.IDOf(objects[0]), size, u.MaxWorkBytes)
	}
	if err != nil {
		return nil, renderFault(err)
	}
	return u.writePieces(ctx, name, have, pieces, configs, proof)
}

func (u *update) writePieces(ctx context.Context, name string, have *workv1.ManifestWork, pieces []piece, configs []workv1.ManifestConfigOption, proof receipt) (*workv1.ManifestWork, error) {
	want := &workv1.ManifestWork{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: u.addOn.Namespace, Name: name,
			Labels:          map[string]string{addonv1beta1.AddonLabelKey: u.addOn.Name},
			OwnerReferences: []metav1.OwnerReference{ocm.AddOnOwner(u.addOn)},
		},
		Spec: workSpec(pieces, configs),
	}
	if u.cluster != nil && ocm.Available(u.cluster) {
		want.Finalizers = []string{workv1.ManifestWorkFinalizer} // The agent would add it in a moment, with a write of its own.
	}
	if proof.Works > 0 {
		metav1.SetMetaDataAnnotation(&want.ObjectMeta, workv1.ManifestConfigSpecHashAnnotationKey, u.admitted.Hashes())
	}
	if proof.Works > 0 && len(u.output.Kept) > 0 {
		want.Spec.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeSelectivelyOrphan, SelectivelyOrphan: &workv1.SelectivelyOrphan{OrphaningRules: u.output.Kept}}
	} else if proof.Hook.Foundation {
		want.Spec.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}
	}
	if proof.Works > 0 && u.output.DeleteOption != nil {
		want.Spec.DeleteOption = deletion.KeepingBoth(want.Spec.DeleteOption, u.output.DeleteOption)
	}
	want.Spec.Executor = u.output.Executor
	meanings := make([][]byte, len(pieces))
	for i, p := range pieces {
		meanings[i] = p.meaning
	}
	proof.Input, proof.Spec = cmp.Or(proof.Input, u.inputHash), u.key.sum(meanings, want.Spec.ManifestConfigs, want.Spec.DeleteOption)
	if want.Spec.Executor != nil {
		proof.Spec = u.key.sum(proof.Spec, want.Spec.Executor)
	}
	written, err := u.write(ctx, want, have, proof)
	if err != nil {
		return nil, fmt.Errorf("write work %q: %w", name, err)
	}
	return written, nil
}

func byName(a, b *workv1.ManifestWork) int {
	return strings.Compare(a.Name, b.Name)
}

// currentHomes says which work each object is in. Only a large add-on needs its works read for that.
func (u *update) currentHomes(ctx context.Context, pieces []piece) (map[manifest.ID]int, error) {
	homes := map[manifest.ID]int{}
	if len(u.deployed) == 1 && u.deployed[0].Name == deployWorkName(u.addOn.Name, 0) && sizeOf(pieces) <= comfortable(u.MaxWorkBytes) {
		return homes, nil
	}
	works, err := u.wholeWorks(ctx)
	if err != nil {
		return nil, err
	}
	for _, work := range works {
		number, _ := deployWorkNumber(u.addOn.Name, work.Name)
		for _, m := range work.Spec.Workload.Manifests {
			if object, err := manifest.Decode(m.Raw); err == nil {
				homes[manifest.IDOf(object)] = number
			}
		}
	}
	return homes, nil
}
