package work

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	"github.com/espalier-fleet/espalier/test/format1"
)

// A failure here means that an upgraded agent would take its hub for a restored one.
func TestASightingOfFormat1MatchesItsWork(t *testing.T) {
	work := format1.Get[workv1.ManifestWork](t, format1.Hub, "edge-1/addon-shop-deploy-0")
	stored := sightingOf(format1.Get[workv1.AppliedManifestWork](t, format1.Edge, "-addon-shop-deploy-0"))
	format1.Equal(t, "the UID", stored.UID, work.UID)
	format1.Equal(t, "the generation", stored.Generation, 3)
	format1.Equal(t, "the reported generation", stored.Reported, 3)
	format1.Equal(t, "the last confirmation", stored.Confirmed, work.CreationTimestamp.UTC())
	format1.Equal(t, "whether it is in doubt", stored.doubted(), false)

	key, err := seal.ParseKey(format1.Get[corev1.Secret](t, format1.Edge, "/espalier-agent-sealing").Data["current.key"])
	format1.Must(t, err)
	e := &Engine{}
	e.Cluster = "edge-1"
	e.HashKey = format1.AgentHashKey(t)
	e.SealingKeys = func() []seal.PrivateKey { return []seal.PrivateKey{key} }
	format1.Equal(t, "the hash of the manifests", sight(work, e.HashKey).Manifests, stored.Manifests)
	outline, err := content.OutlineOf(&work.Spec)
	format1.Must(t, err)
	hash, err := e.contentOf(&assembly{reader: outline.Reader(nil)})
	format1.Must(t, err)
	format1.Equal(t, "the hash of the content", hash, stored.Content)
}

func TestADoubtOfFormat1IsRead(t *testing.T) {
	stored := sightingOf(format1.Get[workv1.AppliedManifestWork](t, format1.Edge, "-doubted"))
	format1.Equal(t, "the start of the doubt", stored.DoubtedSince, time.Date(2026, 12, 29, 20, 10, 36, 360993018, time.UTC))
}

// That they still match their objects takes an API server, and is checked in test/upgrade.
func TestFingerprintsOfFormat1AreRead(t *testing.T) {
	got := fingerprintsOf(format1.Get[workv1.AppliedManifestWork](t, format1.Edge, "-addon-gateway-deploy-0"))
	format1.Equal(t, "the fingerprints", got, fingerprints{"lVFwPFOq1OKdGFg1": true, "pY-kFBnTpdZxs9xQ": true})
}
