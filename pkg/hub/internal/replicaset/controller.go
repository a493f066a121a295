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
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/ocm"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/placement"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/rollout"
)

const (
	setLabel = workv1alpha1.ManifestWorkReplicaSetControllerNameLabelKey
	// A child notes the hash of the template that it was given, and when.
	annotationTemplate = fleet.GroupName + "/template"
	annotationSince    = fleet.GroupName + "/since"
	eventDelay         = 250 * time.Millisecond
)

type replicaSet = workv1alpha1.ManifestWorkReplicaSet

type reconciler struct {
	hub        *control.Hub
	placements *placement.Service
	absences   placement.Absences
}

// SetUp adds the controller.
func SetUp(ctx context.Context, hub *control.Hub, placements *placement.Service) error {
	if err := control.Index(ctx, hub, &workv1.ManifestWork{}, setLabel, func(w *workv1.ManifestWork) []string { return []string{w.Labels[setLabel]} }); err != nil {
		return err
	}
	r := &reconciler{hub: hub, placements: placements}
	inNamespace := hub.Paced(eventDelay, func(ctx context.Context, object client.Object) []ctrl.Request {
		return hub.Requests(ctx, &workv1alpha1.ManifestWorkReplicaSetList{}, client.InNamespace(object.GetNamespace()))
	})
	return hub.Controller("replicaset").
		For(&replicaSet{}, control.Edited()).
		Watches(&replicaSet{}, hub.Paced(eventDelay, control.Itself)).
		Watches(&clusterv1beta1.Placement{}, inNamespace).
		Watches(&clusterv1beta1.PlacementDecision{}, inNamespace).
		Watches(&clusterv1.ManagedCluster{}, inNamespace, placements.ClusterChanged(ctx)).
		Watches(&workv1.ManifestWork{}, hub.Paced(eventDelay, func(_ context.Context, work client.Object) []ctrl.Request {
			namespace, name, _ := strings.Cut(work.GetLabels()[setLabel], ".")
			return control.Request(namespace, name)
		})).
		Complete(control.Quietly(r.reconcile))
}

func (r *reconciler) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	set, err := control.Find[replicaSet](ctx, r.hub, request.Namespace, request.Name)
	if set == nil {
		return ctrl.Result{}, err
	}
	var list workv1.ManifestWorkList
	if err := r.hub.List(ctx, &list, client.MatchingFields{setLabel: labelOf(set)}); err != nil {
		return ctrl.Result{}, fmt.Errorf("list the set's works: %w", err)
	}
	children := map[string]*workv1.ManifestWork{}
	for i := range list.Items {
		children[list.Items[i].Namespace] = &list.Items[i]
	}
	if set.DeletionTimestamp != nil {
		return ctrl.Result{}, r.finalize(ctx, set, children)
	}
	if err := control.Change(ctx, r.hub, set, func() { controllerutil.AddFinalizer(set, workv1alpha1.ManifestWorkReplicaSetFinalizer) }); err != nil {
		return ctrl.Result{}, err
	}

	var parts []part
	var errs []error
	var recheckIn time.Duration
	taken, doubtful := map[string]bool{}, false
	for _, ref := range set.Spec.PlacementRefs {
		p, err := r.roll(ctx, set, ref, children, taken)
		parts, errs = append(parts, p), append(errs, err)
		doubtful, recheckIn = doubtful || p.view.Selected == nil || p.view.Problem != "", kube.Sooner(recheckIn, p.plan.RecheckIn)
	}
	var absent []string
	if !doubtful {
		absent = slices.DeleteFunc(slices.Collect(maps.Keys(children)), func(cluster string) bool { return taken[cluster] })
	}
	confirmed, again := r.absences.Confirm(labelOf(set), absent, r.hub.Clock.Now())
	for _, cluster := range confirmed {
		errs = append(errs, control.Remove(ctx, r.hub, children[cluster]))
	}
	if err := errors.Join(append(errs, control.ChangeStatus(ctx, r.hub, set, func() { report(set, parts) }))...); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: kube.Sooner(recheckIn, again)}, nil
}

func labelOf(set *replicaSet) string {
	return set.Namespace + "." + set.Name
}

// roll takes one Placement's rollout a step further. A cluster belongs to the first Placement that takes it.
func (r *reconciler) roll(ctx context.Context, set *replicaSet, ref workv1alpha1.LocalPlacementReference, children map[string]*workv1.ManifestWork, taken map[string]bool) (p part, err error) {
	p.name = ref.Name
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
		m := rollout.Member{Name: name, GroupIndex: seat.Index, GroupName: seat.Name, Lost: !ocm.Available(cluster) || !cluster.Spec.HubAcceptsClient}
		m.State, m.Since = progress(children[name], hash, now)
		if cluster.Spec.HubAcceptsClient && cluster.DeletionTimestamp == nil {
			p.members = append(p.members, m)
		}
		p.count(children[name], m.State)
	}
	plan, fault := rollout.Decide(ref.RolloutStrategy, p.members, p.view.GroupSize, now)
	if p.plan = plan; fault != nil {
		p.view.Problem = fault.Error()
	}
	var errs []error
	for _, cluster := range plan.Admit {
		errs = append(errs, r.write(ctx, set, children[cluster], metav1.ObjectMeta{
			Namespace:   cluster,
			Labels:      map[string]string{setLabel: labelOf(set), workv1alpha1.ManifestWorkReplicaSetPlacementNameLabelKey: ref.Name},
			Annotations: map[string]string{annotationTemplate: hash, annotationSince: now.UTC().Format(time.RFC3339)},
		}))
	}
	return p, errors.Join(errs...)
}

func (r *reconciler) write(ctx context.Context, set *replicaSet, cached *workv1.ManifestWork, marks metav1.ObjectMeta) error {
	sum := sha256.Sum256([]byte(labelOf(set)))
	work := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: marks.Namespace, Name: fmt.Sprintf("%s-%x", set.Name, sum[:3])}}
	save := func() error { return r.hub.Create(ctx, work) }
	if cached != nil {
		if cached.DeletionTimestamp != nil {
			return nil // Its removal wakes us.
		}
		// The whole spec is replaced, so the cached copy's lack of manifests does no harm.
		work, save = cached, func() error { return r.hub.Update(ctx, work) }
	}
	work.Spec, work.Labels = *set.Spec.ManifestWorkTemplate.DeepCopy(), map[string]string{}
	maps.Copy(work.Labels, set.Labels)
	maps.Copy(work.Labels, marks.Labels)
	for key, value := range marks.Annotations {
		metav1.SetMetaDataAnnotation(&work.ObjectMeta, key, value)
	}
	if err := save(); err != nil {
		return fmt.Errorf("write the work for cluster %q: %w", marks.Namespace, err)
	}
	return nil
}

func (r *reconciler) finalize(ctx context.Context, set *replicaSet, children map[string]*workv1.ManifestWork) error {
	for _, child := range children {
		if err := control.Remove(ctx, r.hub, child); err != nil {
			return err
		}
	}
	if len(children) > 0 && set.Spec.CascadeDeletionPolicy == workv1alpha1.Foreground {
		return control.ChangeStatus(ctx, r.hub, set, func() {
			kube.SetConditions(&set.Status.Conditions, set.Generation, kube.True(workv1.WorkDeleting, "WorksRemaining",
				"waits for its works on "+kube.FirstFew(slices.Sorted(maps.Keys(children)), ", ")+": set cascadeDeletionPolicy to Background not to wait"))
		})
	}
	return control.Change(ctx, r.hub, set, func() { controllerutil.RemoveFinalizer(set, workv1alpha1.ManifestWorkReplicaSetFinalizer) })
}
