// Package gardenlet deploys Gardener's gardenlet to a cluster that the hub cannot reach.
//
// What Gardener's own deployer reads on that cluster comes from a work of read-only probes, and
// what it deletes there is first adopted by a work. The chart's work orphans its objects until
// the Seed is gone, so that no accident on the hub leaves a Seed without the gardenlet that alone can release it.
package gardenlet

import (
	"cmp"
	"context"
	"errors"
	"time"

	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/render/gardenlet"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/refwatch"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/gardener/garden"
)

// Pipeline is the render and deliver steps that all add-ons share, for one cluster and one pass.
type Pipeline interface {
	// Deliver renders the chart unless its works are up to date, and delivers it if approve lets it.
	Deliver(ctx context.Context, facts render.GardenletFacts, approve func(*render.Output) error) error
	// Deployed returns the chart's works, and the stamp of the render that they hold.
	Deployed() (works []*workv1.ManifestWork, stamp string)
	// Side returns a further work of the add-on's, or nil. Its note is empty once its Secrets need sealing anew.
	Side(role string) (work *workv1.ManifestWork, note string)
	// PutSide makes that work hold objects.
	PutSide(ctx context.Context, role, note string, objects []*unstructured.Unstructured, configs []workv1.ManifestConfigOption) error
	// CanSeal returns what keeps Secrets from being delivered, if anything.
	CanSeal() error
}

// Deployer is one pass over one cluster's gardenlet.
type Deployer struct {
	Hub        *control.Hub
	Gardens    *garden.Pool
	References *refwatch.Pass
	Pipeline   Pipeline
	AddOn      *addonv1beta1.ManagedClusterAddOn
	Cluster    *clusterv1.ManagedCluster
	// Input has the admitted revision's content.
	Input render.Input

	garden *garden.Garden
	state  state.Gardenlet
}

func (d *Deployer) connect(ctx context.Context) (err error) {
	if d.state, err = state.GardenletState.ReadOrZero(d.AddOn); err != nil {
		return err
	}
	d.garden, err = d.Gardens.Get(ctx, d.References.Hub(), d.Input.Gardenlet.Garden)
	return err
}

func (d *Deployer) newReport() *Report {
	return &Report{clusterLost: ocm.Lost(d.Cluster), now: d.Hub.Clock.Now(), name: d.Cluster.Name}
}

// agentHeard means that works take effect, and that the probes' answers are current.
func (d *Deployer) agentHeard() bool {
	return ocm.Available(d.Cluster) && d.Cluster.Spec.HubAcceptsClient
}

// Settle takes the next steps towards a ready gardenlet. What stops it is a *reason.Outcome.
func (d *Deployer) Settle(ctx context.Context) (*Report, error) {
	report := d.newReport()
	err := d.connect(ctx)
	if err == nil {
		report.seed, err = d.seed(ctx)
	}
	report.unheard, _ = reason.Split(err)
	if err != nil {
		return report, err
	}
	err = d.settle(ctx, report)
	var works []*workv1.ManifestWork
	works, report.stamp = d.Pipeline.Deployed()
	fault, _ := reason.Split(err)
	if fault.Has(reason.ConfigurationRefused, reason.BootstrapRefused, reason.SeedInUse, reason.GardenAddressUnknown) {
		report.RecheckIn = timing.Sooner(report.RecheckIn, PollGarden)
	}
	if len(works) > 0 && !report.heard() {
		d.suspectGarden(ctx, report)
	}
	report.state = d.state
	return report, err
}

func (d *Deployer) settle(ctx context.Context, report *Report) error {
	if done, err := d.followHandOver(ctx); done || err != nil {
		return err
	}
	works, _ := d.Pipeline.Deployed()
	// This comes before a new version is delivered, so that the old one's status is known as the old one's.
	if err := d.save(ctx, func(s *state.Gardenlet) { s.Reconciler = followReconciler(s.Reconciler, report.seed) }); err != nil {
		return err
	}
	found, err := d.probe(ctx, len(works) == 0)
	if err != nil {
		return err
	}
	identity, err := d.checkGarden(ctx)
	if err != nil {
		return err
	}
	err = d.deliver(ctx, identity, found, report)
	// A gardenlet that runs is kept able to work, whatever is wrong with its next version.
	works, _ = d.Pipeline.Deployed()
	if len(works) == 0 || errors.Is(err, control.ErrOvertaken) || apierrors.IsConflict(err) {
		return err
	}
	return cmp.Or(d.bootstrap(ctx, found.kubeconfig, report, err == nil), err)
}

func (d *Deployer) deliver(ctx context.Context, garden string, found findings, report *Report) error {
	setup, err := gardenlet.SetUpGardenlet(d.Input)
	if err != nil {
		return reason.Faultf(reason.ConfigurationRefused, "%v", err)
	}
	works, _ := d.Pipeline.Deployed()
	if len(works) == 0 {
		if fault := found.obstacle(d.Cluster.Name, wantsVPA(setup) && report.seed == nil); fault != nil {
			return fault
		}
		if report.heard() && !found.deployment.exists {
			if err := d.checkSeedIsFree(ctx); err != nil {
				return err
			}
		}
	}
	facts, err := d.facts(ctx, setup, found)
	if err != nil {
		return err
	}
	// Once asked for, a hand-over does not depend on readiness, which its own restart may disturb.
	facts.HandOver = isSet(d.Input.Gardenlet.HandOver) && (d.state.HandingOver || report.heard() && found.kubeconfig.exists && len(works) > 0)
	return d.Pipeline.Deliver(ctx, facts, func(output *render.Output) error {
		if err := d.approve(ctx, setup, output, found); err != nil {
			return err
		}
		return d.save(ctx, func(s *state.Gardenlet) {
			controllerutil.AddFinalizer(d.AddOn, fleet.FinalizerGardenlet)
			s.Garden = garden
			s.Address = setup.GardenAddress()
			s.HandingOver = facts.HandOver
		})
	})
}

// followHandOver lets go of a gardenlet that upgrades itself, and refuses to be its second writer.
func (d *Deployer) followHandOver(ctx context.Context) (done bool, err error) {
	selfUpgrade, err := d.References.On(
		d.garden.Watched,
	).IfServed(
		ctx,
		gardenletKind(),
		fleet.Reference{Namespace: gardenlet.GardenNamespace, Name: d.Cluster.Name},
	)
	asked := isSet(d.Input.Gardenlet.HandOver)
	if err != nil {
		return false, err
	}
	handedOver := asked && (selfUpgrade != nil || d.state.HandedOver)
	if err := d.save(ctx, func(s *state.Gardenlet) { s.HandedOver = handedOver }); err != nil {
		return false, err
	}
	if handedOver {
		return true, errors.Join(d.withdrawCredential(ctx), d.dropWorks(ctx))
	}
	if selfUpgrade != nil {
		return false, reason.Faultf(
			reason.SelfUpgradeConflict,
			"the garden has the Gardenlet %s/%s, so the gardenlet upgrades itself, and would fight the hub: delete that, or set handOver",
			gardenlet.GardenNamespace,
			d.Cluster.Name,
		)
	}
	return false, d.checkManagedSeed(ctx)
}

// checkManagedSeed refuses to be the second writer of a gardenlet that a parent gardenlet applies.
func (d *Deployer) checkManagedSeed(ctx context.Context) error {
	kind := schema.GroupKind{Group: seedManagement, Kind: "ManagedSeed"}
	object, err := d.References.On(d.garden.Watched).IfServed(ctx, kind, fleet.Reference{Namespace: gardenlet.GardenNamespace, Name: d.Cluster.Name})
	managed := object != nil
	if errors.As(err, new(*objectref.ForbiddenError)) {
		var seed *gardencore.Seed
		seed, err = d.seed(ctx)
		managed = hasParent(seed)
	}
	if err != nil || !managed {
		return err
	}
	return reason.Faultf(
		reason.ManagedSeedConflict,
		"the garden has the ManagedSeed %s/%s, whose parent gardenlet would fight the hub: keep this cluster out of the add-on, or retire the ManagedSeed first",
		gardenlet.GardenNamespace,
		d.Cluster.Name,
	)
}

// dropWorks deletes the chart's works and the probes. Unless those were made to own their objects, all stays on the cluster.
func (d *Deployer) dropWorks(ctx context.Context) error {
	works, _ := d.Pipeline.Deployed()
	errs := []error{d.dropSide(ctx, roleProbe)}
	for _, work := range works {
		errs = append(errs, write.Remove(ctx, d.Hub, work, "the hub lets go of the gardenlet"))
	}
	return errors.Join(errs...)
}

func (d *Deployer) dropSide(ctx context.Context, role string) error {
	work, _ := d.Pipeline.Side(role)
	if work == nil {
		return nil
	}
	if role != roleProbe && work.DeletionTimestamp == nil {
		if err := write.Change(ctx, d.Hub, work, func() { deleteAdopted(work) }); err != nil {
			return err
		}
	}
	return write.Remove(ctx, d.Hub, work, "this step of deploying or removing the gardenlet is over")
}

// deleteAdopted lets a work's deletion take what the gardenlet, or whoever deployed it before, has made.
func deleteAdopted(work *workv1.ManifestWork) {
	state.DeleteAdopted.Set(work)
}

func isSet(option *bool) bool {
	return option != nil && *option
}

func (d *Deployer) mode() fleet.Bootstrap {
	return cmp.Or(d.Input.Gardenlet.Bootstrap, fleet.BootstrapToken)
}

// PollGarden is for the waits that no watch ends, such as for a garden to stop refusing.
const PollGarden = 15 * time.Second
