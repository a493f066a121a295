// Package gardenlet renders Gardener's gardenlet chart from a GardenletConfig.
package gardenlet

import (
	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
)

// Renderer is this package's render.Renderer.
type Renderer struct{}

// Takes implements render.Renderer.
func (Renderer) Takes(content revision.Content) bool {
	return content.Gardenlet != nil
}

// Render implements render.Renderer.
func (Renderer) Render(in render.Input) (render.Output, error) {
	return renderGardenlet(in)
}
