// Package desired says which configs a cluster is to get from an add-on, and which revision they give.
// The hub, "why", "addon diff" and "addon render" all ask here.
package desired

import (
	"cmp"
	"slices"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// Placement returns the entry of an add-on's install strategy that configures a cluster, or nil. Of several that select the cluster, the last wins.
func Placement(cma *addonv1beta1.ClusterManagementAddOn, selects func(addonv1beta1.PlacementRef) bool) *addonv1beta1.PlacementStrategy {
	placements := revision.PlacementsOf(cma)
	for i := range slices.Backward(placements) {
		if selects(placements[i].PlacementRef) {
			return &placements[i]
		}
	}
	return nil
}

// PlacementName is how a revision names the Placement whose configs it has. It is empty for nil.
func PlacementName(placement *addonv1beta1.PlacementStrategy) string {
	if placement == nil {
		return ""
	}
	return placement.Namespace + "/" + placement.Name
}

// AddOn is all that decides an add-on's revision on one cluster.
type AddOn struct {
	cma       *addonv1beta1.ClusterManagementAddOn
	cluster   string
	placement *addonv1beta1.PlacementStrategy
	// own are the configs that are laid over the Placement's, and personal says whether a person chose any of them.
	own      []addonv1beta1.AddOnConfig
	personal bool
	// mirrors are a bundle's, or nil.
	mirrors *state.PinnedConfig
	// admitted stays for as long as the configs give the revision that a bundle has withheld.
	admitted *state.Revision
	withheld string
}

// Of describes an add-on as its ManagedClusterAddOn has it. Both placement and addOn may be nil.
func Of(
	cma *addonv1beta1.ClusterManagementAddOn,
	cluster string,
	placement *addonv1beta1.PlacementStrategy,
	addOn *addonv1beta1.ManagedClusterAddOn,
) (AddOn, error) {
	a := AddOn{cma: cma, cluster: cluster, placement: placement}
	if addOn == nil {
		return a, nil
	}
	if _, bundled := membership.Owner(addOn); bundled {
		a.placement = nil // Its bundle alone configures it.
	}
	a.own = revision.Effective(addOn.Spec.Configs)
	a.personal = len(a.own) > 0
	admitted, admittedErr := state.AdmittedRevision.Read(addOn)
	member, memberErr := state.Membership.ReadOrZero(addOn)
	a.admitted = admitted
	a.withheld = member.Withheld
	// What a bundle left behind keeps its mirrors, without which its images might not be had.
	a.mirrors = admitted.Inline()
	return a, cmp.Or(admittedErr, memberErr)
}

// OfMember describes an add-on as a bundle's release wants it. configs are the member's, and addOn may be nil.
func OfMember(
	cma *addonv1beta1.ClusterManagementAddOn,
	cluster string,
	configs []addonv1beta1.AddOnConfig,
	addOn *addonv1beta1.ManagedClusterAddOn,
) (AddOn, error) {
	var persons []addonv1beta1.AddOnConfig
	var err error
	if addOn != nil {
		if _, bundled := membership.Owner(addOn); bundled || membership.Offered(addOn) {
			persons, err = membership.PersonsConfigs(addOn)
		}
	}
	return AddOn{cma: cma, cluster: cluster, own: revision.Effective(configs, persons), personal: len(persons) > 0}, err
}

// WithMirrors returns a copy whose revision has those mirrors of a bundle.
func (a AddOn) WithMirrors(bundle client.ObjectKey, mirrors []addonv1beta1.ImageMirror) AddOn {
	a.mirrors = nil
	if len(mirrors) > 0 {
		a.mirrors = new(state.PartOf(bundle, mirrors))
	}
	return a
}

// Own are the configs that belong in the spec of its ManagedClusterAddOn.
func (a AddOn) Own() []addonv1beta1.AddOnConfig {
	return a.own
}

// Configs lays the Placement's configs, and then the cluster's own, over the default ones.
func (a AddOn) Configs() []addonv1beta1.AddOnConfig {
	var placed []addonv1beta1.AddOnConfig
	if a.placement != nil {
		placed = a.placement.Configs
	}
	return revision.Effective(a.cma.Spec.DefaultConfigs, placed, a.own)
}

// Rendered reports whether the hub renders the add-on, or else an external manager.
func (a AddOn) Rendered() bool {
	return revision.Rendered(a.cma, a.own...)
}

// Resolved is the revision that an add-on's configs give on one cluster.
type Resolved struct {
	*state.Revision
	// Own means that it is this cluster's alone, and Unhashed that a config awaits its external manager's hash.
	Own, Unhashed bool
	// Withheld means that it is the admitted revision, and not the one that the configs give now.
	Withheld bool
}

// Hasher returns the hash of a config as it is now.
type Hasher func(addonv1beta1.AddOnConfig) (string, error)

// Resolve pins the configs. One that cannot be used gives a *reason.Outcome.
func (a AddOn) Resolve(hash Hasher) (Resolved, error) {
	r := Resolved{Revision: &state.Revision{Stored: a.Rendered(), From: PlacementName(a.placement)}, Own: a.personal}
	if r.Stored {
		configs, err := revision.Resolve(client.ObjectKey{Namespace: a.cluster, Name: a.cma.Name}, a.Configs(), hash)
		if err != nil {
			return Resolved{Own: a.personal}, err
		}
		r.Configs = configs
		r.Own = r.Own || configs[len(configs)-1].Overlay
	} else {
		r.Configs, r.Unhashed = a.hashedByManager()
	}
	switch {
	case a.admitted != nil && a.withheld != "" && a.withheld == r.ID():
		r.Revision = a.admitted
		r.Withheld = true
		r.Own = true
	case a.mirrors != nil && r.Stored:
		r.Configs = append(r.Configs, *a.mirrors)
		r.Own = true
	}
	return r, nil
}

// hashedByManager leaves the hashes of a cluster's own configs to the manager, which writes them into the add-on's status.
func (a AddOn) hashedByManager() (configs []state.PinnedConfig, unhashed bool) {
	for _, reference := range a.Configs() {
		c := state.PinnedConfig{AddOnConfig: reference}
		if !slices.Contains(a.own, reference) {
			c.SpecHash = ManagersHash(a.cma, reference)
			unhashed = unhashed || c.SpecHash == ""
		}
		configs = append(configs, c)
	}
	return configs, unhashed
}

// ManagersHash finds what an external manager has written into the add-on's status.
func ManagersHash(cma *addonv1beta1.ClusterManagementAddOn, c addonv1beta1.AddOnConfig) (hash string) {
	consider := func(kind addonv1beta1.ConfigGroupResource, config *addonv1beta1.ConfigSpecHash) {
		if hash == "" && kind == c.ConfigGroupResource && config != nil && config.ConfigReferent == c.ConfigReferent {
			hash = config.SpecHash
		}
	}
	for _, reference := range cma.Status.DefaultConfigReferences {
		consider(reference.ConfigGroupResource, reference.DesiredConfig)
	}
	for _, progression := range cma.Status.InstallProgressions {
		for _, reference := range progression.ConfigReferences {
			consider(reference.ConfigGroupResource, reference.DesiredConfig)
		}
	}
	return hash
}
