package revision

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Content is what configs say. It is shared, and must not be changed.
type Content struct {
	// One of Template, Package and Gardenlet is set. Their references all have their namespace.
	Template  *addonv1beta1.AddOnTemplateSpec
	Package   *fleet.AddOnPackageSpec
	Gardenlet *fleet.GardenletConfigSpec
	Chart     *fleet.PinnedChart
	// TemplateSecrets hold the content of the template's Secrets, in the order of its manifests.
	TemplateSecrets []fleet.ValuesSource
	// Mirrors are those of the bundle that the add-on came with.
	Mirrors []addonv1beta1.ImageMirror
	// Config is the zero value if there is none.
	Config addonv1beta1.AddOnDeploymentConfigSpec
}

// Access is the template that says what the add-on may do on the hub. Other sources ask for nothing.
func (c Content) Access() *addonv1beta1.AddOnTemplateSpec {
	return cmp.Or(c.Template, &addonv1beta1.AddOnTemplateSpec{})
}

// ValuesFrom are the sources that a render must be given the values of.
func (c Content) ValuesFrom() []fleet.ValuesSource {
	if c.Package != nil {
		return c.Package.ValuesFrom
	}
	return c.TemplateSecrets
}

// HasReleases reports whether each change of configs or values is a numbered release on the cluster.
func (c Content) HasReleases() bool {
	return c.Package != nil || len(c.ValuesFrom()) > 0
}

// NamesNamespace reports whether the source's own install namespace beats that of an AddOnDeploymentConfig.
func (c Content) NamesNamespace() bool {
	return c.Package != nil && c.Package.InstallNamespace != ""
}

func (c Content) chartSource() *fleet.ChartSource {
	switch {
	case c.Package != nil:
		return c.Package.ChartSource()
	case c.Gardenlet != nil:
		return c.Gardenlet.Chart
	}
	return nil
}

// Compose joins what configs say: of each type the first, and then the overlay.
func Compose(configs []state.PinnedConfig, read func(state.PinnedConfig) (Content, error)) (whole Content, err error) {
	var references []addonv1beta1.AddOnConfig
	for _, c := range configs {
		if c.Inline != "" {
			if err := json.Unmarshal([]byte(c.Inline), &whole.Mirrors); err != nil {
				return Content{}, fmt.Errorf("decode the mirrors of Bundle %q: %w", c.Name, err)
			}
			continue
		}
		shadowed := slices.ContainsFunc(references, func(first addonv1beta1.AddOnConfig) bool { return first.ConfigGroupResource == c.ConfigGroupResource })
		references = append(references, c.AddOnConfig)
		if shadowed && !c.Overlay {
			continue
		}
		part, err := read(c)
		switch {
		case err != nil:
			return Content{}, err
		case !isSource(c.AddOnConfig):
			whole.Config = part.Config
		default:
			whole.Template = part.Template
			whole.Package = overlayPackage(whole.Package, part.Package)
			whole.TemplateSecrets = part.TemplateSecrets
			whole.Gardenlet = overlayGardenlet(whole.Gardenlet, part.Gardenlet)
			whole.Chart = cmp.Or(part.Chart, whole.Chart)
		}
	}
	if _, fault := Source(references); fault != nil {
		return Content{}, fault
	}
	return whole, nil
}
