package revision

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/fetchers"
	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// QualifyPackage gives a package's references that namespace where they have none, and returns them all.
func QualifyPackage(spec *fleet.AddOnPackageSpec, namespace string) objectref.List {
	all := fetchers.References(spec.ChartSource())
	for _, source := range spec.ValuesFrom {
		all.AddKey(objectref.SecretKind(), source.SecretRef)
		if provider := source.ProviderRef; provider != nil {
			all.Add(schema.GroupKind{Group: provider.APIGroup, Kind: provider.Kind}, &provider.Reference)
		}
	}
	return all.Qualify(namespace)
}

// QualifyGardenlet is QualifyPackage for a GardenletConfig.
func QualifyGardenlet(spec *fleet.GardenletConfigSpec, namespace string) objectref.List {
	all := fetchers.References(spec.Chart)
	all.AddKey(objectref.SecretKind(), spec.GardenletKubeconfigSecretRef)
	if spec.Garden != nil {
		all.AddKey(objectref.SecretKind(), spec.Garden.KubeconfigSecretRef)
	}
	return all.Qualify(namespace)
}

// ContentKey is the key of a hub Secret that holds the data and stringData of a template's Secret.
const ContentKey = "content.yaml"

// SecretsOf returns the hub Secrets that a template's Secrets take their content from, in the order of its manifests.
func SecretsOf(template *addonv1beta1.AddOnTemplateSpec) (sources []fleet.ValuesSource, err error) {
	for _, m := range template.AgentSpec.Workload.Manifests {
		object, err := manifest.Decode(m.Raw)
		if err != nil {
			continue // The render says so.
		}
		if !state.ContentFrom.On(object) {
			continue
		}
		namespace, name, _ := strings.Cut(state.ContentFrom.Of(object), "/")
		if namespace == "" || name == "" || !manifest.LooksLikeSecret(object) {
			return nil, fmt.Errorf("the annotation %s of %s must be NAMESPACE/NAME, and is only for a Secret: correct it", state.ContentFrom.Name, manifest.IDOf(object))
		}
		sources = append(sources, fleet.ValuesSource{SecretRef: &fleet.KeyReference{Reference: fleet.Reference{Namespace: namespace, Name: name}, Key: ContentKey}})
	}
	return sources, nil
}
