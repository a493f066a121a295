// Package revision pins an add-on's configs by content, so that an edit in
// place can be rolled out in stages and undone.
package revision

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/process/memory"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Config is one config at one content.
type Config struct {
	addonv1beta1.AddOnConfig
	// SpecHash is empty where an external manager has yet to give it, or writes it itself.
	SpecHash string `json:"specHash,omitempty"`
	// Overlay means that it is laid over the config of its type before it.
	Overlay bool `json:"overlay,omitempty"`
	// AddOn is the member that it belongs to, in the revision of a whole bundle.
	AddOn string `json:"addon,omitempty"`
	// Inline is the JSON of a config that is a part of a Bundle, and has no snapshot.
	Inline string `json:"inline,omitempty"`
}

// Key is how OCM names a config in a work's annotation.
func Key(c addonv1beta1.AddOnConfig) string {
	return schema.GroupResource{Group: c.Group, Resource: c.Resource}.String() + "/" + c.Namespace + "/" + c.Name
}

// Revision is the configs of one add-on on one cluster. This is a stored format.
type Revision struct {
	Configs []Config `json:"configs"`
	// Stored means that the hub renders it, from snapshots of the configs.
	Stored bool `json:"stored,omitempty"`
	// From is the NAMESPACE/NAME of the Placement whose configs it has, if any.
	From string `json:"from,omitempty"`
	// Since is when the cluster was admitted to it.
	Since time.Time `json:"since,omitzero"`
}

// Most of a fleet has the same few revisions, and each pass over it asks about them many times.
var (
	parsed memory.Recent[string, *Revision]
	ids    memory.Recent[[3]Config, string]
)

// Of reads a revision from an annotation, and returns nil if there is none.
func Of(object metav1.Object, annotation string) *Revision {
	text := object.GetAnnotations()[annotation]
	shared := parsed.Get(text, func() *Revision {
		var r Revision
		if json.Unmarshal([]byte(text), &r) != nil {
			return nil
		}
		return &r
	})
	if shared == nil {
		return nil
	}
	r := *shared
	r.Configs = slices.Clone(r.Configs)
	return &r
}

// InUse returns the revisions that an add-on or a ClusterBundle is admitted to or may return to.
func InUse(object metav1.Object) (revisions []*Revision) {
	for _, annotation := range []string{fleet.AnnotationRevision, fleet.AnnotationLastGoodRevision} {
		if r := Of(object, annotation); r != nil {
			revisions = append(revisions, r)
		}
	}
	return revisions
}

// PartOf returns a part of a Bundle as a config.
func PartOf[T any](bundle client.ObjectKey, part T) Config {
	encoded, _ := json.Marshal(part) // API types always encode.
	return Config{
		AddOnConfig: addonv1beta1.AddOnConfig{
			ConfigGroupResource: addonv1beta1.ConfigGroupResource{Group: fleet.GroupName, Resource: "bundles"},
			ConfigReferent:      addonv1beta1.ConfigReferent{Namespace: bundle.Namespace, Name: bundle.Name},
		},
		SpecHash: fmt.Sprintf("%x", sha256.Sum256(encoded)), Inline: string(encoded),
	}
}

// Inline returns the part of a Bundle in a revision, if it has one: a bundle's release, or an add-on's mirrors.
func (r *Revision) Inline() *Config {
	if r != nil {
		if at := slices.IndexFunc(r.Configs, func(c Config) bool { return c.Inline != "" }); at >= 0 {
			return &r.Configs[at]
		}
	}
	return nil
}

// Attach is the inverse of Of.
func (r Revision) Attach(object *metav1.ObjectMeta, annotation string) {
	encoded, _ := json.Marshal(r) // It holds only strings and a time.
	metav1.SetMetaDataAnnotation(object, annotation, string(encoded))
}

// Same reports whether both exist and hold the same configs.
func (r *Revision) Same(other *Revision) bool {
	return r != nil && other != nil && r.Stored == other.Stored && slices.Equal(r.Configs, other.Configs)
}

// ID is a short name for the configs.
func (r *Revision) ID() string {
	compute := func() string {
		sum := sha256.Sum256([]byte(r.Hashes()))
		return fmt.Sprintf("%x", sum[:5])
	}
	var key [3]Config
	if copy(key[:], r.Configs) < len(r.Configs) {
		return compute()
	}
	return ids.Get(key, compute)
}

// Hashes is the value of a work's config-spec-hash annotation.
func (r *Revision) Hashes() string {
	hashes := map[string]string{}
	for _, c := range r.Configs {
		hashes[Key(c.AddOnConfig)] = c.SpecHash
	}
	encoded, _ := json.Marshal(hashes) // It holds only strings.
	return string(encoded)
}

// References mirrors the revision in an add-on's status, keeping what others put there.
func (r *Revision) References(previous []addonv1beta1.ConfigReference) []addonv1beta1.ConfigReference {
	var result []addonv1beta1.ConfigReference
	for _, c := range r.Configs {
		reference := addonv1beta1.ConfigReference{ConfigGroupResource: c.ConfigGroupResource}
		desired := addonv1beta1.ConfigSpecHash{ConfigReferent: c.ConfigReferent, SpecHash: c.SpecHash}
		for _, old := range previous {
			switch {
			case old.ConfigGroupResource != c.ConfigGroupResource:
			case old.DesiredConfig != nil && old.DesiredConfig.ConfigReferent == c.ConfigReferent:
				reference = old
				desired.SpecHash = cmp.Or(c.SpecHash, old.DesiredConfig.SpecHash)
			case reference.LastAppliedConfig == nil:
				reference.LastAppliedConfig = old.LastAppliedConfig
			}
		}
		reference.DesiredConfig = &desired
		result = append(result, reference)
	}
	return result
}

// Reported says whether an add-on's status speaks of this revision, and whether that has ever run there.
func (r *Revision) Reported(references []addonv1beta1.ConfigReference) (current, ran bool) {
	current = slices.EqualFunc(r.Configs, references, func(c Config, reference addonv1beta1.ConfigReference) bool {
		desired := reference.DesiredConfig
		return reference.ConfigGroupResource == c.ConfigGroupResource && desired != nil && desired.ConfigReferent == c.ConfigReferent &&
			(c.SpecHash == "" || c.SpecHash == desired.SpecHash)
	})
	return current, current && !slices.ContainsFunc(references, func(reference addonv1beta1.ConfigReference) bool {
		return reference.LastAppliedConfig == nil || *reference.LastAppliedConfig != *reference.DesiredConfig
	})
}

// Effective lets, for each type of config, the last level that names it replace the whole list.
func Effective(levels ...[]addonv1beta1.AddOnConfig) []addonv1beta1.AddOnConfig {
	var result []addonv1beta1.AddOnConfig
	for _, level := range levels {
		var named []addonv1beta1.AddOnConfig
		for _, c := range level {
			if c.ConfigGroupResource == ocm.Templates() {
				c.Namespace = ""
			}
			if c.Name != "" && c.Name != addonv1beta1.ReservedNoDefaultConfigName && !slices.Contains(named, c) {
				named = append(named, c)
			}
		}
		result = append(slices.DeleteFunc(result, func(lower addonv1beta1.AddOnConfig) bool {
			return slices.ContainsFunc(named, func(c addonv1beta1.AddOnConfig) bool { return c.ConfigGroupResource == lower.ConfigGroupResource })
		}), named...)
	}
	slices.SortStableFunc(result, func(a, b addonv1beta1.AddOnConfig) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Resource, b.Resource))
	})
	return result
}
