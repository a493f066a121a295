package garden

import (
	"context"
	"encoding/json"
	"errors"

	seedmanagement "github.com/gardener/gardener/pkg/apis/seedmanagement/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

func (p *process) adoptSelfUpgrade(ctx context.Context) error {
	var request corev1.ConfigMap
	if err := p.target.Get(ctx, client.ObjectKey{Namespace: gardenNamespace, Name: "gardenlet-selfupgrade-config"}, &request); err != nil {
		return client.IgnoreNotFound(err)
	}
	var gardenlet seedmanagement.Gardenlet
	if err := yaml.Unmarshal([]byte(request.Data["gardenlet.yaml"]), &gardenlet); err != nil {
		return err
	}
	if err := p.self.garden.Create(ctx, &gardenlet); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	return client.IgnoreNotFound(p.target.Delete(ctx, &request))
}

// upgradeItself applies the chart with the values of its Gardenlet resource, and no others, at a start and for each generation of that.
// Of the chart's objects it writes the ConfigMaps and the Deployment.
func (p *process) upgradeItself(ctx context.Context) error {
	var gardenlet seedmanagement.Gardenlet
	err := p.self.garden.Get(ctx, client.ObjectKey{Namespace: gardenNamespace, Name: p.self.seed}, &gardenlet)
	if err != nil || p.options.Chart == nil || p.upgraded == gardenlet.Generation {
		return client.IgnoreNotFound(err)
	}
	values, err := selfUpgradeValues(&gardenlet)
	if err != nil {
		return err
	}
	documents, err := renderChart(ctx, p.options.Chart, values)
	if err != nil {
		return err
	}
	for _, document := range documents {
		objects, err := manifest.DecodeAll([]byte(document))
		for _, object := range objects {
			switch object.GetKind() {
			case "ConfigMap":
				err = errors.Join(err, client.IgnoreAlreadyExists(p.target.Create(ctx, object)))
			case "Deployment":
				err = errors.Join(err, p.target.Update(ctx, object))
			}
		}
		if err != nil {
			return err
		}
	}
	p.upgraded = gardenlet.Generation
	p.selfUpgrades.Add(1)
	return nil
}

func selfUpgradeValues(gardenlet *seedmanagement.Gardenlet) (map[string]any, error) {
	var values, config map[string]any
	deployment, err := json.Marshal(gardenlet.Spec.Deployment.GardenletDeployment)
	if err := errors.Join(err, json.Unmarshal(deployment, &values), json.Unmarshal(gardenlet.Spec.Config.Raw, &config)); err != nil {
		return nil, err
	}
	// A gardenlet that has its certificate is given no way to bootstrap.
	unstructured.RemoveNestedField(config, "gardenClientConnection", "bootstrapKubeconfig")
	values["config"] = config
	return values, unstructured.SetNestedField(config, gardenlet.Name, "seedConfig", "metadata", "name")
}
