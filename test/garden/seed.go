package garden

import (
	"context"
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
	"github.com/espalier-fleet/espalier/test/harness"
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
	// The real one waits five seconds, which a busy machine would turn into crashes.
	if err := wait.PollUntilContextTimeout(ctx, pollEvery, harness.Patience, true, func(ctx context.Context) (bool, error) {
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
	var reconciled int64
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
		if p.reportReady(ctx, &seed) != nil || time.Since(started) < p.options.ReconcileDelay {
			continue
		}
		if (reconciled != seed.Generation || seed.Status.Gardener == nil) && p.reconcile(ctx, &seed) == nil {
			reconciled = seed.Generation
		}
		if seed.DeletionTimestamp != nil && !p.holdSeed.Load() {
			_ = p.release(ctx, &seed)
		}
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

func (p *process) reportReady(ctx context.Context, seed *gardencore.Seed) error {
	now := metav1.Now()
	ready := gardencore.Condition{
		Type: gardencore.GardenletReady, Status: gardencore.ConditionTrue, Reason: "GardenletReady",
		Message: "The stand-in for the gardenlet sends heartbeats.", LastTransitionTime: now, LastUpdateTime: now,
	}
	conditions := seed.Status.Conditions
	switch i := slices.IndexFunc(conditions, func(c gardencore.Condition) bool { return c.Type == ready.Type }); {
	case i < 0:
		seed.Status.Conditions = append(seed.Status.Conditions, ready)
	case conditions[i].Status != ready.Status:
		conditions[i] = ready
	default:
		return nil
	}
	return p.self.garden.Status().Update(ctx, seed)
}

// reconcile is due at a start and for each generation. With nothing to install, it succeeds at once.
func (p *process) reconcile(ctx context.Context, seed *gardencore.Seed) error {
	operation := gardencore.LastOperation{
		Type: gardencore.LastOperationTypeDelete, State: gardencore.LastOperationStateProcessing,
		Description: "Reported by the stand-in for the gardenlet.", LastUpdateTime: metav1.Now(),
	}
	if seed.DeletionTimestamp == nil {
		operation.Type = gardencore.LastOperationTypeReconcile
		operation.State = gardencore.LastOperationStateSucceeded
		operation.Progress = 100
		if controllerutil.AddFinalizer(seed, gardencore.GardenerName) {
			if err := p.self.garden.Update(ctx, seed); err != nil {
				return err
			}
		}
	}
	seed.Status.LastOperation = &operation
	seed.Status.ObservedGeneration = seed.Generation
	seed.Status.Gardener = &gardencore.Gardener{ID: string(p.ownPod.UID), Name: p.ownPod.Name, Version: versionOf(p.ownPod)}
	seed.Status.ClientCertificateExpirationTimestamp = &metav1.Time{Time: p.self.certificate.NotAfter}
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
