// Package renderers lists what an add-on's bytes can become.
package renderers

import (
	"errors"
	"slices"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/render/carvel"
	"github.com/espalier-fleet/espalier/internal/addon/render/gardenlet"
	"github.com/espalier-fleet/espalier/internal/addon/render/helm"
	"github.com/espalier-fleet/espalier/internal/addon/render/template"
)

var all = []render.Renderer{
	template.Renderer{},
	helm.Renderer{},
	carvel.Renderer{},
	gardenlet.Renderer{},
}

// AddOn renders whichever source the input has.
func AddOn(in render.Input) (render.Output, error) {
	at := slices.IndexFunc(all, func(renderer render.Renderer) bool { return renderer.Takes(in.Content) })
	if at < 0 {
		return render.Output{}, errors.New("its AddOnPackage has nothing to install: give it helm.chart, carvelApp or carvelPackage")
	}
	out, err := all[at].Render(in)
	if err != nil {
		return render.Output{}, err
	}
	// What is written into a template can be read there anyway.
	out.Confidential = in.Template == nil || len(in.Values) > 0
	out.NoteProxyLogins(in.Config.ProxyConfig)
	return out, nil
}
