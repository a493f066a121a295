package steps

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install/operator"
	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// Hub is how a hub is to be installed.
type Hub struct {
	// Pods is nil for a process, which is at Webhooks.
	Pods     *Pods
	Webhooks hublink.WebhookAddress
	// AgentImage is for join commands. Empty keeps the one on record.
	AgentImage string
	TakeOver   bool
	// RequireExecutor turns on the guard for works without an executor. False leaves it as it is.
	RequireExecutor bool
}

func (h Hub) clusterManager(m *operatorv1.ClusterManager) *operatorv1.ClusterManager {
	m.Name = layout.Installation
	m.Annotations = labels.Merge(m.Annotations, h.Pods.Settings)
	m.Spec.DeployOption.Mode = operatorv1.InstallModeDefault
	if h.RequireExecutor {
		operator.RequireExecutor(m)
	}
	// All four, or the CRD would fill in OCM's images.
	image := cmp.Or(h.Pods.Image, m.Spec.RegistrationImagePullSpec)
	m.Spec.RegistrationImagePullSpec = image
	m.Spec.WorkImagePullSpec = image
	m.Spec.PlacementImagePullSpec = image
	m.Spec.AddOnManagerImagePullSpec = image
	return m
}

// Manifests is the installation for another tool to apply and keep.
func (h Hub) Manifests() ([]*unstructured.Unstructured, error) {
	objects, err := operator.HubPods(h.clusterManager(&operatorv1.ClusterManager{}), unmanaged)
	return append(objects, agentImageRecord(h.AgentImage)), err
}

// Install installs or upgrades the hub.
func (h Hub) Install(ctx context.Context, c Cluster) error {
	manager := &operatorv1.ClusterManager{ObjectMeta: metav1.ObjectMeta{Name: layout.Installation}}
	if err := cmp.Or(stockHub.check(ctx, c, h.TakeOver), hubPods.check(ctx, c, manager, h.Pods)); err != nil {
		return err
	}
	objects, err := h.objects(ctx, c, manager)
	if err != nil {
		return err
	}
	if objects, err = c.prepare(ctx, objects, stockHub, h.TakeOver); err != nil {
		return err
	}
	if h.Pods != nil {
		if err := hubPods.store(ctx, c, manager, func() { h.clusterManager(manager) }, objects); err != nil {
			return err
		}
	}
	if err := c.apply(ctx, objects...); err != nil {
		return err
	}
	if h.TakeOver {
		// Only now, so that nothing is ever admitted unchecked.
		if err := removeStockWebhooks(ctx, c); err != nil {
			return err
		}
	}
	return h.recordAgentImage(ctx, c)
}

func (h Hub) objects(ctx context.Context, c Cluster, manager *operatorv1.ClusterManager) ([]*unstructured.Unstructured, error) {
	if h.Pods == nil {
		return operator.ExternalHub(h.Webhooks.Base)
	}
	around, err := c.applier.Survey(ctx, ocm.HubNamespace, layout.Hub)
	if err != nil {
		return nil, err
	}
	return operator.HubPods(h.clusterManager(manager), around)
}

func agentImageRecord(image string) *unstructured.Unstructured {
	return manifest.New("v1", "ConfigMap", ocm.TokenNamespace, layout.Hub, map[string]any{"data": map[string]any{layout.AgentImageKey: image}})
}

func (h Hub) recordAgentImage(ctx context.Context, c client.Client) error {
	if h.AgentImage != "" {
		return Apply(ctx, c, agentImageRecord(h.AgentImage))
	}
	if h.Pods == nil {
		return nil
	}
	return client.IgnoreAlreadyExists(c.Create(ctx, agentImageRecord("")))
}

// AgentFlags returns the flags by which a join command says how to run the agent. There are none if the hub was given no image for pods.
func AgentFlags(ctx context.Context, c client.Client) ([]string, error) {
	record := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: ocm.TokenNamespace, Name: layout.Hub}}
	switch found, err := exists(ctx, c, record); {
	case err != nil && !apierrors.IsForbidden(err):
		return nil, fmt.Errorf("read the agent's image from ConfigMap %s: %w", client.ObjectKeyFromObject(record), err)
	case !found:
		return []string{"--external"}, nil
	case record.Data[layout.AgentImageKey] == "":
		return nil, nil
	}
	return []string{"--image", record.Data[layout.AgentImageKey]}, nil
}

// prepare does all that comes before the program's own objects, which it returns. A refusal comes before the first change.
func (c Cluster) prepare(ctx context.Context, objects []*unstructured.Unstructured, from stock, takeOver bool) ([]*unstructured.Unstructured, error) {
	if err := c.applier.Migrate(ctx, objects); err != nil {
		return nil, fmt.Errorf("nothing was upgraded: %w", err)
	}
	if takeOver {
		if err := from.stop(
			ctx,
			c,
			slices.DeleteFunc(slices.Clone(objects), func(o *unstructured.Unstructured) bool { return o.GetKind() != operator.KindCRD }),
		); err != nil {
			return nil, err
		}
	}
	return c.found(ctx, objects)
}
