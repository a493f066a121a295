package revision

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Reference points into a config at the name of another object.
type Reference struct {
	Kind schema.GroupKind
	*fleet.Reference
}

type references []Reference

func (r *references) add(kind schema.GroupKind, to *fleet.Reference) {
	if to != nil {
		*r = append(*r, Reference{kind, to})
	}
}

func (r *references) addKey(kind schema.GroupKind, to *fleet.KeyReference) {
	if to != nil {
		r.add(kind, &to.Reference)
	}
}

func (r *references) addChart(source *fleet.ChartSource) {
	switch {
	case source == nil:
	case source.OCI != nil:
		r.add(objectref.SecretKind(), source.OCI.PullSecretRef)
		r.addKey(objectref.SecretKind(), source.OCI.CASecretRef)
	case source.Repository != nil:
		r.add(objectref.SecretKind(), source.Repository.SecretRef)
		r.addKey(objectref.SecretKind(), source.Repository.CASecretRef)
	default:
		r.addKey(objectref.ConfigMapKind(), source.ConfigMapRef)
	}
}

func (r references) qualify(namespace string) []Reference {
	for _, reference := range r {
		reference.Namespace = cmp.Or(reference.Namespace, namespace)
	}
	return r
}

// QualifyPackage gives a package's references that namespace where they have none, and returns them all.
func QualifyPackage(spec *fleet.AddOnPackageSpec, namespace string) []Reference {
	var all references
	all.addChart(spec.ChartSource())
	for _, source := range spec.ValuesFrom {
		if all.addKey(objectref.SecretKind(), source.SecretRef); source.ProviderRef != nil {
			all.add(schema.GroupKind{Group: source.ProviderRef.APIGroup, Kind: source.ProviderRef.Kind}, &source.ProviderRef.Reference)
		}
	}
	return all.qualify(namespace)
}

// QualifyGardenlet is QualifyPackage for a GardenletConfig.
func QualifyGardenlet(spec *fleet.GardenletConfigSpec, namespace string) []Reference {
	var all references
	all.addChart(spec.Chart)
	if all.addKey(objectref.SecretKind(), spec.GardenletKubeconfigSecretRef); spec.Garden != nil {
		all.addKey(objectref.SecretKind(), spec.Garden.KubeconfigSecretRef)
	}
	return all.qualify(namespace)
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
		from, refers := object.GetAnnotations()[fleet.AnnotationContentFrom]
		if !refers {
			continue
		}
		namespace, name, _ := strings.Cut(from, "/")
		if namespace == "" || name == "" || !manifest.LooksLikeSecret(object) {
			return nil, fmt.Errorf("the annotation %s of %s must be NAMESPACE/NAME, and is only for a Secret: correct it", fleet.AnnotationContentFrom, manifest.IDOf(object))
		}
		sources = append(sources, fleet.ValuesSource{SecretRef: &fleet.KeyReference{Reference: fleet.Reference{Namespace: namespace, Name: name}, Key: ContentKey}})
	}
	return sources, nil
}
