package gardenlet

import (
	"cmp"
	"context"
	"errors"
	"slices"

	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/klog/v2"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/addon/render/gardenlet"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// Remove takes the next step in Gardener's order: the Seed, the gardenlet, what it stored, and what
// we made in the garden. It returns nil when all is done, and a *reason.Outcome for a wait.
func (d *Deployer) Remove(ctx context.Context) error {
	if err := d.connect(ctx); err != nil {
		return err
	}
	if d.state.HandedOver || d.state.HandingOver {
		return d.revoke(ctx) // The gardenlet is no longer ours to remove.
	}
	report := d.newReport()
	var watchErr error
	report.seed, watchErr = d.seed(ctx)
	var gardenErr error
	if d.state.Garden != "" {
		_, gardenErr = d.checkGarden(ctx)
	}
	if _, err := d.followHandOver(ctx); cmp.Or(watchErr, gardenErr, err) != nil || d.state.HandedOver {
		return cmp.Or(watchErr, gardenErr, err)
	}
	// This comes before every step, for a gardenlet that restarts registers its Seed again.
	seed, err := d.liveSeed(ctx)
	if err != nil {
		return err
	}
	if seed != nil {
		return d.removeSeed(ctx, seed, report)
	}
	if err := d.withdrawCredential(ctx); err != nil {
		return err
	}
	works, _ := d.Pipeline.Deployed()
	if d.state.Removal == "" && !live(works) {
		// Its objects have been orphaned, and only a work can delete them.
		return cmp.Or(d.redeliver(ctx, findings{}), error(reason.Waitf(reason.WaitingForAgent, "waits for the cluster's agent to take hold of the gardenlet again")))
	}

	if d.state.Removal == "" || len(works) > 0 {
		if err := d.save(ctx, func(s *state.Gardenlet) { s.Removal = state.StepRemoving }); err != nil {
			return err
		}
		return cmp.Or(
			d.removeChart(ctx, works),
			error(reason.Waitf(reason.WaitingForAgent, "its Seed is gone; waits for the cluster's agent to remove the gardenlet")),
		)
	}
	if d.state.Removal == state.StepRemoving {
		// A renewal that was under way has left a work without the namespace.
		if work, _ := d.Pipeline.Side(roleClear); work != nil {
			return cmp.Or(d.dropSide(ctx, roleClear), error(reason.Waitf(reason.WaitingForAgent, "waits for the cluster's agent to remove work %s", work.Name)))
		}
		if err := d.save(ctx, func(s *state.Gardenlet) { s.Removal = state.StepAdopting }); err != nil {
			return err
		}
	}
	if done, err := d.clear(
		ctx,
		func(s *state.Gardenlet) *state.GardenletStep { return &s.Removal },
		isSet(d.Input.Gardenlet.DeleteNamespace),
	); !done ||
		err != nil {
		return cmp.Or(
			err,
			error(
				reason.Waitf(
					reason.WaitingForAgent,
					"the gardenlet is gone; waits for the cluster's agent to remove what it left in the namespace %s",
					gardenlet.GardenNamespace,
				),
			),
		)
	}
	return d.revoke(ctx)
}

func live(works []*workv1.ManifestWork) bool {
	return slices.ContainsFunc(works, func(work *workv1.ManifestWork) bool { return work.DeletionTimestamp == nil })
}

func (d *Deployer) redeliver(ctx context.Context, found findings) error {
	if slices.Contains(d.AddOn.Finalizers, metav1.FinalizerDeleteDependents) {
		return reason.Waitf(reason.RemovalPending, "waits for garbage collection to be done with its works")
	}
	setup, err := gardenlet.SetUpGardenlet(d.Input)
	if err != nil {
		return reason.Faultf(reason.ConfigurationRefused, "%v", err)
	}
	facts, err := d.facts(ctx, setup, found)
	if err != nil {
		return err
	}
	return d.Pipeline.Deliver(ctx, facts, nil)
}

// keepAble sees to it that there is a gardenlet with a certificate, for nothing else can release the Seed.
// Only a renewal gets a credential now; one that is merely missing does not.
func (d *Deployer) keepAble(ctx context.Context, report *Report) error {
	works, _ := d.Pipeline.Deployed()
	probes, _ := d.Pipeline.Side(roleProbe)
	stored := sighted(probes, storedKubeconfig())
	expiry := expiryOf(report.seed)
	renewing := d.state.Renewal != "" || d.renewalRequested() || d.state.Renewals > 0 && stored.answered && (!stored.exists || stored.value() == d.state.Retired)
	if !renewing && (expiry.IsZero() || report.now.Before(expiry)) {
		if err := d.withdrawCredential(ctx); err != nil || live(works) {
			return err
		}
		return d.redeliver(ctx, findings{virtualGarden: sighted(probes, virtualGardenService())})
	}
	found, err := d.probe(ctx, false)
	if err == nil {
		err = d.redeliver(ctx, found)
	}
	if err != nil {
		return err
	}
	return d.bootstrap(ctx, found.kubeconfig, report, true)
}

func (d *Deployer) removeSeed(ctx context.Context, seed *unstructured.Unstructured, report *Report) error {
	if !d.agentHeard() {
		return reason.Waitf(
			reason.SeedRemains,
			"its Seed stays until the cluster's agent is heard, for a gardenlet that cannot be removed would only register it again",
		)
	}
	if slices.Contains(seed.GetFinalizers(), gardencore.GardenerName) {
		if err := d.keepAble(ctx, report); err != nil {
			return err
		}
	}
	if seed.GetDeletionTimestamp() == nil {
		if err := d.garden.Delete(ctx, seed); apierrors.IsForbidden(err) {
			return reason.Waitf(reason.SeedRemains, "the gardenlet keeps running, for the garden does not let its Seed be deleted yet: %v", err)
		} else if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return reason.Waitf(
		reason.SeedRemains,
		"the gardenlet keeps running until Seed %s is gone (finalizers: [%s])",
		seed.GetName(),
		wording.FirstFew(seed.GetFinalizers(), ", "),
	)
}

// removeChart has the works own their objects, all but the namespace, and deletes them when the agent has acted on that.
func (d *Deployer) removeChart(ctx context.Context, works []*workv1.ManifestWork) error {
	var errs []error
	owned := true
	for _, work := range works {
		errs = append(errs, write.Change(ctx, d.Hub, work, func() {
			deleteAdopted(work)
			work.Spec.DeleteOption = &workv1.DeleteOption{
				PropagationPolicy: workv1.DeletePropagationPolicyTypeSelectivelyOrphan,
				SelectivelyOrphan: &workv1.SelectivelyOrphan{
					OrphaningRules: []workv1.OrphaningRule{workv1.OrphaningRule(manifest.GuessResource(gardenlet.GardenNamespaceObject()))},
				},
			}
		}))
		applied := condition.Current(work.Status.Conditions, workv1.WorkApplied, work.Generation)
		owned = owned && applied != nil && !content.Awaited(applied)
	}
	if err := errors.Join(errs...); err != nil || !owned {
		return err
	}
	return d.dropWorks(ctx)
}

// Abandoned reports whether a deleted add-on is to leave its gardenlet and Seed as they are.
func Abandoned(addOn *addonv1beta1.ManagedClusterAddOn, cluster *clusterv1.ManagedCluster) bool {
	return state.Abandon.IsSet(addOn) || state.ForceDetach.IsSet(cluster) ||
		cluster.DeletionTimestamp != nil && membership.Stays(addOn)
}

// Abandon only tries to withdraw the credential: it must not fail, and a credential soon runs out.
func (d *Deployer) Abandon(ctx context.Context) {
	if work, _ := d.Pipeline.Side(roleCredential); work == nil {
		return
	}
	err := d.connect(ctx)
	if err == nil {
		err = d.revoke(ctx)
	}
	if err != nil {
		klog.FromContext(ctx).Error(err, "Cannot withdraw the bootstrap credential of an abandoned gardenlet")
	}
}
