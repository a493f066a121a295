package addonfleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/ocm"
	"github.com/espalier-fleet/espalier/internal/revision"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/placement"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/snapshot"
)

type reconciler struct {
	hub        *control.Hub
	store      *snapshot.Store
	placements *placement.Service
	verdicts   *Verdicts
	absences   placement.Absences
}

func (r *reconciler) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	definition, err := control.Find[addonv1beta1.ClusterManagementAddOn](ctx, r.hub, "", request.Name)
	var list addonv1beta1.ManagedClusterAddOnList
	if err := errors.Join(err, r.hub.List(ctx, &list, client.MatchingFields{byName: request.Name}, client.UnsafeDisableDeepCopy)); err != nil {
		return ctrl.Result{}, fmt.Errorf("read add-on %q: %w", request.Name, err)
	}
	addOns := map[string]*addonv1beta1.ManagedClusterAddOn{}
	var inUse []*revision.Revision
	for i := range list.Items {
		addOn := &list.Items[i]
		addOns[addOn.Namespace] = addOn
		for _, annotation := range []string{fleet.AnnotationRevision, fleet.AnnotationLastGoodRevision} {
			if used := revision.Of(addOn, annotation); used != nil {
				inUse = append(inUse, used)
			}
		}
	}
	if err := r.store.Prune(ctx, request.Name, inUse); err != nil || definition == nil || definition.DeletionTimestamp != nil {
		r.verdicts.publish(request.Name, nil)
		return ctrl.Result{}, err
	}
	h := historyOf(definition)
	if revision.SelfManaged(definition) && !revision.Rendered(definition) {
		return ctrl.Result{}, r.report(ctx, definition, nil, h)
	}

	scopes, unwanted, err := r.gather(ctx, definition, addOns)
	if err != nil {
		return ctrl.Result{}, err
	}
	now := r.hub.Clock.Now()
	decide(scopes, h, now)
	// A rejection is stored before any cluster returns, or a restart would send it forward again.
	if err := r.report(ctx, definition, scopes, h); err != nil {
		return ctrl.Result{}, err
	}
	errs := []error{r.write(ctx, definition, scopes, now)}
	confirmed, recheckIn := r.absences.Confirm(definition.Name, unwanted, now)
	for _, cluster := range confirmed {
		errs = append(errs, control.Remove(ctx, r.hub, addOns[cluster].DeepCopy()))
	}
	for _, s := range scopes {
		recheckIn = kube.Sooner(recheckIn, s.plan.RecheckIn)
	}
	if err := errors.Join(errs...); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: recheckIn}, nil
}

func (r *reconciler) report(ctx context.Context, definition *addonv1beta1.ClusterManagementAddOn, scopes []*scope, h *history) error {
	var alarms []metav1.Condition
	if known := historyOf(definition); len(h.rejected) > len(known.rejected) {
		alarms = append(alarms, kube.False("Rollout", reasonRolledBack, "the add-on is rolled back to its last good revision"))
	}
	if err := control.Change(ctx, r.hub, definition, func() {
		if h.store(&definition.ObjectMeta); scopes == nil {
			return
		}
		var counts tally
		for _, s := range scopes {
			counts.add(s.counts)
		}
		totals := counts.String()
		if len(h.rejected) > 0 {
			totals += ", rolled back"
		}
		metav1.SetMetaDataAnnotation(&definition.ObjectMeta, fleet.AnnotationTotals, totals)
	}); err != nil {
		return err
	}
	status := r.describe(ctx, definition, scopes, h)
	for _, progression := range status.InstallProgressions {
		old := meta.FindStatusCondition(progressionOf(definition, progression.PlacementRef).Conditions, addonv1beta1.ManagedClusterAddOnConditionProgressing)
		if c := meta.FindStatusCondition(progression.Conditions, addonv1beta1.ManagedClusterAddOnConditionProgressing); c != nil && c.Reason == reasonHalted && (old == nil || old.Reason != reasonHalted) {
			alarms = append(alarms, *c)
		}
	}
	r.hub.Raise(definition, alarms)
	return control.ChangeStatus(ctx, r.hub, definition, func() { definition.Status = status })
}

// write makes and annotates the members' add-ons, and then says why the others wait.
func (r *reconciler) write(ctx context.Context, definition *addonv1beta1.ClusterManagementAddOn, scopes []*scope, now time.Time) error {
	kept := map[string]bool{}
	var members []*member
	for _, s := range scopes {
		members = append(members, s.members...)
	}
	for _, m := range members {
		// The admitted revision's too, which restores a lost snapshot while the config is unchanged.
		needed := m.next
		if needed == nil && m.admitted.Same(m.desired) {
			needed = m.desired
		}
		if needed != nil && needed == m.desired && needed.Stored && !kept[needed.ID()] {
			if err := r.store.Keep(ctx, definition.Name, needed); err != nil {
				return err
			}
			kept[needed.ID()] = true
		}
	}

	var writing errgroup.Group
	const atOnce = 8
	writing.SetLimit(atOnce)
	written := make([]*addonv1beta1.ManagedClusterAddOn, len(members))
	for i, m := range members {
		writing.Go(func() (err error) {
			written[i], err = r.writeMember(ctx, definition, m, now)
			return err
		})
	}
	err := writing.Wait()
	verdicts := map[string]Verdict{}
	for i, m := range members {
		if addOn := written[i]; addOn != nil {
			verdict := Verdict{Waiting: m.waiting, Claimed: m.selected && addOn.Annotations[fleet.AnnotationOwner] == "", uid: addOn.UID, generation: addOn.Generation}
			if m.fault != nil && !m.held {
				verdict.Fault = *m.fault
			}
			verdicts[m.cluster.Name] = verdict
		}
	}
	r.verdicts.publish(definition.Name, verdicts)
	return err
}

// writeMember returns the add-on as it then is, or nil if the write failed.
func (r *reconciler) writeMember(ctx context.Context, definition *addonv1beta1.ClusterManagementAddOn, m *member, now time.Time) (*addonv1beta1.ManagedClusterAddOn, error) {
	want := metav1.ObjectMeta{Namespace: m.cluster.Name, Name: definition.Name, Annotations: map[string]string{fleet.AnnotationOwner: fleet.OwnerPlacement}}
	if m.addOn != nil {
		want.Annotations, want.OwnerReferences = maps.Clone(m.addOn.Annotations), slices.Clone(m.addOn.OwnerReferences)
	}
	if metav1.GetControllerOfNoCopy(&want) == nil {
		want.OwnerReferences = append(want.OwnerReferences, ocm.DefinitionOwner(definition))
	}
	m.annotate(&want, now)

	if m.addOn == nil {
		addOn := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: want}
		if err := r.hub.Create(ctx, addOn); apierrors.IsAlreadyExists(err) {
			return nil, control.ErrOvertaken
		} else if err != nil {
			return nil, fmt.Errorf("put the add-on on cluster %q: %w", m.cluster.Name, err)
		}
		return addOn, nil
	}
	if maps.Equal(want.Annotations, m.addOn.Annotations) && len(want.OwnerReferences) == len(m.addOn.OwnerReferences) {
		return m.addOn, nil
	}
	addOn := m.addOn.DeepCopy()
	if err := control.Change(ctx, r.hub, addOn, func() { addOn.Annotations, addOn.OwnerReferences = want.Annotations, want.OwnerReferences }); err != nil {
		return nil, err
	}
	return addOn, nil
}

func (m *member) annotate(object *metav1.ObjectMeta, now time.Time) {
	if m.next != nil {
		// After a rollback there is nothing further back to return to.
		if good := m.good(); m.next != m.desired {
			m.next.Attach(object, fleet.AnnotationLastGoodRevision)
		} else if good != nil {
			good.Attach(object, fleet.AnnotationLastGoodRevision)
		}
		next := *m.next
		next.Since = now.UTC().Truncate(time.Second)
		next.Attach(object, fleet.AnnotationRevision)
	} else if m.selected && !m.held && m.admitted.Same(m.desired) && m.admitted.From != m.desired.From {
		moved := *m.admitted
		moved.From = m.desired.From
		moved.Attach(object, fleet.AnnotationRevision)
	}
	if m.held && placement.Unhealthy(m.cluster) {
		metav1.SetMetaDataAnnotation(object, fleet.AnnotationHeld, "true")
	} else if m.selected && !m.held {
		delete(object.Annotations, fleet.AnnotationHeld)
	}
	if !m.selected {
		return
	}
	// A cluster's add-on annotations are passed on. The install namespace is a field of v1alpha1 in disguise.
	passedOn := func(key string) bool { return strings.HasPrefix(key, addonv1beta1.GroupName) }
	maps.DeleteFunc(object.Annotations, func(key, _ string) bool { return passedOn(key) && key != addonv1beta1.InstallNamespaceAnnotation })
	for key, value := range m.cluster.Annotations {
		if passedOn(key) {
			metav1.SetMetaDataAnnotation(object, key, value)
		}
	}
}
