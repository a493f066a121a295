package render

import (
	"slices"

	"github.com/espalier-fleet/espalier/internal/protocol/seal"
)

// Inventory is what an add-on runs.
type Inventory struct {
	// Version is that of its chart or Carvel package. A template has none.
	Version string   `json:"version,omitempty"`
	Images  []string `json:"images,omitempty"`
}

// InventoryOf lists the images of all pods, hooks too, each once.
func InventoryOf(in Input, out *Output) (inventory Inventory) {
	if in.Chart != nil {
		inventory.Version = in.Chart.Version
	}
	if in.Package != nil && in.Package.CarvelPackage != nil {
		inventory.Version = in.Package.CarvelPackage.Version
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
