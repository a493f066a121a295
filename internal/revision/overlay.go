package revision

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// overlayPackage lays over on base, either of which may be nil. Lists and a chart are replaced whole, but valuesFrom is appended.
func overlayPackage(base, over *fleet.AddOnPackageSpec) *fleet.AddOnPackageSpec {
	if base == nil || over == nil {
		return cmp.Or(over, base)
	}
	merged := &fleet.AddOnPackageSpec{
		InstallNamespace: cmp.Or(over.InstallNamespace, base.InstallNamespace),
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
