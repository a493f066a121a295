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

func (f *Facts) clusterBundleOf(bundle fleet.Bundle) *fleet.ClusterBundle {
	return find(f.ClusterBundles, func(clusterBundle *fleet.ClusterBundle) bool {
		owner, _ := membership.Owner(clusterBundle)
		return owner == client.ObjectKeyFromObject(&bundle)
	})
}

func editBundle(purpose string, bundle client.ObjectKey) Remedy {
	return onHub(purpose, "kubectl", "edit", bundles, bundle.Name, "-n", bundle.Namespace)
}

func rollBackBundle(bundle client.ObjectKey) Remedy {
	return onHub("return the bundle's clusters to their last good revision", "espalier", "bundle", "rollback", bundle.String())
}

func editClusterBundle(purpose string, clusterBundle *fleet.ClusterBundle) Remedy {
	return onHub(purpose, "kubectl", "edit", "clusterbundle", clusterBundle.Name, "-n", clusterBundle.Namespace)
}

func resume(clusterBundle *fleet.ClusterBundle) Remedy {
	return onHub(
		"resume the bundle",
		"kubectl",
		"patch",
		"clusterbundle",
		clusterBundle.Name,
		"-n",
		clusterBundle.Namespace,
		"--type",
		"merge",
		"-p",
		`{"spec":{"paused":false}}`,
	)
}

// clusterBundleLink is about a whole bundle on the cluster. What is wrong with a member is that add-on's to say.
func (f *Facts) clusterBundleLink(clusterBundle *fleet.ClusterBundle) Link {
	found := summary.JudgeBundle(clusterBundle)
	if found.Verdict == OK {
		return link(StepBundle, OK, fmt.Sprintf("%s is at release %s", clusterBundle.Name, clusterBundle.Status.Release))
	}
	bundle, _ := membership.Owner(clusterBundle)
	l := conditionOf(clusterBundle.Status.Conditions, fleet.ConditionReady).link(StepBundle, found.Verdict)
	l.Message = clusterBundle.Name + ": " + found.Cause
	switch {
	case found.Reason == reason.Paused:
		l.Remedies = []Remedy{resume(clusterBundle)}
	case found.Reason == reason.RolledBack:
		retry := onHub("try it again as it is", "kubectl", "annotate", bundles, bundle.Name, "-n", bundle.Namespace, state.Rejected.Name+"-")
		l.Remedies = []Remedy{editBundle("correct the release", bundle), retry}
	case found.Reason == reason.Halted || found.Reason == reason.ClustersWentSilent:
		l.Remedies = append(f.askSlowest(bundle), rollBackBundle(bundle))
	case found.Verdict == Broken:
		l.Remedies = []Remedy{editBundle("correct the bundle", bundle), editClusterBundle("pin a release for this cluster", clusterBundle)}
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
func (s addOnFacts) memberLink() Link {
	if s.member == nil {
		return Link{}
	}
	bundle, _ := membership.Owner(s.clusterBundle)
	l := link(StepBundle, Waiting, s.member.Message)
	switch phase := s.member.Phase; {
	case phase == fleet.PhaseSkipped && s.addOn == nil:
		return link(StepBundle, Absent, "the cluster's ClusterBundle skips it", editClusterBundle("take it out of spec.skip", s.clusterBundle))
	case phase == fleet.PhaseSkipped:
		l.State = OK
	case phase == fleet.PhaseConflict:
		l.State = Broken
		l.Remedies = []Remedy{
			onHub("hand it to the bundle", "kubectl", "annotate", "--overwrite", "managedclusteraddon", s.name, "-n", s.Name, state.Adoptable.Name+"=true"),
			editClusterBundle("keep it, by listing it in spec.skip", s.clusterBundle)}
	case phase == fleet.PhaseFailed && (s.addOn == nil || s.progressing.Reason != reasonFailed && !s.degraded.isTrue()):
		l.State = Broken
		l.Remedies = []Remedy{onHub("create what is missing", "kubectl", "apply", "-f", "FILE"), editBundle("correct the release", bundle)}
	case phase == fleet.PhaseWaiting && s.clusterBundle.Spec.Paused:
		l.State = Broken
		l.Remedies = []Remedy{resume(s.clusterBundle)}
	case phase == fleet.PhaseWaiting && s.member.WaitsFor != "":
		return s.behind(s.member.WaitsFor, l)
	case phase == fleet.PhaseWaiting || phase == fleet.PhaseRemoving:
	case s.clusterBundleLink(s.clusterBundle).State != OK && !s.clusterBundle.Spec.Paused:
		return s.clusterBundleLink(s.clusterBundle)
	case s.addOn != nil:
		return link(StepBundle, OK, "all that it depends on is ready")
	}
	return l
}

// behind gives a wait the cause and the remedies of the member that is waited for.
func (s addOnFacts) behind(name string, l Link) Link {
	l.Remedies = []Remedy{onHub("follow the chain of "+name, "espalier", "why", s.Name+"/"+name)}
	if slices.Contains(s.dependents, name) {
		return l
	}
	first := s.addOnFactsOf(name)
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
