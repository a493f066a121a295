package operator

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

const (
	webhookPort         = 9443
	gateRequireExecutor = "NilExecutorValidating"
	gateClusterProfile  = "ClusterProfile"
)

// RequiresExecutor reports whether a ClusterManager guards the works that have no executor.
func RequiresExecutor(manager *operatorv1.ClusterManager) bool {
	work := manager.Spec.WorkConfiguration
	return work != nil && enabled(work.FeatureGates, gateRequireExecutor)
}

// RequireExecutor turns that guard on.
func RequireExecutor(manager *operatorv1.ClusterManager) {
	if RequiresExecutor(manager) {
		return
	}
	work := cmp.Or(manager.Spec.WorkConfiguration, &operatorv1.WorkConfiguration{WorkDriver: operatorv1.WorkDriverTypeKube})
	work.FeatureGates = append(work.FeatureGates, operatorv1.FeatureGate{Feature: gateRequireExecutor, Mode: operatorv1.FeatureGateModeTypeEnable})
	manager.Spec.WorkConfiguration = work
}

// ExternalHub is all that a hub process needs whose webhooks are at base.
func ExternalHub(base string) ([]*unstructured.Unstructured, error) {
	return loadHub(func(path string) map[string]any { return map[string]any{"url": base + path} })
}

// HubPods is all that a hub in pods consists of.
func HubPods(manager *operatorv1.ClusterManager, around Surroundings) ([]*unstructured.Unstructured, error) {
	folders := []string{"hub-operator", "hub-pod"}
	if around.Unmanaged {
		folders = folders[1:]
	}
	objects, err := loadHub(func(path string) map[string]any {
		return map[string]any{"service": map[string]any{"namespace": ocm.HubNamespace, "name": layout.Hub, "port": int64(webhookPort), "path": path}}
	}, folders...)
	if err != nil {
		return nil, err
	}
	spec := manager.Spec
	p := pod{image: spec.RegistrationImagePullSpec, annotations: manager.Annotations, placement: spec.NodePlacement, resources: spec.ResourceRequirement}
	if RequiresExecutor(manager) {
		p.args = append(p.args, "--require-executor")
	}
	if r := spec.RegistrationConfiguration; r != nil && disabled(r.FeatureGates, gateClusterProfile) {
		p.args = append(p.args, "--cluster-profiles=false")
	}
	objects, err = p.applyTo(objects, around)
	label(objects, layout.Hub)
	return objects, err
}

func loadHub(clientConfig func(path string) map[string]any, more ...string) ([]*unstructured.Unstructured, error) {
	objects, err := Load(append([]string{"crds/hub", HubSharedCRDs, "hub"}, more...)...)
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		if slices.Contains(layout.ConvertedCRDs(), object.GetName()) {
			if err := unstructured.SetNestedMap(object.Object, map[string]any{
				"strategy": "Webhook",
				"webhook":  map[string]any{"conversionReviewVersions": []any{"v1"}, "clientConfig": clientConfig(layout.ConvertPath)},
			}, "spec", "conversion"); err != nil {
				return nil, fmt.Errorf("set the webhook address of %s: %w", object.GetName(), err)
			}
		}
		webhooks, _ := object.Object["webhooks"].([]any)
		for _, webhook := range webhooks {
			if fields, ok := webhook.(map[string]any); ok {
				fields["clientConfig"] = clientConfig(layout.AdmitPath)
			}
		}
	}
	label(objects, layout.Hub)
	return objects, nil
}

// KeepHub reconciles the ClusterManager until ctx ends.
func KeepHub(ctx context.Context, config *rest.Config) error {
	return keep(ctx, config, side{
		program: layout.Hub, namespace: ocm.HubNamespace, resource: "clustermanagers",
		objects: func(owner *unstructured.Unstructured, around Surroundings) ([]*unstructured.Unstructured, error) {
			manager, err := manifest.Typed[operatorv1.ClusterManager](owner)
			if err != nil {
				return nil, err
			}
			return HubPods(manager, around)
		},
		conditions: hubConditions,
	})
}

func hubConditions(p pass) []metav1.Condition {
	applied := condition.True(operatorv1.ConditionClusterManagerApplied, operatorv1.ReasonClusterManagerApplied, "the hub's objects are as they should be")
	if first := p.failed; p.err != nil {
		reason := "HubResourceApplyFailed"
		switch {
		case first == nil || first.GetKind() == kindDeployment:
			reason = operatorv1.ReasonRuntimeResourceApplyFailed
		case first.GetKind() == KindCRD:
			reason = operatorv1.ReasonClusterManagerCRDApplyFailed
		case IsWebhookConfiguration(first):
			reason = operatorv1.ReasonWebhookApplyFailed
		}
		applied = condition.False(applied.Type, reason, p.err.Error())
	}
	migrated := condition.True(
		operatorv1.ConditionMigrationSucceeded,
		operatorv1.ReasonStorageVersionMigrationSucceed,
		"every object is stored in a version that this release reads",
	)
	if p.unmigrated != nil {
		migrated = condition.False(migrated.Type, operatorv1.ReasonStorageVersionMigrationFailed, p.unmigrated.Error())
	}
	image, _, _ := unstructured.NestedString(p.owner.Object, "spec", "registrationImagePullSpec")
	return append(hubSpec(image).conditions(p.owner), applied, migrated,
		p.progressing(operatorv1.ReasonDeploymentRolling, operatorv1.ReasonUpToDate),
		p.rollout.degraded(operatorv1.ConditionHubRegistrationDegraded, operatorv1.ReasonUnavailableRegistrationPod, operatorv1.ReasonRegistrationFunctional),
		p.rollout.degraded(operatorv1.ConditionHubPlacementDegraded, operatorv1.ReasonUnavailablePlacementPod, operatorv1.ReasonPlacementFunctional),
	)
}

func hubSpec(image string) understanding {
	return understanding{
		honoured: []string{"registrationImagePullSpec", "nodePlacement", "resourceRequirement"},
		implied: map[string][]any{
			"workImagePullSpec":         {image, "quay.io/open-cluster-management/work"},
			"placementImagePullSpec":    {image, "quay.io/open-cluster-management/placement"},
			"addOnManagerImagePullSpec": {image, "quay.io/open-cluster-management/addon-manager"},
			"mode":                      {"Default"}, "workDriver": {"kube"}, "authType": {"csr"},
			"port": {int64(webhookPort)}, "healthProbePort": {int64(8000)}, "metricsPort": {int64(8080)},
		},
		switches: map[string]string{gateRequireExecutor: "workConfiguration", gateClusterProfile: "registrationConfiguration"},
		alwaysOn: []string{"AddonManagement", "CleanUpCompletedManifestWork", "DefaultClusterSet", "ManifestWorkReplicaSet", "ResourceCleanup"},
	}
}
