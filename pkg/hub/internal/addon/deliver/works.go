package deliver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"open-cluster-management.io/addon-framework/pkg/addonmanager/constants"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/protocol/credential"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
)

// receipt is what a work says about the render that made it. With it, unchanged
// input is never rendered again, also after a restart. This is a stored format.
type receipt struct {
	// Input is a keyed hash of all that went into the render.
	Input string `json:"input"`
	// Spec is a keyed hash of this work's spec, and Generation the one that the work had with it.
	Spec       string `json:"spec"`
	Generation int64  `json:"generation"`
	// Works is how many works the render made.
	Works     int    `json:"works"`
	Namespace string `json:"namespace"`
	render.Remarks
	Inventory render.Inventory `json:"inventory,omitzero"`
	// Retains is a keyed hash of the data that the works hold for a wait.
	Retains string `json:"retains,omitempty"`
	// Hooks means that there are hooks to run before removal.
	Hooks bool `json:"hooks,omitempty"`
	// SealedFor is the ID of the key for the render's Secrets, if it has any.
	SealedFor string `json:"sealedFor,omitempty"`
	// Fields says how the secrets outside Secrets travel.
	Fields  fieldState `json:"fields,omitempty"`
	Release release    `json:"release,omitzero"`
	// Note is the gardenlet deployer's.
	Note string `json:"note,omitempty"`
	// Hook is zero except on a hook work.
	Hook hookRole `json:"hook,omitzero"`
}

// receiptOf is zero for a work that has none.
func receiptOf(work *workv1.ManifestWork) receipt {
	var r receipt
	_ = json.Unmarshal([]byte(work.Annotations[layout.AnnotationReceipt]), &r)
	return r
}

// InventoryOf says what the render held that one of an add-on's works is from. It is zero for any other work.
func InventoryOf(work *workv1.ManifestWork) render.Inventory {
	return receiptOf(work).Inventory
}

func (r receipt) attach(work *workv1.ManifestWork) {
	encoded, _ := json.Marshal(r) // It holds only strings and numbers.
	metav1.SetMetaDataAnnotation(&work.ObjectMeta, layout.AnnotationReceipt, string(encoded))
}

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
	namespaces, kinds := map[string]bool{}, map[schema.GroupKind]bool{}
	for _, object := range objects {
		if manifest.IsOrphan(object) {
			namespaces[object.GetNamespace()], kinds[manifest.IDOf(object).GroupKind] = true, true
		}
	}
	for _, object := range objects {
		if object.GetKind() == "Namespace" && namespaces[object.GetName()] || object.GetKind() == "CustomResourceDefinition" && kinds[manifest.KindDefinedBy(object)] {
			manifest.Orphan(object)
		}
	}
}

// encode checks objects, and seals as much of their secrets as the recipient can open. output is the render that they may be from.
func encode(objects []*unstructured.Unstructured, output *render.Output, to recipient, notes seal.Notes) ([]piece, error) {
	pieces := make([]piece, len(objects))
	seen := map[manifest.ID]bool{}
	for i, object := range objects {
		id := manifest.IDOf(object)
		name, _ := output.Describe(object)
		raw, err := json.Marshal(object.Object)
		if err == nil {
			_, err = manifest.Decode(raw)
		}
		p := piece{object: object, raw: raw, meaning: raw}
		if paths := sealablePaths(output, object); err == nil && to.opensFields && len(paths) > 0 {
			p.meaning = fmt.Append(slices.Clone(raw), to.key.ID(), paths)
			if p.object, err = seal.Fields(object, paths, to.cluster, *to.key, output.Secrets()); err == nil {
				p.raw, err = json.Marshal(p.object.Object)
			}
		}
		if err == nil && to.key != nil && seal.HasData(object) {
			own := notes
			own.Generated = credential.For(types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}, notes.Generated)
			p.meaning = fmt.Append(slices.Clone(p.meaning), to.key.ID(), own.Hide)
			for _, value := range own.Generated {
				p.meaning = fmt.Append(p.meaning, value)
			}
			if p.object, err = seal.Seal(p.object, to.cluster, *to.key, own); err == nil {
				p.raw, err = json.Marshal(p.object.Object)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%s, as rendered: %w", name, err)
		}
		if seen[id] {
			return nil, fmt.Errorf("two manifests render to %s: rename or remove one", name)
		}
		seen[id], pieces[i] = true, p
	}
	return pieces, nil
}

// workSpec asks for each workload's progress, on top of what the source asks for.
func workSpec(pieces []piece, configs []workv1.ManifestConfigOption) workv1.ManifestWorkSpec {
	var spec workv1.ManifestWorkSpec
	var orphans []workv1.OrphaningRule
	for _, p := range pieces {
		spec.Workload.Manifests = append(spec.Workload.Manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Raw: p.raw}})
		id := manifest.GuessResource(p.object)
		if probes := probeRules(manifest.IDOf(p.object).GroupKind); probes != nil {
			if manifest.IDOf(p.object).GroupKind != klusterletKind {
				id.Namespace = cmp.Or(id.Namespace, metav1.NamespaceDefault)
			}
			spec.ManifestConfigs = append(spec.ManifestConfigs, workv1.ManifestConfigOption{
				ResourceIdentifier: id,
				FeedbackRules:      append(probes, feedbackFor(id, configs)...),
				FeedbackScrapeType: workv1.FeedbackWatchType,
			})
		}
		if manifest.IsOrphan(p.object) {
			orphans = append(orphans, workv1.OrphaningRule(id))
		}
	}
	spec.ManifestConfigs = append(spec.ManifestConfigs, configs...)
	if len(orphans) > 0 {
		spec.DeleteOption = &workv1.DeleteOption{
			PropagationPolicy: workv1.DeletePropagationPolicyTypeSelectivelyOrphan,
			SelectivelyOrphan: &workv1.SelectivelyOrphan{OrphaningRules: orphans},
		}
	}
	return spec
}

// feedbackFor returns the source's own rules for a workload, which ours would otherwise shadow.
func feedbackFor(id workv1.ResourceIdentifier, configs []workv1.ManifestConfigOption) []workv1.FeedbackRule {
	return slices.DeleteFunc(slices.Clone(manifest.ConfigFor(id, configs).FeedbackRules), func(rule workv1.FeedbackRule) bool {
		return rule.Type == workv1.WellKnownStatusType
	})
}
