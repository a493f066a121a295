package why

import (
	"fmt"
	"slices"
	"strings"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// hold is why a rollout keeps a cluster where it is. The hub gives all of these one reason, and so they are told by their words.
type hold int

const (
	notHeld hold = iota
	heldForTurn
	heldByHalt
	heldByRollback
	heldByPlacement
)

func holdIn(message string) hold {
	switch {
	case strings.Contains(message, "was rolled back"):
		return heldByRollback
	case strings.HasPrefix(message, "the rollout "):
		return heldByHalt
	case strings.HasPrefix(message, "waits for its turn in the rollout"):
		return heldForTurn
	case strings.HasSuffix(message, "; it stays as it is"):
		return heldByPlacement
	}
	return notHeld
}

func (s subject) hold() hold {
	return holdIn(s.configured.complaint())
}

func (s subject) rolloutLink() Link {
	switch s.hold() {
	case heldForTurn:
		return s.withBlockers(s.configured.link(StepRollout, Waiting))
	case heldByHalt:
		l := s.withBlockers(s.configured.link(StepRollout, Broken))
		if s.rendered() {
			l.Remedies = append(l.Remedies, s.rollBack())
		}
		return l
	case heldByRollback:
		return s.configured.link(StepRollout, Broken, append(s.editSource("correct the config"),
			onHub("try it again as it is", "kubectl", "annotate", "clustermanagementaddon", s.name, fleet.AnnotationRejected+"-"))...)
	case heldByPlacement:
		l := s.configured.link(StepRollout, Waiting)
		for _, strategy := range s.strategies() {
			_, remedies := s.exclusion(keyOf(strategy.PlacementRef))
			l.Remedies = append(l.Remedies, remedies...)
		}
		return l
	}
	if s.admitted == nil || s.member != nil {
		return Link{}
	}
	return link(StepRollout, OK, "it is admitted to revision "+s.admitted.ID())
}

func (s subject) rollBack() Remedy {
	if bundle, bundled := membership.Owner(s.addOn); bundled {
		return rollBackBundle(bundle)
	}
	return onHub("return every cluster to the last good revision", "espalier", "addon", "rollback", s.name)
}

// canRollBack reports whether another revision has run here.
func (s subject) canRollBack() bool {
	good := revision.Of(s.addOn, fleet.AnnotationLastGoodRevision)
	return s.rendered() && good != nil && !good.Same(s.admitted)
}

// withBlockers adds the clusters that went ahead and have not finished.
func (s subject) withBlockers(l Link) Link {
	var ahead []addonv1beta1.ManagedClusterAddOn
	for _, state := range []summary.State{summary.Degraded, summary.Progressing, summary.Unavailable} {
		ahead = append(ahead, slices.DeleteFunc(slices.Clone(s.Elsewhere), func(other addonv1beta1.ManagedClusterAddOn) bool {
			return other.Name != s.name || summary.OfAddOn(&other).State != state || !conditionOf(other.Status.Conditions, s.configured.Type).isTrue()
		})...)
	}
	if len(ahead) == 0 {
		return l
	}
	var names []string
	for _, other := range ahead {
		names = append(names, other.Namespace)
	}
	l.Message += fmt.Sprintf("; it has not finished on %s; on %s: %s", wording.FirstFew(names, ", "), names[0], summary.OfAddOn(&ahead[0]).Message)
	l.Remedies = append(l.Remedies, onHub("see what holds up "+names[0], "espalier", "why", names[0]+"/"+s.name))
	return l
}
