package revision

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Packages is the config type of AddOnPackages.
func Packages() addonv1beta1.ConfigGroupResource {
	return addonv1beta1.ConfigGroupResource{Group: fleet.GroupName, Resource: "addonpackages"}
}

// Gardenlets is the config type of GardenletConfigs.
func Gardenlets() addonv1beta1.ConfigGroupResource {
	return addonv1beta1.ConfigGroupResource{Group: fleet.GroupName, Resource: "gardenletconfigs"}
}

// configKind is a type of config that the hub can read.
type configKind struct {
	schema.GroupVersionKind
	// decode gives the references in a spec that namespace, where they have none.
	decode func(spec []byte, namespace string) (Content, objectref.List, error)
}

var configKinds = map[addonv1beta1.ConfigGroupResource]configKind{
	ocm.Templates():         {ocm.AddOnKind("AddOnTemplate"), decodeTemplate},
	ocm.DeploymentConfigs(): {ocm.AddOnKind("AddOnDeploymentConfig"), decodeDeploymentConfig},
	Packages():              {fleet.GroupVersion.WithKind("AddOnPackage"), decodePackage},
	Gardenlets():            {fleet.GroupVersion.WithKind("GardenletConfig"), decodeGardenlet},
}

// Kinds are the types of config that the hub can read.
func Kinds() map[addonv1beta1.ConfigGroupResource]schema.GroupVersionKind {
	kinds := make(map[addonv1beta1.ConfigGroupResource]schema.GroupVersionKind, len(configKinds))
	for resource, kind := range configKinds {
		kinds[resource] = kind.GroupVersionKind
	}
	return kinds
}

func unsupported(c addonv1beta1.AddOnConfig) error {
	return reason.Faultf(reason.ConfigurationUnsupported, "an add-on that the hub renders takes no config of type %s.%s: remove it", c.Resource, c.Group)
}

// ObjectOf names a config as the object of an outcome.
func ObjectOf(c addonv1beta1.AddOnConfig) reason.Object {
	return reason.Object{Group: c.Group, Resource: c.Resource, Namespace: c.Namespace, Name: c.Name}
}

// Describe names a config for people.
func Describe(c addonv1beta1.AddOnConfig) string {
	kind := cmp.Or(configKinds[c.ConfigGroupResource].Kind, c.Resource)
	switch c.ConfigGroupResource {
	case ocm.Templates():
		c.Namespace = ""
	case addonv1beta1.ConfigGroupResource{Group: fleet.GroupName, Resource: "bundles"}:
		kind = "Bundle"
	}
	return wording.Describe(kind, c.Namespace, c.Name)
}

// Served returns an empty config. Configs are read as served, for a typed copy would hash differently from OCM's.
func Served(kind schema.GroupVersionKind) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	return object
}

// isSource is true of the configs that manifests come from.
func isSource(c addonv1beta1.AddOnConfig) bool {
	return c.ConfigGroupResource == ocm.Templates() || c.Group == fleet.GroupName
}

// Source returns the config that an add-on's manifests come from, given its effective configs.
func Source(configs []addonv1beta1.AddOnConfig) (addonv1beta1.AddOnConfig, *reason.Outcome) {
	sources := slices.DeleteFunc(slices.Clone(configs), func(c addonv1beta1.AddOnConfig) bool { return !isSource(c) })
	if len(sources) == 0 {
		return addonv1beta1.AddOnConfig{}, reason.Faultf(
			reason.NoTemplate,
			"no AddOnTemplate or AddOnPackage is named for this cluster: name one in the ClusterManagementAddOn, or in this add-on's spec.configs",
		)
	}
	if last := sources[len(sources)-1]; last.ConfigGroupResource != sources[0].ConfigGroupResource {
		return last, reason.Faultf(
			reason.ConfigurationUnsupported,
			"it has configs of the types %s and %s, and what was delivered stays: keep one",
			sources[0].Resource,
			last.Resource,
		)
	}
	return sources[0], nil
}

// Supported are the types of config that go with a stored revision's source.
func Supported(r *state.Revision) []addonv1beta1.ConfigGroupResource {
	supported := []addonv1beta1.ConfigGroupResource{ocm.DeploymentConfigs()}
	if at := slices.IndexFunc(r.Configs, func(c state.PinnedConfig) bool { return isSource(c.AddOnConfig) }); at >= 0 {
		supported = append(supported, r.Configs[at].ConfigGroupResource)
	}
	return supported
}

// Rendered reports whether the hub renders the add-on, or else an external manager. own are a cluster's configs.
func Rendered(cma *addonv1beta1.ClusterManagementAddOn, own ...addonv1beta1.AddOnConfig) bool {
	// No external manager takes our kinds, wherever they are named.
	ours := func(c addonv1beta1.AddOnConfig) bool { return c.Group == fleet.GroupName }
	return slices.ContainsFunc(cma.Spec.DefaultConfigs, isSource) || slices.ContainsFunc(own, isSource) ||
		slices.ContainsFunc(cma.Spec.InstallStrategy.Placements, func(p addonv1beta1.PlacementStrategy) bool { return slices.ContainsFunc(p.Configs, ours) })
}

// SelfManaged reports whether the add-on's own manager installs and configures it, in place of the hub.
func SelfManaged(cma *addonv1beta1.ClusterManagementAddOn) bool {
	lifecycle, set := cma.Annotations[addonv1alpha1.AddonLifecycleAnnotationKey]
	return set && lifecycle != addonv1alpha1.AddonLifecycleAddonManagerAnnotationValue
}

// ByPlacements reports whether the hub installs an add-on where its Placements say.
func ByPlacements(cma *addonv1beta1.ClusterManagementAddOn) bool {
	return cma.Spec.InstallStrategy.Type == addonv1beta1.AddonInstallStrategyPlacements && !SelfManaged(cma)
}

// PlacementsOf returns those that the hub follows for an add-on.
func PlacementsOf(cma *addonv1beta1.ClusterManagementAddOn) []addonv1beta1.PlacementStrategy {
	if !ByPlacements(cma) {
		return nil
	}
	return cma.Spec.InstallStrategy.Placements
}

// NamedBy returns all configs that an add-on's ClusterManagementAddOn names, for whichever clusters.
func NamedBy(cma *addonv1beta1.ClusterManagementAddOn) []addonv1beta1.AddOnConfig {
	all := slices.Clone(cma.Spec.DefaultConfigs)
	for _, placement := range cma.Spec.InstallStrategy.Placements {
		all = append(all, placement.Configs...)
	}
	return all
}
