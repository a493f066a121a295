package why

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
)

// deletionsOf returns those that wait on this cluster for an add-on, or for "" those of replica sets.
func (f *Facts) deletionsOf(addOn string) []summary.Deletion {
	return slices.DeleteFunc(slices.Clone(f.Deletions), func(d summary.Deletion) bool {
		return d.AddOn != addOn || !slices.Contains(d.Clusters, f.Name)
	})
}

// holdsAll is false of a wait beside which the new version goes on. That version's own faults then come first in the chain.
func holdsAll(d summary.Deletion) bool {
	return d.Removal || d.Reason == reason.DataWouldStayBehind
}

func holdsOnlyData(d summary.Deletion) bool {
	return !holdsAll(d)
}

func (s addOnFacts) deletionLinks(wanted func(summary.Deletion) bool) []Link {
	var links []Link
	for _, d := range s.deletionsOf(s.name) {
		if wanted(d) {
			links = append(links, s.deletionLink(d))
		}
	}
	return links
}

// deletionLink is about one change, which in a bundle may remove several members. It offers the harmless way out first.
func (f *Facts) deletionLink(change ...summary.Deletion) Link {
	d := summary.Merge(change)
	name := d.Owner.String()
	what := name
	undo := f.addOnFactsOf(d.AddOn).undo
	switch d.Owner.Kind {
	case summary.OwnerReplicaSet:
		undo = f.undoOfReplicaSet
	case summary.OwnerBundle:
		var members []string
		for _, member := range change {
			members = append(members, member.AddOn)
		}
		what = wording.FirstFew(members, ", ") + " of " + name
	}
	goAhead := "list all that waits for " + name + ", and let it be deleted"
	keep := "leave those objects on their clusters, no longer managed"
	if d.Reason == reason.DataWouldStayBehind {
		goAhead = "let it move, and start without its data"
		keep = "let it move, and leave that data in the old namespace, no longer managed"
	}
	return Link{
		Step:     StepDeletion,
		State:    Held,
		Message:  fmt.Sprintf("a deletion waits for %s on %s: %s", what, d.Where(), d.Effect()),
		Since:    d.Since,
		Remedies: append(undo(d), onHub(goAhead, "espalier", "confirm", name), onHub(keep, "espalier", "confirm", name, "--keep")),
	}
}

func applyAgain(kind string) []Remedy {
	return []Remedy{onHub("undo the change, by applying the "+kind+" again", "kubectl", "apply", "-f", "FILE")}
}

func undoIn(what string) string {
	return "undo the change, if it was to " + what
}

// undo names the objects in which the change may have been made.
func (s addOnFacts) undo(d summary.Deletion) []Remedy {
	bundled := d.Owner.Kind == summary.OwnerBundle
	switch {
	case s.addOn == nil:
		return nil
	case d.OwnerDeleted && bundled:
		return applyAgain("Bundle")
	case d.OwnerDeleted:
		return applyAgain("ClusterManagementAddOn")
	case d.Reason == reason.DataWouldStayBehind:
		return s.undoMove()
	case !d.Removal:
		return s.mend("undo the change, here or in the values that it uses")
	case bundled:
		return s.undoInBundle(client.ObjectKey{Namespace: d.Owner.Namespace, Name: d.Owner.Name})
	}
	var placements []client.ObjectKey
	for _, strategy := range s.strategies() {
		placements = append(placements, keyOf(strategy.PlacementRef))
	}
	return append(s.undoSelection(placements...), onHub(undoIn("the add-on's list of Placements"), "kubectl", "edit", "clustermanagementaddon", s.name))
}

func (s addOnFacts) undoMove() []Remedy {
	var remedies []Remedy
	if config := s.admittedConfig(false); config != nil {
		remedies = append(remedies, edit(`undo the move, with agentInstallNamespace: "" or the namespace that this field named before`, *config))
	}
	return append(remedies, s.mend(undoIn("the namespace that the add-on itself names"))...)
}

func (s addOnFacts) undoInBundle(key client.ObjectKey) []Remedy {
	bundle := s.bundle(key)
	if s.clusterBundle != nil && slices.Contains(s.clusterBundle.Spec.Skip, s.name) {
		return []Remedy{editClusterBundle("undo the change, by taking it out of spec.skip", s.clusterBundle)}
	}
	if bundle != nil && !slices.Contains(s.Placements[membership.PlacementOf(bundle)].Selected, s.Name) {
		return append(s.undoSelection(membership.PlacementOf(bundle)), editBundle(undoIn("the bundle's placementRef"), key))
	}
	remedies := []Remedy{editBundle(undoIn("the bundle's releases"), key)}
	if s.clusterBundle != nil && s.clusterBundle.Spec.Release != "" {
		remedies = append(remedies, editClusterBundle(undoIn("the release that this cluster is pinned to"), s.clusterBundle))
	}
	return remedies
}

// undoSelection never suggests labels that would match, for they may be the Placement's typo.
func (f *Facts) undoSelection(placements ...client.ObjectKey) []Remedy {
	var remedies []Remedy
	for _, key := range placements {
		remedies = append(remedies, onHub(undoIn("the Placement"), "kubectl", "edit", "placement", key.Name, "-n", key.Namespace))
	}
	if len(remedies) == 0 {
		return nil
	}
	return append(remedies, onHub(undoIn("the cluster's labels or taints"), "kubectl", "edit", "managedcluster", f.Name))
}

func (f *Facts) undoOfReplicaSet(d summary.Deletion) []Remedy {
	set := d.Owner
	editSet := func(purpose string) Remedy {
		return onHub(purpose, "kubectl", "edit", "manifestworkreplicaset", set.Name, "-n", set.Namespace)
	}
	switch {
	case d.OwnerDeleted:
		return applyAgain("ManifestWorkReplicaSet")
	case !d.Removal:
		return []Remedy{editSet("undo the change")}
	}
	var placements []client.ObjectKey
	work := find(f.Copies, func(w *metav1.PartialObjectMetadata) bool {
		return w.Labels[summary.ReplicaSetLabel] == set.Namespace+"."+set.Name
	})
	if work != nil {
		name := asName(work.Labels[workv1alpha1.ManifestWorkReplicaSetPlacementNameLabelKey])
		placements = append(placements, client.ObjectKey{Namespace: set.Namespace, Name: name})
	}
	return append(f.undoSelection(placements...), editSet(undoIn("its placementRefs")))
}

// warnOfDeletions gives in full each waiting deletion that something else precedes as the cause.
func (r *Report) warnOfDeletions() {
	cause := r.conclude().Cause
	for i, l := range r.Chain {
		if l.Step == StepDeletion && cause != &r.Chain[i] {
			r.warn(l.Message, l.Remedies...)
		}
	}
}

// byChange puts together the members that one change would take from a bundle. Any other deletion stands alone.
func byChange(deletions []summary.Deletion) [][]summary.Deletion {
	var changes [][]summary.Deletion
	for _, d := range deletions {
		at := slices.IndexFunc(changes, func(change []summary.Deletion) bool {
			first := change[0]
			return d.Removal && first.Removal && d.Owner == first.Owner && d.Cause == first.Cause && d.Error == first.Error
		})
		if at < 0 {
			changes = append(changes, []summary.Deletion{d})
		} else {
			changes[at] = append(changes[at], d)
		}
	}
	return changes
}

// ofChange reports on the deletions of one change alone, whatever else is wrong with this cluster.
func (f *Facts) ofChange(change []summary.Deletion) Report {
	others := slices.DeleteFunc(summary.Merge(change).Clusters, func(name string) bool { return name == f.Name })
	r := Report{Cluster: f.Name, AddOn: change[0].AddOn, Deletions: change, Likewise: others}
	r.add(f.deletionLink(change...))
	return r.conclude()
}
