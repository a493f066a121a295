package operator

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// Surroundings is what an installation depends on besides its ClusterManager or Klusterlet.
type Surroundings struct {
	// Replicas applies unless an annotation gives a count.
	Replicas int32
	// PullSecret is the one to copy, or nil.
	PullSecret *unstructured.Unstructured
	// Unmanaged is for pods that another tool looks after, and that must not do so themselves.
	Unmanaged bool
}

// pod is the settings that hub and agent have in common.
type pod struct {
	image       string
	annotations map[string]string
	placement   operatorv1.NodePlacement
	resources   *operatorv1.ResourceRequirement
	args        []string
	// adjust, if not nil, has the last word.
	adjust func(*corev1.PodSpec)
}

// applyTo edits the Deployment among objects, and adds what its pods need.
func (p pod) applyTo(objects []*unstructured.Unstructured, around Surroundings) ([]*unstructured.Unstructured, error) {
	if p.image == "" || strings.ContainsAny(p.image, " \t\n") {
		return nil, fmt.Errorf("%q is not the name of an image: give one such as REGISTRY/NAME:TAG", p.image)
	}
	replicas := around.Replicas
	if text, set := p.annotations[state.Replicas.Name]; set {
		count, err := state.Replicas.ReadOrZero(&metav1.ObjectMeta{Annotations: p.annotations})
		if err != nil || count < 1 {
			return nil, fmt.Errorf("the annotation %s is %q: make it a number of at least 1, or remove it", state.Replicas.Name, text)
		}
		replicas = count
	}
	var out []*unstructured.Unstructured
	for _, object := range objects {
		if object.GetKind() == kindDeployment {
			deployment, err := manifest.Typed[appsv1.Deployment](object)
			if err != nil {
				return nil, err
			}
			deployment.Spec.Replicas = &replicas
			p.edit(&deployment.Spec.Template.Spec, around)
			exposeMetrics(&deployment.Spec.Template)
			if object.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(deployment); err != nil {
				return nil, err
			}
			delete(object.Object, "status")
			if source := around.PullSecret; source != nil {
				out = append(
					out,
					manifest.New("v1", "Secret", deployment.Namespace, ocm.PullSecret, map[string]any{"type": source.Object["type"], "data": source.Object["data"]}),
				)
			}
		}
		out = append(out, object)
	}
	return out, nil
}

func (p pod) edit(spec *corev1.PodSpec, around Surroundings) {
	spec.NodeSelector = p.placement.NodeSelector
	spec.Tolerations = p.placement.Tolerations
	if around.PullSecret != nil {
		spec.ImagePullSecrets = []corev1.LocalObjectReference{{Name: ocm.PullSecret}}
	}
	container := &spec.Containers[0]
	container.Image = p.image
	if !around.Unmanaged {
		container.Args = append(container.Args, "--operator")
	}
	container.Args = append(append(container.Args, p.args...), strings.Fields(p.annotations[state.Args.Name])...)
	switch r := p.resources; {
	case r == nil:
	case r.Type == operatorv1.ResourceQosClassBestEffort:
		container.Resources = corev1.ResourceRequirements{}
	case r.Type == operatorv1.ResourceQosClassResourceRequirement && r.ResourceRequirements != nil:
		container.Resources = *r.ResourceRequirements
	}
	if p.adjust != nil {
		p.adjust(spec)
	}
}

func enabled(gates []operatorv1.FeatureGate, feature string) bool {
	on := false
	for _, gate := range gates {
		if gate.Feature == feature {
			on = gate.Mode == operatorv1.FeatureGateModeTypeEnable
		}
	}
	return on
}

// disabled is for a feature that is on unless its gate is named.
func disabled(gates []operatorv1.FeatureGate, feature string) bool {
	named := slices.ContainsFunc(gates, func(gate operatorv1.FeatureGate) bool { return gate.Feature == feature })
	return named && !enabled(gates, feature)
}
