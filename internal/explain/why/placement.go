package why

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	operator "k8s.io/apimachinery/pkg/selection"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/fleet/desired"
	"github.com/espalier-fleet/espalier/internal/fleet/selection"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// strategies are the Placements that install the add-on.
func (s addOnFacts) strategies() []addonv1beta1.PlacementStrategy {
	if s.cma == nil {
		return nil
	}
	return revision.PlacementsOf(s.cma)
}

func keyOf(ref addonv1beta1.PlacementRef) client.ObjectKey {
	return client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}
}

// home is the Placement whose configs the cluster gets, or nil.
func (s addOnFacts) home() *addonv1beta1.PlacementStrategy {
	if s.cma == nil {
		return nil
	}
	return desired.Placement(s.cma, func(ref addonv1beta1.PlacementRef) bool {
		return slices.Contains(s.Placements[keyOf(ref)].Selected, s.Name)
	})
}

func (s addOnFacts) ownerLink() Link {
	owner := ""
	bundled := false
	if s.addOn != nil {
		owner = state.Owner.Of(s.addOn)
		_, bundled = membership.Owner(s.addOn)
	}
	switch home := s.home(); {
	case s.member != nil && (s.addOn == nil || bundled):
		return link(StepPlacement, OK, fmt.Sprintf("it is in release %s of the bundle %s", s.clusterBundle.Status.Release, s.clusterBundle.Name))
	case owner == "":
		return link(StepPlacement, OK, "a person enabled it")
	case home != nil:
		return link(StepPlacement, OK, fmt.Sprintf("Placement %s selects the cluster", keyOf(home.PlacementRef)))
	}
	return link(StepPlacement, OK, "it was installed by its "+owner)
}

// absenceLink says why nothing has put the add-on on the cluster.
func (s addOnFacts) absenceLink() Link {
	if home := s.home(); home != nil {
		return link(StepPlacement, Waiting, fmt.Sprintf("Placement %s selects the cluster, and the hub has not made the add-on yet", keyOf(home.PlacementRef)))
	}
	var reasons []string
	var remedies []Remedy
	for _, strategy := range s.strategies() {
		reason, mend := s.exclusion(keyOf(strategy.PlacementRef))
		reasons = append(reasons, reason)
		remedies = append(remedies, mend...)
	}
	for _, bundle := range s.bundlesOf(s.name) {
		if clusterBundle := s.clusterBundleOf(bundle); clusterBundle != nil {
			if l := s.clusterBundleLink(clusterBundle); l.State != OK && clusterBundle.Status.Release == "" {
				return l
			}
			reasons = append(reasons, fmt.Sprintf("the cluster has release %s of the bundle %s, which lacks it", clusterBundle.Status.Release, bundle.Name))
			remedies = append(remedies, editBundle("add it to that release", client.ObjectKeyFromObject(&bundle)))
			continue
		}
		reason, mend := s.exclusion(membership.PlacementOf(&bundle))
		reasons = append(reasons, "for the bundle "+bundle.Name+", "+reason)
		remedies = append(remedies, mend...)
	}
	if len(reasons) == 0 {
		reasons = []string{"nobody has enabled it here, and no Placement or bundle installs it"}
	}
	return link(
		StepPlacement,
		Absent,
		wording.FirstFew(reasons, "; "),
		append(remedies, onHub("enable it by hand", "espalier", "addon", "enable", s.name, s.Name))...)
}

// exclusion names the first rule of a Placement that keeps the cluster out, in the order that the hub applies them.
func (f *Facts) exclusion(key client.ObjectKey) (string, []Remedy) {
	p := f.Placements[key]
	what := "Placement " + key.String()
	change := func(purpose string) Remedy {
		return onHub(purpose, "kubectl", "edit", "placement", key.Name, "-n", key.Namespace)
	}
	switch {
	case f.Unread[StepPlacement] != "":
		return what + " cannot be read", nil
	case p.Object == nil:
		return what + " does not exist", []Remedy{onHub("create the Placement", "kubectl", "apply", "-f", "FILE")}
	case slices.Contains(p.Selected, f.Name):
		return what + " selects the cluster, and the hub has not acted on that yet", nil
	case p.Object.Annotations[clusterv1beta1.PlacementDisableAnnotation] == "true":
		return what + " is decided by another program, which has not chosen the cluster", nil
	}
	spec := &p.Object.Spec
	if c := conditionOf(p.Object.Status.Conditions, clusterv1beta1.PlacementConditionMisconfigured); c.isTrue() {
		return what + " is misconfigured: " + c.Message, []Remedy{change("correct the Placement")}
	}
	criteria, err := selection.CriteriaOf(spec)
	if err != nil {
		return what + " is misconfigured: " + err.Error(), []Remedy{change("correct the Placement")}
	}
	sets := selection.Sets(spec, summary.Pointers(p.Bound))
	switch result := criteria.Judge(sets, selection.Candidate{Cluster: f.Cluster, Now: f.Now}, selection.AssumeTrue); result.Obstacle {
	case selection.OutsideSets:
		cause, remedies := f.outsideSets(key.Namespace, sets)
		return what + " " + cause, remedies
	case selection.NoPredicateHolds:
		cause, remedies := f.mismatches(criteria.Predicates)
		return what + " wants " + cause, append(remedies, change("change its predicates"))
	case selection.TaintNotTolerated:
		return fmt.Sprintf("%s does not tolerate the cluster's taint %s:%s", what, result.Taint.Key, result.Taint.Effect),
			[]Remedy{onHub("remove the taint", "kubectl", "edit", "managedcluster", f.Name), change("tolerate it")}
	case selection.None:
	}

	// What is left is that which only the hub can work out.
	var expressions []string
	for _, predicate := range criteria.Predicates {
		if predicate.MatchesLabelsAndClaims(f.Cluster) {
			expressions = append(expressions, predicate.Expressions...)
		}
	}
	var left []string
	if len(expressions) > 0 {
		left = append(left, "wants a CEL expression to hold that does not: "+wording.FirstFew(expressions, ", "))
	}
	if limit := spec.NumberOfClusters; limit != nil && len(p.Selected) >= int(*limit) {
		left = append(left, fmt.Sprintf("has given all its %d seats to others", *limit))
	}
	if len(left) == 0 {
		return what + " has not decided on the cluster yet", nil
	}
	return what + " " + strings.Join(left, ", or "), []Remedy{change("change the Placement")}
}

func (f *Facts) outsideSets(namespace string, sets []*clusterv1beta2.ManagedClusterSet) (string, []Remedy) {
	if len(sets) == 0 {
		return "has no cluster set to choose from, for none that it may use is bound to its namespace",
			[]Remedy{onHub("create a ManagedClusterSetBinding", "kubectl", "apply", "-n", namespace, "-f", "FILE")}
	}
	var names []string
	for _, set := range sets {
		names = append(names, set.Name)
	}
	var remedies []Remedy
	if selector, err := ocm.SetSelector(sets[0]); err == nil {
		_, changes := unmet(selector, f.Cluster.Labels, "label")
		remedies = f.relabel("put the cluster into the set "+names[0], changes)
	}
	return "chooses only from the sets " + wording.FirstFew(names, ", ") + ", and the cluster is in none", remedies
}

// mismatches says what each predicate asks for that the cluster lacks.
func (f *Facts) mismatches(predicates []selection.Selector) (string, []Remedy) {
	var wants []string
	var remedies []Remedy
	for _, predicate := range predicates {
		ofLabels, changes := unmet(predicate.Labels, f.Cluster.Labels, "label")
		ofClaims, _ := unmet(predicate.Claims, selection.ClaimsOf(f.Cluster), "claim")
		wants = append(wants, strings.Join(append(ofLabels, ofClaims...), " and "))
		if len(ofClaims) == 0 {
			remedies = append(remedies, f.relabel("make the cluster match", changes)...)
		}
	}
	return wording.FirstFew(wants, "; or it wants "), remedies
}

// unmet describes the requirements that have fails, and gives the arguments of "kubectl label" that would meet them.
func unmet(selector labels.Selector, have labels.Set, noun string) (descriptions, changes []string) {
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		if r.Matches(have) {
			continue
		}
		actual := "none"
		if value, has := have[r.Key()]; has {
			actual = fmt.Sprintf("%q", wording.Shorten(value, 80))
		}
		descriptions = append(descriptions, fmt.Sprintf("the %s %s (the cluster has %s)", noun, r.String(), actual))
		switch r.Operator() {
		case operator.NotIn, operator.NotEquals, operator.DoesNotExist:
			changes = append(changes, r.Key()+"-")
		default:
			changes = append(changes, r.Key()+"="+append(r.ValuesUnsorted(), "true")[0])
		}
	}
	return descriptions, changes
}

func (f *Facts) relabel(purpose string, changes []string) []Remedy {
	if len(changes) == 0 {
		return nil
	}
	return []Remedy{onHub(purpose, append([]string{"kubectl", "label", "--overwrite", "managedcluster", f.Name}, changes...)...)}
}
