package placement

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	labelselection "k8s.io/apimachinery/pkg/selection"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/fleet/selection"
	"github.com/espalier-fleet/espalier/internal/kube/salvage"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// Standing is how a cluster that is not selected stands with a Placement.
type Standing int

const (
	// Excluded means that a set, a predicate or a person's taint rules it out.
	Excluded Standing = iota
	// Outranked means that it qualifies, but others took the limited seats.
	Outranked
	// Entitled means that only its health or a lagging decision keeps it out.
	Entitled
	// Uncertain means that a fault or a missing fact leaves open whether it qualifies.
	Uncertain
)

// Absence is why a Placement does not select a cluster.
type Absence struct {
	Standing Standing
	// Cause is a clause that can follow "because". It is empty for a cluster that is Entitled.
	Cause string
}

// RulesOut reports whether the Placement is known not to want the cluster.
func (a Absence) RulesOut() bool {
	return a.Standing == Excluded || a.Standing == Outranked
}

// Absence judges a cluster that is not selected by the Placement's rules themselves, so that no lag can mislead.
func (v View) Absence(ctx context.Context, cluster *clusterv1.ManagedCluster, now time.Time) Absence {
	if v.Problem != "" {
		return Absence{Uncertain, v.Problem}
	}
	if err := salvage.Skipped(cluster); err != nil {
		return Absence{Uncertain, "ManagedCluster " + err.Error()}
	}
	personsTaints := slices.DeleteFunc(slices.Clone(cluster.Spec.Taints), ocm.IsHealthTaint)
	if tolerated, _ := ocm.Tolerates(v.rules.Tolerations, personsTaints, true, now); !tolerated {
		return Absence{Excluded, "the cluster has a taint that " + v.what + " does not tolerate"}
	}
	inSets := selection.InAny(v.sets, cluster)
	doubt := v.doubtAboutSets(cluster)
	if !inSets && doubt == "" {
		return Absence{Excluded, "the cluster is in none of the cluster sets of " + v.what}
	}

	matched, failure := v.rules.matches(ctx, cluster)
	switch {
	case matched:
	case failure != nil:
		return Absence{Uncertain, "an expression of " + v.what + " fails on this cluster"}
	case slices.ContainsFunc(v.rules.Predicates, func(s selection.Selector) bool { return v.rules.mayMatch(ctx, s, cluster) }):
		return Absence{Uncertain, v.what + " asks for " + v.rules.wanted() + ", which the cluster does not report just now"}
	case v.rules.budget.Spent():
		return Absence{Uncertain, "the expressions of " + v.what + " cost too much"}
	default:
		return Absence{Excluded, v.what + " asks for " + v.rules.wanted() + ", which the cluster lacks"}
	}
	switch {
	case !inSets:
		return Absence{Uncertain, doubt}
	case v.seatsTaken:
		return Absence{Outranked, v.what + " gives its seats to other clusters"}
	}
	return Absence{Standing: Entitled}
}

// doubtAboutSets says why a cluster outside the Placement's sets may yet belong in one, or is empty.
func (v View) doubtAboutSets(cluster *clusterv1.ManagedCluster) string {
	healthy := asIfHealthy(cluster)
	for _, lost := range v.lostSets {
		// A set that is gone may have had any selector.
		if lost.set == nil || ocm.InSet(lost.set, healthy) {
			return fmt.Sprintf("the cluster set %s of %s is missing or not bound to its namespace", lost.name, v.what)
		}
	}
	for _, set := range v.sets {
		if _, err := ocm.SetSelector(set); err != nil {
			return fmt.Sprintf("the cluster set %s has an invalid selector", set.Name)
		}
		if ocm.InSet(set, healthy) {
			return fmt.Sprintf("the cluster set %s asks for a healthy add-on", set.Name)
		}
	}
	return ""
}

func (r *rules) wanted() string {
	var alternatives []string
	for _, predicate := range r.Predicates {
		parts := append([]string{predicate.Labels.String(), predicate.Claims.String()}, predicate.Expressions...)
		parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
		alternatives = append(alternatives, strings.Join(parts, " and "))
	}
	return strings.Join(alternatives, " or ")
}

// mayMatch reports whether a predicate fails only on what the cluster does not report, or on the health of its add-ons.
func (r *rules) mayMatch(ctx context.Context, s selection.Selector, cluster *clusterv1.ManagedCluster) bool {
	labelInDoubt := func(requirement labels.Requirement) bool {
		isHealth := strings.HasPrefix(requirement.Key(), ocm.AddOnLabelPrefix) && requirement.Operator() != labelselection.DoesNotExist
		return isHealth && cluster.Labels[requirement.Key()] != ocm.AddOnAvailable
	}
	claims := selection.ClaimsOf(cluster)
	claimInDoubt := func(requirement labels.Requirement) bool { return !claims.Has(requirement.Key()) }
	if contradicts(s.Labels, cluster.Labels, labelInDoubt) || contradicts(s.Claims, claims, claimInDoubt) {
		return false
	}
	healthy := asIfHealthy(cluster)
	for _, source := range s.Expressions {
		if readsMissingFacts(source, cluster) {
			continue
		}
		if holds, err := r.evaluate(ctx, []string{source}, healthy); !holds && err == nil {
			return false
		}
	}
	return true
}

// contradicts reports whether a requirement fails on a fact that is not in doubt.
func contradicts(s labels.Selector, facts labels.Set, inDoubt func(labels.Requirement) bool) bool {
	requirements, _ := s.Requirements()
	return slices.ContainsFunc(requirements, func(requirement labels.Requirement) bool {
		return !requirement.Matches(facts) && !inDoubt(requirement)
	})
}

// readsMissingFacts reports whether an expression may be false for want of a fact. Its result does not tell that from a mismatch.
func readsMissingFacts(source string, cluster *clusterv1.ManagedCluster) bool {
	// An agent reports at most 20 claims besides the reserved ones, so a list of that length may be cut short.
	const mostClaims = 20
	claims := len(cluster.Status.ClusterClaims)
	return strings.Contains(source, "scores(") || strings.Contains(source, "clusterClaims") && claims >= mostClaims
}

// asIfHealthy takes all of a cluster's add-ons for available.
func asIfHealthy(cluster *clusterv1.ManagedCluster) *clusterv1.ManagedCluster {
	healthy := *cluster
	healthy.Labels = maps.Clone(cluster.Labels)
	for key := range healthy.Labels {
		if strings.HasPrefix(key, ocm.AddOnLabelPrefix) {
			healthy.Labels[key] = ocm.AddOnAvailable
		}
	}
	return &healthy
}

// AbsenceOf is Absence for a cluster that has something from the Placement. One that lost its seat for its health
// is still Entitled, which that something remembers.
func (v View) AbsenceOf(ctx context.Context, cluster *clusterv1.ManagedCluster, object metav1.Object, now time.Time) Absence {
	absence := v.Absence(ctx, cluster, now)
	wasUnhealthy := selection.Unhealthy(cluster) || state.Held.IsSet(object)
	if absence.Standing == Outranked && wasUnhealthy {
		return Absence{Standing: Entitled}
	}
	return absence
}
