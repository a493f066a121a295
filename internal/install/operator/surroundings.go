package operator

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

func pullSecret() operatorv1.RelatedResourceMeta {
	return operatorv1.RelatedResourceMeta{Version: "v1", Resource: "secrets", Namespace: ocm.TokenNamespace, Name: ocm.PullSecret}
}

func deploymentOf(namespace, program string) operatorv1.RelatedResourceMeta {
	return operatorv1.RelatedResourceMeta{Group: appsv1.GroupName, Version: "v1", Resource: "deployments", Namespace: namespace, Name: program}
}

// Survey looks at the cluster on which a program is to run in that namespace.
func (a Applier) Survey(ctx context.Context, namespace, program string) (Surroundings, error) {
	secret, err := a.find(ctx, pullSecret())
	if err != nil {
		return Surroundings{}, fmt.Errorf("read Secret %s: %w", ocm.PullSecret, err)
	}
	nodes, err := a.controlPlaneNodes(ctx)
	if err == nil {
		return Surroundings{PullSecret: secret, Replicas: replicasFor(nodes)}, nil
	}
	// Not knowing is no reason to rescale.
	around := Surroundings{PullSecret: secret, Replicas: 1}
	live, err := a.find(ctx, deploymentOf(namespace, program))
	if live != nil {
		replicas, _, _ := unstructured.NestedInt64(live.Object, "spec", "replicas")
		around.Replicas = max(1, int32(replicas)) //nolint:gosec // The field is an int32.
	}
	return around, err
}

func (a Applier) controlPlaneNodes(ctx context.Context) (int, error) {
	names := sets.New[string]()
	for _, role := range []string{"control-plane", "master"} {
		nodes, err := a.api.Resource(
			corev1.SchemeGroupVersion.WithResource("nodes"),
		).List(
			ctx,
			metav1.ListOptions{LabelSelector: "node-role.kubernetes.io/" + role, ResourceVersion: "0"},
		)
		if err != nil {
			return 0, err
		}
		for _, node := range nodes.Items {
			names.Insert(node.GetName())
		}
	}
	return names.Len(), nil
}

// replicasFor follows the cluster's own choice of whether to outlast a node.
func replicasFor(controlPlaneNodes int) int32 {
	if controlPlaneNodes > 1 {
		return 3
	}
	return 1
}
