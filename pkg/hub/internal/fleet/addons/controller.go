// Package addons decides, for each add-on, which clusters have it and at which revision.
//
// It creates and removes ManagedClusterAddOns for Placements, and admits them to
// revisions by annotation. Their status is left to the deliver package, which learns
// from the verdicts why a cluster waits.
package addons

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/snapshot"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/driver"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/placement"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/succession"
)

type reconciler struct {
	hub        *control.Hub
	store      *snapshot.Store
	placements *placement.Service
	driver     *driver.Driver
	lulls      removal.Lulls
}

func (r *reconciler) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	cma, cmaErr := control.Find[addonv1beta1.ClusterManagementAddOn](ctx, r.hub, "", request.Name)
	search, searchErr := succession.NewSearch(ctx, r.hub, r.placements)
	var list addonv1beta1.ManagedClusterAddOnList
	listErr := r.hub.List(ctx, &list, control.AddOnsNamed(request.Name), client.UnsafeDisableDeepCopy)
	if err := errors.Join(cmaErr, searchErr, listErr); err != nil {
		return ctrl.Result{}, fmt.Errorf("read add-on %q: %w", request.Name, err)
	}
	addOns := make([]*addonv1beta1.ManagedClusterAddOn, len(list.Items))
	for i := range list.Items {
		addOns[i] = &list.Items[i]
	}
	pruneIn, err := r.pruneSnapshots(ctx, request.Name, addOns)
	if err != nil {
		return ctrl.Result{}, err
	}
	handOverIn, err := r.finishHandOvers(ctx, addOns, search)
	if err != nil {
		return ctrl.Result{}, err
	}

	var recheckIn time.Duration
	switch {
	case cma == nil || cma.DeletionTimestamp != nil:
		r.driver.Publish(request.NamespacedName, nil)
		recheckIn, err = r.followDeletedCMA(ctx, request.Name, cma, addOns)
	case revision.SelfManaged(cma) && !revision.Rendered(cma):
		err = r.report(ctx, cma, nil, rollout.HistoryOf(cma), r.hub.Clock.Now())
	default:
		recheckIn, err = r.roll(ctx, cma, addOns, search)
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: timing.Sooner(recheckIn, timing.Sooner(pruneIn, handOverIn))}, nil
}

// roll takes the add-on's rollouts and removals a step further, and returns when to look again.
func (r *reconciler) roll(
	ctx context.Context,
	cma *addonv1beta1.ClusterManagementAddOn,
	addOns []*addonv1beta1.ManagedClusterAddOn,
	search *succession.Search,
) (time.Duration, error) {
	byCluster := make(map[string]*addonv1beta1.ManagedClusterAddOn, len(addOns))
	for _, addOn := range addOns {
		byCluster[addOn.Namespace] = addOn
	}
	scopes, err := r.gather(ctx, cma, byCluster)
	if err != nil {
		return 0, err
	}
	if wait := awaitsFirstChart(cma, membersIn(scopes), r.hub.Clock.Now()); wait > 0 {
		return wait, nil
	}
	settleIn, err := r.judge(ctx, cma, membersIn(scopes), search)
	if err != nil {
		return 0, err
	}

	now := r.hub.Clock.Now()
	history := rollout.HistoryOf(cma)
	run := driver.Rollout{
		Owner:    cma,
		Reported: summary.RolloutOf(cma).State,
		History:  history,
		Record:   func(ctx context.Context) error { return r.report(ctx, cma, scopes, history, now) },
		Keep: func(ctx context.Context, needed *state.Revision, _ bool) error {
			return r.store.Keep(ctx, cma.Name, needed)
		},
	}
	for _, s := range scopes {
		run.Scopes = append(run.Scopes, &s.Scope)
		for _, m := range slices.Concat(s.members, s.bystanders) {
			run.Clusters = append(run.Clusters, memberWriter{hub: r.hub, cma: cma, member: m})
		}
	}
	recheckIn, err := r.driver.Drive(ctx, run, now)
	return timing.Sooner(timing.Sooner(settleIn, recheckIn), totalsMayWait(scopes, now)), err
}

// awaitsFirstChart is for how long a new add-on is not yet put on any cluster. Most charts arrive in that time,
// which spares each cluster the writes that would say so, and those that would admit it a moment later.
func awaitsFirstChart(cma *addonv1beta1.ClusterManagementAddOn, members []*member, now time.Time) time.Duration {
	const patience = 5 * time.Second
	age := now.Sub(cma.CreationTimestamp.Time)
	underWay := func(m *member) bool { return m.addOn != nil || !m.Fault.Has(reason.ChartPending) }
	if age < 0 || len(members) == 0 || slices.ContainsFunc(members, underWay) {
		return 0
	}
	return patience - age
}

func membersIn(scopes []*scope) []*member {
	var members []*member
	for _, s := range scopes {
		members = append(members, s.members...)
	}
	return members
}
