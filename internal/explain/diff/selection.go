package diff

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/fleet/selection"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// placementState is the Placements and clusters of one state, and which clusters each Placement has.
type placementState struct {
	placements map[addonv1beta1.PlacementRef]*clusterv1beta1.Placement
	// relabelled holds only the clusters that are edited.
	relabelled map[string]*clusterv1.ManagedCluster
	// selected lacks a Placement that has no decisions.
	selected map[addonv1beta1.PlacementRef][]string
	// ruledOut are the clusters that a Placement loses through the edits.
	ruledOut map[addonv1beta1.PlacementRef][]string
}

func (s placementState) clone() placementState {
	return placementState{
		placements: maps.Clone(s.placements), selected: maps.Clone(s.selected),
		relabelled: map[string]*clusterv1.ManagedCluster{}, ruledOut: map[addonv1beta1.PlacementRef][]string{},
	}
}

func refOf(key client.ObjectKey) addonv1beta1.PlacementRef {
	return addonv1beta1.PlacementRef{Namespace: key.Namespace, Name: key.Name}
}

func (p *previewer) editPlacement(next *unstructured.Unstructured) (err error) {
	p.after.placements[refOf(client.ObjectKeyFromObject(next))], err = manifest.Typed[clusterv1beta1.Placement](next)
	return err
}

func (p *previewer) editCluster(live, next *unstructured.Unstructured) (err error) {
	const registries = clusterv1.ClusterImageRegistriesAnnotationKey
	if live.GetAnnotations()[registries] != next.GetAnnotations()[registries] {
		p.notPreviewed("%s has other image registries, and all else is shown as if it had not", manifest.IDOf(next))
	}
	p.after.relabelled[next.GetName()], err = manifest.Typed[clusterv1.ManagedCluster](next)
	return err
}

// goesByLabels reports whether a Placement's choice follows from labels, cluster sets and taints alone. Only the hub can make any other.
func goesByLabels(placement *clusterv1beta1.Placement) bool {
	byMore := slices.ContainsFunc(placement.Spec.Predicates, func(predicate clusterv1beta1.ClusterPredicate) bool {
		required := predicate.RequiredClusterSelector
		_, invalid := metav1.LabelSelectorAsSelector(&required.LabelSelector)
		return invalid != nil || len(required.ClaimSelector.MatchExpressions)+len(required.CelSelector.CelExpressions) > 0
	})
	return !byMore && placement.Spec.NumberOfClusters == nil && placement.Annotations[clusterv1beta1.PlacementDisableAnnotation] != "true"
}

// qualifies takes the cluster for healthy, because its health rules nothing out.
func (c clusters) qualifies(placement *clusterv1beta1.Placement, cluster *clusterv1.ManagedCluster) bool {
	healthy := *cluster
	healthy.Spec.Taints = slices.DeleteFunc(slices.Clone(cluster.Spec.Taints), ocm.IsHealthTaint)
	criteria, invalid := selection.CriteriaOf(&placement.Spec)
	sets := selection.Sets(&placement.Spec, c.bound[placement.Namespace])
	candidate := selection.Candidate{Cluster: &healthy, Selected: true, Now: time.Now()}
	return invalid == nil && criteria.Judge(sets, candidate, selection.AssumeTrue).Obstacle == selection.None
}

// reselect works out the clusters that the edits take from each Placement, and those that they give it.
func (p *previewer) reselect() {
	for ref, after := range p.after.placements {
		before := p.before.placements[ref]
		if before == nil || before == after && len(p.after.relabelled) == 0 {
			continue
		}
		if !goesByLabels(before) || !goesByLabels(after) || !slices.Equal(before.Spec.ClusterSets, after.Spec.ClusterSets) {
			p.notPreviewed("Placement %s/%s may choose other clusters, which only the hub can work out", ref.Namespace, ref.Name)
			continue
		}
		selected := slices.Clone(p.before.selected[ref])
		for name, cluster := range p.fleet.byName {
			edited, isEdited := p.after.relabelled[name]
			if !isEdited {
				edited = cluster
			}
			switch was, is := p.fleet.qualifies(before, cluster), p.fleet.qualifies(after, edited); {
			case was && !is:
				selected = slices.DeleteFunc(selected, func(other string) bool { return other == name })
				p.after.ruledOut[ref] = append(p.after.ruledOut[ref], name)
			case is && !was:
				selected = append(selected, name)
			}
		}
		p.after.selected[ref] = selected
	}
	slices.Sort(p.report.NotPreviewed)
}

// followSelection removes a bundle's members from the clusters that its Placement loses, unless another bundle takes them over.
func (p *previewer) followSelection(all targets) {
	arriving := map[client.ObjectKey]bool{}
	for key, bundle := range p.fleet.bundles {
		ref := refOf(membership.PlacementOf(bundle))
		for _, cluster := range p.after.selected[ref] {
			if !slices.Contains(p.before.selected[ref], cluster) {
				p.notPreviewed("Bundle %s would come to further clusters, and only the hub chooses their releases", key)
			}
			for _, name := range membership.Listed(bundle) {
				arriving[client.ObjectKey{Namespace: cluster, Name: name}] = true
			}
		}
	}
	for key, addOn := range p.after.addOns {
		owner, _ := membership.Owner(addOn)
		bundle := p.fleet.bundles[owner]
		leaves := bundle != nil && slices.Contains(p.after.ruledOut[refOf(membership.PlacementOf(bundle))], key.Namespace)
		if leaves && !arriving[key] && !membership.Stays(addOn) {
			delete(all, key)
		}
	}
}
