package garden

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
)

func seedNamespace(seed string) string {
	return "seed-" + seed
}

func ownedBy(seed *gardencore.Seed) []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: gardencore.SchemeGroupVersion.String(), Kind: "Seed", Name: seed.Name, UID: seed.UID}}
}

func (p *process) register(ctx context.Context) error {
	template := p.config.SeedConfig
	seed := &gardencore.Seed{ObjectMeta: metav1.ObjectMeta{Name: template.Name}}
	if _, err := controllerutil.CreateOrPatch(ctx, p.self.garden, seed, func() error {
		seed.Labels = labels.Merge(labels.Set{constants.GardenRole: constants.GardenRoleSeed}, template.Labels)
		seed.Annotations = labels.Merge(seed.Annotations, template.Annotations)
		seed.Spec = *template.Spec.DeepCopy()
		return nil
	}); err != nil {
		return err
	}
	p.identity.Store(p.self)
	const patience = 5 * time.Second
	if err := wait.PollUntilContextTimeout(ctx, pollEvery, patience, true, func(ctx context.Context) (bool, error) {
		err := p.self.garden.Get(ctx, client.ObjectKey{Name: seedNamespace(seed.Name)}, &corev1.Namespace{})
		return err == nil, client.IgnoreNotFound(err)
	}); err != nil {
		return fmt.Errorf("wait for its namespace: %w", err)
	}
	return nil
}

// serve does not register again when the Seed goes. Only the restart does, once the missed heartbeats have caused one.
func (p *process) serve(ctx context.Context) error {
	started := time.Now()
	renewed := time.Now()
	for again := true; again; again = timing.Pause(ctx, p.options.Heartbeat) {
		var seed gardencore.Seed
		err := p.self.garden.Get(ctx, client.ObjectKey{Name: p.self.seed}, &seed)
		if err == nil {
			err = p.renewLease(ctx, &seed)
		}
		if err != nil {
			if time.Since(renewed) > p.options.Liveness {
				return fmt.Errorf("no heartbeat for %s: %w", p.options.Liveness, err)
			}
			continue
		}
		renewed = time.Now()
		// What fails from here on, mostly by conflict, is tried again with the next heartbeat.
		err = p.setCondition(ctx, &seed, gardencore.GardenletReady, gardencore.ConditionTrue, "The stand-in for the gardenlet sends heartbeats.")
		if err != nil || time.Since(started) < p.options.ReconcileDelay {
			continue
		}
		_ = errors.Join(p.reconcile(ctx, &seed), p.upgradeItself(ctx))
	}
	return ctx.Err()
}

func (p *process) renewLease(ctx context.Context, seed *gardencore.Seed) error {
	if err := p.target.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &corev1.Namespace{}); err != nil {
		return fmt.Errorf("reach the gardenlet's own cluster: %w", err)
	}
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: gardencore.GardenerSeedLeaseNamespace, Name: seed.Name}}
	_, err := controllerutil.CreateOrUpdate(ctx, p.self.garden, lease, func() error {
		lease.OwnerReferences = ownedBy(seed)
		lease.Spec = coordinationv1.LeaseSpec{
			HolderIdentity: new(seed.Name), LeaseDurationSeconds: p.config.Controllers.Seed.LeaseResyncSeconds, RenewTime: new(metav1.NowMicro()),
		}
		return nil
	})
	return err
}

func (p *process) setCondition(
	ctx context.Context,
	seed *gardencore.Seed,
	kind gardencore.ConditionType,
	status gardencore.ConditionStatus,
	message string,
) error {
	now := metav1.Now()
	want := gardencore.Condition{Type: kind, Status: status, Reason: string(kind), Message: message, LastTransitionTime: now, LastUpdateTime: now}
	conditions := seed.Status.Conditions
	switch i := slices.IndexFunc(conditions, func(c gardencore.Condition) bool { return c.Type == kind }); {
	case i < 0:
		seed.Status.Conditions = append(seed.Status.Conditions, want)
	case conditions[i].Status != status:
		conditions[i] = want
	default:
		return nil
	}
	return p.self.garden.Status().Update(ctx, seed)
}

// reconcile takes one step, in the real one's order: an operation begins, it ends, and only then are the components judged.
// An operation is due at a start, for each generation, and after each failure.
func (p *process) reconcile(ctx context.Context, seed *gardencore.Seed) error {
	faults := p.faultsOf(versionOf(p.ownPod))
	switch last := seed.Status.LastOperation; {
	case last == nil || p.reconciled != seed.Generation || last.State == gardencore.LastOperationStateError:
		return p.beginOperation(ctx, seed)
	case seed.DeletionTimestamp != nil && p.holdSeed.Load():
		return nil
	case seed.DeletionTimestamp != nil:
		return p.release(ctx, seed)
	case last.State == gardencore.LastOperationStateProcessing:
		return p.endOperation(ctx, seed, faults.Operation)
	case faults.Components != "":
		return p.setCondition(ctx, seed, gardencore.SeedSystemComponentsHealthy, gardencore.ConditionFalse, faults.Components)
	}
	return p.setCondition(ctx, seed, gardencore.SeedSystemComponentsHealthy, gardencore.ConditionTrue, "The stand-in has no components.")
}

func (p *process) beginOperation(ctx context.Context, seed *gardencore.Seed) error {
	kind := gardencore.LastOperationTypeDelete
	if seed.DeletionTimestamp == nil {
		kind = gardencore.LastOperationTypeReconcile
		if controllerutil.AddFinalizer(seed, gardencore.GardenerName) {
			if err := p.self.garden.Update(ctx, seed); err != nil {
				return err
			}
		}
	}
	seed.Status.LastOperation = &gardencore.LastOperation{
		Type: kind, State: gardencore.LastOperationStateProcessing, Description: "The stand-in has begun.", LastUpdateTime: metav1.Now(),
	}
	seed.Status.ObservedGeneration = seed.Generation
	seed.Status.Gardener = &gardencore.Gardener{ID: p.id, Name: p.ownPod.Name, Version: versionOf(p.ownPod)}
	seed.Status.ClientCertificateExpirationTimestamp = &metav1.Time{Time: p.self.certificate.NotAfter}
	if err := p.self.garden.Status().Update(ctx, seed); err != nil {
		return err
	}
	p.reconciled = seed.Generation
	return nil
}

// endOperation leaves the conditions as they are after a failure, and has them judged anew after a success.
func (p *process) endOperation(ctx context.Context, seed *gardencore.Seed, failure string) error {
	last := seed.Status.LastOperation
	last.LastUpdateTime = metav1.Now()
	if failure != "" {
		last.State = gardencore.LastOperationStateError
		last.Description = failure
		return p.self.garden.Status().Update(ctx, seed)
	}
	last.State = gardencore.LastOperationStateSucceeded
	last.Progress = 100
	last.Description = "The stand-in has nothing to install."
	for i, c := range seed.Status.Conditions {
		if c.Status != gardencore.ConditionFalse {
			seed.Status.Conditions[i].Status = gardencore.ConditionProgressing
		}
	}
	return p.self.garden.Status().Update(ctx, seed)
}

// release lets a deleted Seed go, once it hosts no Shoot.
func (p *process) release(ctx context.Context, seed *gardencore.Seed) error {
	var shoots gardencore.ShootList
	if err := p.self.garden.List(ctx, &shoots, client.MatchingFields{"spec.seedName": seed.Name}); err != nil {
		return err
	}
	if len(shoots.Items) > 0 || !controllerutil.RemoveFinalizer(seed, gardencore.GardenerName) {
		return nil
	}
	return p.self.garden.Update(ctx, seed)
}
