package gardenlet

import (
	"context"
	"fmt"

	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/addon/render/gardenlet"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
)

// The roles of the works beside the chart's. Probes have their own, for an absent object makes a work unavailable.
const roleProbe, roleCredential, roleClear = "probe", "bootstrap", "clear"

const vpaCRD = "verticalpodautoscalers.autoscaling.k8s.io"

// sighting is a probe's answer.
type sighting struct {
	answered, exists bool
	// values are by the names of the paths that were asked for.
	values map[string]string
}

// onlyValue names the path of a probe that has one.
const onlyValue = "value"

func (s sighting) value() string {
	return s.values[onlyValue]
}

// findings are the answers of all probes. The last three are asked only before the first delivery.
type findings struct {
	// kubeconfig's value is its UID. No path may lead into its data, which would copy a private key to the hub.
	kubeconfig, virtualGarden sighting
	// shootInfo has the networks of a cluster that Gardener made, and apiService's value is an address in any cluster's service network.
	shootInfo, apiService sighting
	// deployment's value is the name of its ConfigMap, and config's the configuration in that.
	vpa, deployment, config sighting
}

func storedKubeconfig() *unstructured.Unstructured {
	return inGarden("v1", "Secret", gardenlet.GardenletKubeconfigSecret)
}

func virtualGardenService() *unstructured.Unstructured {
	return inGarden("v1", "Service", "virtual-garden-kube-apiserver")
}

func sighted(work *workv1.ManifestWork, object *unstructured.Unstructured) (s sighting) {
	if work == nil || work.DeletionTimestamp != nil || condition.Current(work.Status.Conditions, workv1.WorkAvailable, work.Generation) == nil {
		return s
	}
	for _, m := range work.Status.ResourceStatus.Manifests {
		// Applied is true even of what does not exist, and values outlive their object.
		available := meta.FindStatusCondition(m.Conditions, workv1.ManifestAvailable)
		if m.ResourceMeta.Kind != object.GetKind() || m.ResourceMeta.Name != object.GetName() || available == nil {
			continue
		}
		s.exists = available.Status == metav1.ConditionTrue
		if !s.exists {
			return sighting{answered: available.Reason == "ResourceNotAvailable"}
		}
		_, s.values = manifest.Feedback(m.StatusFeedbacks.Values)
		s.answered = meta.FindStatusCondition(m.Conditions, "StatusFeedbackSynced") != nil
	}
	return s
}

// probe keeps the probes up, and returns their answers once all are in.
func (d *Deployer) probe(ctx context.Context, first bool) (findings, error) {
	work, asked := d.Pipeline.Side(roleProbe)
	var objects []*unstructured.Unstructured
	var configs []workv1.ManifestConfigOption
	complete := true
	askAll := func(object *unstructured.Unstructured, paths ...workv1.JsonPath) sighting {
		objects = append(objects, object)
		configs = append(configs, workv1.ManifestConfigOption{
			ResourceIdentifier: manifest.GuessResource(object),
			UpdateStrategy:     &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeReadOnly},
			FeedbackRules:      []workv1.FeedbackRule{{Type: workv1.JSONPathsType, JsonPaths: paths}},
		})
		answer := sighted(work, object)
		complete = complete && answer.answered
		return answer
	}
	ask := func(object *unstructured.Unstructured, path string) sighting {
		return askAll(object, workv1.JsonPath{Name: onlyValue, Path: path})
	}

	var f findings
	f.kubeconfig = ask(storedKubeconfig(), ".metadata.uid")
	f.virtualGarden = ask(virtualGardenService(), ".metadata.name")
	f.shootInfo = askAll(manifest.New("v1", "ConfigMap", metav1.NamespaceSystem, constants.ConfigMapNameShootInfo, nil), shootInfoPaths()...)
	f.apiService = ask(manifest.New("v1", "Service", metav1.NamespaceDefault, "kubernetes", nil), ".spec.clusterIP")
	configMap := ""
	if first {
		f.vpa = ask(manifest.New("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", vpaCRD, nil), ".metadata.name")
		f.deployment = ask(inGarden("apps/v1", "Deployment", gardenlet.GardenletName), `.spec.template.spec.volumes[?(@.name=="gardenlet-config")].configMap.name`)
		configMap = asked
		if f.deployment.answered {
			configMap = f.deployment.value()
		}
		if len(validation.IsDNS1123Subdomain(configMap)) == 0 {
			f.config = ask(inGarden("v1", "ConfigMap", configMap), `.data.config\.yaml`)
		}
	}
	if err := d.Pipeline.PutSide(ctx, roleProbe, configMap, objects, configs); err != nil || complete {
		return f, err
	}
	return f, reason.Waitf(reason.ProbePending, "waits for the cluster's agent to say what is in the namespace %s", gardenlet.GardenNamespace)
}

func inGarden(apiVersion, kind, name string) *unstructured.Unstructured {
	return manifest.New(apiVersion, kind, gardenlet.GardenNamespace, name, nil)
}

// obstacle is what forbids a first delivery, or nil.
func (f findings) obstacle(seed string, installsVPA bool) *reason.Outcome {
	if f.deployment.value() != "" {
		var config struct {
			SeedConfig *struct{ Metadata struct{ Name string } }
		}
		if f.config.value() == "" || yaml.Unmarshal([]byte(f.config.value()), &config) != nil {
			return reason.Faultf(
				reason.ForeignGardenlet,
				"the cluster has a gardenlet whose configuration cannot be read, so nothing is deployed: remove Deployment %s/%s",
				gardenlet.GardenNamespace,
				gardenlet.GardenletName,
			)
		}
		if config.SeedConfig != nil && config.SeedConfig.Metadata.Name != seed {
			return reason.Faultf(
				reason.ForeignGardenlet,
				"the cluster has the gardenlet of Seed %s, so nothing is deployed: remove that one, or join the cluster under its name",
				wording.Shorten(fmt.Sprintf("%q", config.SeedConfig.Metadata.Name), 80),
			)
		}
	}
	// A gardenlet that is there has installed the VPA itself.
	if installsVPA && f.vpa.exists && !f.deployment.exists {
		return reason.Faultf(
			reason.ConflictingVPA,
			"the cluster has a VerticalPodAutoscaler, and the gardenlet would install a second: set seedConfig.spec.settings.verticalPodAutoscaler.enabled to false",
		)
	}
	return nil
}

func wantsVPA(setup *gardenlet.Setup) bool {
	settings := setup.Config.SeedConfig.Spec.Settings
	return settings == nil || settings.VerticalPodAutoscaler == nil || settings.VerticalPodAutoscaler.Enabled
}
