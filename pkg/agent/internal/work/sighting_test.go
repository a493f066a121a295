package work

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

func minute(n int) time.Time {
	return time.Date(2030, 1, 1, 0, n, 0, 0, time.UTC)
}

func TestDoubt(t *testing.T) {
	const grace = time.Hour
	created := minute(0)
	now := minute(100)
	last := sighting{UID: "a", Generation: 5, Manifests: "five", Reported: 5, Confirmed: minute(20)}
	doubtedAt := func(since time.Time) sighting {
		s := last
		s.DoubtedSince = since
		return s
	}
	for name, tc := range map[string]struct {
		before, seen sighting
		want         time.Time
	}{
		"a first sight is trusted":              {sighting{}, last, time.Time{}},
		"so is the same again":                  {last, last, time.Time{}},
		"and a later generation":                {last, sighting{UID: "a", Generation: 9, Manifests: "nine", Reported: 5}, time.Time{}},
		"an earlier generation is doubted":      {last, sighting{UID: "a", Generation: 4, Manifests: "five", Reported: 5}, now},
		"so is another work of that name":       {last, sighting{UID: "b", Generation: 5, Manifests: "five", Reported: 5}, now},
		"and a generation that is used twice":   {last, sighting{UID: "a", Generation: 5, Manifests: "other", Reported: 5}, now},
		"and a later one on an earlier status":  {last, sighting{UID: "a", Generation: 9, Manifests: "nine", Reported: 4}, now},
		"a doubt outlasts further generations":  {doubtedAt(minute(90)), sighting{UID: "a", Generation: 6, Reported: 5}, minute(90)},
		"a second restore starts it again":      {doubtedAt(minute(90)), sighting{UID: "a", Generation: 1}, now},
		"the grace ends it":                     {doubtedAt(minute(40)), last, time.Time{}},
		"a new confirmation ends it":            {doubtedAt(minute(90)), sighting{UID: "a", Generation: 6, Reported: 5, Confirmed: minute(21)}, time.Time{}},
		"also if the agent was away until then": {last, sighting{UID: "a", Generation: 1, Confirmed: minute(21)}, time.Time{}},
		"one from the backup does not":          {last, sighting{UID: "a", Generation: 1, Confirmed: minute(20)}, now},
	} {
		t.Run(name, func(t *testing.T) {
			if got := tc.seen.after(tc.before, created, now, grace).DoubtedSince; !got.Equal(tc.want) {
				t.Errorf("in doubt since %s, want %s", got, tc.want)
			}
		})
	}
}

func TestTheConfirmationOfAnEarlierWorkDoesNotCount(t *testing.T) {
	remade := sighting{UID: "new", Generation: 1}.after(sighting{}, minute(30), minute(30), time.Hour)
	if restored := (sighting{UID: "old", Generation: 1, Confirmed: minute(10)}).after(remade, minute(0), minute(40), time.Hour); !restored.doubted() {
		t.Error("the restored work is trusted")
	}
}

func FuzzAnyConfirmationCanBeStored(f *testing.F) {
	for _, text := range []string{"", "yes", "2030-01-01T00:00:00Z", "9999-12-31T23:59:59-10:00", "0000-01-01T00:00:00+10:00"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		seen := sight(&workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{UID: "a", Annotations: map[string]string{state.Confirmed.Name: text}}}, nil)
		var record workv1.AppliedManifestWork
		seen.store(&record)
		if stored := sightingOf(&record); stored.UID != seen.UID || !stored.Confirmed.Equal(seen.Confirmed) {
			t.Errorf("stored %+v as %+v", seen, stored)
		}
	})
}
