package deliver

import (
	"cmp"
	"slices"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/addon/render"
)

// phase is a time at which hooks run.
type phase string

const (
	before  phase = "before"
	after   phase = "after"
	leaving phase = "removal"
)

// release is how far a package's installation or upgrade has come. It is zero for a template.
type release struct {
	render.Release
	// Awaits is the phase whose hooks have yet to succeed, if any.
	Awaits phase `json:"awaits,omitempty"`
	// Key is the ID of the hash key behind Alias, or else behind the stamp. It may be missing.
	Key string `json:"key,omitempty"`
	// Alias is the stamp of the same input under a later key. The first stamp stays, because what was rendered depends on it.
	Alias string `json:"alias,omitempty"`
}

// stamped is the input of a package as it is now.
type stamped struct {
	stamp, key string
	// sameConfigs means that the works have these configs, and keyIsNewer that they are older than the key.
	sameConfigs, keyIsNewer bool
}

func (r release) installing() bool {
	return r.Number == 1 && r.Awaits != ""
}

// deliveredRelease is the furthest that works have come. They differ only after a pass that was cut short.
func deliveredRelease(works []*workv1.ManifestWork) (furthest release) {
	progress := func(r release) int { return 3*r.Number + slices.Index([]phase{before, after, ""}, r.Awaits) }
	for i, work := range works {
		if r := receiptOf(work).Release; i == 0 || progress(r) > progress(furthest) {
			furthest = r
		}
	}
	return furthest
}

// next returns the release for an input. It is the same release unless configs or values have changed, so that nothing else runs hooks again.
func (r release) next(in stamped) release {
	otherKey := r.Key != in.key && (r.Key != "" || in.keyIsNewer)
	switch {
	case in.stamp == "":
		return release{}
	case otherKey && r.Stamp != "" && in.sameConfigs:
		// Without the old key there is no telling whether the values changed, and a lost key must not run hooks across the fleet.
		r.Key = in.key
		r.Alias = in.stamp
		return r
	case in.stamp == cmp.Or(r.Alias, r.Stamp):
		return r
	}
	number := r.Number + 1
	if r.installing() {
		// An upgrade's hooks would expect what the installation's have not done.
		number = 1
	}
	return release{Release: render.Release{Stamp: in.stamp, Number: number}, Awaits: before, Key: in.key}
}
