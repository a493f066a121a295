package state

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/process/memory"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// PinnedConfig is one config at one content.
type PinnedConfig struct {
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

// ConfigKey is how OCM names a config in a work's annotation.
func ConfigKey(c addonv1beta1.AddOnConfig) string {
	return schema.GroupResource{Group: c.Group, Resource: c.Resource}.String() + "/" + c.Namespace + "/" + c.Name
}

// Revision is the configs of one add-on on one cluster.
type Revision struct {
	Configs []PinnedConfig `json:"configs"`
	// Stored means that the hub renders it, from snapshots of the configs.
	Stored bool `json:"stored,omitempty"`
	// From is the NAMESPACE/NAME of the Placement whose configs it has, if any.
	From string `json:"from,omitempty"`
	// Since is when the cluster was admitted to it.
	Since time.Time `json:"since,omitzero"`
}

// PartOf returns a part of a Bundle as a config.
func PartOf[T any](bundle types.NamespacedName, part T) PinnedConfig {
	encoded, _ := json.Marshal(part) // API types always encode.
	return PinnedConfig{
		AddOnConfig: addonv1beta1.AddOnConfig{
			ConfigGroupResource: addonv1beta1.ConfigGroupResource{Group: fleet.GroupName, Resource: "bundles"},
			ConfigReferent:      addonv1beta1.ConfigReferent{Namespace: bundle.Namespace, Name: bundle.Name},
		},
		SpecHash: fmt.Sprintf("%x", sha256.Sum256(encoded)), Inline: string(encoded),
	}
}

// Inline returns the part of a Bundle in a revision, if it has one: a bundle's release, or an add-on's mirrors.
func (r *Revision) Inline() *PinnedConfig {
	if r != nil {
		if at := slices.IndexFunc(r.Configs, func(c PinnedConfig) bool { return c.Inline != "" }); at >= 0 {
			return &r.Configs[at]
		}
	}
	return nil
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
	var key [3]PinnedConfig
	if copy(key[:], r.Configs) < len(r.Configs) {
		return compute()
	}
	return ids.Get(key, compute)
}

// Hashes is the value of a work's config-spec-hash annotation.
func (r *Revision) Hashes() string {
	hashes := map[string]string{}
	for _, c := range r.Configs {
		hashes[ConfigKey(c.AddOnConfig)] = c.SpecHash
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
	current = slices.EqualFunc(r.Configs, references, func(c PinnedConfig, reference addonv1beta1.ConfigReference) bool {
		desired := reference.DesiredConfig
		return reference.ConfigGroupResource == c.ConfigGroupResource && desired != nil && desired.ConfigReferent == c.ConfigReferent &&
			(c.SpecHash == "" || c.SpecHash == desired.SpecHash)
	})
	return current, current && !slices.ContainsFunc(references, func(reference addonv1beta1.ConfigReference) bool {
		return reference.LastAppliedConfig == nil || *reference.LastAppliedConfig != *reference.DesiredConfig
	})
}

// Most of a fleet has the same few revisions, and each pass over it asks about them many times.
var (
	decoded memory.Recent[string, decodedRevision]
	ids     memory.Recent[[3]PinnedConfig, string]
)

type decodedRevision struct {
	revision Revision
	err      error
}

func revisionRecord(suffix string) Value[Revision] {
	decode := func(text string) (Revision, error) {
		shared := decoded.Get(text, func() decodedRevision {
			r, err := decodeJSON[Revision](text)
			if err == nil {
				err = r.checkInline()
			}
			return decodedRevision{r, err}
		})
		r := shared.revision
		r.Configs = slices.Clone(r.Configs)
		return r, shared.err
	}
	return value(suffix, decode, encodeJSON[Revision])
}

// checkInline makes sure that the part of a Bundle is a release's outline or a list of mirrors.
func (r *Revision) checkInline() error {
	part := r.Inline()
	if _, isOutline := r.Outline(); part == nil || isOutline {
		return nil
	}
	return json.Unmarshal([]byte(part.Inline), new([]addonv1beta1.ImageMirror))
}

// Outline is the part of a bundle's revision that no config holds. The rest is its members' configs.
type Outline struct {
	Release    string                     `json:"release"`
	Registries []addonv1beta1.ImageMirror `json:"registries,omitempty"`
	// Members are in order, with their indirect dependencies and their configs' namespaces.
	Members []fleet.BundleMember `json:"members"`
	// External members have a manager of their own. Unresolved ones could not be pinned.
	External   []string `json:"external,omitempty"`
	Unresolved []string `json:"unresolved,omitempty"`
}

// Outline reports false for a revision that is nil or an add-on's.
func (r *Revision) Outline() (Outline, bool) {
	part := r.Inline()
	if part == nil {
		return Outline{}, false
	}
	outline, err := decodeJSON[Outline](part.Inline)
	return outline, err == nil
}

// Revisions are those of an add-on or a ClusterBundle. Either may be nil.
type Revisions struct {
	Admitted, LastGood *Revision
}

// RevisionsOf reads both.
func RevisionsOf(object metav1.Object) (Revisions, error) {
	admitted, admittedErr := AdmittedRevision.Read(object)
	lastGood, lastGoodErr := LastGoodRevision.Read(object)
	if err := cmp.Or(admittedErr, lastGoodErr); err != nil {
		return Revisions{}, err
	}
	return Revisions{Admitted: admitted, LastGood: lastGood}, nil
}

// InUse returns those that exist.
func (r Revisions) InUse() []*Revision {
	return slices.DeleteFunc([]*Revision{r.Admitted, r.LastGood}, func(revision *Revision) bool { return revision == nil })
}
