package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/renderqueue"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/gardener/gardenlet"
)

// gardenletSteps lends the steps that all add-ons share to the gardenlet's deployer, for one pass.
type gardenletSteps struct {
	reconciler reconciler
	// target has the deploy works as they were last written.
	target  target
	content revision.Content
}

func (s *gardenletSteps) deployer() *gardenlet.Deployer {
	t := s.target
	return &gardenlet.Deployer{
		Hub:        s.reconciler.hub,
		Gardens:    s.reconciler.Gardens,
		References: t.references,
		Pipeline:   s,
		AddOn:      t.addOn,
		Cluster:    t.cluster,
		Input:      render.NewInput(t.addOn.Name, t.cluster, s.content),
	}
}

// deployGardenlet is install for a gardenlet.
func (r reconciler) deployGardenlet(ctx context.Context, t target, content revision.Content) (*gardenlet.Report, []work, error) {
	steps := &gardenletSteps{reconciler: r, target: t, content: content}
	report, err := steps.deployer().Settle(ctx)
	return report, steps.target.works.deploy, err
}

func (s *gardenletSteps) Deliver(ctx context.Context, facts render.GardenletFacts, approve func(*render.Output) error) error {
	written, err := s.reconciler.install(ctx, s.target, installation{content: s.content, facts: facts, approve: approve})
	s.target.works.deploy = written
	return err
}

func (s *gardenletSteps) Deployed() (works []*workv1.ManifestWork, stamp string) {
	deployed := s.target.works.deploy
	if len(deployed) > 0 {
		stamp = deployed[0].receipt.Note
	}
	return manifestWorks(deployed), stamp
}

func (s *gardenletSteps) sideName(role string) string {
	return "addon-" + s.target.addOn.Name + "-" + role
}

func (s *gardenletSteps) Side(role string) (*workv1.ManifestWork, string) {
	side := findWork(s.target.works.sides, s.sideName(role))
	switch {
	case side == nil:
		return nil, ""
	case side.receipt.SealedFor != "" && side.receipt.SealedFor != s.target.recipient.id():
		return side.ManifestWork, ""
	}
	return side.ManifestWork, side.receipt.Note
}

func (s *gardenletSteps) CanSeal() error {
	return s.target.recipient.admitSecret()
}

func (s *gardenletSteps) PutSide(ctx context.Context, role, note string, objects []*unstructured.Unstructured, configs []workv1.ManifestConfigOption) error {
	d := draft{name: s.sideName(role), configs: configs, receipt: state.Receipt{Input: role, Note: note}}
	if slices.ContainsFunc(objects, seal.HasData) {
		if err := s.CanSeal(); err != nil {
			return err
		}
		d.receipt.SealedFor = s.target.recipient.id()
	}
	// A side work is no part of a render, so its product has no output.
	p := product{job: job{target: s.target}}
	r := s.reconciler
	d, err := wholeDraft(p, d, objects, r.MaxWorkBytes)
	if err != nil {
		return renderFault(err)
	}
	_, err = r.writeDraft(ctx, p, d, findWork(s.target.works.sides, d.name))
	return err
}

// withGardenlet lets the garden have the last word on the conditions that the works gave.
func (f findings) withGardenlet(conditions []metav1.Condition, complete bool) ([]metav1.Condition, bool) {
	report := f.gardenlet
	a := assess(f.works.deploy)
	if a.stall != nil {
		report.PodFault = a.stall.Message
	}
	deployed := condition.True(fleet.ConditionGardenletDeployed, "Deployed", "its pods are ready")
	switch {
	case report.HandedOver():
		deployed = condition.Unknown(deployed.Type, "HandedOver", "the gardenlet upgrades itself, and the hub only watches its Seed")
		complete = f.delivery == nil
		meta.SetStatusCondition(&conditions, condition.True(available, addonv1beta1.AddonAvailableReasonProbeAvailable, deployed.Message))
		meta.SetStatusCondition(&conditions, assessment{}.progress())
	case !f.clusterHeard:
		deployed = condition.Unknown(deployed.Type, "ClusterLost", "the cluster's agent is not heard")
	case len(f.works.deploy) == 0:
		deployed = condition.False(deployed.Type, "NotDeployed", cmp.Or(f.delivery, reason.Waitf(reason.WaitingForAgent, "nothing is delivered yet")).Message)
	case !a.complete():
		deployed = condition.False(deployed.Type, "Deploying", cmp.Or(a.fault(), reason.Waitf(reason.WaitingForAgent, "%s", a.progress().Message)).Message)
	}
	ready := report.Ready()
	if meta.IsStatusConditionTrue(conditions, available) && ready.Status != metav1.ConditionTrue {
		unready := ready
		unready.Type = available
		meta.SetStatusCondition(&conditions, unready)
	}
	if pending := report.Pending(); complete && pending != "" {
		complete = false
		meta.SetStatusCondition(&conditions, condition.True(progressing, addonv1beta1.ProgressingReasonProgressing, pending))
	}
	return append(conditions, deployed, report.Registered(), ready), complete
}

// removeGardenlet holds a deleted add-on until its deployer is done, for however long that takes.
func (r reconciler) removeGardenlet(ctx context.Context, t target) (ctrl.Result, error) {
	pending := r.undeployGardenlet(ctx, t)
	switch {
	case pending == nil:
		return ctrl.Result{}, write.Change(ctx, r.hub, t.addOn, func() { controllerutil.RemoveFinalizer(t.addOn, fleet.FinalizerGardenlet) })
	case errors.Is(pending, control.ErrOvertaken) || errors.Is(pending, renderqueue.ErrQueued) || apierrors.IsConflict(pending):
		return ctrl.Result{}, control.ErrOvertaken
	}
	message := fmt.Sprintf("%v; to leave gardenlet and Seed as they are, annotate the add-on with %s=true", pending, state.Abandon)
	status := conditionsOnly(
		condition.True(progressing, fleet.ReasonDeleting, message),
		condition.False(fleet.ConditionSeedRegistered, fleet.ReasonDeleting, message),
	)
	return ctrl.Result{RequeueAfter: gardenlet.PollGarden}, r.report(ctx, t.addOn, status)
}

// undeployGardenlet returns what the removal waits for, or nil when it is done.
func (r reconciler) undeployGardenlet(ctx context.Context, t target) error {
	if t.Admitted == nil || t.cluster == nil {
		return nil
	}
	t = t.asDelivered()
	content, err := r.Store.Load(ctx, t.addOn.Name, t.Admitted)
	steps := &gardenletSteps{reconciler: r, target: t, content: content}
	if gardenlet.Abandoned(t.addOn, t.cluster) {
		if content.Gardenlet != nil {
			steps.deployer().Abandon(ctx)
		}
		return nil
	}
	if content.Gardenlet == nil {
		return err
	}
	// The works will not always be there to say which revision that is.
	if err := write.Change(ctx, r.hub, t.addOn, func() { state.AdmittedRevision.Write(t.addOn, *t.Admitted) }); err != nil {
		return err
	}
	return steps.deployer().Remove(ctx)
}
