package state

import (
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/protocol/reason"
)

// Member is what removing an add-on needs to know, when no release lists it any more.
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

// Progress is an add-on's rollout across its clusters. Its size does not depend on their number.
type Progress struct {
	Total     int `json:"total"`
	Available int `json:"available"`
	Updated   int `json:"updated"`
	Failed    int `json:"failed"`
	// The rest is empty unless the rollout has stopped.
	Phase   string        `json:"phase,omitempty"`
	Reason  reason.Reason `json:"reason,omitempty"`
	Message string        `json:"message,omitempty"`
}

// Leftovers are the values that v1beta1 has no place for.
type Leftovers struct {
	AddOnConfiguration addonv1alpha1.ConfigCoordinates `json:"addOnConfiguration,omitzero"`
	// KubeClientDriver is kept only while there is no kubeClient registration to hold it.
	KubeClientDriver string `json:"kubeClientDriver,omitempty"`
	// Units are the organization units of kubeClient registrations, by position.
	Units map[int][]string `json:"units,omitempty"`
	// Referents are those of configReferences that differ from their desiredConfig, by position.
	Referents map[int]addonv1alpha1.ConfigReferent `json:"referents,omitempty"`
}
