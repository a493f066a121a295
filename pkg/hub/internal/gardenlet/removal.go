package gardenlet

import (
	"cmp"
	"context"
	"errors"
	"slices"

	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/manifest"
	"github.com/espalier-fleet/espalier/internal/render"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// Remove takes the next step in Gardener's order: the Seed, the gardenlet, what it stored, and what
// we made in the garden. It returns nil when all is done, and a *kube.Fault for a wait. It never issues a credential.
func (d *Deployer) Remove(ctx context.Context) error {
	if err := d.connect(ctx); err != nil {
		return err
	}
	works, _ := d.Pipeline.Deployed()
	if d.state.HandedOver || d.state.Removal == "" && !slices.ContainsFunc(works, func(w *workv1.ManifestWork) bool { return w.DeletionTimestamp == nil }) {
		// The gardenlet is not ours to remove, and would only register its Seed again.
		return d.withdrawCredential(ctx)
	}
	_, watchErr := d.seed(ctx) // Only so that its changes wake us.
	if _, err := d.checkGarden(ctx); cmp.Or(watchErr, err) != nil {
		return cmp.Or(watchErr, err)
	}
	if err := d.withdrawCredential(ctx); err != nil {
		return err
	}
	// This comes before every step, for a gardenlet that restarts registers its Seed again.
	seed, err := d.liveSeed(ctx)
	if err != nil {
		return err
	}
	if seed != nil {
		return d.removeSeed(ctx, seed, len(works) == 0)
	}

	if d.state.Removal == "" || len(works) > 0 {
		if err := d.save(ctx, func(s *state) { s.Removal = removing }); err != nil {
			return err
		}
		return cmp.Or(d.removeChart(ctx, works), error(kube.Waitf("its Seed is gone; waits for the cluster's agent to remove the gardenlet")))
	}
	if d.state.Removal == removing {
		// A renewal that was under way has left a work without the namespace.
		if work, _ := d.Pipeline.Side(roleClear); work != nil {
			return cmp.Or(d.dropSide(ctx, roleClear), error(kube.Waitf("waits for the cluster's agent to remove work %s", work.Name)))
		}
		if err := d.save(ctx, func(s *state) { s.Removal = adopting }); err != nil {
			return err
		}
	}
	if done, err := d.clear(ctx, func(s *state) *step { return &s.Removal }, isSet(d.Input.Gardenlet.DeleteNamespace)); !done || err != nil {
		return cmp.Or(err, error(kube.Waitf("the gardenlet is gone; waits for the cluster's agent to remove what it left in the namespace %s", render.GardenNamespace)))
	}
	return d.revoke(ctx)
}

func (d *Deployer) removeSeed(ctx context.Context, seed *unstructured.Unstructured, gardenletGone bool) error {
	if gardenletGone && slices.Contains(seed.GetFinalizers(), gardencore.GardenerName) {
		// It came back in the gardenlet's last moments, and only a gardenlet can release it.
		setup, err := render.SetUpGardenlet(d.Input)
		if err != nil {
			return kube.Faultf(reasonRefused, "%v", err)
		}
		facts, err := d.facts(ctx, setup)
		if err == nil {
			err = d.Pipeline.Deliver(ctx, facts, func(*render.Output) error { return nil })
		}
		if err != nil {
			return err
		}
	}
	if seed.GetDeletionTimestamp() == nil {
		if err := d.garden.Delete(ctx, seed); apierrors.IsForbidden(err) {
			return kube.Waitf("the gardenlet keeps running, for the garden does not let its Seed be deleted yet: %v", err)
		} else if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return kube.Waitf("the gardenlet keeps running until Seed %s is gone (finalizers: [%s])", seed.GetName(), kube.FirstFew(seed.GetFinalizers(), ", "))
}

// removeChart has the works own their objects, all but the namespace, and deletes them when the agent has acted on that.
func (d *Deployer) removeChart(ctx context.Context, works []*workv1.ManifestWork) error {
	var errs []error
	owned := true
	for _, work := range works {
		errs = append(errs, control.Change(ctx, d.Hub, work, func() {
			work.Spec.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeSelectivelyOrphan, SelectivelyOrphan: &workv1.SelectivelyOrphan{
				OrphaningRules: []workv1.OrphaningRule{workv1.OrphaningRule(manifest.GuessResource(render.GardenNamespaceObject()))},
			}}
		}))
		owned = owned && kube.Current(work.Status.Conditions, workv1.WorkApplied, work.Generation) != nil
	}
	if err := errors.Join(errs...); err != nil || !owned {
		return err
	}
	return d.dropWorks(ctx)
}

// Abandoned reports whether a deleted add-on is to leave its gardenlet and Seed as they are.
func Abandoned(addOn *addonv1beta1.ManagedClusterAddOn, cluster *clusterv1.ManagedCluster) bool {
	return addOn.Annotations[fleet.AnnotationAbandon] == "true" || cluster == nil || cluster.Annotations[fleet.AnnotationForceDetach] == "true"
}
