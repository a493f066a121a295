package diff

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/fleet/desired"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// editBundle takes only an edit that leaves each cluster at its release, for the hub chooses that from what it has seen of the cluster.
func (p *previewer) editBundle(live, next *unstructured.Unstructured) error {
	key := client.ObjectKeyFromObject(next)
	if live == nil {
		p.notPreviewed("Bundle %s is new, and only the hub chooses its clusters' releases", key)
		return nil
	}
	before, beforeErr := manifest.Typed[fleet.Bundle](live)
	after, afterErr := manifest.Typed[fleet.Bundle](next)
	if before.Spec.PlacementRef == after.Spec.PlacementRef && slices.EqualFunc(before.Spec.Releases, after.Spec.Releases, func(a, b fleet.BundleRelease) bool {
		return a.Name == b.Name && a.KubernetesVersion == b.KubernetesVersion
	}) {
		p.before.bundles[key] = before
		p.after.bundles[key] = after
	} else {
		p.notPreviewed("Bundle %s changes its Placement, or its releases' names or ranges, and only the hub chooses its clusters' releases", key)
	}
	return errors.Join(beforeErr, afterErr)
}

// followBundles gives the members of edited bundles the targets that their releases say.
func (p *previewer) followBundles(s *hubState, all targets) {
	for key, bundle := range s.bundles {
		owns := func(object client.Object) bool {
			owner, bundled := membership.Owner(object)
			return bundled && owner == key
		}
		for _, clusterBundle := range p.fleet.clusterBundles {
			at := slices.IndexFunc(bundle.Spec.Releases, func(r fleet.BundleRelease) bool { return r.Name == clusterBundle.Status.Release })
			if !owns(&clusterBundle) || at < 0 || clusterBundle.Spec.Paused || p.fleet.byName[clusterBundle.Namespace] == nil {
				continue
			}
			for _, listed := range clusterBundle.Status.AddOns {
				member := client.ObjectKey{Namespace: clusterBundle.Namespace, Name: listed.Name}
				if addOn := s.addOns[member]; addOn != nil && owns(addOn) && !membership.Stays(addOn) {
					delete(all, member)
				}
			}
			release := bundle.Spec.Releases[at]
			for _, listed := range release.AddOns {
				member := client.ObjectKey{Namespace: clusterBundle.Namespace, Name: listed.Name}
				switch addOn, cma := s.addOns[member], s.cmas[listed.Name]; {
				case slices.Contains(clusterBundle.Spec.Skip, listed.Name) || addOn != nil && !owns(addOn):
				case cma == nil && s == p.after:
					p.notPreviewed("the member %s of Bundle %s has no ClusterManagementAddOn", listed.Name, key)
				case cma != nil:
					wanted, err := desired.OfMember(cma, clusterBundle.Namespace, membership.ConfigsOf(listed, key.Namespace), addOn)
					all[member] = newTarget(wanted.WithMirrors(key, release.Registries), err)
				}
			}
		}
	}
}
