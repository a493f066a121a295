package monitor

import (
	"context"
	"fmt"
	"slices"
	"time"

	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/render/gardenlet"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

const reasonUnknown = "StatusUnknown"

// setUnknown sets those conditions in a list of a status, adds the missing, and reports whether that changed anything.
func setUnknown(object *unstructured.Unstructured, list, message string, now time.Time, kinds ...gardencore.ConditionType) (changed bool) {
	conditions, _, _ := unstructured.NestedSlice(object.Object, "status", list)
	stamp := now.UTC().Format(time.RFC3339)
	for _, kind := range kinds {
		next := map[string]any{
			"type":               string(kind),
			"status":             string(gardencore.ConditionUnknown),
			"reason":             reasonUnknown,
			"message":            message,
			"lastTransitionTime": stamp,
			"lastUpdateTime":     stamp,
		}
		at := slices.IndexFunc(conditions, func(item any) bool {
			condition, _ := item.(map[string]any)
			return condition["type"] == next["type"]
		})
		if at < 0 {
			conditions = append(conditions, next)
			changed = true
			continue
		}
		old, _ := conditions[at].(map[string]any)
		if old["status"] == next["status"] {
			if old["reason"] == reasonUnknown {
				continue
			}
			next["lastTransitionTime"] = old["lastTransitionTime"]
		}
		conditions[at] = next
		changed = true
	}
	_ = unstructured.SetNestedSlice(object.Object, conditions, "status", list) // A status is a map.
	return changed
}

// shootUnknown reports whether it changed anything.
func shootUnknown(shoot *unstructured.Unstructured, now time.Time) bool {
	const message = "The gardenlet that looks after this Shoot has stopped sending heartbeats."
	kinds := []gardencore.ConditionType{
		gardencore.ShootAPIServerAvailable,
		gardencore.ShootControlPlaneHealthy,
		gardencore.ShootObservabilityComponentsHealthy,
		gardencore.ShootSystemComponentsHealthy,
	}
	if workers, _, _ := unstructured.NestedSlice(shoot.Object, "spec", "provider", "workers"); len(workers) > 0 {
		kinds = append(kinds, gardencore.ShootEveryNodeReady)
	}
	changed := setUnknown(shoot, "conditions", message, now, kinds...)
	return setUnknown(shoot, "constraints", message, now, gardencore.ShootHibernationPossible, gardencore.ShootMaintenancePreconditionsSatisfied) || changed
}

// patchStatus is locked, so that a gardenlet that has just come back is not overwritten.
func (m *monitor) patchStatus(ctx context.Context, object *unstructured.Unstructured, change func(*unstructured.Unstructured) (changed bool)) error {
	next := object.DeepCopy()
	if !change(next) {
		return nil
	}
	return client.IgnoreNotFound(m.garden.Status().Patch(ctx, next, client.MergeFromWithOptions(object, client.MergeFromWithOptimisticLock{})))
}

func (m *monitor) markGardenlet(ctx context.Context, sender *unstructured.Unstructured) error {
	return m.patchStatus(ctx, sender, func(sender *unstructured.Unstructured) bool {
		return setUnknown(sender, "conditions", fmt.Sprintf("The gardenlet has sent no heartbeat for %s.", m.first), m.clock.Now(), gardencore.GardenletReady)
	})
}

func (m *monitor) markShoots(ctx context.Context, sender *unstructured.Unstructured) error {
	var shoots unstructured.UnstructuredList
	shoots.SetGroupVersionKind(gardencore.SchemeGroupVersion.WithKind("ShootList"))
	if sender.GetNamespace() != "" {
		shoots.Items = append(shoots.Items, *sender)
	} else if err := m.garden.List(ctx, &shoots, client.MatchingFields{"status.seedName": sender.GetName()}); apierrors.IsBadRequest(err) {
		// A garden of CRDs may not select on that field.
		if err := m.garden.List(ctx, &shoots); err != nil {
			return err
		}
	} else if err != nil {
		return err
	}
	var marking errgroup.Group
	const atOnce = 8
	marking.SetLimit(atOnce)
	for i := range shoots.Items {
		if seed, _, _ := unstructured.NestedString(shoots.Items[i].Object, "status", "seedName"); seed == sender.GetName() || sender.GetNamespace() != "" {
			marking.Go(func() error {
				return m.patchStatus(ctx, &shoots.Items[i], func(shoot *unstructured.Unstructured) bool { return shootUnknown(shoot, m.clock.Now()) })
			})
		}
	}
	return marking.Wait()
}

// nudgeManagedSeed has Gardener's own deployer renew an expired certificate, where that deployed the gardenlet.
func (m *monitor) nudgeManagedSeed(ctx context.Context, seed *unstructured.Unstructured, now time.Time) error {
	text, _, _ := unstructured.NestedString(seed.Object, "status", "clientCertificateExpirationTimestamp")
	if expiry, err := time.Parse(time.RFC3339, text); err == nil && now.After(expiry) {
		patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, constants.GardenerOperation, constants.GardenerOperationReconcile)
		managed := manifest.New("seedmanagement.gardener.cloud/v1alpha1", "ManagedSeed", gardenlet.GardenNamespace, seed.GetName(), nil)
		if err := m.garden.Patch(ctx, managed, client.RawPatch(types.MergePatchType, patch)); !meta.IsNoMatchError(err) {
			return client.IgnoreNotFound(err)
		}
	}
	return nil
}
