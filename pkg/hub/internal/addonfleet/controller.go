// Package addonfleet decides, for each add-on, which clusters have it and at which revision.
//
// It creates and removes ManagedClusterAddOns for Placements, and admits them to
// revisions by annotation. Their status is left to the addon package, which learns
// from the verdicts why a cluster waits.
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
	"github.com/espalier-fleet/espalier/internal/overview"
	"github.com/espalier-fleet/espalier/internal/revision"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/placement"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/snapshot"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/staging"
)

type reconciler struct {
	hub        *control.Hub
	store      *snapshot.Store
	placements *placement.Service
	verdicts   *staging.Verdicts
	absences   placement.Absences
}

func (r *reconciler) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	definition, err := control.Find[addonv1beta1.ClusterManagementAddOn](ctx, r.hub, "", request.Name)
	var list addonv1beta1.ManagedClusterAddOnList
	if err := errors.Join(err, r.hub.List(ctx, &list, control.AddOnsNamed(request.Name), client.UnsafeDisableDeepCopy)); err != nil {
		return ctrl.Result{}, fmt.Errorf("read add-on %q: %w", request.Name, err)
	}
	addOns := make(map[string]*addonv1beta1.ManagedClusterAddOn, len(list.Items))
	var inUse []*revision.Revision
	for i := range list.Items {
		addOn := &list.Items[i]
		addOns[addOn.Namespace] = addOn
		inUse = append(inUse, revision.InUse(addOn)...)
	}
	bundled, err := r.keptByBundles(ctx, request.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	pruneIn, err := r.store.Prune(ctx, request.Name, append(inUse, bundled...))
	if err != nil {
		return ctrl.Result{}, err
	}
	if definition == nil || definition.DeletionTimestamp != nil {
		r.verdicts.Publish(request.NamespacedName, nil)
		return ctrl.Result{RequeueAfter: pruneIn}, nil
	}
	h := staging.HistoryOf(definition)
	if revision.SelfManaged(definition) && !revision.Rendered(definition) {
		return ctrl.Result{}, r.report(ctx, definition, nil, h)
	}

	scopes, unwanted, err := r.gather(ctx, definition, addOns)
	if err != nil {
		return ctrl.Result{}, err
	}
	now := r.hub.Clock.Now()
	var staged []*staging.Scope
	for _, s := range scopes {
		staged = append(staged, &s.Scope)
	}
	staging.Decide(staged, h, now)
	for _, s := range scopes {
		s.counts = s.count(now)
	}
	// A rejection is stored before any cluster returns, or a restart would send it forward again.
	if err := r.report(ctx, definition, scopes, h); err != nil {
		return ctrl.Result{}, err
	}
	errs := []error{r.write(ctx, definition, scopes, now)}
	confirmed, recheckIn := r.absences.Confirm(definition.Name, unwanted, now)
	for _, cluster := range confirmed {
		errs = append(errs, control.Remove(ctx, r.hub, addOns[cluster].DeepCopy()))
	}
	recheckIn = kube.Sooner(recheckIn, totalsMayWait(scopes, now))
	for _, s := range scopes {
		recheckIn = kube.Sooner(recheckIn, s.Plan.RecheckIn)
	}
	if err := errors.Join(errs...); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: kube.Sooner(recheckIn, pruneIn)}, nil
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

func (r *reconciler) report(ctx context.Context, definition *addonv1beta1.ClusterManagementAddOn, scopes []*scope, h *staging.History) error {
	var alarms []metav1.Condition
	if known := staging.HistoryOf(definition); h.Rejections() > known.Rejections() {
		alarms = append(alarms, kube.False("Rollout", overview.RolledBack, "the add-on is rolled back to its last good revision"))
	}
	if err := control.Change(ctx, r.hub, definition, func() {
		if h.Store(&definition.ObjectMeta); scopes == nil {
			return
		}
		var counts tally
		for _, s := range scopes {
			counts.add(s.counts)
		}
		if totalsMayWait(scopes, r.hub.Clock.Now()) > 0 && h.Rejections() == 0 {
			return
		}
		totals := counts.String()
		if h.Rejections() > 0 {
			totals += ", rolled back"
		}
		metav1.SetMetaDataAnnotation(&definition.ObjectMeta, fleet.AnnotationTotals, totals)
	}); err != nil {
		return err
	}
	status := r.describe(ctx, definition, scopes, h)
	for _, progression := range status.InstallProgressions {
		old := meta.FindStatusCondition(progressionOf(definition, progression.PlacementRef).Conditions, addonv1beta1.ManagedClusterAddOnConditionProgressing)
		if c := meta.FindStatusCondition(progression.Conditions, addonv1beta1.ManagedClusterAddOnConditionProgressing); c != nil && c.Reason == overview.RolloutHalted && (old == nil || old.Reason != overview.RolloutHalted) {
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
		needed := m.Next
		if needed == nil && m.Admitted != m.Desired && m.Admitted.Same(m.Desired) {
			needed = m.Desired
		}
		if needed != nil && needed == m.Desired && needed.Stored && !kept[needed.ID()] {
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
	verdicts := make(map[string]staging.Verdict, len(members))
	for i, m := range members {
		if written[i] != nil {
			verdicts[m.Cluster.Name] = m.verdict(written[i])
		}
	}
	for _, s := range scopes {
		for _, m := range s.bundled {
			verdicts[m.Cluster.Name] = m.verdict(m.addOn)
		}
	}
	r.verdicts.Publish(client.ObjectKeyFromObject(definition), verdicts)
	return err
}

// writeMember returns the add-on as it then is, or nil if the write failed.
func (r *reconciler) writeMember(ctx context.Context, definition *addonv1beta1.ClusterManagementAddOn, m *member, now time.Time) (*addonv1beta1.ManagedClusterAddOn, error) {
	want := metav1.ObjectMeta{Namespace: m.Cluster.Name, Name: definition.Name, Annotations: map[string]string{fleet.AnnotationOwner: fleet.OwnerPlacement}}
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
			return nil, fmt.Errorf("put the add-on on cluster %q: %w", m.Cluster.Name, err)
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
	if m.Annotate(object, m.selected, now); m.Next == nil && m.selected && !m.Held && m.Admitted.Same(m.Desired) && m.Admitted.From != m.Desired.From {
		moved := *m.Admitted
		moved.From = m.Desired.From
		moved.Attach(object, fleet.AnnotationRevision)
	}
	if !m.selected {
		return
	}
	// A cluster's add-on annotations are passed on. The install namespace is a field of v1alpha1 in disguise.
	passedOn := func(key string) bool { return strings.HasPrefix(key, addonv1beta1.GroupName) }
	maps.DeleteFunc(object.Annotations, func(key, _ string) bool { return passedOn(key) && key != addonv1beta1.InstallNamespaceAnnotation })
	for key, value := range m.Cluster.Annotations {
		if passedOn(key) {
			metav1.SetMetaDataAnnotation(object, key, value)
		}
	}
}
