package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// writer brings one object in line with its manifest, by the manifest's strategy.
type writer struct {
	*target
	api     dynamic.ResourceInterface
	owner   metav1.OwnerReference
	hashKey []byte
	// mayReplace is whether the work's executor, if any, may delete the object.
	mayReplace bool
	origin     fleet.Origin
	// adoptedToo is whether the work may delete an object that it adopted.
	adoptedToo bool
	// leftAlone is whether the object gets only our labels, whatever the strategy.
	leftAlone bool
}

// owns is false for an adopted object, so that the garbage collector has no hold on it.
func (w writer) owns() bool {
	return w.owned && w.origin == fleet.OriginMade
}

// errReplaced means that the object was deleted to be made anew, which the record must learn first.
var errReplaced = errors.New("it is being replaced")

// write returns the object as it is afterwards. live is nil if it does not exist.
func (w writer) write(ctx context.Context, live *unstructured.Unstructured) (result *unstructured.Unstructured, err error) {
	switch {
	case w.leftAlone:
		return w.claim(ctx, live)
	case w.strategy() == workv1.UpdateStrategyTypeServerSideApply:
		result, err = w.apply(ctx, live)
	case live == nil:
		return w.create(ctx)
	case w.strategy() == workv1.UpdateStrategyTypeCreateOnly:
		return w.claim(ctx, live)
	default:
		result, err = w.update(ctx, live)
	}
	if live != nil && apierrors.IsInvalid(err) {
		return nil, w.replace(ctx, live, err)
	}
	return result, err
}

// mark gives an object our labels, and our owner reference if it is ours to delete.
func (w writer) mark(object *unstructured.Unstructured, owners []metav1.OwnerReference) *unstructured.Unstructured {
	object.SetLabels(mergeMetadata(object.GetLabels(), map[string]string{state.Delivered.Name: "true", state.DeliveredOrigin.Name: string(w.origin)}))
	owners = withOwner(owners, w.owner, w.owns())
	if len(owners) == 0 {
		owners = nil
	}
	object.SetOwnerReferences(owners)
	return object
}

func (w writer) fresh() *unstructured.Unstructured {
	object := w.want.DeepCopy()
	object.SetLabels(mergeMetadata(nil, object.GetLabels()))
	object.SetAnnotations(mergeMetadata(nil, object.GetAnnotations()))
	return object
}

// Validation is strict, so a misspelt field is an error and not a silent omission.
func (w writer) create(ctx context.Context, dryRun ...string) (*unstructured.Unstructured, error) {
	options := metav1.CreateOptions{FieldManager: workv1.DefaultFieldManager, FieldValidation: metav1.FieldValidationStrict, DryRun: dryRun}
	return w.api.Create(ctx, w.mark(w.fresh(), nil), options)
}

func (w writer) update(ctx context.Context, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	next := w.mark(updated(w.want, live), live.GetOwnerReferences())
	if equality.Semantic.DeepEqual(live, next) {
		return live, nil
	}
	return w.api.Update(ctx, next, metav1.UpdateOptions{FieldManager: workv1.DefaultFieldManager, FieldValidation: metav1.FieldValidationStrict})
}

// claim maintains only the labels and the owner reference.
func (w writer) claim(ctx context.Context, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	owners := withOwner(live.GetOwnerReferences(), w.owner, w.owns())
	marked := labelled(live) && state.DeliveredOrigin.Of(live) == string(w.origin)
	if marked && equality.Semantic.DeepEqual(owners, live.GetOwnerReferences()) {
		return live, nil
	}
	labels := map[string]*string{state.Delivered.Name: new("true"), state.DeliveredOrigin.Name: new(string(w.origin))}
	patch := mergePatch{Metadata: patchedMetadata{OwnerReferences: &owners, Labels: labels}}
	return w.api.Patch(ctx, w.meta.Name, types.MergePatchType, patch.at(live), metav1.PatchOptions{FieldManager: workv1.DefaultFieldManager})
}

func (w writer) apply(ctx context.Context, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	config := w.serverSide()
	object, err := w.respectIgnored(ctx, live, config.IgnoreFields)
	if err != nil {
		return nil, err
	}
	// The owner reference travels with the object, so no crash can part them.
	// Other works share our field manager, so theirs must come along.
	var owners []metav1.OwnerReference
	if live != nil {
		owners = slices.DeleteFunc(live.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return !isRecord(owner) })
		object.SetResourceVersion(live.GetResourceVersion())
	}
	options := metav1.ApplyOptions{FieldManager: cmp.Or(config.FieldManager, workv1.DefaultFieldManager), Force: config.Force}
	result, err := w.api.Apply(ctx, w.meta.Name, w.mark(object, owners), options)
	if conflictsOnlyWithUs(err) {
		options.Force = true
		result, err = w.api.Apply(ctx, w.meta.Name, object, options)
	}
	if err != nil {
		return nil, err
	}
	return w.claim(ctx, result)
}

// respectIgnored returns the manifest with its ignored fields as the cluster has them.
func (w writer) respectIgnored(ctx context.Context, live *unstructured.Unstructured, rules []workv1.IgnoreField) (*unstructured.Unstructured, error) {
	object := w.fresh()
	if len(rules) == 0 {
		return object, nil
	}
	significant, err := without(ctx, object.Object, alwaysIgnored(rules))
	if err != nil {
		return nil, err
	}
	hash := keyedHash(w.hashKey, significant)
	if live != nil {
		applied := live.GetAnnotations()[workv1.ManifestConfigSpecHashAnnotationKey]
		if applied != hash && applied == stockHash(ctx, w.raw, alwaysIgnored(rules)) {
			hash = applied
		}
		if applied != hash {
			rules = alwaysIgnored(rules)
		}
		if object.Object, err = followLive(ctx, object.Object, live.Object, rules); err != nil {
			return nil, err
		}
	}
	object.SetAnnotations(mergeMetadata(object.GetAnnotations(), map[string]string{workv1.ManifestConfigSpecHashAnnotationKey: hash}))
	return object, nil
}

func fieldConflicts(err error) []metav1.StatusCause {
	var status apierrors.APIStatus
	if !errors.As(err, &status) || status.Status().Details == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(status.Status().Details.Causes), func(cause metav1.StatusCause) bool {
		return cause.Type != metav1.CauseTypeFieldManagerConflict
	})
}

// conflictsOnlyWithUs is true when the fields in dispute were set under the Update strategy.
func conflictsOnlyWithUs(err error) bool {
	conflicts := fieldConflicts(err)
	return len(conflicts) > 0 && !slices.ContainsFunc(conflicts, func(cause metav1.StatusCause) bool {
		return !strings.Contains(cause.Message, fmt.Sprintf("%q using", workv1.DefaultFieldManager))
	})
}

// replace deletes an object that refused a change, if that is allowed and
// would help. Otherwise it returns the refusal.
func (w writer) replace(ctx context.Context, live *unstructured.Unstructured, refusal error) error {
	// The server validates before it looks for the name, so this means that the manifest itself is sound.
	if _, err := w.create(ctx, metav1.DryRunAll); !apierrors.IsAlreadyExists(err) {
		return refusal
	}
	if obstacle := w.obstacleToReplacing(live); obstacle != "" {
		return fmt.Errorf("%w; %s", refusal, obstacle)
	}
	if err := deleteObject(ctx, w.api, live); err != nil {
		return err
	}
	return errReplaced
}

// obstacleToReplacing says why an object may not be deleted to be made anew, and what to do. It is empty if it may.
func (w writer) obstacleToReplacing(live *unstructured.Unstructured) string {
	const byHand = "undo the change, or delete the object on the cluster yourself"
	// The manifest's own mark comes first, because the object cannot receive it while it refuses the manifest.
	marked := state.Data.On(w.want)
	isData := deletion.IsData(w.want) || !marked && deletion.IsData(live)
	optedIn := state.Recreate.IsSet(w.want) || w.groupKind() == secretKind
	switch {
	case isContainer(w.ref()) || isData:
		return "it holds data, so it is never made anew: " + byHand
	case w.origin != fleet.OriginMade && !w.adoptedToo && !hasEnded(live):
		return "Espalier did not make it, so it is never made anew: " + byHand
	case !optedIn:
		return fmt.Sprintf(`to have it deleted and made anew, annotate the manifest with %s: "true"`, state.Recreate.Name)
	case !w.mayReplace:
		return "the executor may not delete an orphan: " + byHand
	}
	return ""
}

// hasEnded is true of a Job or Pod that has run, so that deleting it stops nothing.
func hasEnded(live *unstructured.Unstructured) bool {
	switch live.GroupVersionKind().GroupKind() {
	case schema.GroupKind{Kind: "Pod"}:
		phase, _, _ := unstructured.NestedString(live.Object, "status", "phase")
		return phase == "Succeeded" || phase == "Failed"
	case schema.GroupKind{Group: "batch", Kind: "Job"}:
		conditions, _, _ := unstructured.NestedSlice(live.Object, "status", "conditions")
		return slices.ContainsFunc(conditions, func(condition any) bool {
			fields, _ := condition.(map[string]any)
			return (fields["type"] == "Complete" || fields["type"] == "Failed") && fields["status"] == "True"
		})
	}
	return false
}

// deleteObject deletes the very version that was read.
func deleteObject(ctx context.Context, api dynamic.ResourceInterface, object *unstructured.Unstructured) error {
	return api.Delete(ctx, object.GetName(), metav1.DeleteOptions{
		PropagationPolicy: new(metav1.DeletePropagationBackground),
		Preconditions:     &metav1.Preconditions{UID: new(object.GetUID()), ResourceVersion: new(object.GetResourceVersion())},
	})
}
