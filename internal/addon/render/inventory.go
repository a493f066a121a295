package render

import (
	"cmp"
	"slices"

	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// InventoryOf lists the images of all pods, hooks too, each once.
func InventoryOf(in Input, out *Output) (inventory state.Inventory) {
	inventory.Version = out.Version
	if in.Chart != nil {
		inventory.Version = cmp.Or(out.Version, in.Chart.Version)
	}
	for _, object := range out.All() {
		if PodOf(object) == nil {
			continue
		}
		for _, container := range containersOf(PodOf(out.masked(object))) {
			if image, _ := container["image"].(string); image != "" && image != seal.Hidden {
				inventory.Images = append(inventory.Images, image)
			}
		}
	}
	slices.Sort(inventory.Images)
	inventory.Images = slices.Compact(inventory.Images)
	return inventory
}
