// Package membership reads and writes the marks that a bundle puts on what it owns.
package membership

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

const ownerPrefix = "Bundle/"

// Owner returns the Bundle that owns an add-on or a ClusterBundle, if one does.
func Owner(object metav1.Object) (bundle client.ObjectKey, bundled bool) {
	rest, bundled := strings.CutPrefix(state.Owner.Of(object), ownerPrefix)
	if bundled {
		bundle.Namespace, bundle.Name, _ = strings.Cut(rest, "/")
	}
	return bundle, bundled
}

// Own is the inverse of Owner.
func Own(object *metav1.ObjectMeta, bundle client.ObjectKey) {
	state.Owner.Write(object, ownerPrefix+bundle.String())
	state.Adoptable.Remove(object)
}

// PlacementOf names the Placement that a Bundle follows.
func PlacementOf(bundle *fleet.Bundle) client.ObjectKey {
	return client.ObjectKey{Namespace: cmp.Or(bundle.Spec.PlacementRef.Namespace, bundle.Namespace), Name: bundle.Spec.PlacementRef.Name}
}

// Listed names the add-ons in any of a Bundle's releases.
func Listed(bundle *fleet.Bundle) []string {
	var names []string
	for _, release := range bundle.Spec.Releases {
		for _, member := range release.AddOns {
			names = append(names, member.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Anyone is the value of the annotation that lets any bundle adopt an add-on. The UID of a ClusterBundle lets only that.
const Anyone = "true"

// Successor is the value of that annotation on an add-on that its owner no longer wants, and that another Bundle or a Placement does.
const Successor = "successor"

// Offered reports whether an add-on waits for its next owner.
func Offered(addOn metav1.Object) bool {
	return state.Adoptable.Of(addOn) == Successor
}

// Offer lets another owner take an add-on over, or withdraws that offer.
func Offer(addOn *metav1.ObjectMeta, offered bool) {
	switch {
	case offered:
		state.Adoptable.Write(addOn, Successor)
	case Offered(addOn):
		state.Adoptable.Remove(addOn)
	}
}

// Release makes an add-on a person's, which adopter may take back.
func Release(addOn *metav1.ObjectMeta, adopter string) {
	state.Owner.Remove(addOn)
	state.Adoptable.Write(addOn, adopter)
}

// ConfigsOfBundle returns the configs of all members of all releases.
func ConfigsOfBundle(bundle *fleet.Bundle) (configs []addonv1beta1.AddOnConfig) {
	for _, release := range bundle.Spec.Releases {
		for _, member := range release.AddOns {
			configs = append(configs, ConfigsOf(member, bundle.Namespace)...)
		}
	}
	return configs
}

// Stays reports whether an add-on's objects outlast its place in a bundle. So do those of one whose place is unreadable, for that deletes nothing.
func Stays(addOn metav1.Object) bool {
	member, err := state.Membership.ReadOrZero(addOn)
	return err != nil || member.Orphan
}
