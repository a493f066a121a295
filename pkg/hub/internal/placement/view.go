package placement

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/ocm"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// Seat is a selected cluster's decision group.
type Seat struct {
	Index int
	Name  string
}

// View is a Placement as those who follow it need it.
type View struct {
	// Problem, if not empty, is why absence from Selected means nothing.
	Problem  string
	Selected map[string]Seat
	// GroupSize is the Placement's clustersPerDecisionGroup.
	GroupSize int

	// what names the Placement in a message.
	what        string
	seats       *int32
	competitive bool
	sets        []*clusterv1beta2.ManagedClusterSet
	rules       *rules
}

// Read returns a Placement's current decisions.
func (s *Service) Read(ctx context.Context, namespace, name string) (View, error) {
	placement, placementErr := control.Find[clusterv1beta1.Placement](ctx, s.hub, namespace, name)
	bound, setsErr := s.boundSets(ctx, namespace)
	var decisions clusterv1beta1.PlacementDecisionList
	listErr := s.hub.List(ctx, &decisions, client.InNamespace(namespace), client.MatchingLabels{clusterv1beta1.PlacementLabel: name}, client.UnsafeDisableDeepCopy)
	if err := errors.Join(placementErr, setsErr, listErr); err != nil {
		return View{}, fmt.Errorf("read Placement %s/%s: %w", namespace, name, err)
	}
	what := kube.Describe("Placement", namespace, name)
	if placement == nil || placement.DeletionTimestamp != nil {
		return View{Problem: what + " does not exist: create it"}, nil
	}
	v := View{Selected: map[string]Seat{}, competitive: placement.Spec.NumberOfClusters != nil || scheduledElsewhere(placement)}
	v.what = what
	v.seats = placement.Spec.NumberOfClusters
	for _, decision := range decisions.Items {
		index, _ := strconv.Atoi(decision.Labels[clusterv1beta1.DecisionGroupIndexLabel])
		for _, cluster := range clustersOf(&decision) {
			v.Selected[cluster] = Seat{index, decision.Labels[clusterv1beta1.DecisionGroupNameLabel]}
		}
	}
	v.GroupSize, _ = groupSize(&placement.Spec, len(v.Selected))

	sets, unbound := usableSets(&placement.Spec, bound)
	r, fault := s.rulesOf(placement)
	switch v.sets, v.rules = sets, r; {
	case fault != nil:
		v.Problem = fmt.Sprintf("%s is misconfigured: %v", what, fault)
	case unbound != nil:
		v.Problem = what + ": " + unbound.Message
	case len(decisions.Items) == 0 || !scheduledElsewhere(placement) && kube.Current(placement.Status.Conditions, clusterv1beta1.PlacementConditionSatisfied, placement.Generation) == nil:
		v.Problem = what + " is not decided yet"
	}
	// Whoever writes the decisions, they count only within the sets that the namespace may use.
	var object clusterv1.ManagedCluster
	for cluster := range v.Selected {
		if err := s.hub.Cache.Get(ctx, client.ObjectKey{Name: cluster}, &object, client.UnsafeDisableDeepCopy); err != nil || !inAny(sets, &object) {
			delete(v.Selected, cluster)
		}
	}
	return v, nil
}

// Standing is why a cluster is not selected.
type Standing int

const (
	// Excluded means that a set, a predicate or a person's taint rules it out.
	Excluded Standing = iota
	// Outranked means that it qualifies, but others took the limited seats.
	Outranked
	// Entitled means that only its health, an error or a lagging decision keeps it out.
	Entitled
)

// Standing judges a cluster that is not selected by the Placement's rules themselves, so that no lag can mislead.
func (v View) Standing(ctx context.Context, cluster *clusterv1.ManagedCluster, now time.Time) Standing {
	if v.Problem != "" {
		return Entitled
	}
	matched, failure := v.rules.matches(ctx, cluster)
	undecided := failure != nil
	if heard, differs := asIfHeard(cluster); !matched && !undecided && differs {
		undecided, _ = v.rules.matches(ctx, heard)
	}
	tolerated, _ := ocm.Tolerates(v.rules.tolerations, slices.DeleteFunc(slices.Clone(cluster.Spec.Taints), isHealthTaint), true, now)
	switch {
	case !inAny(v.sets, cluster) || !tolerated || !matched && !undecided:
		return Excluded
	case v.competitive && matched:
		return Outranked
	}
	return Entitled
}

// Why names the change that keeps a cluster out, as a clause that can follow "because". It is empty for a cluster that is Entitled.
func (v View) Why(ctx context.Context, cluster *clusterv1.ManagedCluster, now time.Time) string {
	tolerated, _ := ocm.Tolerates(v.tolerations(), slices.DeleteFunc(slices.Clone(cluster.Spec.Taints), isHealthTaint), true, now)
	switch standing := v.Standing(ctx, cluster, now); {
	case standing == Entitled:
		return ""
	case standing == Outranked:
		return v.what + " gives its seats to other clusters"
	case !inAny(v.sets, cluster):
		return "the cluster is in none of the cluster sets of " + v.what
	case !tolerated:
		return "the cluster has a taint that " + v.what + " does not tolerate"
	}
	var wanted []string
	for _, predicate := range v.rules.predicates {
		parts := append([]string{predicate.labels.String(), predicate.claims.String()}, predicate.expressions...)
		wanted = append(wanted, strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " and "))
	}
	return fmt.Sprintf("%s asks for %s, which the cluster lacks", v.what, strings.Join(wanted, " or "))
}

func (v View) tolerations() []clusterv1beta1.Toleration {
	if v.rules == nil {
		return nil
	}
	return v.rules.tolerations
}

// asIfHeard takes a cluster's unreachable add-ons for available, for a lost cluster's all are unreachable.
func asIfHeard(cluster *clusterv1.ManagedCluster) (heard *clusterv1.ManagedCluster, differs bool) {
	heard = new(*cluster)
	heard.Labels = maps.Clone(cluster.Labels)
	for key, value := range heard.Labels {
		if strings.HasPrefix(key, ocm.AddOnLabelPrefix) && value == ocm.AddOnUnreachable {
			heard.Labels[key], differs = ocm.AddOnAvailable, true
		}
	}
	return heard, differs
}

// Absences delays removals a little, so that a change made in several writes, such as relabelling, removes nothing.
type Absences struct {
	mu    sync.Mutex
	since map[string]map[string]time.Time
}

const absencePatience = 2 * time.Second

// Confirm takes all clusters now absent for an owner, and returns those that have been so for long enough.
func (a *Absences) Confirm(owner string, absent []string, now time.Time) (confirmed []string, recheckIn time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	since := map[string]time.Time{}
	for _, cluster := range absent {
		if since[cluster] = a.since[owner][cluster]; since[cluster].IsZero() {
			since[cluster] = now
		}
		if left := absencePatience - now.Sub(since[cluster]); left > 0 {
			recheckIn = kube.Sooner(recheckIn, left)
		} else {
			confirmed = append(confirmed, cluster)
		}
	}
	if a.since == nil {
		a.since = map[string]map[string]time.Time{}
	}
	a.since[owner] = since
	maps.DeleteFunc(a.since, func(_ string, clusters map[string]time.Time) bool { return len(clusters) == 0 })
	return confirmed, recheckIn
}
