// Package workload says when a delivered object is ready. The hub judges by an agent's feedback, and the agent and the operator by the object itself.
package workload

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/kapp"
)

// Readiness is how one workload is doing.
type Readiness struct {
	// Serving means that it does its job, with old pods or new.
	Serving bool
	// AsBefore means that nothing is known to have changed whether it does, so that it serves if it has served so far.
	AsBefore bool
	// Done means that the new version runs everywhere.
	Done bool
	// Failed means that its controller has given up on the rollout.
	Failed bool
	// PodsRefused means that its controller cannot make pods.
	PodsRefused bool
	// Resyncing means that it may only be going over what it has done before.
	Resyncing bool
	// Detail names it and says how far it is.
	Detail string
}

// Rule judges some kinds of workload.
type Rule struct {
	// Probes are what the hub asks an agent about such an object.
	Probes []workv1.FeedbackRule
	// ClusterScoped means that the kind has no namespace.
	ClusterScoped bool

	judge func(name string, m workv1.ManifestCondition) Readiness
}

// RuleFor reports false for a kind that is ready as soon as it exists.
func RuleFor(kind schema.GroupKind) (Rule, bool) {
	switch {
	case kind.Group == appsv1.GroupName && podPaths[kind.Kind] != nil:
		return podsRule(kind.Kind), true
	case kapp.Is(kind):
		return Rule{Probes: byPaths(kapp.Probes()), judge: judgeApp}, true
	case kind == klusterletKind:
		return Rule{Probes: byPaths(klusterletPaths), ClusterScoped: true, judge: judgeKlusterlet}, true
	}
	return Rule{}, false
}

// Judge reads the agent's answer to the probes.
func (r Rule) Judge(m workv1.ManifestCondition) Readiness {
	return r.judge(wording.Describe(m.ResourceMeta.Kind, m.ResourceMeta.Namespace, m.ResourceMeta.Name), m)
}

func byPaths(paths []workv1.JsonPath) []workv1.FeedbackRule {
	return []workv1.FeedbackRule{{Type: workv1.JSONPathsType, JsonPaths: paths}}
}

func judgeApp(name string, m workv1.ManifestCondition) Readiness {
	report := kapp.Read(m.StatusFeedbacks.Values)
	if !report.Answered() && m.ResourceMeta.Kind == kapp.PackageRepository().Kind {
		return Readiness{Serving: true, Done: true, Detail: name + " exists"} // A work of format 1 does not ask about one.
	}
	switch report.State {
	case kapp.Succeeded:
		return Readiness{Serving: true, Done: true, Detail: name + " is reconciled"}
	case kapp.Failed:
		const room = 1500
		cause := wording.Shorten(cmp.Or(report.Error, "kapp-controller gives no cause"), room)
		return Readiness{Failed: true, AsBefore: !report.FailedDeploying(), Detail: name + " has failed: " + cause}
	case "":
		return Readiness{AsBefore: true, Detail: name + " waits for kapp-controller to start on it"}
	}
	const room = 64
	return Readiness{AsBefore: true, Resyncing: report.Reconciling(), Detail: name + " is " + wording.Shorten(report.State, room)}
}
