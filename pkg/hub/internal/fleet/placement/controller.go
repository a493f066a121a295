package placement

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/validation"
	scorelisters "open-cluster-management.io/api/client/cluster/listers/cluster/v1alpha1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"open-cluster-management.io/sdk-go/pkg/cel/library"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/fleet/selection"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/expression"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// changeDelay lets many changes in the fleet share one decision.
const changeDelay = 250 * time.Millisecond

// Service schedules Placements, and reads their decisions for other controllers.
type Service struct {
	hub      *control.Hub
	scores   scoreLister
	compiler func() (*expression.Compiler, error)
	// deciding makes each decision see the one before, which Balance depends on.
	deciding sync.Mutex
	// costly holds the Placements whose expressions have lately used up their budget.
	costly *cache.Expiring
}

// SetUp adds the placement controller.
func SetUp(ctx context.Context, hub *control.Hub) (*Service, error) {
	if err := indexAddOnLabelUse(ctx, hub); err != nil {
		return nil, err
	}
	s := &Service{hub: hub, costly: cache.NewExpiring(), scores: scoreLister{get: func(cluster, name string) *clusterv1alpha1.AddOnPlacementScore {
		score, _ := control.Find[clusterv1alpha1.AddOnPlacementScore](ctx, hub.Cache, cluster, name) // A score that cannot be read counts as missing.
		return score
	}}}
	s.compiler = sync.OnceValues(func() (*expression.Compiler, error) {
		return expression.NewCompiler(&library.CostEstimator{}, library.ManagedClusterLib(s.scores), library.JsonLib())
	})
	all := hub.Paced(changeDelay, func(ctx context.Context, _ client.Object) []ctrl.Request {
		return hub.Requests(ctx, &clusterv1beta1.PlacementList{})
	})
	return s, hub.Controller("placement").
		For(&clusterv1beta1.Placement{}, wake.Edited()).
		Watches(&clusterv1beta1.Placement{}, hub.Paced(changeDelay, wake.Itself)).
		Watches(&clusterv1beta1.PlacementDecision{}, all).
		Watches(&clusterv1.ManagedCluster{}, all, s.ClusterChanged(ctx)).
		Watches(&clusterv1beta2.ManagedClusterSet{}, all).
		Watches(&clusterv1beta2.ManagedClusterSetBinding{}, all).
		Watches(&clusterv1alpha1.AddOnPlacementScore{}, all).
		Complete(control.Fairly(control.Quietly(s.reconcile)))
}

func scheduledElsewhere(placement *clusterv1beta1.Placement) bool {
	return placement.Annotations[clusterv1beta1.PlacementDisableAnnotation] == "true"
}

// costlyRest is how long a Placement that has used up its budget is not tried again, unless it is edited.
const costlyRest = 5 * time.Minute

var errTooCostly = errors.New("its expressions cost too much for this fleet: simplify them, or narrow the clusters with a label selector")

type generation struct {
	uid    types.UID
	number int64
}

func (s *Service) rulesOf(placement *clusterv1beta1.Placement) (*rules, error) {
	if _, resting := s.costly.Get(generation{placement.UID, placement.Generation}); resting {
		return nil, errTooCostly
	}
	names := []string{placement.Name}
	for _, group := range placement.Spec.DecisionStrategy.GroupStrategy.DecisionGroups {
		names = append(names, group.GroupName)
	}
	for _, name := range names {
		if len(validation.IsValidLabelValue(name)) > 0 {
			return nil, fmt.Errorf("the name %q cannot be a label's value: use at most 63 letters, digits and inner hyphens", name)
		}
	}
	compiler, err := s.compiler()
	if err != nil {
		return nil, err
	}
	return newRules(&placement.Spec, compiler)
}

func (s *Service) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	placement, err := control.Find[clusterv1beta1.Placement](ctx, s.hub, request.Namespace, request.Name)
	if placement == nil || placement.DeletionTimestamp != nil || scheduledElsewhere(placement) {
		return ctrl.Result{}, err
	}
	r, fault := s.rulesOf(placement)
	if fault != nil {
		return ctrl.Result{}, s.refuse(ctx, placement, fault)
	}
	if placement.Spec.NumberOfClusters != nil {
		s.deciding.Lock()
		defer s.deciding.Unlock()
	}
	w, existing, err := s.gather(ctx, placement)
	if err != nil {
		return ctrl.Result{}, err
	}
	o := schedule(ctx, &placement.Spec, r, w)
	if r.budget.Spent() {
		s.costly.Set(generation{placement.UID, placement.Generation}, true, costlyRest)
		return ctrl.Result{RequeueAfter: costlyRest}, s.refuse(ctx, placement, errTooCostly)
	}
	usable, _ := usableSets(&placement.Spec, w.bound)
	groups, err := s.writeDecisions(ctx, placement, existing, o.groups, knownSets(&placement.Spec, usable, existing))
	if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: o.recheckIn}, write.Status(ctx, s.hub, placement, func() {
		placement.Status.DecisionGroups = groups
		placement.Status.NumberOfSelectedClusters = 0
		for _, group := range groups {
			placement.Status.NumberOfSelectedClusters += group.ClustersCount
		}
		condition.Set(&placement.Status.Conditions, placement.Generation, condition.False(misconfigured, "Succeedconfigured", "its spec is valid"), o.satisfied)
	})
}

const misconfigured = clusterv1beta1.PlacementConditionMisconfigured

func (s *Service) refuse(ctx context.Context, placement *clusterv1beta1.Placement, fault error) error {
	return write.Status(ctx, s.hub, placement, func() {
		condition.Set(&placement.Status.Conditions, placement.Generation,
			condition.True(misconfigured, "Misconfigured", "its last decisions stay until this is corrected: "+fault.Error()),
			unsatisfied("NotAllDecisionsScheduled", "it is misconfigured"))
	})
}

func (s *Service) gather(ctx context.Context, placement *clusterv1beta1.Placement) (inputs, []clusterv1beta1.PlacementDecision, error) {
	var clusters clusterv1.ManagedClusterList
	var decisions clusterv1beta1.PlacementDecisionList
	bound, err := s.boundSets(ctx, placement.Namespace)
	if err := errors.Join(err,
		s.hub.Cache.List(ctx, &clusters, client.UnsafeDisableDeepCopy),
		s.hub.List(ctx, &decisions, client.UnsafeDisableDeepCopy),
	); err != nil {
		return inputs{}, nil, fmt.Errorf("read the fleet: %w", err)
	}
	w := inputs{bound: bound, clusters: clusters.Items, selected: map[string]bool{}, scores: s.scores.get, now: s.hub.Clock.Now()}
	var own, others []clusterv1beta1.PlacementDecision
	for _, decision := range decisions.Items {
		if decision.Namespace != placement.Namespace || decision.Labels[clusterv1beta1.PlacementLabel] != placement.Name {
			others = append(others, decision)
			continue
		}
		own = append(own, *decision.DeepCopy())
		for _, cluster := range clustersOf(&decision) {
			w.selected[cluster] = true
		}
	}
	if placement.Spec.NumberOfClusters != nil {
		w.elsewhere, err = s.countChoices(ctx, others, clusters.Items)
	}
	return w, own, err
}

// countChoices counts each cluster in the decisions of namespaces that may use it.
func (s *Service) countChoices(ctx context.Context, decisions []clusterv1beta1.PlacementDecision, clusters []clusterv1.ManagedCluster) (map[string]int, error) {
	byName := make(map[string]*clusterv1.ManagedCluster, len(clusters))
	for i := range clusters {
		byName[clusters[i].Name] = &clusters[i]
	}
	counts := map[string]int{}
	for i := range decisions {
		bound, err := s.boundSets(ctx, decisions[i].Namespace)
		if err != nil {
			return nil, fmt.Errorf("read the cluster sets of namespace %q: %w", decisions[i].Namespace, err)
		}
		for _, name := range clustersOf(&decisions[i]) {
			if cluster := byName[name]; cluster != nil && selection.InAny(bound, cluster) {
				counts[name]++
			}
		}
	}
	return counts, nil
}

// boundSets is the boundary between tenants: nothing is ever selected from another set.
func (s *Service) boundSets(ctx context.Context, namespace string) ([]*clusterv1beta2.ManagedClusterSet, error) {
	var bindings clusterv1beta2.ManagedClusterSetBindingList
	if err := s.hub.Cache.List(ctx, &bindings, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	var sets []*clusterv1beta2.ManagedClusterSet
	for _, binding := range bindings.Items {
		set, err := control.Find[clusterv1beta2.ManagedClusterSet](ctx, s.hub.Cache, "", binding.Spec.ClusterSet)
		if err != nil {
			return nil, err
		}
		if set != nil {
			sets = append(sets, set)
		}
	}
	return sets, nil
}

// scoreLister gives OCM's CEL library the one method of a lister that it calls.
type scoreLister struct {
	scorelisters.AddOnPlacementScoreLister
	get func(cluster, name string) *clusterv1alpha1.AddOnPlacementScore
}

type clusterScores struct {
	scorelisters.AddOnPlacementScoreNamespaceLister
	get func(name string) *clusterv1alpha1.AddOnPlacementScore
}

func (l scoreLister) AddOnPlacementScores(cluster string) scorelisters.AddOnPlacementScoreNamespaceLister {
	return clusterScores{get: func(name string) *clusterv1alpha1.AddOnPlacementScore { return l.get(cluster, name) }}
}

func (c clusterScores) Get(name string) (*clusterv1alpha1.AddOnPlacementScore, error) {
	if score := c.get(name); score != nil {
		return score, nil
	}
	return nil, apierrors.NewNotFound(schema.GroupResource{Group: clusterv1alpha1.GroupName, Resource: "addonplacementscores"}, name)
}
