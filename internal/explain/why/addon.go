package why

import (
	"cmp"
	"slices"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// addOnFacts is one add-on on the cluster. Any of its pointers may be nil.
type addOnFacts struct {
	*Facts
	name  string
	addOn *addonv1beta1.ManagedClusterAddOn
	cma   *addonv1beta1.ClusterManagementAddOn
	// revisions are zero if unreadable says why they cannot be read.
	revisions     state.Revisions
	unreadable    error
	works         []workv1.ManifestWork
	clusterBundle *fleet.ClusterBundle
	member        *fleet.MemberStatus
	// dependents are the members that wait for this one, and have led here.
	dependents []string

	held, configured, applied, progressing, degraded, available observed
}

func (f *Facts) addOnFactsOf(name string) addOnFacts {
	s := addOnFacts{Facts: f, name: name, addOn: named(f.AddOns, name), cma: named(f.CMAs, name)}
	s.clusterBundle, s.member = f.membership(name)
	s.works = slices.DeleteFunc(slices.Clone(f.Works), func(w workv1.ManifestWork) bool { return w.Labels[addonv1beta1.AddonLabelKey] != name })
	if s.addOn != nil {
		s.revisions, s.unreadable = state.RevisionsOf(s.addOn)
		s.held = s.own(fleet.ConditionRevisionHeld)
		s.configured, s.applied = s.own(addonv1beta1.ManagedClusterAddOnConditionConfigured), s.own(addonv1beta1.ManagedClusterAddOnManifestApplied)
		s.progressing, s.degraded = s.own(addonv1beta1.ManagedClusterAddOnConditionProgressing), s.own(addonv1beta1.ManagedClusterAddOnConditionDegraded)
		s.available = s.own(addonv1beta1.ManagedClusterAddOnConditionAvailable)
	}
	return s
}

func (s addOnFacts) own(kind string) observed {
	return conditionOf(s.addOn.Status.Conditions, kind)
}

// OfAddOn diagnoses one add-on on the cluster, or says why it is not there.
func (f *Facts) OfAddOn(name string) Report {
	return f.addOnFactsOf(name).report()
}

func (s addOnFacts) report() Report {
	r := Report{Cluster: s.Name, AddOn: s.name, Deletions: s.deletionsOf(s.name)}
	r.add(s.clusterChain()...)
	switch {
	case s.Cluster == nil:
	case s.addOn == nil && s.member == nil && s.lingeringLink().Step != "":
		r.add(s.lingeringLink())
	case s.addOn == nil && s.member == nil:
		r.add(s.absenceLink())
	case s.addOn == nil:
		r.add(s.ownerLink(), s.memberLink())
	case s.addOn.DeletionTimestamp != nil:
		r.add(s.removalLink(), s.podsLink())
	default:
		r.add(s.deletionLinks(holdsAll)...)
		r.add(s.ownerLink(), s.rolloutLink(), s.memberLink(), s.configLink(), s.renderLink())
		for _, l := range []Link{s.workLink(), s.workloadLink(), s.credentialLink()} {
			r.add(s.unlessOutdated(l))
		}
		r.add(s.gardenLink())
		r.add(s.remainder(r.conclude()))
		r.add(s.deletionLinks(holdsOnlyData)...)
		r.warnOfDeletions()
		s.warnOfAddOn(&r)
	}
	s.warnOfDoubts(&r)
	r.warnOfUnread(s.Unread)
	return r.conclude()
}

// unlessOutdated keeps a silent cluster's last word from passing for the present.
func (s addOnFacts) unlessOutdated(l Link) Link {
	if l.Step == "" || s.heard() {
		return l
	}
	return link(l.Step, Unknown, "last known: "+l.Message)
}

// remainder keeps the chain from saying less than the summary that "espalier status" and the dashboard show.
func (s addOnFacts) remainder(r Report) Link {
	objects := summary.Objects{
		Clusters:       []*clusterv1.ManagedCluster{s.Cluster},
		AddOns:         summary.Pointers(s.AddOns),
		ClusterBundles: summary.Pointers(s.ClusterBundles),
	}
	found := summary.Of(objects, s.Now).Clusters[0].Judge(s.name)
	if found.Verdict == Broken && !r.State.NeedsPerson() || found.Verdict == Waiting && r.State == OK {
		return link(StepWorkload, found.Verdict, found.Cause, s.inspect())
	}
	return Link{}
}

func (s addOnFacts) inspect() Remedy {
	return onHub("see all its conditions and events", "kubectl", "describe", "managedclusteraddon", s.name, "-n", s.Name)
}

func (s addOnFacts) warnOfAddOn(r *Report) {
	variables := []Remedy{onHub("name a config that defines it", "espalier", "addon", "enable", s.name, s.Name, "--config", "NAMESPACE/NAME")}
	if config := s.admittedConfig(false); config != nil {
		variables = []Remedy{edit("define it under customizedVariables", *config)}
	}
	r.warn(s.own(fleet.ConditionVariablesResolved).complaint(), variables...)
	r.warn(s.own(fleet.ConditionSecretsSealed).complaint())
	r.warn(s.own(fleet.ConditionChartSupported).complaint())
	r.warn(s.own(fleet.ConditionContentShared).complaint())
	if kept := s.own(fleet.ConditionCredentialsKept); kept.Reason == fleet.ReasonMayNotMatch {
		r.warn(kept.Message)
	}
	for _, work := range s.works {
		for _, m := range work.Status.ResourceStatus.Manifests {
			if adopted := conditionOf(m.Conditions, fleet.ConditionAdopted); adopted.Reason == fleet.ReasonForeignCRD {
				r.warn(adopted.Message)
			}
		}
	}
	if conflict := s.own(fleet.ConditionOwnerConflict); conflict.isTrue() {
		r.warn(conflict.Message)
	}
	if s.member != nil && s.clusterBundle.Spec.Paused {
		r.warn("its bundle is paused on this cluster, so no change reaches it", resume(s.clusterBundle))
	}
	s.warnOfKey(r)
}

func (s addOnFacts) removalLink() Link {
	l := Link{Step: StepRemoval, State: Waiting, Message: summary.OfAddOn(s.addOn).Message, Since: s.addOn.DeletionTimestamp.UTC()}
	annotate := func(purpose, annotation string) Remedy {
		return onHub(purpose, "kubectl", "annotate", "--overwrite", "managedclusteraddon", s.name, "-n", s.Name, annotation)
	}
	abandon := state.Abandon.Name + "=true"
	switch {
	case controllerutil.ContainsFinalizer(s.addOn, fleet.FinalizerGardenlet):
		l.Remedies = []Remedy{annotate("leave gardenlet and Seed as they are", abandon)}
	case state.Abandon.IsSet(s.addOn):
		l.Remedies = []Remedy{askAgent()} // No hook runs. The hub waits for the agent to let go of the objects.
	case controllerutil.ContainsFinalizer(s.addOn, addonv1beta1.AddonPreDeleteHookFinalizer) && s.rendered():
		l.Remedies = []Remedy{
			annotate("skip its hooks, and leave its objects on the cluster", abandon),
			annotate("skip its hooks, and delete its objects with their data", state.PreDeleteTimeout.Name+"=0s"),
		}
	default:
		l.Remedies = []Remedy{s.inspect()}
	}
	return l
}

// lingeringLink is about the objects of an add-on that is gone.
func (s addOnFacts) lingeringLink() Link {
	work := find(s.works, func(w *workv1.ManifestWork) bool { return w.DeletionTimestamp != nil })
	if work == nil {
		return Link{}
	}
	message := cmp.Or(conditionOf(work.Status.Conditions, workv1.WorkDeleting).Message, "the cluster's agent has not removed work "+work.Name+" yet")
	return Link{Step: StepRemoval, State: Waiting, Message: message, Since: work.DeletionTimestamp.UTC()}
}

// rendered is false of an external manager's add-on.
func (s addOnFacts) rendered() bool {
	return s.revisions.Admitted != nil && s.revisions.Admitted.Stored
}

func (s addOnFacts) gardenLink() Link {
	ready := s.own(fleet.ConditionGardenletReady)
	logs := onCluster("read the gardenlet's log", "kubectl", "logs", "deployment/gardenlet", "-n", "garden")
	for _, c := range []observed{s.own(fleet.ConditionSeedRegistered), ready} {
		switch {
		case c.Type == "" || c.isTrue():
		case s.progressing.isTrue():
			return c.link(StepGarden, Waiting, logs)
		default:
			return c.link(StepGarden, Broken, logs)
		}
	}
	if ready.Type == "" {
		return Link{}
	}
	return link(StepGarden, OK, ready.Message)
}
