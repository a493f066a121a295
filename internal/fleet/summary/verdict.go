package summary

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Verdict is what a state means for a person. "espalier why", "espalier status" and the dashboard all go by it.
type Verdict string

// The verdicts.
const (
	OK Verdict = "OK"
	// Waiting may end by itself, and Broken needs a person.
	Waiting Verdict = "Waiting"
	Broken  Verdict = "Broken"
	// Held is of a deletion that waits until a person answers it, or undoes its cause.
	Held Verdict = "Held"
	// Absent means that nothing asks for the add-on on that cluster.
	Absent Verdict = "Absent"
)

// NeedsPerson reports whether waiting will not help.
func (v Verdict) NeedsPerson() bool {
	return v == Broken || v == Held
}

// Finding is a verdict with its cause. An OK with a reason deserves a look all the same.
type Finding struct {
	Verdict Verdict       `json:"verdict"`
	Reason  reason.Reason `json:"reason,omitempty"`
	// Cause is for people.
	Cause string `json:"-"`
}

func findingOf(verdict Verdict, c metav1.Condition) Finding {
	return Finding{Verdict: verdict, Reason: reason.Reason(c.Reason), Cause: c.Message}
}

// HoldVerdict says whether a rollout that holds a cluster back for that reason needs a person.
// Any other gate's wait may end by itself.
func HoldVerdict(r reason.Reason) Verdict {
	if slices.Contains([]reason.Reason{reason.Halted, reason.RolledBack, reason.ClustersWentSilent, reason.InvalidStrategy}, r) {
		return Broken
	}
	return Waiting
}

// judgeAddOn goes by an add-on's own conditions. The first fault counts, and else the first wait.
func judgeAddOn(addOn *addonv1beta1.ManagedClusterAddOn, summed AddOn) Finding {
	if addOn.DeletionTimestamp != nil {
		return Finding{Verdict: Waiting, Reason: fleet.ReasonDeleting, Cause: summed.Message}
	}
	list := conditions(addOn.Status.Conditions)
	if fault, found := faultIn(list); found {
		return findingOf(Broken, fault)
	}
	held := list.get(fleet.ConditionRevisionHeld)
	configured := list.get(addonv1beta1.ManagedClusterAddOnConditionConfigured)
	switch {
	case held.Status == metav1.ConditionTrue:
		return findingOf(Waiting, held)
	case configured.Status == metav1.ConditionFalse:
		return findingOf(Waiting, configured)
	case summed.State != Available:
		return Finding{Verdict: Waiting, Reason: reason.Reason(summed.State), Cause: summed.Message}
	}
	return Finding{Verdict: OK}
}

// faultIn returns the first of an add-on's conditions that needs a person.
func faultIn(list conditions) (metav1.Condition, bool) {
	for _, kind := range []string{addonv1beta1.ManagedClusterAddOnConditionDegraded, fleet.ConditionStalled} {
		if c := list.get(kind); c.Status == metav1.ConditionTrue {
			return c, true
		}
	}
	held := list.get(fleet.ConditionRevisionHeld)
	if held.Status == metav1.ConditionTrue && HoldVerdict(reason.Reason(held.Reason)) == Broken {
		return held, true
	}
	if configured := list.get(addonv1beta1.ManagedClusterAddOnConditionConfigured); configured.Reason == string(reason.AddOnNotDefined) {
		return configured, true
	}
	progressing := list.get(addonv1beta1.ManagedClusterAddOnConditionProgressing)
	if progressing.Reason == addonv1beta1.ProgressingReasonConfigurationUnsupported {
		return progressing, true
	}
	mustHold := []string{addonv1beta1.ManagedClusterAddOnRegistrationApplied, ocm.ConditionCertificateRotated, ocm.ConditionTokenRefreshed}
	if progressing.Status != metav1.ConditionTrue {
		mustHold = append(mustHold, fleet.ConditionSeedRegistered, fleet.ConditionGardenletReady, addonv1beta1.ManagedClusterAddOnConditionAvailable)
	}
	for _, kind := range mustHold {
		if c := list.get(kind); c.Status == metav1.ConditionFalse {
			return c, true
		}
	}
	// A gardenlet whose heartbeats have stopped is Unknown.
	gardenlet := list.get(fleet.ConditionGardenletReady)
	return gardenlet, gardenlet.Status == metav1.ConditionUnknown && progressing.Status != metav1.ConditionTrue
}

// JudgeBundle is about a whole bundle on a cluster. What is wrong with a member is that add-on's to say.
func JudgeBundle(object *fleet.ClusterBundle) Finding {
	list := conditions(object.Status.Conditions)
	ready := list.get(fleet.ConditionReady)
	ofMembers := []reason.Reason{reason.MemberFailed, reason.OwnerConflict, reason.Reason(fleet.PhaseProgressing), reason.ClusterLost}
	switch r := reason.Reason(ready.Reason); {
	case object.Spec.Paused:
		return Finding{Verdict: Waiting, Reason: reason.Paused, Cause: cmp.Or(ready.Message, "it is paused")}
	case ready.Type == "":
		return Finding{Verdict: Waiting, Cause: "the hub has not acted on it yet"}
	case ready.Status == metav1.ConditionTrue || slices.Contains(ofMembers, r):
		return Finding{Verdict: OK}
	case list.get(fleet.ConditionStalled).Status == metav1.ConditionTrue:
		return findingOf(Broken, ready)
	default:
		return findingOf(HoldVerdict(r), ready)
	}
}

// Judge says how an add-on stands on the cluster, with its place in a bundle.
func (c Cluster) Judge(addOn string) Finding {
	return c.judge(addOn, 0)
}

// judge follows what a member waits for. depth ends a cycle, should one get past admission.
func (c Cluster) judge(name string, depth int) Finding {
	own := Finding{Verdict: Absent}
	if at := slices.IndexFunc(c.AddOns, func(a AddOn) bool { return a.Name == name }); at >= 0 {
		own = c.AddOns[at].Finding
	}
	for _, bundle := range c.Bundles {
		at := slices.IndexFunc(bundle.Members, func(m fleet.MemberStatus) bool { return m.Name == name })
		if at < 0 || bundle.Members[at].Phase == fleet.PhaseSkipped {
			continue
		}
		if c.Outdated {
			return outdated()
		}
		asMember := c.judgeMember(bundle, bundle.Members[at], depth)
		switch {
		case own.Verdict.NeedsPerson():
		case asMember.Verdict != OK || own.Verdict == OK:
			return asMember
		case own.Verdict == Absent:
			return Finding{Verdict: Waiting, Reason: reason.Reason(Progressing), Cause: bundle.Members[at].Message}
		}
		break
	}
	return own
}

func (c Cluster) judgeMember(bundle ClusterBundle, member fleet.MemberStatus, depth int) Finding {
	paused := bundle.Reason == reason.Paused
	switch waits := member.Phase == fleet.PhaseWaiting; {
	case member.Phase == fleet.PhaseConflict:
		return Finding{Verdict: Broken, Reason: reason.OwnerConflict, Cause: member.Message}
	case member.Phase == fleet.PhaseFailed:
		return Finding{Verdict: Broken, Reason: reason.MemberFailed, Cause: member.Message}
	case waits && paused:
		return Finding{Verdict: Broken, Reason: reason.Paused, Cause: member.Message}
	case waits:
		finding := Finding{Verdict: Waiting, Reason: reason.DependencyPending, Cause: member.Message}
		if member.WaitsFor != "" && depth < len(bundle.Members) {
			if first := c.judge(member.WaitsFor, depth+1); first.Verdict.NeedsPerson() {
				finding.Verdict = first.Verdict
			}
		}
		return finding
	case member.Phase == fleet.PhaseRemoving:
		return Finding{Verdict: Waiting, Reason: fleet.ReasonDeleting, Cause: member.Message}
	case paused:
		return Finding{Verdict: OK, Reason: reason.Paused} // A pause holds up no member that has been delivered.
	}
	return bundle.Finding
}

// outdated is of all that a cluster has said which is no longer heard.
func outdated() Finding {
	return Finding{Verdict: Broken, Reason: reason.ClusterLost, Cause: "the cluster is not reporting"}
}
