package deliver

import (
	"cmp"

	"github.com/espalier-fleet/espalier/internal/addon/pipeline"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// stamped is the input of a package as it is now.
type stamped struct {
	stamp, key string
	// sameConfigs means that the works have these configs, and keyIsNewer that they are older than the key.
	sameConfigs, keyIsNewer bool
}

func deliveredRelease(works []work) state.ReleaseProgress {
	receipts := make([]state.Receipt, len(works))
	for i, w := range works {
		receipts[i] = w.receipt
	}
	return pipeline.DeliveredRelease(receipts)
}

// nextRelease returns the release for an input. It is the same release unless configs or values have changed, so that nothing else runs hooks again.
func nextRelease(r state.ReleaseProgress, in stamped) state.ReleaseProgress {
	otherKey := r.Key != in.key && (r.Key != "" || in.keyIsNewer)
	switch {
	case in.stamp == "":
		return state.ReleaseProgress{}
	case otherKey && r.Stamp != "" && in.sameConfigs:
		// Without the old key there is no telling whether the values changed, and a lost key must not run hooks across the fleet.
		r.Key = in.key
		r.Alias = in.stamp
		return r
	case in.stamp == cmp.Or(r.Alias, r.Stamp):
		return r
	}
	number := r.Number + 1
	if r.Installing() {
		// An upgrade's hooks would expect what the installation's have not done.
		number = 1
	}
	return state.ReleaseProgress{Release: state.Release{Stamp: in.stamp, Number: number}, Awaits: state.BeforeDelivery, Key: in.key}
}
