package addon

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/lru"
	"open-cluster-management.io/addon-framework/pkg/utils"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/ocm"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

var configKinds = map[addonv1beta1.ConfigGroupResource]schema.GroupVersionKind{
	ocm.Templates():         ocm.AddOnKind("AddOnTemplate"),
	ocm.DeploymentConfigs(): ocm.AddOnKind("AddOnDeploymentConfig"),
}

// served returns an empty config of a kind. Configs are read as served, for a typed copy would hash differently from OCM's.
func served(kind schema.GroupVersionKind) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	return object
}

func isTemplateAddOn(definition *addonv1beta1.ClusterManagementAddOn) bool {
	return slices.ContainsFunc(definition.Spec.DefaultConfigs, func(c addonv1beta1.AddOnConfig) bool { return c.ConfigGroupResource == ocm.Templates() })
}

// effective lets, for each type of config, the last level that names it replace the whole list.
func effective(levels ...[]addonv1beta1.AddOnConfig) []addonv1beta1.AddOnConfig {
	var result []addonv1beta1.AddOnConfig
	for _, level := range levels {
		var named []addonv1beta1.AddOnConfig
		for _, c := range level {
			if c.ConfigGroupResource == ocm.Templates() {
				c.Namespace = ""
			}
			if c.Name != "" && c.Name != addonv1beta1.ReservedNoDefaultConfigName && !slices.Contains(named, c) {
				named = append(named, c)
			}
		}
		result = append(slices.DeleteFunc(result, func(lower addonv1beta1.AddOnConfig) bool {
			return slices.ContainsFunc(named, func(c addonv1beta1.AddOnConfig) bool { return c.ConfigGroupResource == lower.ConfigGroupResource })
		}), named...)
	}
	slices.SortStableFunc(result, func(a, b addonv1beta1.AddOnConfig) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Resource, b.Resource))
	})
	return result
}

// config is a reference with what it leads to.
type config struct {
	addonv1beta1.AddOnConfig
	*content
}

// content is shared between passes, and must not be changed.
type content struct {
	hash       string
	generation int64
	template   *addonv1beta1.AddOnTemplateSpec
	deployment *addonv1beta1.AddOnDeploymentConfigSpec
}

// configKey is how OCM names a config in a work's annotation.
func configKey(c addonv1beta1.AddOnConfig) string {
	return schema.GroupResource{Group: c.Group, Resource: c.Resource}.String() + "/" + c.Namespace + "/" + c.Name
}

func hashesOf(configs []config) string {
	hashes := map[string]string{}
	for _, c := range configs {
		hashes[configKey(c.AddOnConfig)] = c.hash
	}
	encoded, _ := json.Marshal(hashes) // It holds only strings.
	return string(encoded)
}

// contents hashes and decodes each version of a config once, however many clusters use it.
type contents struct {
	hub   *control.Hub
	mu    sync.Mutex
	known *lru.Cache
}

// resolve returns every config, with an empty hash for one that cannot be used, and the first such fault.
func (c *contents) resolve(ctx context.Context, references []addonv1beta1.AddOnConfig) ([]config, *fault, error) {
	var first *fault
	configs := make([]config, len(references))
	for i, reference := range references {
		configs[i] = config{reference, &content{}}
		kind, supported := configKinds[reference.ConfigGroupResource]
		if !supported {
			first = cmp.Or(first, &fault{addonv1beta1.ProgressingReasonConfigurationUnsupported, fmt.Sprintf("a template add-on takes no config of type %s.%s: remove it", reference.Resource, reference.Group)})
			continue
		}
		object := served(kind)
		err := c.hub.Cache.Get(ctx, client.ObjectKey{Namespace: reference.Namespace, Name: reference.Name}, object, client.UnsafeDisableDeepCopy)
		if apierrors.IsNotFound(err) {
			first = cmp.Or(first, &fault{"ConfigNotFound", kube.Describe(kind.Kind, reference.Namespace, reference.Name) + " does not exist, and what was delivered stays: create it, or correct the reference"})
			continue
		}
		if err == nil {
			configs[i].content, err = c.decode(object)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("read %s %q: %w", kind.Kind, reference.Name, err)
		}
	}
	if first == nil && !slices.ContainsFunc(configs, func(c config) bool { return c.template != nil }) {
		first = &fault{"NoTemplate", "no AddOnTemplate is named for this cluster: name one in the ClusterManagementAddOn, or in this add-on's spec.configs"}
	}
	return configs, first, nil
}

func (c *contents) decode(object *unstructured.Unstructured) (*content, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	cached, _ := c.known.Get(object.GetUID())
	if known, ok := cached.(*content); ok && known.generation == object.GetGeneration() {
		return known, nil
	}
	result := &content{generation: object.GetGeneration()}
	var err error
	if result.hash, err = utils.GetSpecHash(object); err != nil {
		return nil, err
	}
	spec, _ := object.Object["spec"].(map[string]any)
	if object.GetKind() == configKinds[ocm.Templates()].Kind {
		result.template = &addonv1beta1.AddOnTemplateSpec{}
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(spec, result.template)
	} else {
		result.deployment = &addonv1beta1.AddOnDeploymentConfigSpec{}
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(spec, result.deployment)
	}
	if err == nil {
		c.known.Add(object.GetUID(), result)
	}
	return result, err
}
