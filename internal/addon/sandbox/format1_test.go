package sandbox_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/chartstore"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/test/format1"
)

func TestAPasswordOfFormat1IsRenderedAgain(t *testing.T) {
	hub := format1.Hub.Client(t)
	archive, err := chartstore.Get(t.Context(), hub, format1.Get[fleet.AddOnPackage](t, format1.Hub, "default/shop").Status.Chart)
	format1.Must(t, err)
	_, generated, err := chartstore.Generated(t.Context(), hub, client.ObjectKey{Namespace: "edge-1", Name: "shop"})
	format1.Must(t, err)

	worker := sandbox.New()
	defer worker.Close()
	result, err := worker.Render(t.Context(), sandbox.Request{
		Archive: archive, Release: "shop", Namespace: "shop", KubeVersion: "v1.34.3", Values: []byte(`{"token": "any"}`), Generated: generated,
	})
	format1.Must(t, err)
	delivered := format1.Get[corev1.Secret](t, format1.Edge, "shop/login").Data["password"]
	for _, manifest := range result.Manifests {
		if strings.Contains(string(manifest), `"password":"`+string(delivered)+`"`) {
			return
		}
	}
	t.Errorf("the password %s, which the cluster has, is not in %s", delivered, result.Manifests)
}
