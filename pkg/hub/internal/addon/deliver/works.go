package deliver

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"open-cluster-management.io/addon-framework/pkg/addonmanager/constants"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/addon/fit"
	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/internal/protocol/workload"
)

func deployWorkName(addOn string, number int) string {
	return fmt.Sprintf("%s-%d", constants.DeployWorkNamePrefix(addOn), number)
}

// deployWorkNumber is the inverse of deployWorkName.
func deployWorkNumber(addOn, work string) (int, bool) {
	suffix, _ := strings.CutPrefix(work, constants.DeployWorkNamePrefix(addOn)+"-")
	number, err := strconv.Atoi(suffix)
	return number, err == nil && number >= 0 && deployWorkName(addOn, number) == work
}

// orphanContainers marks the Namespace and the CRD of each orphan as orphans too. They may be in another work, whose removal would take it along.
func orphanContainers(objects []*unstructured.Unstructured) {
	namespaces := map[string]bool{}
	kinds := map[schema.GroupKind]bool{}
	for _, object := range objects {
		if manifest.IsOrphan(object) {
			namespaces[object.GetNamespace()] = true
			kinds[manifest.IDOf(object).GroupKind] = true
		}
	}
	for _, object := range objects {
		if object.GetKind() == "Namespace" && namespaces[object.GetName()] ||
			object.GetKind() == "CustomResourceDefinition" && kinds[manifest.KindDefinedBy(object)] {
			manifest.Orphan(object)
		}
	}
}

// workSpec asks for each workload's progress, on top of what the source asks for.
func workSpec(pieces []piece, configs []workv1.ManifestConfigOption) workv1.ManifestWorkSpec {
	var spec workv1.ManifestWorkSpec
	var orphans []workv1.OrphaningRule
	probed := map[workv1.ResourceIdentifier]bool{}
	for _, p := range pieces {
		spec.Workload.Manifests = append(spec.Workload.Manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Raw: p.raw}})
		id := manifest.GuessResource(p.object)
		if rule, isWorkload := workload.RuleFor(manifest.IDOf(p.object).GroupKind); isWorkload {
			if !rule.ClusterScoped {
				id.Namespace = cmp.Or(id.Namespace, metav1.NamespaceDefault)
			}
			spec.ManifestConfigs = append(spec.ManifestConfigs, withProbes(id, configs, rule.Probes))
			probed[id] = true
		}
		if manifest.IsOrphan(p.object) {
			orphans = append(orphans, workv1.OrphaningRule(id))
		}
	}
	for _, config := range configs {
		if !probed[config.ResourceIdentifier] {
			spec.ManifestConfigs = append(spec.ManifestConfigs, config)
		}
	}
	if len(orphans) > 0 {
		spec.DeleteOption = &workv1.DeleteOption{
			PropagationPolicy: workv1.DeletePropagationPolicyTypeSelectivelyOrphan,
			SelectivelyOrphan: &workv1.SelectivelyOrphan{OrphaningRules: orphans},
		}
	}
	return spec
}

// withProbes is a workload's one entry: all that the source says about it, and our probes.
func withProbes(id workv1.ResourceIdentifier, configs []workv1.ManifestConfigOption, probes []workv1.FeedbackRule) workv1.ManifestConfigOption {
	config := manifest.ConfigFor(id, configs)
	own := slices.DeleteFunc(slices.Clone(config.FeedbackRules), func(rule workv1.FeedbackRule) bool { return rule.Type == workv1.WellKnownStatusType })
	config.ResourceIdentifier = id
	config.FeedbackRules = slices.Concat(probes, own)
	config.FeedbackScrapeType = workv1.FeedbackWatchType
	return config
}

// draft is a work that is yet to be written.
type draft struct {
	name    string
	pieces  []piece
	configs []workv1.ManifestConfigOption
	// refers means that the work is to have references, which its pieces say more of.
	refers bool
	// receipt lacks the hashes, which build adds.
	receipt state.Receipt
}

// encodeRelease returns the pieces of the output's objects. It refuses a release that would get stuck halfway, before any of it is delivered.
func encodeRelease(p product, maxWorkBytes int) ([]piece, error) {
	orphanContainers(p.output.All())
	pieces, err := encode(p.output.Objects, &p.output, p.recipient, seal.Notes{Hide: p.output.Hide, Generated: p.generated})
	if err != nil {
		return nil, err
	}
	if len(pieces) == 0 {
		return nil, errors.New(`it has no manifests, and what was delivered stays: add one, or remove the add-on with "espalier addon disable"`)
	}
	room := fit.Works{Bytes: maxWorkBytes, References: p.getsReferences()}
	for _, piece := range pieces {
		if err := room.Object(len(piece.raw)); err != nil {
			return nil, fmt.Errorf("%s %w", manifest.IDOf(piece.object), err)
		}
	}
	for _, step := range slices.Concat(p.output.Before, p.output.After, p.output.Removal) {
		if _, err := wholeDraft(p, hookDraft(p, state.BeforeDelivery, step), step.Objects, maxWorkBytes); err != nil {
			return nil, err
		}
	}
	return pieces, nil
}

// encodeRetained takes objects that are sealed already, if they need to be.
func encodeRetained(retention deletion.Retention) ([]piece, error) {
	pieces := make([]piece, len(retention.Objects))
	for i, object := range retention.Objects {
		raw, err := json.Marshal(object.Object)
		if err != nil {
			return nil, err
		}
		// No render could bring its content back, so it stays in the work if it can.
		pieces[i] = piece{object: object, raw: raw, meaning: raw, private: true}
	}
	return pieces, nil
}

// deployDrafts splits pieces among the deploy works, and returns those in the order in which to write them. homes says where each object is now.
func deployDrafts(p product, pieces []piece, homes map[manifest.ID]int, key hashKey, maxWorkBytes int) ([]draft, error) {
	parts, err := split(pieces, homes, maxWorkBytes)
	if err != nil {
		return nil, err
	}
	receipt := state.Receipt{
		Works:     len(parts),
		Namespace: p.output.Namespace,
		Remarks:   p.output.Brief(),
		Inventory: render.InventoryOf(p.input, &p.output),
		Retains:   retains(key, p.retention.Record),
		Hooks:     len(p.output.Removal) > 0,
		Fields:    p.exposure.fields,
		Release:   p.release,
		Note:      p.output.Stamp,

		QuotesExits: p.output.QuotesExits,
	}
	if p.exposure.hasSecrets {
		receipt.SealedFor = p.recipient.id()
	}
	configs := slices.Concat(p.retention.Configs, p.output.Configs)
	var drafts []draft
	for _, number := range writeOrder(parts, homes) {
		drafts = append(drafts, draft{name: deployWorkName(p.addOn.Name, number), pieces: parts[number], configs: configs, receipt: receipt})
	}
	return drafts, nil
}

// wholeDraft puts objects into one work beside the deploy works, for a hook or for a gardenlet's deployer.
func wholeDraft(p product, d draft, objects []*unstructured.Unstructured, maxWorkBytes int) (draft, error) {
	var err error
	if d.pieces, err = encode(objects, &p.output, p.recipient, seal.Notes{Generated: p.generated}); err != nil {
		return draft{}, err
	}
	// A Job's work is never rewritten, so it must not depend on content that could be lost.
	d.refers = d.receipt.Hook.Phase != "" && !d.receipt.Hook.Runs && p.refers(d.pieces, maxWorkBytes)
	if d.refers {
		d.pieces = place(d.pieces, noneIsParticular, maxWorkBytes)
	}
	if err := (fit.Works{Bytes: maxWorkBytes}).Step(sizeOf(d.pieces), d.receipt.Hook.Runs); err != nil {
		return draft{}, fmt.Errorf("%s %w", manifest.IDOf(objects[0]), err)
	}
	return d, nil
}

// build makes the whole ManifestWork of a draft, with the receipt that it is to carry.
func build(p product, d draft, key hashKey) work {
	want := &workv1.ManifestWork{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       p.addOn.Namespace,
			Name:            d.name,
			Labels:          map[string]string{addonv1beta1.AddonLabelKey: p.addOn.Name},
			OwnerReferences: []metav1.OwnerReference{ocm.AddOnOwner(p.addOn)},
		},
		Spec: workSpec(d.pieces, d.configs),
	}
	want.Spec.Executor = p.output.Executor
	if p.cluster != nil && ocm.Available(p.cluster) {
		// The agent would add it in a moment, with a write of its own.
		want.Finalizers = []string{workv1.ManifestWorkFinalizer}
	}
	switch {
	case d.receipt.Works > 0:
		metav1.SetMetaDataAnnotation(&want.ObjectMeta, workv1.ManifestConfigSpecHashAnnotationKey, p.Admitted.Hashes())
		want.Spec.DeleteOption = deployDeleteOption(want.Spec.DeleteOption, &p.output)
	case d.receipt.Hook.Foundation:
		want.Spec.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}
	}

	meanings := make([][]byte, len(d.pieces))
	for i, piece := range d.pieces {
		meanings[i] = piece.meaning
		if d.refers {
			meanings[i] = []byte(content.Digest(piece.meaning)) // This is much faster for a large piece.
		}
	}
	receipt := d.receipt
	receipt.Input = cmp.Or(receipt.Input, p.inputHash)
	receipt.Spec = key.sum(meanings, want.Spec.ManifestConfigs, want.Spec.DeleteOption)
	if want.Spec.Executor != nil {
		receipt.Spec = key.sum(receipt.Spec, want.Spec.Executor)
	}
	return work{ManifestWork: want, receipt: receipt}
}

// deployDeleteOption adds what the source wants kept to the option that follows from the manifests' own marks.
func deployDeleteOption(option *workv1.DeleteOption, output *render.Output) *workv1.DeleteOption {
	if len(output.Kept) > 0 {
		option = &workv1.DeleteOption{
			PropagationPolicy: workv1.DeletePropagationPolicyTypeSelectivelyOrphan,
			SelectivelyOrphan: &workv1.SelectivelyOrphan{OrphaningRules: output.Kept},
		}
	}
	if output.DeleteOption != nil {
		option = deletion.KeepingBoth(option, output.DeleteOption)
	}
	return option
}
