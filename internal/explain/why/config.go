package why

import (
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

const reasonFailed = addonv1beta1.ProgressingReasonFailed

func edit(purpose string, c addonv1beta1.AddOnConfig) Remedy {
	words := []string{"kubectl", "edit", asName(strings.TrimSuffix(c.Resource, "s")), asName(c.Name)}
	if c.Namespace != "" && c.ConfigGroupResource != ocm.Templates() {
		words = append(words, "-n", asName(c.Namespace))
	}
	return onHub(purpose, words...)
}

// admittedConfig returns the config that the manifests come from, or else the AddOnDeploymentConfig. It may be nil.
func (s addOnFacts) admittedConfig(source bool) *addonv1beta1.AddOnConfig {
	if s.revisions.Admitted == nil {
		return nil
	}
	if c := find(s.revisions.Admitted.Configs, func(c *state.PinnedConfig) bool {
		return c.Inline == "" && (c.ConfigGroupResource != ocm.DeploymentConfigs()) == source
	}); c != nil {
		return &c.AddOnConfig
	}
	return nil
}

func (s addOnFacts) editSource(purpose string) []Remedy {
	if source := s.admittedConfig(true); source != nil && s.rendered() {
		return []Remedy{edit(purpose, *source)}
	}
	return nil
}

// mend is what helps against a fault in the manifests.
func (s addOnFacts) mend(purpose string) []Remedy {
	remedies := s.editSource(purpose)
	if s.canRollBack() {
		remedies = append(remedies, s.rollBack())
	}
	return remedies
}

func (s addOnFacts) configLink() Link {
	switch {
	case s.cma == nil && s.Unread[StepConfig] == "":
		return link(StepConfig, Broken, fmt.Sprintf("ClusterManagementAddOn %s does not exist, and what was delivered stays", s.name),
			onHub("create it", "kubectl", "apply", "-f", "FILE"), onHub("remove the add-on from the cluster", "espalier", "addon", "disable", s.name, s.Name))
	case s.configFails():
		return s.held.link(StepConfig, Broken, s.mendReference()...)
	case s.configured.isFalse() && s.hold() == "":
		return s.configured.link(StepConfig, Waiting)
	case s.progressing.Reason == addonv1beta1.ProgressingReasonConfigurationUnsupported:
		return s.progressing.link(StepConfig, Broken, s.editAddOn("remove the reference"))
	case s.undelivered() && s.applied.Reason == string(reason.ReferenceNotFound):
		return s.applied.link(
			StepConfig,
			Broken,
			append([]Remedy{onHub("create what is missing", "kubectl", "apply", "-f", "FILE")}, s.editSource("correct the reference")...)...)
	case s.progressing.ObservedGeneration != 0 && s.progressing.ObservedGeneration != s.addOn.Generation:
		return link(StepConfig, Waiting, "the hub has not acted on its last change yet")
	case s.revisions.Admitted == nil || len(s.revisions.Admitted.Configs) == 0:
		return Link{}
	}
	var names []string
	for _, c := range s.revisions.Admitted.Configs {
		if c.Inline == "" {
			names = append(names, revision.Describe(c.AddOnConfig))
		}
	}
	return link(StepConfig, OK, strings.Join(names, ", "))
}

func (s addOnFacts) editAddOn(purpose string) Remedy {
	return onHub(purpose, "kubectl", "edit", "managedclusteraddon", s.name, "-n", s.Name)
}

// relatedConfig is the config that the hub names as the cause of a hold, or nil.
func (s addOnFacts) relatedConfig() *addonv1beta1.AddOnConfig {
	for _, object := range s.addOn.Status.RelatedObjects {
		if object.Group != rbacv1.GroupName {
			return &addonv1beta1.AddOnConfig{
				ConfigGroupResource: addonv1beta1.ConfigGroupResource{Group: object.Group, Resource: object.Resource},
				ConfigReferent:      addonv1beta1.ConfigReferent{Namespace: object.Namespace, Name: object.Name},
			}
		}
	}
	return nil
}

// mendReference names the config that cannot be used, and the object that refers to it.
func (s addOnFacts) mendReference() []Remedy {
	const purpose = "correct the reference"
	faulty := s.relatedConfig()
	isFaulty := func(c addonv1beta1.AddOnConfig) bool {
		return faulty != nil && revision.ObjectOf(c) == revision.ObjectOf(*faulty)
	}

	holder := s.editAddOn(purpose)
	if own := s.addOn.Spec.Configs; s.cma != nil && !slices.ContainsFunc(own, isFaulty) {
		if len(own) == 0 || slices.ContainsFunc(revision.NamedBy(s.cma), isFaulty) {
			holder = onHub(purpose, "kubectl", "edit", "clustermanagementaddon", s.name)
		}
	}
	switch {
	case faulty == nil:
		return []Remedy{holder}
	case s.held.Reason == string(reason.ConfigNotFound):
		return []Remedy{onHub("create "+revision.Describe(*faulty), "kubectl", "apply", "-f", "FILE"), holder}
	}
	return []Remedy{edit("correct the config", *faulty)}
}

// undelivered reports whether the hub holds the admitted revision back from the cluster.
func (s addOnFacts) undelivered() bool {
	return s.applied.isFalse() && !s.applied.has(reason.ManifestsApplyFailed, reason.WaitingForAgent)
}

// inHooks reports whether it is a hook that holds the rest back.
func (s addOnFacts) inHooks() bool {
	return s.applied.isFalse() && s.applied.has(reason.HookPending, reason.HookFailed)
}

func (s addOnFacts) renderLink() Link {
	switch held := s.undelivered() && !s.inHooks(); {
	case held && s.applied.Reason == string(reason.ReferenceNotFound):
		return Link{}
	case held && s.progressing.isTrue():
		return s.applied.link(StepRender, Waiting)
	case held:
		remedies := s.mend("correct the manifests or values")
		if config := s.admittedConfig(false); config != nil {
			remedies = slices.Insert(remedies, min(1, len(remedies)), edit("correct the variables", *config))
		}
		if s.rendered() {
			remedies = append(remedies, onHub("see what it renders to", "espalier", "addon", "render", s.name, "--cluster", s.Name))
		}
		return s.applied.link(StepRender, Broken, remedies...)
	case s.progressing.Reason == "WaitingForManifestApplied" && len(s.works) == 0:
		return s.progressing.link(StepRender, Waiting, s.inspect())
	case len(s.works) == 0:
		return Link{}
	case !s.rendered():
		return link(StepRender, OK, "its own manager renders it")
	}
	manifests := 0
	for _, work := range s.works {
		manifests += len(content.Listed(&work.Spec).Workload.Manifests)
	}
	return link(StepRender, OK, count(manifests, "manifest")+" in "+count(len(s.works), "work"))
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
