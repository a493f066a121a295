package revision

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/espalier-fleet/espalier/internal/addon/values"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// overlayPackage lays over on base, either of which may be nil. Lists and a chart are replaced whole, but valuesFrom is appended.
func overlayPackage(base, over *fleet.AddOnPackageSpec) *fleet.AddOnPackageSpec {
	if base == nil || over == nil {
		return cmp.Or(over, base)
	}
	merged := &fleet.AddOnPackageSpec{
		InstallNamespace: cmp.Or(over.InstallNamespace, base.InstallNamespace),
		Executor:         cmp.Or(over.Executor, base.Executor),
		ValuesFrom:       slices.Concat(base.ValuesFrom, over.ValuesFrom),
	}
	switch {
	case over.Helm != nil:
		merged.Helm = overlayHelm(*cmp.Or(base.Helm, &fleet.Helm{}), *over.Helm)
	case over.CarvelApp != nil:
		merged.CarvelApp = overlayApp(*cmp.Or(base.CarvelApp, &fleet.CarvelApp{}), *over.CarvelApp)
	case over.CarvelPackage != nil:
		b, o := cmp.Or(base.CarvelPackage, &fleet.CarvelPackage{}), over.CarvelPackage
		merged.CarvelPackage = &fleet.CarvelPackage{Carvel: overlayCarvel(b.Carvel, o.Carvel), RefName: cmp.Or(o.RefName, b.RefName), Version: cmp.Or(o.Version, b.Version)}
	default:
		merged.Helm, merged.CarvelApp, merged.CarvelPackage = base.Helm, base.CarvelApp, base.CarvelPackage
	}
	return merged
}

func overlayHelm(base, over fleet.Helm) *fleet.Helm {
	if over.APIVersions == nil {
		over.APIVersions = base.APIVersions
	}
	return &fleet.Helm{
		Chart: cmp.Or(over.Chart, base.Chart), ReleaseName: cmp.Or(over.ReleaseName, base.ReleaseName),
		DeleteCRDs: cmp.Or(over.DeleteCRDs, base.DeleteCRDs), APIVersions: over.APIVersions,
	}
}

func overlayApp(base, over fleet.CarvelApp) *fleet.CarvelApp {
	steps := func(base, over []runtime.RawExtension) []runtime.RawExtension {
		if len(over) > 0 {
			return over
		}
		return base
	}
	return &fleet.CarvelApp{
		Carvel: overlayCarvel(base.Carvel, over.Carvel),
		Fetch:  steps(base.Fetch, over.Fetch), Template: steps(base.Template, over.Template), Deploy: steps(base.Deploy, over.Deploy),
	}
}

func overlayCarvel(base, over fleet.Carvel) fleet.Carvel {
	return fleet.Carvel{ServiceAccountName: cmp.Or(over.ServiceAccountName, base.ServiceAccountName), SyncPeriod: cmp.Or(over.SyncPeriod, base.SyncPeriod)}
}

// overlayGardenlet merges as JSON, where a field that is not set is not there to beat the parent's. A garden, a chart and a reference are replaced whole.
func overlayGardenlet(parent, over *fleet.GardenletConfigSpec) *fleet.GardenletConfigSpec {
	if parent == nil || over == nil {
		return cmp.Or(over, parent)
	}
	base := parent.DeepCopy()
	if over.MergeWithParent != nil && !*over.MergeWithParent {
		base.Config = nil
	}
	if base.Deployment != nil && base.Deployment.Image != nil && over.Deployment != nil && over.Deployment.Image != nil {
		// A ref beats repository and tag, so the parent's is taken apart for an overlay that sets either.
		if image, own := base.Deployment.Image, over.Deployment.Image; image.Ref != "" && own.Repository+own.Tag != "" {
			image.Repository, image.Tag = splitImage(image.Ref)
			image.Ref = ""
		}
	}
	trees := make([]values.Tree, 2)
	for i, spec := range []*fleet.GardenletConfigSpec{base, over} {
		trees[i], _ = runtime.DefaultUnstructuredConverter.ToUnstructured(spec) // It was decoded from JSON.
	}
	values.Merge(trees[0], trees[1])
	merged := &fleet.GardenletConfigSpec{}
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(trees[0], merged) // Both sides fit the type.
	merged.Garden, merged.Chart = cmp.Or(over.Garden, base.Garden), cmp.Or(over.Chart, base.Chart)
	merged.GardenletKubeconfigSecretRef = cmp.Or(over.GardenletKubeconfigSecretRef, base.GardenletKubeconfigSecretRef)
	return merged
}

// splitImage takes a digest for the tag, as the gardenlet's chart does.
func splitImage(ref string) (repository, tag string) {
	repository, digest, _ := strings.Cut(ref, "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository, tag = repository[:colon], repository[colon+1:]
	}
	return repository, cmp.Or(digest, tag)
}
