package bundle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
)

// clusterView is one bundle on one cluster, as it is.
type clusterView struct {
	bundle client.ObjectKey
	// uid is the ClusterBundle's.
	uid string
	// plan is zero before the first admission, and while leaving.
	plan    plan
	leaving bool
	skip    []string
	// fates are what the gate has decided about the add-ons that are to go. clusterFate overrides them when the cluster itself ends.
	fates       map[string]removal.Fate
	clusterFate removal.Fate
	// justAdmitted means that another owner has had no time yet to offer its add-ons.
	justAdmitted bool
	// addOns and works are all of the cluster's, by the add-on's name.
	addOns map[string]*addonv1beta1.ManagedClusterAddOn
	works  map[string][]*workv1.ManifestWork
	// records are what those add-ons have stored.
	records map[string]addOnRecord
	// faults say why a member cannot be delivered, orphans which the Bundle now says are to stay, and known which were reported on before.
	faults  map[string]*reason.Outcome
	orphans []string
	known   []fleet.MemberStatus
}

// addOnRecord is what a bundle needs of an add-on's annotations.
type addOnRecord struct {
	place    state.Member
	admitted *state.Revision
}

func recordOf(addOn *addonv1beta1.ManagedClusterAddOn) (addOnRecord, error) {
	place, placeErr := state.Membership.ReadOrZero(addOn)
	admitted, admittedErr := state.AdmittedRevision.Read(addOn)
	return addOnRecord{place: place, admitted: admitted}, cmp.Or(placeErr, admittedErr)
}

// add takes one of the cluster's add-ons. It fails only if the bundle owns or wants one whose record is unreadable.
func (s clusterView) add(addOn *addonv1beta1.ManagedClusterAddOn, wanted plan) error {
	record, err := recordOf(addOn)
	if err != nil && (s.owns(addOn) || indexOf(wanted.Members, addOn.Name) >= 0) {
		return err
	}
	s.addOns[addOn.Name] = addOn
	s.records[addOn.Name] = record
	return nil
}

// causeOfRemoval is for the log.
func (s clusterView) causeOfRemoval() string {
	if s.leaving {
		return fmt.Sprintf("Bundle %s leaves the cluster", s.bundle)
	}
	return fmt.Sprintf("release %s of Bundle %s does not list it", s.plan.Release, s.bundle)
}

type action int

const (
	leave action = iota
	// admit takes a member to its planned revision, and describe only updates its place in the bundle.
	admit
	describe
	release
	remove
)

// step is what to do about one add-on, and what to say of it.
type step struct {
	fleet.MemberStatus
	action action
	member fleet.BundleMember
	// onHold means that a person or another owner must act before the add-on goes. The release does not wait for that.
	onHold bool
}

func (s clusterView) owns(addOn *addonv1beta1.ManagedClusterAddOn) bool {
	if addOn == nil {
		return false
	}
	owner, _ := membership.Owner(addOn)
	return owner == s.bundle
}

func (s clusterView) isAnothers(addOn *addonv1beta1.ManagedClusterAddOn) bool {
	if addOn == nil || s.owns(addOn) {
		return false
	}
	return !slices.Contains([]string{membership.Anyone, membership.Successor, s.uid}, state.Adoptable.Of(addOn))
}

func (s clusterView) fateOf(name string) removal.Fate {
	return cmp.Or(s.clusterFate, s.fates[name])
}

// holds reports whether any of a cluster's add-ons must stay for now.
func holds(fates map[string]removal.Fate) bool {
	return slices.Contains(slices.Collect(maps.Values(fates)), removal.Stay)
}

func (st step) done() bool {
	return st.Phase == fleet.PhaseReady || st.Phase == fleet.PhaseSkipped
}

// steps decides about the plan's members in order, and then about those that are to go.
func (s clusterView) steps() (steps []step) {
	for _, member := range s.plan.Members {
		steps = append(steps, s.advance(member, steps))
	}
	if s.plan.revision == nil && !s.leaving {
		return steps // Without a plan nothing is known to be unwanted.
	}
	// What a release drops stays until the release runs, so that a rollback finds it still there.
	holdUp := ""
	if at := slices.IndexFunc(steps, func(st step) bool { return !st.done() }); at >= 0 {
		holdUp = "it goes when " + steps[at].Name + " is ready"
	}
	return append(steps, s.retire(holdUp)...)
}

func (s clusterView) advance(member fleet.BundleMember, earlier []step) step {
	addOn := s.addOns[member.Name]
	want := s.plan.revisionOf(member.Name)
	st := step{member: member, MemberStatus: fleet.MemberStatus{Name: member.Name, DeletionPolicy: member.DeletionPolicy}}
	say := func(phase fleet.Phase, message string) step {
		st.Phase = phase
		st.Message = message
		return st
	}
	if s.owns(addOn) && addOn.DeletionTimestamp == nil {
		st.action = describe
	}
	switch {
	case slices.Contains(s.skip, member.Name):
		if st.action == describe {
			st.action = release
		}
		return say(fleet.PhaseSkipped, "the cluster manages it itself")
	case addOn != nil && addOn.DeletionTimestamp != nil:
		return say(fleet.PhaseWaiting, "it is being removed, and is delivered again afterwards: "+summary.OfAddOn(addOn).Message)
	case s.isAnothers(addOn) && s.justAdmitted && state.Owner.Of(addOn) != "":
		return say(fleet.PhaseWaiting, "waits for "+state.Owner.Of(addOn)+" to hand it over")
	case s.isAnothers(addOn):
		return say(fleet.PhaseConflict, fmt.Sprintf("its owner is %s: list it in spec.skip, or hand it to this bundle with the annotation %s=true",
			cmp.Or(state.Owner.Of(addOn), "a person"), state.Adoptable.Name))
	case s.faults[member.Name].Waits():
		return say(fleet.PhaseWaiting, s.faults[member.Name].Message)
	case s.faults[member.Name] != nil:
		return say(fleet.PhaseFailed, s.faults[member.Name].Message)
	case s.owns(addOn) && s.records[member.Name].admitted.Same(want):
		return say(health(addOn, want))
	}
	// The dependencies are in order, so the first that is not ready is the root of the wait.
	if at := slices.IndexFunc(earlier, func(other step) bool { return !other.done() && slices.Contains(member.DependsOn, other.Name) }); at >= 0 {
		st.WaitsFor = earlier[at].Name
		return say(fleet.PhaseWaiting, fmt.Sprintf("waits for %s: %s", earlier[at].Name, earlier[at].Message))
	}
	st.action = admit
	return say(fleet.PhaseProgressing, "it is being delivered")
}

// health is Ready only if that very revision runs.
func health(addOn *addonv1beta1.ManagedClusterAddOn, admitted *state.Revision) (fleet.Phase, string) {
	conditions := addOn.Status.Conditions
	current, ran := admitted.Reported(addOn.Status.ConfigReferences)
	progress := cmp.Or(meta.FindStatusCondition(conditions, addonv1beta1.ManagedClusterAddOnConditionProgressing), &metav1.Condition{})
	// The hub says nothing of an add-on that manages itself, and its manager may have no works for the hub to judge.
	selfManaged := !admitted.Stored && progress.Type == ""
	finished := ran && progress.Reason == addonv1beta1.ProgressingReasonCompleted || !admitted.Stored && progress.Status != metav1.ConditionTrue
	switch {
	case !selfManaged && (!current || progress.ObservedGeneration != addOn.Generation):
		return fleet.PhaseProgressing, "the hub has not acted on it yet"
	case progress.Reason == addonv1beta1.ProgressingReasonFailed || progress.Reason == addonv1beta1.ProgressingReasonConfigurationUnsupported:
		return fleet.PhaseFailed, progress.Message
	case finished && meta.IsStatusConditionTrue(conditions, addonv1beta1.ManagedClusterAddOnConditionAvailable):
		return fleet.PhaseReady, ""
	}
	return fleet.PhaseProgressing, cmp.Or(summary.OfAddOn(addOn).Message, progress.Message)
}

// retire decides about the add-ons that the plan lacks. Each goes when those that need it are gone, works and all.
func (s clusterView) retire(holdUp string) (steps []step) {
	planned := func(name string) bool { return indexOf(s.plan.Members, name) >= 0 }
	stays := func(name string) bool {
		return s.records[name].place.Orphan || slices.Contains(s.orphans, name) || slices.Contains(s.skip, name)
	}
	going := func(name string) bool {
		return !planned(name) && (s.lingers(name) || s.owns(s.addOns[name]) && !stays(name))
	}
	for _, name := range slices.Sorted(maps.Keys(s.addOns)) {
		addOn := s.addOns[name]
		if !s.owns(addOn) || planned(name) {
			continue
		}
		st := step{MemberStatus: fleet.MemberStatus{Name: name, Phase: fleet.PhaseRemoving}}
		switch first := slices.IndexFunc(s.records[name].place.NeededBy, going); {
		case addOn.DeletionTimestamp != nil:
			st.Message = summary.OfAddOn(addOn).Message
		case s.fateOf(name) == removal.HandOver:
			st.Message = "it stays, and waits for its next owner to take it over"
			st.onHold = true
		case s.clusterFate == removal.Stay && holds(s.fates):
			st.Message = "it stays while the removal waits"
			st.onHold = state.Removal.Recorded(addOn)
		case holdUp != "":
			st.Message = holdUp
		case stays(name) || s.records[name].place.Adopted && !s.leaving:
			st.action = release
			st.Message = "it stays on the cluster"
		case s.fateOf(name) == removal.Stay:
			st.Message = "it stays until the hub has judged its removal"
		case first >= 0:
			st.Message = "waits for " + s.records[name].place.NeededBy[first] + " to be gone"
		default:
			st.action = remove
			st.Message = "it is being removed"
		}
		if stays(name) {
			st.DeletionPolicy = fleet.DeletionPolicyOrphan
		}
		steps = append(steps, st)
	}
	return append(steps, s.lingering()...)
}

// lingers reports whether an add-on is gone and its works are not. A work without an owner was orphaned on purpose, and will not go.
func (s clusterView) lingers(name string) bool {
	return s.addOns[name] == nil &&
		slices.ContainsFunc(s.works[name], func(w *workv1.ManifestWork) bool { return w.DeletionTimestamp != nil || len(w.OwnerReferences) > 0 })
}

// lingering reports on the earlier members of which only works are left.
func (s clusterView) lingering() (steps []step) {
	for _, earlier := range s.known {
		if indexOf(s.plan.Members, earlier.Name) < 0 && s.lingers(earlier.Name) && earlier.Phase != fleet.PhaseSkipped && earlier.Phase != fleet.PhaseConflict {
			work := s.works[earlier.Name][0]
			earlier.Phase = fleet.PhaseRemoving
			earlier.Message = "the cluster's agent has not removed work " + work.Name + " yet"
			if deleting := condition.Current(work.Status.Conditions, workv1.WorkDeleting, work.Generation); deleting != nil {
				earlier.Message = deleting.Message
			}
			steps = append(steps, step{MemberStatus: earlier})
		}
	}
	return steps
}

// place is what a member's add-on must remember.
func (s clusterView) place(member fleet.BundleMember) state.Member {
	m := state.Member{Orphan: member.DeletionPolicy == fleet.DeletionPolicyOrphan, Configs: member.Configs}
	for _, other := range s.plan.Members {
		if slices.Contains(other.DependsOn, member.Name) {
			m.NeededBy = append(m.NeededBy, other.Name)
		}
	}
	addOn := s.addOns[member.Name]
	if addOn == nil {
		return m
	}
	before := s.records[member.Name].place
	m.Adopted = before.Adopted || state.Adoptable.Of(addOn) == membership.Anyone
	// Those that needed it in an earlier release still do, while they are there.
	for _, name := range before.NeededBy {
		if s.owns(s.addOns[name]) && indexOf(s.plan.Members, name) < 0 {
			m.NeededBy = append(m.NeededBy, name)
		}
	}
	return m
}
