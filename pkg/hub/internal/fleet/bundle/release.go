package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout/planner"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Check refuses a spec that could never be carried out.
func Check(spec *fleet.BundleSpec) error {
	if _, err := planner.Decide(spec.RolloutStrategy, nil, 0, time.Time{}); err != nil {
		return err
	}
	for i, release := range spec.Releases {
		if slices.ContainsFunc(spec.Releases[:i], func(other fleet.BundleRelease) bool { return other.Name == release.Name }) {
			return fmt.Errorf("two releases are named %q: rename one", release.Name)
		}
		if err := checkRelease(release); err != nil {
			return fmt.Errorf("release %q: %w", release.Name, err)
		}
	}
	return nil
}

func checkRelease(release fleet.BundleRelease) error {
	if _, err := rangeOf(release); err != nil {
		return fmt.Errorf(`kubernetesVersion %q must be a range such as ">=1.34 <1.38": %w`, release.KubernetesVersion, err)
	}
	if !coversAnyFrom(release, semver.New(1, 0, 0, "", "")) {
		return fmt.Errorf("kubernetesVersion %q matches no version of Kubernetes: correct it", release.KubernetesVersion)
	}
	for i, member := range release.AddOns {
		if indexOf(release.AddOns, member.Name) != i {
			return fmt.Errorf("it lists the add-on %q twice: remove one", member.Name)
		}
		for _, name := range member.DependsOn {
			if indexOf(release.AddOns, name) < 0 {
				return fmt.Errorf("%s depends on the unknown add-on %q: add that to the release, or correct the name", member.Name, name)
			}
		}
	}
	_, err := inOrder(release.AddOns)
	return err
}

func indexOf(members []fleet.BundleMember, name string) int {
	return slices.IndexFunc(members, func(m fleet.BundleMember) bool { return m.Name == name })
}

// inOrder returns the members with each after those it depends on, and with DependsOn holding the indirect ones too, in that order.
func inOrder(members []fleet.BundleMember) (ordered []fleet.BundleMember, err error) {
	var visit func(member fleet.BundleMember, path []string) error
	visit = func(member fleet.BundleMember, path []string) error {
		if at := slices.Index(path, member.Name); at >= 0 {
			return errors.New("its add-ons depend on each other in a cycle, " + strings.Join(append(path[at:], member.Name), " -> ") + ": remove one dependsOn")
		}
		if indexOf(ordered, member.Name) >= 0 {
			return nil
		}
		needs := map[string]bool{}
		for _, name := range member.DependsOn {
			if at := indexOf(members, name); at >= 0 {
				if err := visit(members[at], append(slices.Clip(path), member.Name)); err != nil {
					return err
				}
				for _, needed := range append(slices.Clip(ordered[indexOf(ordered, name)].DependsOn), name) {
					needs[needed] = true
				}
			}
		}
		member.DependsOn = nil
		for _, earlier := range ordered {
			if needs[earlier.Name] {
				member.DependsOn = append(member.DependsOn, earlier.Name)
			}
		}
		ordered = append(ordered, member)
		return nil
	}
	for _, member := range members {
		if err := visit(member, nil); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}

func rangeOf(release fleet.BundleRelease) (*semver.Constraints, error) {
	return semver.NewConstraint(cmp.Or(release.KubernetesVersion, "*"))
}

// parseVersion drops a vendor's suffix, which would otherwise pass for a prerelease. It is nil for what is no version.
func parseVersion(text string) *semver.Version {
	v, err := version.ParseGeneric(text)
	if err != nil {
		return nil
	}
	return semver.New(uint64(v.Major()), uint64(v.Minor()), uint64(v.Patch()), "", "")
}

func covers(release fleet.BundleRelease, v *semver.Version) bool {
	versions, err := rangeOf(release)
	return err == nil && v != nil && versions.Check(v)
}

// coversAnyFrom tries every plausible version from v on, for a range does not tell its bounds.
func coversAnyFrom(release fleet.BundleRelease, v *semver.Version) bool {
	const minors, patches = 100, 40
	versions, err := rangeOf(release)
	for minor := v.Minor(); err == nil && minor < minors; minor++ {
		for patch := range uint64(patches) {
			if candidate := semver.New(v.Major(), minor, patch, "", ""); !candidate.LessThan(v) && versions.Check(candidate) {
				return true
			}
		}
	}
	return false
}

// higher returns the later of two versions, without a vendor's suffix.
func higher(a, b string) string {
	if second := parseVersion(b); second != nil && (parseVersion(a) == nil || second.GreaterThan(parseVersion(a))) {
		return second.String()
	}
	return a
}

// releaseInput is what decides a cluster's release. Any part may be empty.
type releaseInput struct {
	// kubernetes is its version now, and highest the newest that it ever reported.
	kubernetes, highest string
	pin, current        string
}

// choose picks a cluster's release.
func choose(releases []fleet.BundleRelease, s releaseInput) (fleet.BundleRelease, *reason.Outcome) {
	var names, ranges []string
	for _, release := range releases {
		names = append(names, release.Name)
		ranges = append(ranges, release.Name+": "+cmp.Or(release.KubernetesVersion, "any"))
	}
	if at := slices.Index(names, s.pin); at >= 0 {
		return releases[at], nil
	} else if s.pin != "" {
		return fleet.BundleRelease{}, reason.Faultf(
			reason.UnknownRelease,
			"the bundle has no release %q, and what is there stays: pin one of %s, or none",
			s.pin,
			wording.FirstFew(names, ", "),
		)
	}
	v := parseVersion(s.kubernetes)
	if v == nil {
		return fleet.BundleRelease{}, reason.Waitf(reason.KubernetesVersionPending, "waits for the cluster's agent to report its Kubernetes version")
	}
	// A control plane reports both versions while it is upgraded, and a pin may be lifted early.
	if at := slices.Index(
		names,
		s.current,
	); at >= 0 && (higher(v.String(), s.highest) != v.String() || !covers(releases[at], v)) &&
		coversAnyFrom(releases[at], v) {
		return releases[at], nil
	}
	if at := slices.IndexFunc(releases, func(release fleet.BundleRelease) bool { return covers(release, v) }); at >= 0 {
		return releases[at], nil
	}
	return fleet.BundleRelease{}, reason.Faultf(
		reason.NoMatchingRelease,
		"the bundle has no release for Kubernetes %s (%s), and what is there stays: add one, or pin one in spec.release",
		v,
		wording.FirstFew(ranges, "; "),
	)
}
