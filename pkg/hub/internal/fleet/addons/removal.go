package addons

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/succession"
)

// judge decides about the add-ons that the Placements no longer want, and returns when to look again.
func (r *reconciler) judge(ctx context.Context, cma *addonv1beta1.ClusterManagementAddOn, members []*member, search *succession.Search) (time.Duration, error) {
	members = slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return m.addOn == nil })
	hasOtherOwners := revision.ByPlacements(cma) || search.Bundled(cma.Name)
	var removals []*removal.Removal
	for _, m := range members {
		m.mayHandOver = hasOtherOwners && state.Owner.Of(m.addOn) == ""
		if m.unwanted == "" {
			continue
		}
		successor, err := search.Of(ctx, m.addOn, m.Cluster)
		if err != nil {
			return 0, err
		}
		m.offered = successor.Found
		if m.offered {
			m.Held = reason.Waitf(reason.NotSelected, "it waits for Bundle %s to take it over; it stays as it is", successor.Bundle)
			continue
		}
		if m.removal, err = removal.OfAddOn(ctx, r.hub, m.addOn, m.unwanted); err != nil {
			return 0, err
		}
		m.removal.Total = len(members)
		removals = append(removals, m.removal)
	}
	return r.lulls.Judge(cma.Name, removals, r.hub.Clock.Now()), nil
}

// annotateRemoval records the wait for the add-on's removal, or ends one whose cause is undone.
func (m *member) annotateRemoval(object *metav1.ObjectMeta, cma *addonv1beta1.ClusterManagementAddOn) {
	switch {
	case m.removal != nil:
		m.removal.Annotate(object)
	case !m.inDoubt || removal.OwnerWasDeleted(object):
		state.Removal.Write(object, nil)
	}
	if state.Owner.Of(object) == state.OwnerPlacement {
		membership.Offer(object, m.offered)
	}
	// The setting must still be known when the ClusterManagementAddOn has been deleted.
	state.ConfirmDeletions.Copy(cma, object)
}

func isDefinition(owner metav1.OwnerReference) bool {
	return owner.Kind == "ClusterManagementAddOn"
}

// disown removes the reference to a deleted ClusterManagementAddOn, which the garbage collector would go on trying to follow.
func disown(addOn *metav1.ObjectMeta) {
	addOn.OwnerReferences = slices.DeleteFunc(slices.Clone(addOn.OwnerReferences), isDefinition)
}

// followDeletedCMA removes the add-ons of a deleted ClusterManagementAddOn, in the garbage collector's stead. cma is nil once it is gone.
func (r *reconciler) followDeletedCMA(
	ctx context.Context,
	name string,
	cma *addonv1beta1.ClusterManagementAddOn,
	addOns []*addonv1beta1.ManagedClusterAddOn,
) (time.Duration, error) {
	addOns = slices.DeleteFunc(slices.Clone(addOns), func(addOn *addonv1beta1.ManagedClusterAddOn) bool {
		follows := slices.ContainsFunc(addOn.OwnerReferences, isDefinition) && state.AdmittedRevision.On(addOn)
		_, bundled := membership.Owner(addOn)
		return addOn.DeletionTimestamp != nil || !follows && (bundled || !removal.OwnerWasDeleted(addOn))
	})
	if len(addOns) == 0 || cma != nil && controllerutil.ContainsFinalizer(cma, metav1.FinalizerOrphanDependents) {
		return r.lulls.Judge(name, nil, r.hub.Clock.Now()), nil
	}
	ordered, err := r.hub.Ordered(ctx, &addonv1beta1.ClusterManagementAddOn{})
	if err != nil {
		return 0, err
	}
	removals := map[*addonv1beta1.ManagedClusterAddOn]*removal.Removal{}
	var all []*removal.Removal
	for _, addOn := range addOns {
		// A bundle still wants its member, and reports that the ClusterManagementAddOn is missing.
		if _, bundled := membership.Owner(addOn); bundled || !ordered {
			continue
		}
		removal, err := removal.OfAddOn(ctx, r.hub, addOn, "ClusterManagementAddOn "+name+" was deleted")
		if err != nil {
			return 0, err
		}
		removal.Total = len(addOns)
		removal.OwnerDeleted = true
		removals[addOn] = removal
		all = append(all, removal)
	}
	if recheckIn := r.lulls.Judge(name, all, r.hub.Clock.Now()); recheckIn > 0 {
		return recheckIn, nil
	}
	return 0, removal.Each(addOns, func(cached *addonv1beta1.ManagedClusterAddOn) error {
		leaving := removals[cached]
		if leaving != nil && leaving.Fate != removal.Stay {
			return removal.Remove(ctx, r.hub, cached, leaving.Fate, leaving.Cause)
		}
		addOn := cached.DeepCopy()
		return write.Change(ctx, r.hub, addOn, func() {
			disown(&addOn.ObjectMeta)
			if leaving != nil {
				leaving.Annotate(&addOn.ObjectMeta)
			}
		})
	})
}

// waitsOf gathers the deletions that wait on any of an add-on's clusters, apart from those that a bundle has it on.
func waitsOf(cma *addonv1beta1.ClusterManagementAddOn, members []*member) *removal.Summary {
	waits := &removal.Summary{}
	for _, m := range members {
		if m.addOn != nil {
			waits.Add("", m.addOn, cma)
		}
	}
	return waits
}
