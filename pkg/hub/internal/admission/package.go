package admission

import (
	"fmt"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/revision"
	"github.com/espalier-fleet/espalier/internal/values"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// checkPackage keeps an author from handing out what they could not read themselves.
func checkPackage(c change[fleet.AddOnPackage]) ([]right, error) {
	// Any change counts, for the chart decides where the values end up.
	if c.before != nil && equality.Semantic.DeepEqual(c.before.Spec, c.after.Spec) {
		return nil, nil
	}
	for i, source := range c.after.Spec.ValuesFrom {
		if source.Inline != nil {
			if _, err := values.Parse(source.Inline.Raw); err != nil {
				return nil, fmt.Errorf("valuesFrom[%d]: %w", i, err)
			}
		}
	}
	return rightsToRead(revision.QualifyPackage(&c.after.Spec, c.after.Namespace)), nil
}

// checkGardenletConfig also keeps an author from having the hub make bootstrap tokens for its own cluster who could not make them.
func checkGardenletConfig(c change[fleet.GardenletConfig]) ([]right, error) {
	if c.before != nil && equality.Semantic.DeepEqual(c.before.Spec, c.after.Spec) {
		return nil, nil
	}
	spec := &c.after.Spec
	rights := rightsToRead(revision.QualifyGardenlet(spec, c.after.Namespace))
	if spec.Garden == nil && spec.Chart != nil || spec.Garden != nil && spec.Garden.KubeconfigSecretRef == nil {
		rights = append(rights, right{authorizationv1.ResourceAttributes{Verb: "create", Resource: "secrets", Namespace: metav1.NamespaceSystem}, "use the hub as a garden"})
	}
	return rights, nil
}

func rightsToRead(references []revision.Reference) (rights []right) {
	for _, reference := range references {
		resource, _ := meta.UnsafeGuessKindToResource(reference.Kind.WithVersion(""))
		read := authorizationv1.ResourceAttributes{Verb: "get", Resource: resource.Resource, Namespace: reference.Namespace, Name: reference.Name}
		if reference.Kind.Group != "" {
			read.Resource, read.Name = "secrets", "" // A provider may name any Secret in its namespace.
		}
		rights = append(rights, right{read, "use " + kube.Describe(reference.Kind.Kind, reference.Namespace, reference.Name)})
	}
	return rights
}

// rightsToUse keeps anyone from having a config, and with it its Secrets, delivered who may not even see it.
func rightsToUse[T any](c change[T], configsOf func(*T) []addonv1beta1.AddOnConfig) (rights []right) {
	for _, config := range configsOf(c.after) {
		if config.Group == fleet.GroupName && (c.before == nil || !slices.Contains(configsOf(c.before), config)) {
			read := authorizationv1.ResourceAttributes{Verb: "get", Group: config.Group, Resource: config.Resource, Namespace: config.Namespace, Name: config.Name}
			rights = append(rights, right{read, "name this config"})
		}
	}
	return rights
}

func definitionConfigs(definition *addonv1beta1.ClusterManagementAddOn) []addonv1beta1.AddOnConfig {
	all := slices.Clone(definition.Spec.DefaultConfigs)
	for _, placement := range definition.Spec.InstallStrategy.Placements {
		all = append(all, placement.Configs...)
	}
	return all
}
