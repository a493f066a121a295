package addon

import (
	"slices"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/render"
)

// phase is a time at which hooks run.
type phase string

const (
	before  phase = "before"
	after   phase = "after"
	removal phase = "removal"
)

// release is how far a package's installation or upgrade has come. It is zero for a template.
type release struct {
	render.Release
	// Awaits is the phase whose hooks have yet to succeed, if any.
	Awaits phase `json:"awaits,omitempty"`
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

// next returns the release for stamp. It is r itself unless configs or values have changed, so that nothing else runs hooks again.
func (r release) next(stamp string) release {
	switch {
	case stamp == "":
		return release{}
	case stamp == r.Stamp:
		return r
	case r.installing():
		// An upgrade's hooks would expect what the installation's have not done.
		return release{render.Release{Stamp: stamp, Number: 1}, before}
	}
	return release{render.Release{Stamp: stamp, Number: r.Number + 1}, before}
}
