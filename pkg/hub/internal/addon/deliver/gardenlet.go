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
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/renderqueue"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/gardener/gardenlet"
)

// pipeline lends an update's steps to the gardenlet's deployer.
type pipeline struct {
	*update
	content revision.Content
}

func (u *update) deployer(content revision.Content) *gardenlet.Deployer {
	return &gardenlet.Deployer{
		Hub: u.hub, Gardens: u.Gardens, References: u.references, Pipeline: pipeline{u, content},
		AddOn: u.addOn, Cluster: u.cluster, Input: render.NewInput(u.addOn.Name, u.cluster, content),
	}
}

func (p pipeline) Deliver(ctx context.Context, facts render.GardenletFacts, approve func(*render.Output) error) error {
	p.facts, p.approve = facts, approve
	return p.run(ctx, p.content)
}

func (p pipeline) Deployed() (works []*workv1.ManifestWork, stamp string) {
	if len(p.deployed) > 0 {
		stamp = receiptOf(p.deployed[0]).Note
	}
	return p.deployed, stamp
}

func (p pipeline) sideName(role string) string {
	return "addon-" + p.addOn.Name + "-" + role
}

func (p pipeline) Side(role string) (*workv1.ManifestWork, string) {
	at := slices.IndexFunc(p.sides, func(work *workv1.ManifestWork) bool { return work.Name == p.sideName(role) })
	if at < 0 {
		return nil, ""
	}
	if r := receiptOf(p.sides[at]); r.SealedFor == "" || r.SealedFor == p.recipient.id() {
		return p.sides[at], r.Note
	}
	return p.sides[at], ""
}

func (p pipeline) CanSeal() error {
	return p.recipient.admitSecret()
}

func (p pipeline) PutSide(ctx context.Context, role, note string, objects []*unstructured.Unstructured, configs []workv1.ManifestConfigOption) error {
	proof := receipt{Input: role, Note: note}
	if slices.ContainsFunc(objects, seal.HasData) {
		if err := p.recipient.admitSecret(); err != nil {
			return err
		}
		proof.SealedFor = p.recipient.id()
	}
	have, _ := p.Side(role)
	_, err := p.deliverApart(ctx, p.sideName(role), have, objects, configs, proof)
	return err
}

// withGardenlet lets the garden have the last word on the conditions that the works gave.
func (r result) withGardenlet(conditions []metav1.Condition, complete bool) ([]metav1.Condition, bool) {
	report, a := r.gardenlet, assess(r.works)
	deployed := condition.True(fleet.ConditionGardenletDeployed, "Deployed", "its pods are ready")
	switch {
	case report.HandedOver():
		deployed = condition.Unknown(deployed.Type, "HandedOver", "the gardenlet upgrades itself, and the hub only watches its Seed")
		complete = r.deliveryFault == nil
		meta.SetStatusCondition(&conditions, condition.True(available, addonv1beta1.AddonAvailableReasonProbeAvailable, deployed.Message))
		meta.SetStatusCondition(&conditions, assessment{}.progress())
	case !r.clusterHeard:
		deployed = condition.Unknown(deployed.Type, "ClusterLost", "the cluster's agent is not heard")
	case len(r.works) == 0:
		deployed = condition.False(deployed.Type, "NotDeployed", cmp.Or(r.deliveryFault, reason.Waitf(reason.WaitingForAgent, "nothing is delivered yet")).Message)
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
func (r reconciler) removeGardenlet(ctx context.Context, s subject) (ctrl.Result, error) {
	var pending error
	if s.admitted != nil && s.cluster != nil {
		u := r.newUpdate(s)
		content, err := u.deliveredContent(ctx)
		switch abandoned := gardenlet.Abandoned(s.addOn, s.cluster); {
		case content.Gardenlet != nil && abandoned:
			u.deployer(content).Abandon(ctx)
		case content.Gardenlet != nil:
			// The works will not always be there to say which revision that is.
			if err := write.Change(ctx, r.hub, s.addOn, func() { u.admitted.Attach(&s.addOn.ObjectMeta, fleet.AnnotationRevision) }); err != nil {
				return ctrl.Result{}, err
			}
			pending = u.deployer(content).Remove(ctx)
		case !abandoned:
			pending = err
		}
	}
	switch {
	case pending == nil:
		return ctrl.Result{}, write.Change(ctx, r.hub, s.addOn, func() { controllerutil.RemoveFinalizer(s.addOn, fleet.FinalizerGardenlet) })
	case errors.Is(pending, control.ErrOvertaken) || errors.Is(pending, renderqueue.ErrQueued) || apierrors.IsConflict(pending):
		return ctrl.Result{}, control.ErrOvertaken
	}
	message := fmt.Sprintf("%v; to leave gardenlet and Seed as they are, annotate the add-on with %s=true", pending, fleet.AnnotationAbandon)
	return ctrl.Result{RequeueAfter: gardenlet.PollGarden}, r.report(ctx, s.addOn, func() {},
		condition.True(progressing, fleet.ReasonDeleting, message), condition.False(fleet.ConditionSeedRegistered, fleet.ReasonDeleting, message))
}
