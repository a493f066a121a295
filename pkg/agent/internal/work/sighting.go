package work

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// sighting gives the stored type the engine's rules.
type sighting state.Sighting

// unreadableUID is no work's, so that whatever the hub shows after an unreadable sighting has gone back.
const unreadableUID = "unreadable"

// sightingOf is zero for a record that has none. If it is unreadable there is no telling whether the hub was restored, so the work is in doubt.
func sightingOf(record *workv1.AppliedManifestWork) sighting {
	stored, err := state.LastSeen.ReadOrZero(record)
	if err != nil {
		return sighting{UID: unreadableUID}
	}
	return sighting(stored)
}

func (s sighting) store(record *workv1.AppliedManifestWork) {
	state.LastSeen.Write(record, state.Sighting(s))
}

// sight describes a work by itself.
func sight(work *workv1.ManifestWork, hashKey []byte) sighting {
	s := sighting{UID: work.UID, Generation: work.Generation, Manifests: keyedHash(hashKey, work.Spec.Workload.Manifests)}
	if applied := meta.FindStatusCondition(work.Status.Conditions, workv1.WorkApplied); applied != nil {
		s.Reported = applied.ObservedGeneration
	}
	// A confirmation that is no time confirms nothing, and the work stays in doubt.
	if confirmed, err := state.Confirmed.ReadOrZero(work); err == nil {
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
	s.Content = before.Content
	s.DoubtedSince = before.DoubtedSince
	if before.UID == unreadableUID {
		before.Confirmed = s.Confirmed // That confirmation may be of any age.
	}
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
