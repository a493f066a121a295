package why

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/podcause"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

var plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9:._-]{0,252}$`)

// asName keeps a name that a cluster gave from passing for a flag.
func asName(name string) string {
	if !plainName.MatchString(name) {
		return "NAME"
	}
	return name
}

// kubectlOn is a command about one delivered object.
func kubectlOn(m workv1.ManifestResourceMeta, purpose, verb string, flags ...string) Remedy {
	words := []string{"kubectl", verb, asName(strings.ToLower(m.Kind)) + "/" + asName(m.Name)}
	if m.Namespace != "" {
		words = append(words, "-n", asName(m.Namespace))
	}
	return onCluster(purpose, append(words, flags...)...)
}

// finding is a manifest with a condition that is false.
type finding struct {
	workv1.ManifestResourceMeta
	observed
}

// findings also joins their messages. It heeds only works whose present generation the agent has spoken of.
func (s addOnFacts) findings(kind string) (found []finding, message string) {
	var messages []string
	for _, work := range s.works {
		if condition.Current(work.Status.Conditions, workv1.WorkApplied, work.Generation) == nil || heldInDoubt(&work) || awaitsContent(&work) {
			continue
		}
		for _, m := range work.Status.ResourceStatus.Manifests {
			if c := conditionOf(m.Conditions, kind); c.isFalse() {
				found = append(found, finding{m.ResourceMeta, c})
				messages = append(messages, wording.Describe(cmp.Or(m.ResourceMeta.Kind, "manifest"), m.ResourceMeta.Namespace, m.ResourceMeta.Name)+": "+c.Message)
			}
		}
	}
	return found, wording.FirstFew(messages, "; ")
}

func awaitsContent(work *workv1.ManifestWork) bool {
	return content.Awaited(condition.Current(work.Status.Conditions, workv1.WorkApplied, work.Generation))
}

func (s addOnFacts) workLink() Link {
	if work := find(s.works, heldInDoubt); work != nil {
		return conditionOf(work.Status.Conditions, workv1.WorkApplied).link(StepWork, Broken, s.doubtRemedies("-l", addonv1beta1.AddonLabelKey+"="+s.name)...)
	}
	if work := find(s.works, awaitsContent); work != nil {
		stored := onHub("see what the hub has stored", "kubectl", "get", fleet.SharedContentResource, "-l", addonv1beta1.AddonLabelKey+"="+s.name)
		return conditionOf(work.Status.Conditions, workv1.WorkApplied).link(StepWork, Broken, stored, s.inspect())
	}
	if refused, message := s.findings(workv1.ManifestApplied); len(refused) > 0 {
		first := refused[0]
		l := first.link(StepWork, Broken, s.mend("correct the manifest")...)
		l.Message = message
		if first.Reason == fleet.ReasonContested {
			l.Remedies = []Remedy{kubectlOn(first.ManifestResourceMeta, "see who else writes it", "get", "-o", "yaml", "--show-managed-fields")}
		}
		return l
	}
	switch {
	case s.inHooks() && s.progressing.isTrue():
		return s.applied.link(StepWork, Waiting)
	case s.inHooks():
		return s.applied.link(StepWork, Broken, s.mend("correct the hook")...)
	case s.Unread[StepWork] != "" && s.applied.isFalse() && s.applied.has(reason.ManifestsApplyFailed):
		return s.applied.link(StepWork, Broken, s.mend("correct the manifest")...)
	case len(s.works) == 0:
		return Link{}
	}
	for _, work := range s.works {
		switch applied := condition.Current(work.Status.Conditions, workv1.WorkApplied, work.Generation); {
		case work.DeletionTimestamp != nil:
		case applied == nil:
			return link(StepWork, Waiting, "the cluster's agent has not applied work "+work.Name+" yet", askAgent())
		case !observed(*applied).isTrue():
			return observed(*applied).link(StepWork, Broken, s.mend("correct the manifest")...)
		}
	}
	return link(StepWork, OK, "the cluster's agent has applied it")
}

// podsLink is zero unless the agent has said what holds pods up.
func (s addOnFacts) podsLink() Link {
	held, message := s.findings(fleet.ConditionPodsRunning)
	if len(held) == 0 {
		return Link{}
	}
	first := cmp.Or(find(held, func(f *finding) bool { return f.Reason != podcause.ReasonSlow }), &held[0])
	l := first.link(StepWorkload, Broken)
	switch l.Message = message; first.Reason {
	case podcause.ReasonImagePull:
		l.Remedies = s.mend("correct the image, or give it a pull secret")
	case podcause.ReasonCrash:
		l.Remedies = append(
			[]Remedy{kubectlOn(first.ManifestResourceMeta, "read why it exits", "logs", "--all-pods", "--all-containers", "--previous", "--ignore-errors")},
			s.mend("correct its settings")...)
	default:
		l.Remedies = append(
			s.mend("correct the workload"),
			onCluster("see what its pods wait for", "kubectl", "events", "-n", asName(first.Namespace), "--types", "Warning"),
		)
	}
	if first.Reason == podcause.ReasonSlow && s.progressing.Reason != reasonFailed {
		l.State = Waiting
	}
	return l
}

func (s addOnFacts) workloadLink() Link {
	if l := s.podsLink(); l.Step != "" {
		return l
	}
	switch {
	case s.degraded.isTrue() && s.degraded.has(reason.WorkloadFailed):
		return s.degraded.link(StepWorkload, Broken, s.mend("correct the workload")...)
	case s.own(fleet.ConditionGardenletDeployed).isTrue():
		return link(StepWorkload, OK, "the gardenlet's pods are ready")
	case s.undelivered() && s.available.isTrue():
		return link(StepWorkload, OK, "what was delivered before still serves")
	case s.undelivered() || s.applied.isFalse() && !s.progressing.isTrue() || len(s.works) == 0 && s.configured.isFalse():
		return Link{} // An earlier link says why there is nothing to run.
	case s.progressing.isTrue():
		return s.progressing.link(StepWorkload, Waiting)
	case s.available.isTrue():
		return link(StepWorkload, OK, s.available.Message)
	case s.available.isFalse() && s.progressing.Reason != reasonFailed:
		return s.available.link(StepWorkload, Broken, s.inspect())
	case s.available.Type != "":
		return s.available.link(StepWorkload, Waiting)
	}
	return link(StepWorkload, Waiting, "nothing has reported on it yet")
}

func createRole(role addonv1beta1.ObjectReference) Remedy {
	const purpose = "create the role, with the rights that the add-on needs"
	rules := []string{asName(role.Name), "--verb", "VERBS", "--resource", "RESOURCES"}
	if role.Namespace == "" {
		return onHub(purpose, slices.Concat([]string{"kubectl", "create", "clusterrole"}, rules)...)
	}
	return onHub(purpose, slices.Concat([]string{"kubectl", "create", "role"}, rules, []string{"-n", asName(role.Namespace)})...)
}

func (s addOnFacts) credentialLink() Link {
	if access := s.own(addonv1beta1.ManagedClusterAddOnRegistrationApplied); access.isFalse() {
		remedies := s.editSource("correct its registration")
		isRole := func(object *addonv1beta1.ObjectReference) bool { return object.Group == rbacv1.GroupName }
		if role := find(s.addOn.Status.RelatedObjects, isRole); role != nil {
			remedies = slices.Insert(remedies, 0, createRole(*role))
		}
		return access.link(StepCredential, Broken, remedies...)
	}
	if len(s.addOn.Status.Registrations) == 0 {
		return Link{}
	}
	certificate := s.own(ocm.ConditionCertificateRotated)
	token := s.own(ocm.ConditionTokenRefreshed)
	requests := onHub("see its certificate requests", "kubectl", "get", "csr", "-l", addonv1beta1.AddonLabelKey+"="+s.name)
	switch {
	case certificate.isFalse():
		return certificate.link(StepCredential, Broken, requests)
	case token.isFalse():
		return token.link(StepCredential, Broken, s.inspect())
	case certificate.isTrue():
		return link(StepCredential, OK, "its certificate is "+certificate.Message)
	case token.isTrue():
		return link(StepCredential, OK, "its token is "+token.Message)
	}
	for _, request := range s.requestsOf(s.name) {
		if state, _ := join.StateOf(&request); state == join.Pending || state == join.Approved {
			return Link{StepCredential, Waiting, fmt.Sprintf("request %s is not answered yet", request.Name), request.CreationTimestamp.UTC(), []Remedy{requests}}
		}
	}
	return link(StepCredential, Unknown, "the cluster's agent has not reported on its credential")
}
