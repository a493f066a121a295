package deliver

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/refwatch"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/driver"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
)

// target is one add-on on one cluster, with all that the hub has of it. No step changes it, but for writes to the add-on itself.
type target struct {
	addOn *addonv1beta1.ManagedClusterAddOn
	// cma and cluster may be nil.
	cma     *addonv1beta1.ClusterManagementAddOn
	cluster *clusterv1.ManagedCluster
	// owners are those of its ClusterManagementAddOn and its Bundle that exist. They may hold answers to its deletions.
	owners []metav1.Object

	state.Revisions
	works workSet
	// unreadable is the fault of an annotation on the add-on or on a work. The revisions and works are then not to be used.
	unreadable *reason.Outcome

	// verdict is the rollout's, if judged is set.
	verdict driver.Verdict
	judged  bool

	recipient  recipient
	ability    content.Ability
	references *refwatch.Pass
}

// work is the outline of one of an add-on's works. Its receipt is zero if an external manager made it.
type work struct {
	*workv1.ManifestWork
	receipt state.Receipt
	// lacksContent means that some content which it refers to is missing or damaged.
	lacksContent bool
}

// report returns a condition that the agent has given the work as it now is, or nil.
func (w work) report(kind string) *metav1.Condition {
	current := condition.Current(w.Status.Conditions, kind, w.Generation)
	if current == nil && w.receipt.Moved && w.receipt.Generation == w.Generation {
		return condition.Current(w.Status.Conditions, kind, w.Generation-1)
	}
	return current
}

// workSet is an add-on's works by what they are for, each list by name.
type workSet struct {
	// deploy hold the add-on's objects, and sides are all that are neither those nor hooks.
	deploy, hooks, sides []work
}

func (s workSet) all() []work {
	all := slices.Concat(s.deploy, s.hooks, s.sides)
	slices.SortFunc(all, byName)
	return all
}

func byName(a, b work) int {
	return strings.Compare(a.Name, b.Name)
}

// findWork returns nil if there is none of that name.
func findWork(works []work, name string) *work {
	if at := slices.IndexFunc(works, func(w work) bool { return w.Name == name }); at >= 0 {
		return &works[at]
	}
	return nil
}

func manifestWorks(works []work) []*workv1.ManifestWork {
	plain := make([]*workv1.ManifestWork, len(works))
	for i, w := range works {
		plain[i] = w.ManifestWork
	}
	return plain
}

func (r reconciler) sortWorks(ctx context.Context, addOn string, works []*workv1.ManifestWork) (workSet, error) {
	var set workSet
	for _, manifestWork := range works {
		receipt, err := state.Rendered.ReadOrZero(manifestWork)
		if err != nil {
			return workSet{}, err
		}
		complete, err := r.contents.Has(ctx, content.RefsOf(&manifestWork.Spec))
		if err != nil {
			return workSet{}, err
		}
		w := work{ManifestWork: manifestWork, receipt: receipt, lacksContent: !complete}
		switch _, deploys := deployWorkNumber(addOn, w.Name); {
		case deploys:
			set.deploy = append(set.deploy, w)
		case receipt.Hook.Phase != "":
			set.hooks = append(set.hooks, w)
		default:
			set.sides = append(set.sides, w)
		}
	}
	return set, nil
}

// gather reads from the caches. The target's addOn is nil if that is gone.
func (r reconciler) gather(ctx context.Context, key client.ObjectKey, references *refwatch.Pass) (target, error) {
	addOn, addOnErr := control.Find[addonv1beta1.ManagedClusterAddOn](ctx, r.hub, key.Namespace, key.Name)
	cma, cmaErr := control.Find[addonv1beta1.ClusterManagementAddOn](ctx, r.hub.Cache, "", key.Name)
	cluster, clusterErr := control.Find[clusterv1.ManagedCluster](ctx, r.hub.Cache, "", key.Namespace)
	works, worksErr := removal.WorksOf(ctx, r.hub, key)
	if err := errors.Join(addOnErr, cmaErr, clusterErr, worksErr); err != nil {
		return target{}, err
	}
	t := target{addOn: addOn, cma: cma, cluster: cluster, references: references}
	if cluster != nil {
		t.recipient = recipientOf(cluster, r.RequireSealing)
		t.ability = content.AbilityOf(cluster)
	}
	var receiptsErr, revisionsErr error
	t.works, receiptsErr = r.sortWorks(ctx, key.Name, works)
	if _, err := reason.Split(receiptsErr); err != nil {
		return target{}, err
	}
	if addOn == nil {
		return t, nil
	}
	t.Revisions, revisionsErr = state.RevisionsOf(addOn)
	t.unreadable, _ = reason.Split(cmp.Or(revisionsErr, receiptsErr))
	t.verdict, t.judged = r.Verdicts.Of(client.ObjectKey{Name: key.Name}, addOn)
	var err error
	t.owners, err = removal.OwnersOf(ctx, r.hub, addOn)
	return t, err
}

// rendered reports whether the cluster is admitted to a revision that the hub renders.
func (t target) rendered() bool {
	return t.Admitted != nil && t.Admitted.Stored
}

func (t target) answers() deletion.Answers {
	return deletion.AnswersOn(t.addOn, t.owners...)
}
