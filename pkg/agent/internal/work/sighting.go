package work

import (
	"encoding/json"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"

	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

const annotationSighting = fleet.GroupName + "/last-seen"

// sighting is a work as the agent last saw it, kept on its record. It uses no
// resource version, which a restore may or may not move on. This is a stored format.
type sighting struct {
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

// sightingOf is zero for a record that has none.
func sightingOf(record *workv1.AppliedManifestWork) sighting {
	var s sighting
	_ = json.Unmarshal([]byte(record.Annotations[annotationSighting]), &s)
	return s
}

func (s sighting) store(record *workv1.AppliedManifestWork) {
	encoded, _ := json.Marshal(s) // Its times were parsed or read from the clock.
	metav1.SetMetaDataAnnotation(&record.ObjectMeta, annotationSighting, string(encoded))
}

// sight describes a work by itself.
func sight(work *workv1.ManifestWork, hashKey []byte) sighting {
	s := sighting{UID: work.UID, Generation: work.Generation, Manifests: keyedHash(hashKey, work.Spec.Workload.Manifests)}
	if applied := meta.FindStatusCondition(work.Status.Conditions, workv1.WorkApplied); applied != nil {
		s.Reported = applied.ObservedGeneration
	}
	// A time whose year leaves four digits in UTC could not be stored.
	if confirmed, err := time.Parse(time.RFC3339, work.Annotations[fleet.AnnotationConfirmed]); err == nil && confirmed.Year() > 1 && confirmed.Year() < 9999 {
		s.Confirmed = confirmed.UTC()
	}
	return s
}

// forgets reports whether the hub cannot have come from before to s without losing something.
// A work that is deleted and made anew is no such case, for its record goes in between.
func (s sighting) forgets(before sighting) bool {
	return before.UID != "" && (s.UID != before.UID || s.Generation < before.Generation || s.Reported < before.Reported ||
		s.Generation == before.Generation && s.Manifests != before.Manifests)
}

// after carries on from an earlier sighting. created is when the work was made.
func (s sighting) after(before sighting, created, now time.Time, grace time.Duration) sighting {
	s.Content, s.DoubtedSince = before.Content, before.DoubtedSince
	if s.forgets(before) {
		s.DoubtedSince = now.UTC()
	}
	if s.Confirmed.After(before.Confirmed) || now.Sub(s.DoubtedSince) >= grace {
		s.DoubtedSince = time.Time{}
	}
	// A restore may bring back a confirmation that was meant for an earlier one, or for an earlier work of this name.
	for _, floor := range []time.Time{before.Confirmed, created.UTC()} {
		if floor.After(s.Confirmed) {
			s.Confirmed = floor
		}
	}
	return s
}

func (s sighting) doubted() bool {
	return !s.DoubtedSince.IsZero()
}
