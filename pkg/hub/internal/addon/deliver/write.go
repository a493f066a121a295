package deliver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/statuspatch"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// write creates want, or makes have like it.
func (r reconciler) write(ctx context.Context, want, have *workv1.ManifestWork, proof receipt) (*workv1.ManifestWork, error) {
	if have == nil {
		proof.Generation = 1
		proof.attach(want)
		err := r.hub.Create(ctx, want)
		if !apierrors.IsAlreadyExists(err) {
			return want, err
		}
		// Someone took its label off.
		if have, err = control.Find[workv1.ManifestWork](ctx, r.hub, want.Namespace, want.Name); have == nil {
			return nil, cmp.Or(err, errors.New("it was deleted meanwhile"))
		}
	}
	if have.DeletionTimestamp != nil {
		return have, nil // Its removal wakes us.
	}

	// The generation that the write will give is foreseen, so that one write is enough.
	old := receiptOf(have)
	proof.Generation = have.Generation
	// The generation guards the write, for the agent's status changes the version all the time.
	operations := []statuspatch.Operation{{Op: "test", Path: "/metadata/generation", Value: have.Generation}}
	if old.Spec != proof.Spec || old.Generation != have.Generation {
		proof.Generation++
		operations = append(operations, statuspatch.Operation{Op: "replace", Path: "/spec", Value: want.Spec})
	}
	next := have.DeepCopy()
	for key, value := range want.Annotations {
		metav1.SetMetaDataAnnotation(&next.ObjectMeta, key, value)
	}
	metav1.SetMetaDataLabel(&next.ObjectMeta, addonv1beta1.AddonLabelKey, want.Labels[addonv1beta1.AddonLabelKey])
	proof.attach(next)
	if len(operations) == 1 && maps.Equal(next.Annotations, have.Annotations) && maps.Equal(next.Labels, have.Labels) && equality.Semantic.DeepEqual(have.OwnerReferences, want.OwnerReferences) {
		return have, nil
	}
	patch, err := json.Marshal(append(operations,
		statuspatch.Operation{Op: "add", Path: "/metadata/annotations", Value: next.Annotations},
		statuspatch.Operation{Op: "add", Path: "/metadata/labels", Value: next.Labels},
		statuspatch.Operation{Op: "add", Path: "/metadata/ownerReferences", Value: want.OwnerReferences}))
	if err != nil {
		return nil, err
	}
	if err := r.hub.Patch(ctx, next, client.RawPatch(types.JSONPatchType, patch)); err != nil {
		return nil, err
	}
	// The spec may have been right after all, as when a work is taken over.
	proof.Generation = next.Generation
	return next, write.Change(ctx, r.hub, next, func() { proof.attach(next) })
}
