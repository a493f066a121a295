// Package helm renders a Helm chart, with its hooks.
package helm

import (
	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
)

// Renderer is this package's render.Renderer.
type Renderer struct{}

// Takes implements render.Renderer.
func (Renderer) Takes(content revision.Content) bool {
	return content.Package != nil && content.Package.ChartSource() != nil
}

// Render implements render.Renderer.
func (Renderer) Render(in render.Input) (render.Output, error) {
	return render.AsPackage(in, func(in render.Input, p render.Package) (render.Output, error) {
		return RenderChart(in, in.Package.Helm, p.Namespace, p.Values, p.Pods, nil)
	})
}
