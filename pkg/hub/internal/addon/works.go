package addon

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"open-cluster-management.io/addon-framework/pkg/addonmanager/constants"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/manifest"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

const annotationReceipt = fleet.GroupName + "/rendered"

// receipt is what a work says about the render that made it. With it, unchanged
// input is never rendered again, also after a restart. This is a stored format.
type receipt struct {
	// Input is a keyed hash of all that went into the render.
	Input string `json:"input"`
	// Spec is a keyed hash of this work's spec, and Generation the one that the work had with it.
	Spec       string `json:"spec"`
	Generation int64  `json:"generation"`
	// Works is how many works the render made.
	Works     int      `json:"works"`
	Namespace string   `json:"namespace"`
	Undefined []string `json:"undefined,omitempty"`
	Hooks     bool     `json:"hooks,omitempty"`
}

// receiptOf is zero for a work that has none.
func receiptOf(work *workv1.ManifestWork) receipt {
	var r receipt
	_ = json.Unmarshal([]byte(work.Annotations[annotationReceipt]), &r)
	return r
}

func (r receipt) attach(work *workv1.ManifestWork) {
	encoded, _ := json.Marshal(r) // It holds only strings and numbers.
	metav1.SetMetaDataAnnotation(&work.ObjectMeta, annotationReceipt, string(encoded))
}

// upToDate reports whether works are all of one render of that input, and untouched since.
func upToDate(works []*workv1.ManifestWork, addOn *addonv1beta1.ManagedClusterAddOn, input string) bool {
	return len(works) > 0 && !slices.ContainsFunc(works, func(work *workv1.ManifestWork) bool {
		r := receiptOf(work)
		return r.Input != input || r.Works != len(works) || r.Generation != work.Generation || work.DeletionTimestamp != nil || !metav1.IsControlledBy(work, addOn)
	})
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
		if _, orphan := object.GetAnnotations()[addonv1beta1.DeletionOrphanAnnotationKey]; orphan {
			namespaces[object.GetNamespace()], kinds[manifest.IDOf(object).GroupKind] = true, true
		}
	}
	for _, object := range objects {
		group, _, _ := unstructured.NestedString(object.Object, "spec", "group")
		kind, _, _ := unstructured.NestedString(object.Object, "spec", "names", "kind")
		if object.GetKind() == "Namespace" && namespaces[object.GetName()] || object.GetKind() == "CustomResourceDefinition" && kinds[schema.GroupKind{Group: group, Kind: kind}] {
			object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{addonv1beta1.DeletionOrphanAnnotationKey: ""}))
		}
	}
}

func encode(objects []*unstructured.Unstructured) ([]piece, error) {
	pieces := make([]piece, len(objects))
	seen := map[manifest.ID]bool{}
	for i, object := range objects {
		id := manifest.IDOf(object)
		raw, err := json.Marshal(object.Object)
		if err == nil {
			_, err = manifest.Decode(raw)
		}
		if err != nil {
			return nil, fmt.Errorf("%s, as rendered: %w", id, err)
		}
		if seen[id] {
			return nil, fmt.Errorf("two manifests render to %s: rename or remove one", id)
		}
		seen[id], pieces[i] = true, piece{object, raw}
	}
	return pieces, nil
}

// workSpec asks for each workload's progress, on top of what the source asks for.
func workSpec(pieces []piece, configs []workv1.ManifestConfigOption) workv1.ManifestWorkSpec {
	var spec workv1.ManifestWorkSpec
	var orphans []workv1.OrphaningRule
	for _, p := range pieces {
		spec.Workload.Manifests = append(spec.Workload.Manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Raw: p.raw}})
		resource, _ := meta.UnsafeGuessKindToResource(p.object.GroupVersionKind())
		id := workv1.ResourceIdentifier{Group: resource.Group, Resource: resource.Resource, Namespace: p.object.GetNamespace(), Name: p.object.GetName()}
		if probes := probeRules(manifest.IDOf(p.object).GroupKind); probes != nil {
			id.Namespace = cmp.Or(id.Namespace, metav1.NamespaceDefault)
			spec.ManifestConfigs = append(spec.ManifestConfigs, workv1.ManifestConfigOption{
				ResourceIdentifier: id,
				FeedbackRules:      append(probes, feedbackFor(id, configs)...),
				FeedbackScrapeType: workv1.FeedbackWatchType,
			})
		}
		if _, orphan := p.object.GetAnnotations()[addonv1beta1.DeletionOrphanAnnotationKey]; orphan {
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
