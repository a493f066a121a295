package gardenlet

import (
	"context"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// save writes what change does to the state and to the add-on's metadata, in one patch.
func (d *Deployer) save(ctx context.Context, change func(*state.Gardenlet)) error {
	return write.Change(ctx, d.Hub, d.AddOn, func() {
		before := d.state
		change(&d.state)
		if d.state != before {
			state.GardenletState.Write(d.AddOn, d.state)
		}
	})
}
