package bundle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/fleet/desired"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/decision"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/clusterapi"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/driver"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
)

// offerPatience is how long after a cluster's admission an add-on of another owner is no conflict yet.
const offerPatience = 3 * time.Second

type clusterReconciler struct {
	resolver
	verdicts   *driver.Verdicts
	clusterAPI *clusterapi.Service
}

func (r *clusterReconciler) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	object, objectErr := control.Find[fleet.ClusterBundle](ctx, r.hub, request.Namespace, request.Name)
	managed, managedErr := control.Find[clusterv1.ManagedCluster](ctx, r.hub, "", request.Namespace)
	if err := errors.Join(objectErr, managedErr); err != nil || object == nil || object.DeletionTimestamp != nil {
		return ctrl.Result{}, err
	}
	owner, bundled := membership.Owner(object)
	if !bundled {
		return ctrl.Result{}, nil // A person has written its spec ahead of its Bundle.
	}
	if managed == nil {
		return ctrl.Result{}, r.dissolve(ctx, object)
	}
	bundle, err := control.Find[fleet.Bundle](ctx, r.hub, owner.Namespace, owner.Name)
	judgement, judged := r.verdicts.Of(owner, object)
	if !judged || err != nil {
		return ctrl.Result{}, err // The verdict wakes us.
	}
	if bundle == nil {
		bundle = tombstone(owner)
	}
	if managed.DeletionTimestamp != nil && state.ForceDetach.IsSet(managed) {
		return ctrl.Result{}, nil // Nothing must be removed before the agent has lost its access.
	}
	result, err := r.advance(ctx, bundle, object, managed, judgement)
	if outcome, _ := reason.Split(err); outcome.Has(reason.StateUnreadable) {
		// Nothing is delivered or removed on a guess.
		return ctrl.Result{}, write.Status(ctx, r.hub, object, func() {
			condition.Set(&object.Status.Conditions, object.Generation, stalledBy(outcome).conditions()...)
		})
	}
	return result, err
}

// advance reports where the cluster stands, and takes the steps that are due.
func (r *clusterReconciler) advance(
	ctx context.Context,
	bundle *fleet.Bundle,
	object *fleet.ClusterBundle,
	managed *clusterv1.ManagedCluster,
	judgement driver.Verdict,
) (ctrl.Result, error) {
	revisions, err := state.RevisionsOf(object)
	if err != nil {
		return ctrl.Result{}, err
	}
	machines, err := r.clusterAPI.Of(ctx, managed)
	if err != nil {
		return ctrl.Result{}, err
	}
	// What was torn down does not come back when its Cluster is gone, but only with a new one.
	deleted := machines.Deleting || !machines.Exists && object.Status.ClusterDeleted

	// A pause does not hold up the end of the cluster itself.
	ending := deleted || managed.DeletionTimestamp != nil
	situation := clusterSituation{judgement: judgement, paused: object.Spec.Paused && !ending, lost: ocm.Lost(managed), admitted: planOf(revisions.Admitted)}
	s, err := r.survey(ctx, bundle, object, situation.admitted, ending || state.Leaving.IsSet(object))
	if err != nil {
		return ctrl.Result{}, err
	}
	s.fates = judgement.Fates
	switch {
	case managed.DeletionTimestamp != nil && removal.Abandoned(managed):
		s.clusterFate = removal.HandBack
	case ending:
		s.clusterFate = removal.Delete
	}
	offerIn := offerPatience - r.hub.Clock.Since(cmp.Or(situation.admitted.revision, &state.Revision{}).Since).Abs()
	s.justAdmitted = offerIn > 0
	situation.leaving = s.leaving
	situation.steps = s.steps()
	if s.leaving && len(situation.steps) == 0 && state.Leaving.IsSet(object) {
		return ctrl.Result{}, r.dissolve(ctx, object)
	}

	// The status comes first, for it is what remembers an add-on whose works outlast it.
	status := situation.status(object, r.hub.Clock.Now())
	status.ClusterDeleted = deleted
	reportUnheld(&status, object.Generation, machines)
	status.HighestVersion = higher(object.Status.HighestVersion, managed.Status.Version.Kubernetes)
	alarms := control.NewAlarms(object.Status.Conditions, status.Conditions, func(c metav1.Condition) bool {
		return c.Type == fleet.ConditionStalled && c.Status == metav1.ConditionTrue && c.Reason != string(reason.MemberFailed) // The add-on has said that.
	})
	waits, err := r.waitsOn(
		ctx,
		slices.DeleteFunc(slices.Collect(maps.Values(s.addOns)), func(addOn *addonv1beta1.ManagedClusterAddOn) bool { return !s.owns(addOn) }),
	)
	if err != nil {
		return ctrl.Result{}, err
	}
	waits.Report(&status.Conditions, object.Generation, confirmTarget(s.bundle)+" --clusters "+object.Namespace)
	reported := meta.FindStatusCondition(object.Status.Conditions, fleet.ConditionReady)
	if err := write.Status(ctx, r.hub, object, func() { object.Status = status }); err != nil {
		return ctrl.Result{}, err
	}
	logHold(object, reported, judgement.Hold())
	if situation.paused {
		return ctrl.Result{}, nil
	}
	r.hub.Raise(object, alarms)
	if err := r.takeSteps(ctx, s, situation.steps, object, managed, machines); err != nil {
		return ctrl.Result{}, err
	}
	next := ctrl.Result{RequeueAfter: max(offerIn, 0)}
	if machines.Unknown {
		next.RequeueAfter = timing.Sooner(next.RequeueAfter, clusterapi.RetryEvery)
	}
	return next, nil
}

func reportUnheld(status *fleet.ClusterBundleStatus, generation int64, machines clusterapi.Facts) {
	if unheld := machines.Unheld; unheld != nil {
		condition.Set(&status.Conditions, generation, condition.False(fleet.ConditionNodesHeld, unheld.Reason, unheld.Message))
	} else if !machines.Unknown {
		meta.RemoveStatusCondition(&status.Conditions, fleet.ConditionNodesHeld)
	}
}

func (r *clusterReconciler) takeSteps(
	ctx context.Context,
	s clusterView,
	steps []step,
	object *fleet.ClusterBundle,
	managed *clusterv1.ManagedCluster,
	machines clusterapi.Facts,
) error {
	var errs []error
	for _, st := range steps {
		errs = append(errs, r.take(ctx, s, object.Namespace, st))
	}
	if s.plan.revision != nil && ocm.HasNamespace(managed) && !machines.Unknown {
		errs = append(errs, r.publish(ctx, object, s, machines.ClusterClass))
	}
	return errors.Join(errs...)
}

func (r *clusterReconciler) survey(ctx context.Context, bundle *fleet.Bundle, object *fleet.ClusterBundle, admitted plan, leaving bool) (clusterView, error) {
	s := clusterView{
		bundle: client.ObjectKeyFromObject(bundle), uid: string(object.UID), leaving: leaving, skip: object.Spec.Skip, known: object.Status.AddOns,
		addOns: map[string]*addonv1beta1.ManagedClusterAddOn{}, records: map[string]addOnRecord{},
		works: map[string][]*workv1.ManifestWork{}, faults: map[string]*reason.Outcome{},
	}
	var addOns addonv1beta1.ManagedClusterAddOnList
	var works workv1.ManifestWorkList
	if err := errors.Join(
		r.hub.List(ctx, &addOns, client.InNamespace(object.Namespace)),
		r.hub.List(ctx, &works, client.InNamespace(object.Namespace), client.UnsafeDisableDeepCopy),
	); err != nil {
		return s, fmt.Errorf("list the cluster's add-ons: %w", err)
	}
	for i := range addOns.Items {
		if err := s.add(&addOns.Items[i], admitted); err != nil {
			return s, err
		}
	}
	slices.SortFunc(works.Items, func(a, b workv1.ManifestWork) int { return cmp.Compare(a.Name, b.Name) })
	for i := range works.Items {
		name := works.Items[i].Labels[addonv1beta1.AddonLabelKey]
		s.works[name] = append(s.works[name], &works.Items[i])
	}
	s.orphans = orphansOf(bundle, admitted.revision)
	if leaving {
		return s, nil
	}
	s.plan = admitted
	for _, member := range admitted.Members {
		// An add-on that is made without its ClusterManagementAddOn would only be collected as garbage.
		if unresolved := slices.Contains(admitted.Unresolved, member.Name); unresolved || s.addOns[member.Name] == nil {
			_, err := r.member(ctx, object.Namespace, member)
			fault, err := reason.Split(err)
			switch {
			case err != nil:
				return s, err
			case unresolved:
				s.faults[member.Name] = cmp.Or(fault, reason.Waitf(reason.WaitingForTurn, "waits for the cluster's turn in the rollout"))
			case fault.Has(reason.AddOnNotDefined):
				s.faults[member.Name] = fault
			}
		}
	}
	return s, nil
}

func (r *clusterReconciler) take(ctx context.Context, s clusterView, cluster string, st step) error {
	addOn := s.addOns[st.Name]
	switch st.action {
	case remove:
		return removal.Remove(ctx, r.hub, addOn, s.fateOf(st.Name), s.causeOfRemoval())
	case release:
		adopter := membership.Anyone
		if slices.Contains(s.skip, st.Name) {
			adopter = s.uid
		}
		return r.release(ctx, addOn, adopter, st.DeletionPolicy == fleet.DeletionPolicyOrphan)
	case describe:
		return write.Change(ctx, r.hub, addOn, func() {
			place := s.place(st.member)
			place.Configs = s.records[st.Name].place.Configs // They change only with the revision.
			state.Membership.Write(addOn, place)
		})
	case admit:
		return r.deliver(ctx, s, cluster, st.member)
	case leave:
	}
	return nil
}

// release leaves an add-on to a person, at the revision that it has.
func (r resolver) release(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn, adopter string, orphan bool) error {
	record, err := recordOf(addOn)
	if err != nil {
		return err
	}
	place := record.place
	place.Orphan = orphan
	resolved, err := r.member(ctx, addOn.Namespace, fleet.BundleMember{Name: addOn.Name, Configs: addOn.Spec.Configs})
	if _, err := reason.Split(err); err != nil {
		return err
	}
	if resolved.Revision != nil && !resolved.Same(record.admitted) {
		place.Withheld = resolved.ID()
	}
	return write.Change(ctx, r.hub, addOn, func() {
		state.Membership.Write(addOn, place)
		membership.Release(&addOn.ObjectMeta, adopter)
		state.Removal.Write(&addOn.ObjectMeta, nil)
	})
}

func (r *clusterReconciler) deliver(ctx context.Context, s clusterView, cluster string, member fleet.BundleMember) error {
	cma, err := control.Find[addonv1beta1.ClusterManagementAddOn](ctx, r.hub, "", member.Name)
	if cma == nil {
		return err
	}
	addOn := cmp.Or(s.addOns[member.Name], &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: member.Name}})
	wanted, err := desired.OfMember(cma, cluster, member.Configs, addOn)
	if err != nil {
		return err
	}
	admit := func() {
		addOn.Spec.Configs = wanted.Own()
		ocm.OwnByCMA(&addOn.ObjectMeta, cma)
		if !s.owns(addOn) {
			// What its earlier owner decided no longer holds.
			state.Removal.Write(&addOn.ObjectMeta, nil)
			state.ConfirmDeletions.Remove(addOn)
			controllerutil.RemoveFinalizer(addOn, fleet.FinalizerHandOver)
		}
		// Its pre-delete hooks are those of the revision that ran.
		if old := s.records[member.Name].admitted; old != nil {
			if _, ran := old.Reported(addOn.Status.ConfigReferences); ran {
				state.LastGoodRevision.Write(addOn, *old)
			}
		}
		next := s.plan.revisionOf(member.Name)
		next.Since = r.hub.Clock.Now().UTC().Truncate(time.Second)
		state.AdmittedRevision.Write(addOn, *next)
		state.Membership.Write(addOn, s.place(member))
		membership.Own(&addOn.ObjectMeta, s.bundle)
	}
	if addOn.UID != "" {
		err = write.Change(ctx, r.hub, addOn, admit)
	} else {
		admit()
		err = r.hub.Create(ctx, addOn)
	}
	switch {
	case apierrors.IsAlreadyExists(err):
		return control.ErrOvertaken
	case err != nil:
		return fmt.Errorf("put add-on %q on the cluster: %w", member.Name, err)
	}
	decision.Log(decision.Admitted, addOn, fmt.Sprintf("release %s of Bundle %s has it, and all that it depends on is ready", s.plan.Release, s.bundle))
	return nil
}

// dissolve deletes a ClusterBundle and its metadata.
func (r resolver) dissolve(ctx context.Context, object *fleet.ClusterBundle) error {
	const cause = "the bundle has left the cluster"
	if err := write.RemoveNamed[workv1.ManifestWork](ctx, r.hub, object.Namespace, metadataWork(object.Name), cause); err != nil {
		return err
	}
	return write.Remove(ctx, r.hub, object, cause)
}

// logHold logs a hold when the ClusterBundle's status first shows it. reported is its condition Ready before that, or nil.
func logHold(object *fleet.ClusterBundle, reported *metav1.Condition, hold *reason.Outcome) {
	ready := meta.FindStatusCondition(object.Status.Conditions, fleet.ConditionReady)
	if hold.Has(reason.Reason(ready.Reason)) && (reported == nil || reported.Reason != ready.Reason) {
		decision.LogOutcome(decision.Held, object, hold.Reason, hold.Message)
	}
}
