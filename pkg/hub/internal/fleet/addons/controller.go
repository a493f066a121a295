// Package addons decides, for each add-on, which clusters have it and at which revision.
//
// It creates and removes ManagedClusterAddOns for Placements, and admits them to
// revisions by annotation. Their status is left to the addon package, which learns
// from the verdicts why a cluster waits.
package addons

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/snapshot"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/placement"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/staging"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/succession"
)

type reconciler struct {
	hub        *control.Hub
	store      *snapshot.Store
	placements *placement.Service
	verdicts   *staging.Verdicts
	lulls      removal.Lulls
}

func (r *reconciler) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	definition, definitionErr := control.Find[addonv1beta1.ClusterManagementAddOn](ctx, r.hub, "", request.Name)
	search, searchErr := succession.NewSearch(ctx, r.hub, r.placements)
	var list addonv1beta1.ManagedClusterAddOnList
	listErr := r.hub.List(ctx, &list, control.AddOnsNamed(request.Name), client.UnsafeDisableDeepCopy)
	if err := errors.Join(definitionErr, searchErr, listErr); err != nil {
		return ctrl.Result{}, fmt.Errorf("read add-on %q: %w", request.Name, err)
	}
	addOns := make([]*addonv1beta1.ManagedClusterAddOn, len(list.Items))
	var inUse []*revision.Revision
	for i := range list.Items {
		addOns[i] = &list.Items[i]
		inUse = append(inUse, revision.InUse(addOns[i])...)
	}
	bundled, err := r.keptByBundles(ctx, request.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	pruneIn, err := r.store.Prune(ctx, request.Name, append(inUse, bundled...))
	if err != nil {
		return ctrl.Result{}, err
	}
	handOverIn, err := r.finishHandOvers(ctx, addOns, search)
	if err != nil {
		return ctrl.Result{}, err
	}

	var recheckIn time.Duration
	switch {
	case definition == nil || definition.DeletionTimestamp != nil:
		r.verdicts.Publish(request.NamespacedName, nil)
		recheckIn, err = r.followDefinition(ctx, request.Name, definition, addOns)
	case revision.SelfManaged(definition) && !revision.Rendered(definition):
		err = r.report(ctx, definition, nil, staging.HistoryOf(definition))
	default:
		recheckIn, err = r.roll(ctx, definition, addOns, search)
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: timing.Sooner(recheckIn, timing.Sooner(pruneIn, handOverIn))}, nil
}

// roll takes the add-on's rollouts and removals a step further, and returns when to look again.
func (r *reconciler) roll(ctx context.Context, definition *addonv1beta1.ClusterManagementAddOn, addOns []*addonv1beta1.ManagedClusterAddOn, search *succession.Search) (time.Duration, error) {
	byCluster := make(map[string]*addonv1beta1.ManagedClusterAddOn, len(addOns))
	for _, addOn := range addOns {
		byCluster[addOn.Namespace] = addOn
	}
	scopes, err := r.gather(ctx, definition, byCluster)
	if err != nil {
		return 0, err
	}
	recheckIn, err := r.judge(ctx, definition, membersIn(scopes), search)
	if err != nil {
		return 0, err
	}
	now := r.hub.Clock.Now()
	h := staging.HistoryOf(definition)
	var staged []*staging.Scope
	for _, s := range scopes {
		staged = append(staged, &s.Scope)
	}
	staging.Decide(staged, h, now)
	for _, s := range scopes {
		s.counts = s.count(now)
		recheckIn = timing.Sooner(recheckIn, s.Plan.RecheckIn)
	}
	// A rejection is stored before any cluster returns, or a restart would send it forward again.
	if err := r.report(ctx, definition, scopes, h); err != nil {
		return 0, err
	}
	return timing.Sooner(recheckIn, totalsMayWait(scopes, now)), r.write(ctx, definition, scopes, now)
}

func membersIn(scopes []*scope) []*member {
	var members []*member
	for _, s := range scopes {
		members = append(members, s.members...)
	}
	return members
}

// keptByBundles returns the add-on's revisions that a cluster's bundle has yet to deliver, or may return to.
func (r *reconciler) keptByBundles(ctx context.Context, addOn string) (revisions []*revision.Revision, err error) {
	var list fleet.ClusterBundleList
	if err := r.hub.List(ctx, &list, client.MatchingFields{byMember: addOn}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("read the bundles of add-on %q: %w", addOn, err)
	}
	for i := range list.Items {
		revisions = append(revisions, &revision.Revision{Configs: slices.DeleteFunc(bundledConfigs(&list.Items[i]), func(c revision.Config) bool { return c.AddOn != addOn })})
	}
	return revisions, nil
}

func bundledConfigs(clusterBundle metav1.Object) (configs []revision.Config) {
	for _, r := range revision.InUse(clusterBundle) {
		configs = append(configs, r.Configs...)
	}
	return configs
}
