package revision

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/kube/salvage"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Decode returns what one config says.
func Decode(c state.PinnedConfig, s Snapshot) (Content, error) {
	kind, known := configKinds[c.ConfigGroupResource]
	if !known {
		return Content{}, unsupported(c.AddOnConfig)
	}
	content, _, err := kind.decode(s.Spec, c.Namespace)
	if err != nil {
		fault := reason.Faultf(reason.ConfigUnreadable, "what was delivered stays, because config %s cannot be read: %v", c.Name, err)
		return Content{}, fault.About(ObjectOf(c.AddOnConfig))
	}
	content.Chart = s.Chart
	return content, nil
}

func decodeTemplate(spec []byte, _ string) (Content, objectref.List, error) {
	template := &addonv1beta1.AddOnTemplateSpec{}
	if err := salvage.Decode(spec, template); err != nil {
		return Content{}, nil, err
	}
	secrets, err := SecretsOf(template)
	return Content{Template: template, TemplateSecrets: secrets}, nil, err
}

func decodeDeploymentConfig(spec []byte, _ string) (Content, objectref.List, error) {
	var content Content
	err := salvage.Decode(spec, &content.Config)
	return content, nil, err
}

func decodePackage(spec []byte, namespace string) (Content, objectref.List, error) {
	p := &fleet.AddOnPackageSpec{}
	if err := salvage.Decode(spec, p); err != nil {
		return Content{}, nil, err
	}
	return Content{Package: p}, QualifyPackage(p, namespace), nil
}

func decodeGardenlet(spec []byte, namespace string) (Content, objectref.List, error) {
	gardenlet := &fleet.GardenletConfigSpec{}
	if err := salvage.Decode(spec, gardenlet); err != nil {
		return Content{}, nil, err
	}
	return Content{Gardenlet: gardenlet}, QualifyGardenlet(gardenlet, namespace), nil
}

// decodeOurs reads a config as it is served. OCM's kinds name no chart and no other object, and give nothing.
func decodeOurs(config *unstructured.Unstructured) (Content, objectref.List, error) {
	for _, kind := range configKinds {
		if kind.Group != fleet.GroupName || kind.GroupVersionKind != config.GroupVersionKind() {
			continue
		}
		spec, err := json.Marshal(config.Object["spec"])
		if err != nil {
			return Content{}, nil, err
		}
		return kind.decode(spec, config.GetNamespace())
	}
	return Content{}, nil, nil
}

// ReferencesOf returns the objects on the hub that a config names.
func ReferencesOf(config *unstructured.Unstructured) (objectref.List, error) {
	_, references, err := decodeOurs(config)
	return references, err
}

// ChartOf returns the chart source of a config, if it has one, with whole references.
func ChartOf(config *unstructured.Unstructured) (*fleet.ChartSource, fleet.ConfigStatus, error) {
	var status fleet.ConfigStatus
	content, _, err := decodeOurs(config)
	if err != nil || config.GroupVersionKind().Group != fleet.GroupName {
		return nil, status, err
	}
	fields, _ := config.Object["status"].(map[string]any)
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &status)
	return content.chartSource(), status, err
}
