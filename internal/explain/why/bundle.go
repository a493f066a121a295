package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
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
	ready := conditionOf(share.Status.Conditions, fleet.ConditionReady)
	bundle, _ := membership.Owner(share)
	l := ready.link(StepBundle, Waiting)
	l.Message = share.Name + ": " + cmp.Or(ready.Message, "the hub has not acted on it yet")
	held := notHeld
	if ready.Reason == string(fleet.PhaseWaiting) {
		held = holdIn(ready.Message)
	}
	switch {
	case share.Spec.Paused:
		l.Remedies = []Remedy{resume(share)}
	case held == heldByRollback:
		l.State, l.Remedies = Broken, []Remedy{editBundle("correct the release", bundle),
			onHub("try it again as it is", "kubectl", "annotate", bundles, bundle.Name, "-n", bundle.Namespace, fleet.AnnotationRejected+"-")}
	case held == heldByHalt:
		l.State, l.Remedies = Broken, append(f.askSlowest(bundle), rollBackBundle(bundle))
	case held != notHeld:
		l.Remedies = f.askSlowest(bundle)
	case conditionOf(share.Status.Conditions, fleet.ConditionStalled).isTrue() && !blames(share, ready.Message, true):
		l.State, l.Remedies = Broken, []Remedy{editBundle("correct the bundle", bundle), editShare("pin a release for this cluster", share)}
	case ready.isTrue() || blames(share, ready.Message, false) || !f.heard():
		return link(StepBundle, OK, fmt.Sprintf("%s is at release %s", share.Name, share.Status.Release))
	}
	return l
}

// blames reports whether a message is that of a member, and if failed is set, of one that has failed.
func blames(share *fleet.ClusterBundle, message string, failed bool) bool {
	return slices.ContainsFunc(share.Status.AddOns, func(m fleet.MemberStatus) bool {
		return message == m.Name+": "+m.Message && (!failed || m.Phase == fleet.PhaseFailed || m.Phase == fleet.PhaseConflict)
	})
}

// askSlowest points to a cluster that holds a bundle's rollout up.
func (f *Facts) askSlowest(key client.ObjectKey) []Remedy {
	if bundle := f.bundle(key); bundle != nil {
		if slow := find(bundle.Status.Slowest, func(c *fleet.SlowCluster) bool { return holdIn(c.Message) == notHeld && c.Cluster != f.Name }); slow != nil {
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
	prerequisite := find(s.share.Status.AddOns, func(m *fleet.MemberStatus) bool { return strings.HasPrefix(l.Message, "waits for "+m.Name+": ") })
	switch phase := s.member.Phase; {
	case phase == fleet.PhaseSkipped && s.addOn == nil:
		return link(StepBundle, Absent, "the cluster's ClusterBundle skips it", editShare("take it out of spec.skip", s.share))
	case phase == fleet.PhaseSkipped:
		l.State = OK
	case phase == fleet.PhaseConflict:
		l.State, l.Remedies = Broken, []Remedy{
			onHub("hand it to the bundle", "kubectl", "annotate", "--overwrite", "managedclusteraddon", s.name, "-n", s.Name, fleet.AnnotationAdoptable+"=true"),
			editShare("keep it, by listing it in spec.skip", s.share)}
	case phase == fleet.PhaseFailed && (s.addOn == nil || s.progressing.Reason != reasonFailed && !s.degraded.isTrue()):
		l.State, l.Remedies = Broken, []Remedy{onHub("create what is missing", "kubectl", "apply", "-f", "FILE"), editBundle("correct the release", bundle)}
	case phase == fleet.PhaseWaiting && prerequisite != nil:
		return s.behind(prerequisite.Name, l)
	case phase == fleet.PhaseWaiting && s.share.Spec.Paused:
		l.State, l.Remedies = Broken, []Remedy{resume(s.share)}
	case phase == fleet.PhaseWaiting || phase == fleet.PhaseRemoving || s.addOn == nil:
	default:
		if whole := s.shareLink(s.share); whole.State != OK && !s.share.Spec.Paused {
			return whole
		}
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
		l.Message, l.Since, l.Remedies = "waits for "+name+": "+cause.Message, cause.Since, slices.Concat(cause.Remedies, l.Remedies)
		if cause.State == Broken || cause.State == Held {
			l.State = cause.State
		}
	}
	return l
}
