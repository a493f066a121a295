package operator

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/internal/version"
)

// FieldManager is the CLI's and the operator's alike, so that what one stops setting goes.
const FieldManager = "espalier"

// Applier writes an installation's objects, and only those that differ.
type Applier struct {
	api dynamic.Interface
}

// NewApplier does not contact the cluster.
func NewApplier(config *rest.Config) (Applier, error) {
	config = rest.CopyConfig(config)
	config.WarningHandlerWithContext = rest.NoWarnings{}
	api, err := dynamic.NewForConfig(config)
	return Applier{api}, err
}

func (a Applier) at(r operatorv1.RelatedResourceMeta) dynamic.ResourceInterface {
	return a.api.Resource(resourceOf(r)).Namespace(r.Namespace)
}

// find returns nil for an object that does not exist.
func (a Applier) find(ctx context.Context, r operatorv1.RelatedResourceMeta) (*unstructured.Unstructured, error) {
	live, err := a.at(r).Get(ctx, r.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return live, err
}

// Apply returns the object as the server has it. generation is the one that a
// Deployment had when it was last applied, or zero: any other means an edit to undo.
func (a Applier) Apply(ctx context.Context, want *unstructured.Unstructured, generation int64) (live *unstructured.Unstructured, err error) {
	want = stamped(want)
	at := relatedResource(want)
	if err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if live, err = a.find(ctx, at); err != nil {
			return err
		}
		switch kind := want.GetKind(); {
		case kind == KindCRD:
			live, err = a.replace(ctx, crdToWrite(want, live, version.String()), live)
		case kind == kindDeployment:
			live, err = a.replace(ctx, deploymentToWrite(want, live, generation), live)
		case live == nil || !covers(live.Object, want.Object):
			live, err = a.at(at).Apply(ctx, at.Name, want, metav1.ApplyOptions{FieldManager: FieldManager, Force: true})
		}
		return err
	}); err != nil {
		return nil, fmt.Errorf("apply %s: %w", manifest.IDOf(want), err)
	}
	return live, nil
}

// replace writes a whole spec, where an apply would leave what others have added. It writes nothing if want is nil.
func (a Applier) replace(ctx context.Context, want, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if want == nil {
		return live, nil
	}
	api := a.at(relatedResource(want))
	if live == nil {
		return api.Create(ctx, want, metav1.CreateOptions{FieldManager: FieldManager})
	}
	next := live.DeepCopy()
	next.Object["spec"] = want.Object["spec"]
	next.SetLabels(labels.Merge(live.GetLabels(), want.GetLabels()))
	next.SetAnnotations(labels.Merge(live.GetAnnotations(), want.GetAnnotations()))
	if owners := want.GetOwnerReferences(); len(owners) > 0 {
		next.SetOwnerReferences(owners)
	}
	return api.Update(ctx, next, metav1.UpdateOptions{FieldManager: FieldManager})
}

func deploymentToWrite(want, live *unstructured.Unstructured, generation int64) *unstructured.Unstructured {
	if live == nil {
		return want
	}
	if live.GetGeneration() == generation && covers(live.Object["metadata"], want.Object["metadata"]) {
		return nil
	}
	// "kubectl rollout restart" is no edit to undo.
	path := []string{"spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt"}
	if at, found, _ := unstructured.NestedString(live.Object, path...); found {
		want = want.DeepCopy()
		_ = unstructured.SetNestedField(want.Object, at, path...) // The template is our own.
	}
	return want
}

// stamped adds a hash of the manifest, by which a field that is no longer wanted shows as a difference.
func stamped(want *unstructured.Unstructured) *unstructured.Unstructured {
	encoded, _ := json.Marshal(want.Object) // It was decoded from JSON.
	want = want.DeepCopy()
	want.SetAnnotations(labels.Merge(want.GetAnnotations(), labels.Set{state.Applied.Name: fmt.Sprintf("%.12x", sha256.Sum256(encoded))}))
	return want
}

// covers reports whether live has all that want sets. The server's defaults are no difference, but a longer list is.
func covers(live, want any) bool {
	switch want := want.(type) {
	case nil:
		return true
	case map[string]any:
		fields, _ := live.(map[string]any)
		for key, value := range want {
			if !covers(fields[key], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := live.([]any)
		if len(items) != len(want) {
			return false
		}
		for i := range want {
			if !covers(items[i], want[i]) {
				return false
			}
		}
		return true
	}
	return live == want || live == nil && reflect.ValueOf(want).IsZero()
}
