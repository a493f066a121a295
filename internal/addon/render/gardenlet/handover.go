package gardenlet

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// The gardenlet makes its Gardenlet resource from this key of this ConfigMap.
const selfUpgradeConfigMap, selfUpgradeKey = "gardenlet-selfupgrade-config", "gardenlet.yaml"

// carryOver adds to a request for a hand-over what the chart leaves out of it.
// A self-upgrade replaces the Deployment with one that is rendered from that request alone.
func (s *Setup) carryOver(request, delivered *unstructured.Unstructured, pods *render.PodEditor) error {
	text, _, _ := unstructured.NestedString(request.Object, "data", selfUpgradeKey)
	resource, err := values.Parse([]byte(text))
	if err != nil {
		return fmt.Errorf("the chart's ConfigMap %s holds no Gardenlet resource: %w", selfUpgradeConfigMap, err)
	}
	found, _, _ := unstructured.NestedFieldNoCopy(resource, "spec", "deployment")
	settings, isMap := found.(values.Tree)
	if !isMap {
		return fmt.Errorf("the Gardenlet resource in the chart's ConfigMap %s has no spec.deployment: name Gardener's gardenlet chart", selfUpgradeConfigMap)
	}

	editLikePods(settings, pods)
	if account := s.deployment["serviceAccountName"]; account != nil {
		settings["serviceAccountName"] = account
	}
	// Otherwise the image is left to the chart, so that a new chart brings its own.
	if s.deployment["image"] != nil || len(pods.Mirrors) > 0 {
		container := containerOf(delivered)
		settings["image"] = values.Tree{"ref": container["image"], "pullPolicy": container["imagePullPolicy"]}
	}

	encoded, err := yaml.Marshal(resource)
	values.Put(request.Object, string(encoded), "data", selfUpgradeKey)
	return err
}

// editLikePods applies the AddOnDeploymentConfig to the settings of a Gardenlet resource, by way of a pod that has nothing else.
func editLikePods(settings values.Tree, pods *render.PodEditor) {
	container := values.Tree{"name": GardenletName}
	pod := values.Tree{"containers": []any{container}}
	places := []struct {
		setting string
		holder  values.Tree
		field   string
	}{
		{"env", container, "env"},
		{"resources", container, "resources"},
		{"additionalVolumeMounts", container, "volumeMounts"},
		{"additionalVolumes", pod, "volumes"},
		{"tolerations", pod, "tolerations"},
	}
	for _, place := range places {
		place.holder[place.field] = settings[place.setting]
	}
	pods.Edit(manifest.New("apps/v1", "Deployment", GardenNamespace, GardenletName, values.Tree{"spec": values.Tree{"template": values.Tree{"spec": pod}}}))
	for _, place := range places {
		delete(settings, place.setting)
		if edited := place.holder[place.field]; edited != nil {
			settings[place.setting] = edited
		}
	}
}
