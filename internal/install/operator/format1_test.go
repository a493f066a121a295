package operator

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/test/format1"
)

func TestACRDOfFormat1IsUpgraded(t *testing.T) {
	stored := format1.Get[apiextensionsv1.CustomResourceDefinition](t, format1.Hub, "/clusterbundles.fleet.espalier.dev")
	format1.Equal(t, "the release that wrote it", state.Version.Of(stored), "9b28a6e")
	live := &unstructured.Unstructured{}
	live.SetAnnotations(stored.Annotations)
	for _, release := range []string{"devel", "v0.1.0", "v0.1.0-3-gabcdef0"} {
		t.Run(release, func(t *testing.T) {
			format1.Equal(t, "whether it is newer than "+release, fromAfter(live, release), false)
		})
	}
}
