package removal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// WorksOf returns the outlines of an add-on's works on one cluster, by name.
func WorksOf(ctx context.Context, hub *control.Hub, addOn client.ObjectKey) ([]*workv1.ManifestWork, error) {
	var list workv1.ManifestWorkList
	if err := hub.List(ctx, &list, client.InNamespace(addOn.Namespace), client.MatchingLabels{addonv1beta1.AddonLabelKey: addOn.Name}); err != nil {
		return nil, fmt.Errorf("list the add-on's works: %w", err)
	}
	works := make([]*workv1.ManifestWork, len(list.Items))
	for i := range works {
		works[i] = &list.Items[i]
	}
	slices.SortFunc(works, func(a, b *workv1.ManifestWork) int { return strings.Compare(a.Name, b.Name) })
	return works, nil
}

// OwnersOf returns those of an add-on's ClusterManagementAddOn and Bundle that exist. They must not be changed.
func OwnersOf(ctx context.Context, hub *control.Hub, addOn metav1.Object) ([]metav1.Object, error) {
	candidates := map[client.ObjectKey]client.Object{{Name: addOn.GetName()}: &addonv1beta1.ClusterManagementAddOn{}}
	if bundle, bundled := membership.Owner(addOn); bundled {
		candidates[bundle] = &fleet.Bundle{}
	}
	var owners []metav1.Object
	for key, owner := range candidates {
		err := hub.Cache.Get(ctx, key, owner, client.UnsafeDisableDeepCopy)
		if client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("read the owners of add-on %q: %w", addOn.GetName(), err)
		}
		if err == nil {
			owners = append(owners, owner)
		}
	}
	return owners, nil
}

// OfAddOn gathers what is at stake if an add-on leaves its cluster.
func OfAddOn(ctx context.Context, hub *control.Hub, addOn *addonv1beta1.ManagedClusterAddOn, cause string) (*Removal, error) {
	works, worksErr := WorksOf(ctx, hub, client.ObjectKeyFromObject(addOn))
	owners, ownersErr := OwnersOf(ctx, hub, addOn)
	if err := errors.Join(worksErr, ownersErr); err != nil {
		return nil, err
	}
	return &Removal{Carrier: addOn, Cause: cause, Data: deletion.DataIn(works...), Answers: deletion.AnswersOn(addOn, owners...)}, nil
}

// Remove deletes a cached add-on. With the fate HandBack its objects stay.
func Remove(ctx context.Context, hub *control.Hub, cached *addonv1beta1.ManagedClusterAddOn, fate Fate, cause string) error {
	addOn := cached.DeepCopy()
	if fate == HandBack {
		err := write.Change(ctx, hub, addOn, func() {
			state.Abandon.Set(addOn)
			if NeedsKeepFinalizer(addOn) {
				controllerutil.AddFinalizer(addOn, fleet.FinalizerKeep)
			}
		})
		if err != nil {
			return err
		}
		cause += ", and its objects stay on the cluster"
	}
	return write.Remove(ctx, hub, addOn, cause)
}

// Abandoned reports whether the deletion of an add-on or a cluster is to leave the delivered objects.
func Abandoned(object metav1.Object) bool {
	return state.Abandon.IsSet(object)
}

// NeedsKeepFinalizer reports whether an add-on's works could be collected before they are told to leave their objects.
// A gardenlet's works always leave theirs, and an add-on that is being deleted takes no new finalizer.
func NeedsKeepFinalizer(addOn metav1.Object) bool {
	held := slices.ContainsFunc(addOn.GetFinalizers(), func(name string) bool { return name == fleet.FinalizerKeep || name == fleet.FinalizerGardenlet })
	return Abandoned(addOn) && !held && addOn.GetDeletionTimestamp() == nil
}

// Release makes a cached work leave its objects, and reports whether it may now be deleted.
// OCM's agent takes the option into account only when it applies a work, so the agent's report is awaited.
func Release(ctx context.Context, hub *control.Hub, cached *workv1.ManifestWork) (done bool, err error) {
	work := cached.DeepCopy()
	err = write.Change(ctx, hub, work, func() {
		work.Spec.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}
	})
	untouched := len(work.Finalizers) == 0 && len(work.Status.Conditions) == 0
	reported := condition.Current(work.Status.Conditions, workv1.WorkApplied, work.Generation) != nil
	return err == nil && (untouched || reported || work.DeletionTimestamp != nil), err
}

// Each does something for each item, a few at a time, and returns the first error.
func Each[T any](items []T, do func(T) error) error {
	const atOnce = 8
	var doing errgroup.Group
	doing.SetLimit(atOnce)
	for _, item := range items {
		doing.Go(func() error { return do(item) })
	}
	return doing.Wait()
}
