package state

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Sighting is a work as the agent last saw it, kept on its record. It uses no
// resource version, which a restore may or may not move on.
type Sighting struct {
	UID        types.UID `json:"uid"`
	Generation int64     `json:"generation"`
	// Manifests is a keyed hash of them as they came.
	Manifests string `json:"manifests"`
	// Reported is the generation that its status spoke of. Only the agent moves
	// that, so it gives a restore away even after the hub has written the work anew.
	Reported int64 `json:"reported,omitempty"`
	// Confirmed is the time that a confirmation must be later than. Neither is on the agent's clock.
	Confirmed time.Time `json:"confirmed"`

	// Content is a keyed hash of what the agent last acted on, with its Secrets opened.
	Content string `json:"content"`
	// DoubtedSince is when the work went back, or zero.
	DoubtedSince time.Time `json:"doubtedSince,omitzero"`
}
