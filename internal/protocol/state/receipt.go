package state

import "github.com/espalier-fleet/espalier/internal/kube/wording"

// Receipt is what a work says about the render that made it. With it, unchanged input is never rendered again, also after a restart.
type Receipt struct {
	// Input is a keyed hash of all that went into the render. It is the same on all works of one render.
	Input string `json:"input"`
	// Spec is a keyed hash of this work's spec, and Generation the one that the work had with it.
	Spec       string `json:"spec"`
	Generation int64  `json:"generation"`
	// Works is how many works hold the add-on's objects. It is zero on any other work.
	Works     int    `json:"works"`
	Namespace string `json:"namespace"`
	Remarks
	Inventory Inventory `json:"inventory,omitzero"`
	// Retains is a keyed hash of the data that the works hold for a wait.
	Retains string `json:"retains,omitempty"`
	// Hooks means that there are hooks to run before removal.
	Hooks bool `json:"hooks,omitempty"`
	// SealedFor is the ID of the key for the render's Secrets, if it has any.
	SealedFor string `json:"sealedFor,omitempty"`
	// Fields says how the secrets outside Secrets travel.
	Fields  FieldSealing    `json:"fields,omitempty"`
	Release ReleaseProgress `json:"release,omitzero"`
	// Note is the gardenlet deployer's.
	Note string `json:"note,omitempty"`
	// QuotesExits means that the gardenlet's pods have QuoteExit, which those of format 1 lack.
	QuotesExits bool `json:"quotesExits,omitempty"`
	// Moved means that Generation only moved the manifests into shared content, so that a report on the generation before still holds.
	Moved bool `json:"moved,omitempty"`
	// Hook is zero except on a hook work.
	Hook Hook `json:"hook,omitzero"`
}

// FieldSealing is how the secrets outside a Secret's data travel. It is empty in the receipts of format 1, which did not trace them.
type FieldSealing string

// The ways in which they travel.
const (
	NoSecretFields FieldSealing = "none"
	FieldsSealed   FieldSealing = "sealed"
	FieldsPlain    FieldSealing = "plain"
)

// HookPhase is a time at which hooks run.
type HookPhase string

// The phases.
const (
	BeforeDelivery HookPhase = "before"
	AfterDelivery  HookPhase = "after"
	BeforeRemoval  HookPhase = "removal"
)

// Hook is what a hook work is for. Each step has a work of its own, because
// a change to a work would run a Job again that has been cleaned away.
type Hook struct {
	Phase HookPhase `json:"phase"`
	// Runs means that the work holds only Jobs and Pods.
	Runs       bool `json:"runs,omitempty"`
	Stays      bool `json:"stays,omitempty"`
	Foundation bool `json:"foundation,omitempty"`
}

// ReleaseProgress is how far a package's installation or upgrade has come. It is zero for a template.
type ReleaseProgress struct {
	Release
	// Awaits is the phase whose hooks have yet to succeed, if any.
	Awaits HookPhase `json:"awaits,omitempty"`
	// Key is the ID of the hash key behind Alias, or else behind the stamp. It may be missing.
	Key string `json:"key,omitempty"`
	// Alias is the stamp of the same input under a later key. The first stamp stays, because what was rendered depends on it.
	Alias string `json:"alias,omitempty"`
}

// Installing reports whether the first release still has hooks to run.
func (r ReleaseProgress) Installing() bool {
	return r.Number == 1 && r.Awaits != ""
}

// Release is one installation or upgrade of a package on a cluster.
type Release struct {
	// Stamp is a keyed hash of its configs and values.
	Stamp string `json:"stamp"`
	// Number is 1 for the installation.
	Number int `json:"number"`
}

// Remarks is what a render has to say about itself. Each list is sorted.
type Remarks struct {
	// Undefined are the variables that were replaced by nothing, and Defined those that were replaced by a value.
	Undefined []string `json:"undefined,omitempty"`
	Defined   []string `json:"defined,omitempty"`
	// Unsupported names what the chart does that cannot work in pull mode.
	Unsupported []string `json:"unsupported,omitempty"`
	// Exposed are the objects whose secrets travel unsealed. The hub fills it in.
	Exposed []string `json:"exposed,omitempty"`
}

// Brief returns as much of the remarks as fits an annotation.
func (r Remarks) Brief() Remarks {
	const most, longest = 12, 300
	cut := func(list []string) (brief []string) {
		for _, item := range list[:min(len(list), most)] {
			brief = append(brief, wording.Shorten(item, longest))
		}
		return brief
	}
	return Remarks{Undefined: r.Undefined, Defined: r.Defined, Unsupported: cut(r.Unsupported), Exposed: cut(r.Exposed)}
}

// Inventory is what an add-on runs.
type Inventory struct {
	// Version is that of its chart or Carvel package. A template has none.
	Version string   `json:"version,omitempty"`
	Images  []string `json:"images,omitempty"`
}
