package why

import (
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// bundles has its group, for other projects have a kind of that name.
const bundles = "bundles." + fleet.GroupName

// bundle is nil if there is none of that name.
func (f *Facts) bundle(key client.ObjectKey) *fleet.Bundle {
	return find(f.Bundles, func(b *fleet.Bundle) bool { return client.ObjectKeyFromObject(b) == key })
}

// bundlesOf are those with the add-on in any release.
func (f *Facts) bundlesOf(addOn string) []fleet.Bundle {
	return slices.DeleteFunc(slices.Clone(f.Bundles), func(bundle fleet.Bundle) bool {
		return !slices.ContainsFunc(bundle.Spec.Releases, func(release fleet.BundleRelease) bool {
			return slices.ContainsFunc(release.AddOns, func(m fleet.BundleMember) bool { return m.Name == addOn })
		})
	})
}

func (f *Facts) shareOf(bundle fleet.Bundle) *fleet.ClusterBundle {
	return find(f.Shares, func(share *fleet.ClusterBundle) bool {
		owner, _ := membership.Owner(share)
		return owner == client.ObjectKeyFromObject(&bundle)
	})
}

func editBundle(purpose string, bundle client.ObjectKey) Remedy {
	return onHub(purpose, "kubectl", "edit", bundles, bundle.Name, "-n", bundle.Namespace)
}

func rollBackBundle(bundle client.ObjectKey) Remedy {
	return onHub("return the bundle's clusters to their last good revision", "espalier", "bundle", "rollback", bundle.String())
}

func editShare(purpose string, share *fleet.ClusterBundle) Remedy {
	return onHub(purpose, "kubectl", "edit", "clusterbundle", share.Name, "-n", share.Namespace)
}

func resume(share *fleet.ClusterBundle) Remedy {
	return onHub("resume the bundle", "kubectl", "patch", "clusterbundle", share.Name, "-n", share.Namespace, "--type", "merge", "-p", `{"spec":{"paused":false}}`)
}

// shareLink is about a whole bundle on the cluster. What is wrong with a member is that add-on's to say.
func (f *Facts) shareLink(share *fleet.ClusterBundle) Link {
	found := summary.JudgeBundle(share)
	if found.Verdict == OK {
		return link(StepBundle, OK, fmt.Sprintf("%s is at release %s", share.Name, share.Status.Release))
	}
	bundle, _ := membership.Owner(share)
	l := conditionOf(share.Status.Conditions, fleet.ConditionReady).link(StepBundle, found.Verdict)
	l.Message = share.Name + ": " + found.Cause
	switch {
	case found.Reason == reason.Paused:
		l.Remedies = []Remedy{resume(share)}
	case found.Reason == reason.RolledBack:
		retry := onHub("try it again as it is", "kubectl", "annotate", bundles, bundle.Name, "-n", bundle.Namespace, state.Rejected.Name+"-")
		l.Remedies = []Remedy{editBundle("correct the release", bundle), retry}
	case found.Reason == reason.Halted || found.Reason == reason.ClustersWentSilent:
		l.Remedies = append(f.askSlowest(bundle), rollBackBundle(bundle))
	case found.Verdict == Broken:
		l.Remedies = []Remedy{editBundle("correct the bundle", bundle), editShare("pin a release for this cluster", share)}
	case found.Reason == reason.WaitingForTurn:
		l.Remedies = f.askSlowest(bundle)
	}
	return l
}

// askSlowest points to a cluster that holds a bundle's rollout up.
func (f *Facts) askSlowest(key client.ObjectKey) []Remedy {
	bundle := f.bundle(key)
	if bundle == nil {
		return nil
	}
	behindOthers := []reason.Reason{reason.WaitingForTurn, reason.Halted, reason.RolledBack, reason.ClustersWentSilent, reason.NotSelected}
	for _, slow := range bundle.Status.Slowest {
		if slow.Cluster != f.Name && !slices.Contains(behindOthers, reason.Reason(slow.Reason)) {
			return []Remedy{onHub("see what holds up "+slow.Cluster, "espalier", "why", slow.Cluster)}
		}
	}
	return nil
}

// memberLink is about the add-on's place in its bundle.
func (s subject) memberLink() Link {
	if s.member == nil {
		return Link{}
	}
	bundle, _ := membership.Owner(s.share)
	l := link(StepBundle, Waiting, s.member.Message)
	switch phase := s.member.Phase; {
	case phase == fleet.PhaseSkipped && s.addOn == nil:
		return link(StepBundle, Absent, "the cluster's ClusterBundle skips it", editShare("take it out of spec.skip", s.share))
	case phase == fleet.PhaseSkipped:
		l.State = OK
	case phase == fleet.PhaseConflict:
		l.State = Broken
		l.Remedies = []Remedy{
			onHub("hand it to the bundle", "kubectl", "annotate", "--overwrite", "managedclusteraddon", s.name, "-n", s.Name, state.Adoptable.Name+"=true"),
			editShare("keep it, by listing it in spec.skip", s.share)}
	case phase == fleet.PhaseFailed && (s.addOn == nil || s.progressing.Reason != reasonFailed && !s.degraded.isTrue()):
		l.State = Broken
		l.Remedies = []Remedy{onHub("create what is missing", "kubectl", "apply", "-f", "FILE"), editBundle("correct the release", bundle)}
	case phase == fleet.PhaseWaiting && s.share.Spec.Paused:
		l.State = Broken
		l.Remedies = []Remedy{resume(s.share)}
	case phase == fleet.PhaseWaiting && s.member.WaitsFor != "":
		return s.behind(s.member.WaitsFor, l)
	case phase == fleet.PhaseWaiting || phase == fleet.PhaseRemoving:
	case s.shareLink(s.share).State != OK && !s.share.Spec.Paused:
		return s.shareLink(s.share)
	case s.addOn != nil:
		return link(StepBundle, OK, "all that it depends on is ready")
	}
	return l
}

// behind gives a wait the cause and the remedies of the member that is waited for.
func (s subject) behind(name string, l Link) Link {
	l.Remedies = []Remedy{onHub("follow the chain of "+name, "espalier", "why", s.Name+"/"+name)}
	if slices.Contains(s.dependents, name) {
		return l
	}
	first := s.subject(name)
	first.dependents = append(slices.Clone(s.dependents), s.name)
	if cause := first.report().Cause; cause != nil && s.heard() {
		l.Message = "waits for " + name + ": " + cause.Message
		l.Since = cause.Since
		l.Remedies = slices.Concat(cause.Remedies, l.Remedies)
		if cause.State.NeedsPerson() {
			l.State = cause.State
		}
	}
	return l
}
