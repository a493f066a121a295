package renderers

import (
	"cmp"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/render/carvel"
	"github.com/espalier-fleet/espalier/internal/addon/render/gardenlet"
	"github.com/espalier-fleet/espalier/internal/addon/render/helm"
	"github.com/espalier-fleet/espalier/internal/addon/render/template"
	"github.com/espalier-fleet/espalier/internal/protocol/kapp"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// AddOn renders whichever source the input has.
func AddOn(in render.Input) (render.Output, error) {
	source := template.RenderTemplate
	switch {
	case in.Package != nil:
		source = renderPackage
	case in.Gardenlet != nil:
		source = gardenlet.RenderGardenlet
	}
	out, err := source(in)
	if err != nil {
		return render.Output{}, err
	}
	out.Confidential = in.Template == nil || len(in.Values) > 0
	out.NoteProxyLogins(in.Config.ProxyConfig)
	return out, nil
}

func renderPackage(in render.Input) (out render.Output, err error) {
	namespace := cmp.Or(in.Package.InstallNamespace, in.Config.AgentInstallNamespace, ocm.AddOnNamespace)
	in.Config.AgentInstallNamespace = namespace
	variables, err := render.NewVariables(in)
	if err != nil {
		return out, err
	}
	merged, err := render.MergeValues(in.Values, variables)
	if err != nil {
		return out, err
	}
	pods, err := render.NewPodEditor(in, namespace)
	if err != nil {
		return out, err
	}
	switch {
	case in.Package.ChartSource() != nil:
		out, err = helm.RenderChart(in, in.Package.Helm, namespace, merged, pods, nil)
	case in.Package.CarvelApp != nil || in.Package.CarvelPackage != nil:
		out, err = carvel.RenderCarvel(in, namespace, merged, pods.Mirrors)
	default:
		err = errors.New("its AddOnPackage has nothing to install: give it helm.chart, carvelApp or carvelPackage")
	}
	if err != nil {
		return render.Output{}, err
	}
	if slices.ContainsFunc(out.Objects, func(o *unstructured.Unstructured) bool { return kapp.Is(manifest.IDOf(o).GroupKind) }) {
		out.Hide = merged.Secrets
	}
	out.Defined = sets.List(variables.Used)
	out.Executor = in.Package.Executor.ForWork()
	if in.Package.Executor != nil {
		out.AssumeNamespace(in.Package.Executor.Namespace)
	}
	return out, nil
}
