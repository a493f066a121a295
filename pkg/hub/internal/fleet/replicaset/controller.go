// Package replicaset gives each cluster of some Placements a copy of one ManifestWork.
package replicaset

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout/planner"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/placement"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
)

const (
	setLabel       = workv1alpha1.ManifestWorkReplicaSetControllerNameLabelKey
	placementLabel = workv1alpha1.ManifestWorkReplicaSetPlacementNameLabelKey
	eventDelay     = 250 * time.Millisecond
)

type replicaSet = workv1alpha1.ManifestWorkReplicaSet

type reconciler struct {
	hub        *control.Hub
	placements *placement.Service
	lulls      removal.Lulls
}

// SetUp adds the controller.
func SetUp(ctx context.Context, hub *control.Hub, placements *placement.Service) error {
	if err := control.Index(
		ctx,
		hub,
		&workv1.ManifestWork{},
		setLabel,
		func(w *workv1.ManifestWork) []string { return []string{w.Labels[setLabel]} },
	); err != nil {
		return err
	}
	r := &reconciler{hub: hub, placements: placements}
	inNamespace := hub.Paced(eventDelay, func(ctx context.Context, object client.Object) []ctrl.Request {
		return hub.Requests(ctx, &workv1alpha1.ManifestWorkReplicaSetList{}, client.InNamespace(object.GetNamespace()))
	})
	return placement.WatchBounds(hub.Controller("replicaset"), inNamespace).
		For(&replicaSet{}, wake.Edited()).
		Watches(&replicaSet{}, hub.Paced(eventDelay, wake.Itself)).
		Watches(&clusterv1beta1.Placement{}, inNamespace).
		Watches(&clusterv1beta1.PlacementDecision{}, inNamespace).
		Watches(&clusterv1.ManagedCluster{}, inNamespace, placements.ClusterChanged(ctx)).
		Watches(&workv1.ManifestWork{}, hub.Paced(eventDelay, func(_ context.Context, work client.Object) []ctrl.Request {
			namespace, name, _ := strings.Cut(work.GetLabels()[setLabel], ".")
			return wake.Request(namespace, name)
		})).
		Complete(control.Quietly(r.reconcile))
}

func (r *reconciler) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	set, setErr := control.Find[replicaSet](ctx, r.hub, request.Namespace, request.Name)
	var list workv1.ManifestWorkList
	listErr := r.hub.List(ctx, &list, client.MatchingFields{setLabel: request.Namespace + "." + request.Name})
	if err := errors.Join(setErr, listErr); err != nil {
		return ctrl.Result{}, fmt.Errorf("read the set and its works: %w", err)
	}
	children := map[string]*workv1.ManifestWork{}
	for i := range list.Items {
		children[list.Items[i].Namespace] = &list.Items[i]
	}
	var recheckIn time.Duration
	var err error
	switch {
	case set == nil:
		// Works whose set went without an order stay.
		maps.DeleteFunc(children, func(_ string, child *workv1.ManifestWork) bool { return !removal.OwnerWasDeleted(child) })
		gone := &replicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: request.Namespace, Name: request.Name}}
		_, recheckIn, err = r.removeAll(ctx, gone, children)
	case set.DeletionTimestamp != nil:
		recheckIn, err = r.finalize(ctx, set, children)
	default:
		recheckIn, err = r.follow(ctx, set, children)
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: recheckIn}, nil
}

// follow brings the set's works in line with its template and its Placements, and returns when to look again.
func (r *reconciler) follow(ctx context.Context, set *replicaSet, children map[string]*workv1.ManifestWork) (time.Duration, error) {
	if err := write.Change(ctx, r.hub, set, func() { controllerutil.AddFinalizer(set, workv1alpha1.ManifestWorkReplicaSetFinalizer) }); err != nil {
		return 0, err
	}
	var parts []part
	var recheckIn time.Duration
	var errs []error
	taken := map[string]bool{}
	for _, ref := range set.Spec.PlacementRefs {
		p, err := r.roll(ctx, set, ref, children, taken)
		parts = append(parts, p)
		errs = append(errs, err)
		recheckIn = timing.Sooner(recheckIn, p.plan.RecheckIn)
	}
	// A Placement that could not be read rules nothing out.
	if !slices.ContainsFunc(parts, func(p part) bool { return p.unread }) {
		settleIn, err := r.removeUnwanted(ctx, set, parts, children, taken)
		errs = append(errs, err)
		recheckIn = timing.Sooner(recheckIn, settleIn)
	}

	var waits removal.Summary
	for _, child := range children {
		waits.Add("", child, set)
	}
	var news []metav1.Condition
	err := write.Status(ctx, r.hub, set, func() {
		report(set, parts)
		news = waits.Report(&set.Status.Conditions, set.Generation, "replicaset/"+set.Namespace+"/"+set.Name)
	})
	if err == nil {
		r.hub.Raise(set, news)
	}
	return recheckIn, errors.Join(append(errs, err)...)
}

func labelOf(set *replicaSet) string {
	return set.Namespace + "." + set.Name
}

// roll takes one Placement's rollout a step further. A cluster belongs to the first Placement that takes it.
func (r *reconciler) roll(
	ctx context.Context,
	set *replicaSet,
	ref workv1alpha1.LocalPlacementReference,
	children map[string]*workv1.ManifestWork,
	taken map[string]bool,
) (p part, err error) {
	p.name = ref.Name
	p.unread = true
	if p.view, err = r.placements.Read(ctx, set.Namespace, ref.Name); err != nil {
		return p, err
	}
	encoded, _ := json.Marshal([]any{set.Spec.ManifestWorkTemplate, set.Labels}) // API types always encode.
	hash := fmt.Sprintf("%x", sha256.Sum256(append([]byte(set.UID), encoded...)))
	now := r.hub.Clock.Now()
	for name, seat := range p.view.Selected {
		cluster, err := control.Find[clusterv1.ManagedCluster](ctx, r.hub.Cache, "", name)
		if err != nil {
			return p, err
		}
		if cluster == nil || taken[name] {
			continue
		}
		taken[name] = true
		m := planner.Member{Name: name, GroupIndex: seat.Index, GroupName: seat.Name, Lost: !ocm.Available(cluster) || !cluster.Spec.HubAcceptsClient}
		m.State, m.Since = progress(children[name], hash, now)
		if cluster.Spec.HubAcceptsClient && cluster.DeletionTimestamp == nil {
			p.members = append(p.members, m)
		}
		p.count(children[name], m.State)
	}
	p.unread = false
	plan, fault := planner.Decide(ref.RolloutStrategy, p.members, p.view.GroupSize, now)
	p.plan = plan
	if fault != nil {
		p.view.Problem = fault.Error()
	}
	admitted := sets.New(plan.Admit...)
	var errs []error
	for _, m := range p.members {
		child := children[m.Name]
		// An answer to a wait for pruning needs no turn in the rollout.
		answered := m.State != planner.ToApply && !deletion.Settled(child, deletion.AnswersOn(child, set), child)
		if answered || admitted.Has(m.Name) {
			errs = append(errs, r.write(ctx, set, child, copyOf{cluster: m.Name, placement: ref.Name, template: hash}))
		} else if child != nil && child.DeletionTimestamp == nil {
			// The label says whose word counts when the cluster is no longer selected.
			errs = append(errs, write.Change(ctx, r.hub, child, func() { metav1.SetMetaDataLabel(&child.ObjectMeta, placementLabel, ref.Name) }))
		}
	}
	return p, errors.Join(errs...)
}
