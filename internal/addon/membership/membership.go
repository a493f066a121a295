// Package membership reads and writes the marks that a bundle puts on what it owns.
package membership

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

const ownerPrefix = "Bundle/"

// Owner returns the Bundle that owns an add-on or a ClusterBundle, if one does.
func Owner(object metav1.Object) (bundle client.ObjectKey, bundled bool) {
	rest, bundled := strings.CutPrefix(object.GetAnnotations()[fleet.AnnotationOwner], ownerPrefix)
	if bundled {
		bundle.Namespace, bundle.Name, _ = strings.Cut(rest, "/")
	}
	return bundle, bundled
}

// Own is the inverse of Owner.
func Own(object *metav1.ObjectMeta, bundle client.ObjectKey) {
	metav1.SetMetaDataAnnotation(object, fleet.AnnotationOwner, ownerPrefix+bundle.String())
	delete(object.Annotations, fleet.AnnotationAdoptable)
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
	return addOn.GetAnnotations()[fleet.AnnotationAdoptable] == Successor
}

// Offer lets another owner take an add-on over, or withdraws that offer.
func Offer(addOn *metav1.ObjectMeta, offered bool) {
	switch {
	case offered:
		metav1.SetMetaDataAnnotation(addOn, fleet.AnnotationAdoptable, Successor)
	case Offered(addOn):
		delete(addOn.Annotations, fleet.AnnotationAdoptable)
	}
}

// Release makes an add-on a person's, which adopter may take back.
func Release(addOn *metav1.ObjectMeta, adopter string) {
	delete(addOn.Annotations, fleet.AnnotationOwner)
	metav1.SetMetaDataAnnotation(addOn, fleet.AnnotationAdoptable, adopter)
}

// Member is what removing an add-on needs to know, when no release lists it any more. This is a stored format.
type Member struct {
	// NeededBy are the members that go before it.
	NeededBy []string `json:"neededBy,omitempty"`
	Orphan   bool     `json:"orphan,omitempty"`
	// Adopted means that it was there before the bundle had it.
	Adopted bool `json:"adopted,omitempty"`
	// Withheld is the revision that its configs gave when it was released. The bundle may have rejected that, so it is not delivered.
	Withheld string `json:"withheld,omitempty"`
	// Configs are those in its spec that came from the bundle. Any others are a person's.
	Configs []addonv1beta1.AddOnConfig `json:"configs,omitempty"`
}

// Of is zero for an add-on that was never in a bundle. One whose mark is damaged counts as an orphan, which deletes nothing.
func Of(addOn metav1.Object) (m Member) {
	text, marked := addOn.GetAnnotations()[fleet.AnnotationMember]
	if marked && json.Unmarshal([]byte(text), &m) != nil {
		return Member{Orphan: true}
	}
	return m
}

// Attach is the inverse of Of.
func (m Member) Attach(addOn *metav1.ObjectMeta) {
	encoded, _ := json.Marshal(m) // It holds only strings.
	metav1.SetMetaDataAnnotation(addOn, fleet.AnnotationMember, string(encoded))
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
