package install

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/hublink"
	"github.com/espalier-fleet/espalier/internal/layout"
)

// Hub installs or upgrades all that a hub process needs.
func Hub(ctx context.Context, c client.Client, webhooks hublink.WebhookAddress) error {
	if err := refuseBesideOCM(ctx, c, "cluster-manager"); err != nil {
		return err
	}
	crds, err := load("crds/hub")
	if err != nil {
		return err
	}
	objects, err := load("hub")
	if err != nil {
		return err
	}
	for _, object := range slices.Concat(crds, objects) {
		if err := pointAt(object, webhooks.Base); err != nil {
			return fmt.Errorf("set the webhook address of %s: %w", object.GetName(), err)
		}
	}
	if err := applyCRDs(ctx, c, crds); err != nil {
		return err
	}
	return Apply(ctx, c, objects...)
}

func isWebhookConfiguration(object *unstructured.Unstructured) bool {
	return strings.HasSuffix(object.GetKind(), "WebhookConfiguration")
}

func pointAt(object *unstructured.Unstructured, base string) error {
	if slices.Contains(layout.ConvertedCRDs(), object.GetName()) {
		return unstructured.SetNestedMap(object.Object, map[string]any{
			"strategy": "Webhook",
			"webhook":  map[string]any{"conversionReviewVersions": []any{"v1"}, "clientConfig": map[string]any{"url": base + layout.ConvertPath}},
		}, "spec", "conversion")
	}
	if isWebhookConfiguration(object) {
		webhooks, _ := object.Object["webhooks"].([]any)
		for _, webhook := range webhooks {
			if fields, ok := webhook.(map[string]any); ok {
				fields["clientConfig"] = map[string]any{"url": base + layout.AdmitPath}
			}
		}
	}
	return nil
}
