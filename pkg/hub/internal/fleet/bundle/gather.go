package bundle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout/planner"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/placement"
)

// cluster is one that has a bundle or is to get it.
type cluster struct {
	rollout.Member
	// object is the cache's, or has no UID yet.
	object            *fleet.ClusterBundle
	selected, leaving bool
	// addOns are those that the bundle owns there, and that are not deleted.
	addOns []*addonv1beta1.ManagedClusterAddOn
	// unwanted, if not empty, is why the whole bundle is to leave. inDoubt means that there is no telling.
	unwanted string
	inDoubt  bool
	// departures are by the add-on's name.
	departures map[string]departure
}

// following is a Bundle's clusters at one moment.
type following struct {
	clusters []*cluster
	// scope has those of them that the rollout is about.
	scope rollout.Scope
	view  placement.View
	// taken are those that have another Bundle of this name.
	taken []string
	// choices spares the search for each further cluster of the same standing.
	choices map[releaseInput]choice
}

type choice struct {
	release fleet.BundleRelease
	fault   *reason.Outcome
}

// owned returns the ClusterBundles of the bundle's name, by cluster, and the add-ons that it owns.
func (r *fleetReconciler) owned(ctx context.Context, key client.ObjectKey) (map[string]*fleet.ClusterBundle, []addonv1beta1.ManagedClusterAddOn, error) {
	var list fleet.ClusterBundleList
	var addOns addonv1beta1.ManagedClusterAddOnList
	if err := errors.Join(
		r.hub.List(ctx, &list, client.MatchingFields{byBundleName: key.Name}, client.UnsafeDisableDeepCopy),
		r.hub.List(ctx, &addOns, control.AddOnsOf(key), client.UnsafeDisableDeepCopy),
	); err != nil {
		return nil, nil, fmt.Errorf("read what Bundle %s owns: %w", key, err)
	}
	objects := map[string]*fleet.ClusterBundle{}
	for i := range list.Items {
		objects[list.Items[i].Namespace] = &list.Items[i]
	}
	return objects, addOns.Items, nil
}

func (r *fleetReconciler) gather(ctx context.Context, bundle *fleet.Bundle) (*following, error) {
	key := client.ObjectKeyFromObject(bundle)
	followed := membership.PlacementOf(bundle)
	view, viewErr := r.placements.Read(ctx, followed.Namespace, followed.Name)
	objects, addOns, err := r.owned(ctx, key)
	if err := errors.Join(viewErr, err); err != nil {
		return nil, err
	}
	// has is true of the clusters that hold something of the bundle's. A deleted ClusterBundle is made anew.
	has := map[string]bool{}
	for name := range view.Selected {
		has[name] = false
	}
	for name, object := range objects {
		if owner, _ := membership.Owner(object); owner == key {
			has[name] = true
		}
	}
	live := map[string][]*addonv1beta1.ManagedClusterAddOn{}
	for i := range addOns {
		addOn := &addOns[i]
		has[addOn.Namespace] = true
		if addOn.DeletionTimestamp == nil {
			live[addOn.Namespace] = append(live[addOn.Namespace], addOn)
		}
	}

	f := &following{
		scope:   rollout.Scope{Strategy: bundle.Spec.RolloutStrategy, GroupSize: view.GroupSize, Problem: view.Problem},
		view:    view,
		choices: map[releaseInput]choice{},
	}
	for _, name := range slices.Sorted(maps.Keys(has)) {
		c := &cluster{
			Member: rollout.Member{Cluster: &clusterv1.ManagedCluster{}},
			object: cmp.Or(objects[name], &fleet.ClusterBundle{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: key.Name}}),
		}
		if err := r.hub.Cache.Get(ctx, client.ObjectKey{Name: name}, c.Cluster, client.UnsafeDisableDeepCopy); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("read cluster %q: %w", name, err)
		}
		if objects[name] == nil && has[name] {
			c.object.Spec.Paused = true // Its pin and its skips are lost, and guessing could remove something.
		}
		c.Seat, c.selected = view.Selected[name]
		c.addOns = live[name]
		c.leaving = bundle.DeletionTimestamp != nil || c.Cluster.DeletionTimestamp != nil
		if owner, bundled := membership.Owner(c.object); bundled && owner != key {
			f.taken = append(f.taken, name)
		} else if c.Cluster.Name != "" && (has[name] || !c.leaving && ocm.HasNamespace(c.Cluster)) {
			f.clusters = append(f.clusters, c)
			if err := r.place(ctx, bundle, f, c); err != nil {
				return nil, err
			}
		}
	}
	return f, nil
}

// place gives a cluster its part in the rollout, if it has one.
func (r *fleetReconciler) place(ctx context.Context, bundle *fleet.Bundle, f *following, c *cluster) error {
	// A cluster whose state is unreadable stays as it is.
	if err := c.recall(); err != nil {
		c.inDoubt = true
		c.Fault, err = reason.Split(err)
		return err
	}
	absence := placement.Absence{Standing: placement.Entitled}
	if !c.selected {
		absence = f.view.AbsenceOf(ctx, c.Cluster, c.object, r.hub.Clock.Now())
	}
	switch {
	case bundle.DeletionTimestamp != nil:
		c.unwanted = "Bundle " + client.ObjectKeyFromObject(bundle).String() + " was deleted"
		return nil
	case c.leaving:
		return nil
	case absence.RulesOut():
		c.unwanted = absence.Cause
		// A hub that has just started must not take back a removal that is under way.
		c.leaving = state.Leaving.IsSet(c.object)
		return nil
	case c.object.Status.ClusterDeleted:
		return nil
	case c.object.Spec.Paused:
		c.Held = reason.Waitf(reason.Paused, "it is paused; it stays as it is")
	case !c.selected:
		c.HoldUnselected(absence.Cause)
	}
	c.inDoubt = absence.Standing == placement.Uncertain
	kubernetes := c.Cluster.Status.Version.Kubernetes
	pin := c.object.Spec.Release
	current := planOf(c.Admitted).Release
	key := releaseInput{kubernetes, c.object.Status.HighestVersion, pin, current}
	if _, known := f.choices[key]; !known {
		release, fault := choose(bundle.Spec.Releases, key)
		f.choices[key] = choice{release, fault}
	}
	chosen := f.choices[key].release
	c.Fault = f.choices[key].fault
	if c.Fault != nil {
		return nil //nolint:nilerr // The fault is this cluster's, and the pass goes on.
	}
	c.Urgent = pin != "" && pin != current
	c.Fits = func(other *state.Revision) bool {
		name := planOf(other).Release
		return name == chosen.Name || pin == "" && slices.ContainsFunc(bundle.Spec.Releases, func(release fleet.BundleRelease) bool {
			return release.Name == name && covers(release, parseVersion(kubernetes))
		})
	}
	f.scope.Members = append(f.scope.Members, &c.Member)
	return r.resolve(ctx, client.ObjectKeyFromObject(bundle), chosen, c)
}

func (c *cluster) recall() error {
	if err := c.Recall(c.object); c.Admitted == nil {
		return err
	}
	status := &c.object.Status
	id := c.Admitted.ID()
	c.Record = rollout.Record{Ran: status.ReadyRevision == id, State: planner.Progressing}
	if status.Revision != id {
		return nil
	}
	c.Record.Since = status.Since.Time
	failed := slices.ContainsFunc(status.AddOns, func(m fleet.MemberStatus) bool { return m.Phase == fleet.PhaseFailed })
	if status.Phase == fleet.PhaseReady {
		c.Record.State = planner.Succeeded
	} else if status.Phase == fleet.PhaseFailed || status.Phase == fleet.PhasePaused && failed {
		c.Record.State = planner.Failed
		c.Record.Broken = true
		c.StillCounts = true
	}
	return nil
}
