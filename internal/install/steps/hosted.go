package steps

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install/operator"
	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// InstallHosted is Install with the pods on host, which reach c at endpoint. All that the agent remembers stays on c.
func (a Agent) InstallHosted(ctx context.Context, c, host Cluster, endpoint hublink.Endpoint, tokenLifetime time.Duration) (joinID string, err error) {
	namespace := operator.HostedNamespace(a.Cluster)
	around, err := host.applier.Survey(ctx, namespace, layout.Agent)
	if err != nil {
		return "", fmt.Errorf("on the hosting cluster: %w", err)
	}
	var objects []*unstructured.Unstructured
	if objects, err = operator.HostedAgent(a.klusterlet(&operatorv1.Klusterlet{}), around); err != nil {
		return "", err
	}
	a.Pods = nil
	if joinID, err = a.Install(ctx, c); err != nil {
		return "", err
	}
	kubeconfig, err := processKubeconfig(ctx, c, endpoint, client.ObjectKey{Namespace: ocm.AgentNamespace, Name: layout.Agent}, tokenLifetime)
	if err != nil {
		return "", err
	}
	if objects, err = host.found(ctx, objects); err == nil {
		err = Apply(ctx, host, kubeconfigSecret(namespace, ocm.ManagedKubeconfigSecret, kubeconfig))
	}
	if err == nil {
		err = host.apply(ctx, objects...)
	}
	if err != nil {
		return "", fmt.Errorf("on the hosting cluster: %w", err)
	}
	return joinID, nil
}

// RemoveHosted takes a cluster's agent off the cluster that hosts it.
func RemoveHosted(ctx context.Context, host client.Client, cluster string) error {
	pods := agentPods
	pods.namespace = operator.HostedNamespace(cluster)
	if err := pods.remove(ctx, host, nil); err != nil {
		return err
	}
	rights, err := operator.HostedRights(pods.namespace)
	if err != nil {
		return err
	}
	return errors.Join(remove(ctx, host, rights...), remove(ctx, host, kubeconfigSecret(pods.namespace, ocm.ManagedKubeconfigSecret, nil)))
}
