package steps

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/kube/finalizer"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// releaseAddOns removes the hub's finalizers from every ManagedClusterAddOn.
func releaseAddOns(ctx context.Context, c client.Client) error {
	return eachListed(ctx, c, &addonv1beta1.ManagedClusterAddOnList{}, func(addOn client.Object) error {
		held := slices.ContainsFunc(layout.AddOnFinalizers(), func(name string) bool { return controllerutil.ContainsFinalizer(addOn, name) })
		if held && addOn.GetDeletionTimestamp() != nil {
			if err := spareDependents(ctx, c, addOn); err != nil {
				return err
			}
		}
		return edit(ctx, c, addOn, func() bool { return finalizer.Remove(addOn, layout.AddOnFinalizers()...) })
	})
}

// spareDependents keeps the works and generated values of an add-on whose removal the hub has not finished.
// They would go with it, and the agent would delete the workloads as soon as it had a hub again.
func spareDependents(ctx context.Context, c client.Client, addOn client.Object) error {
	ofTheAddOn := func(owner metav1.OwnerReference) bool { return owner.UID == addOn.GetUID() }
	spare := func(object client.Object) error {
		if !slices.ContainsFunc(object.GetOwnerReferences(), ofTheAddOn) {
			return nil
		}
		return edit(ctx, c, object, func() bool {
			object.SetOwnerReferences(slices.DeleteFunc(object.GetOwnerReferences(), ofTheAddOn))
			if work, isWork := object.(*workv1.ManifestWork); isWork && controllerutil.ContainsFinalizer(addOn, fleet.FinalizerKeep) {
				work.Spec.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}
			}
			return true
		})
	}
	inCluster := client.InNamespace(addOn.GetNamespace())
	return errors.Join(
		eachListed(ctx, c, &workv1.ManifestWorkList{}, spare, inCluster),
		eachListed(ctx, c, &corev1.SecretList{}, spare, inCluster),
	)
}
