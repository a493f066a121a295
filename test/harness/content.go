package harness

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// Noise is a text of that length which hardly compresses. It is the same for the same seed.
func Noise(seed byte, length int) string {
	raw := make([]byte, length)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(raw) // It never fails.
	return base64.StdEncoding.EncodeToString(raw)[:length]
}

// Bulk is a ConfigMap that makes its add-on large enough for shared content. Its value starts with note.
func Bulk(namespace, name, note string) string {
	return ConfigMap(namespace, name, note+" "+Noise(0, 10<<10))
}

// HasReferences is a check of whether a work refers to shared content.
func (c Cluster) HasReferences(work string, want bool) func() error {
	return func() error {
		spec, err := c.specOf(work)
		if err != nil {
			return err
		}
		return Equal("that "+work+" has references", content.HasIndex(spec), want)
	}
}

// References are those of a work that exists.
func (c Cluster) References(work string) []content.Ref {
	c.t.Helper()
	spec, err := c.specOf(work)
	Must(c.t, err)
	return content.RefsOf(spec)
}

func (c Cluster) specOf(name string) (*workv1.ManifestWorkSpec, error) {
	var work workv1.ManifestWork
	err := c.API.Get(c.t.Context(), client.ObjectKeyFromObject(c.Ref(name)), &work)
	return &work.Spec, err
}

// ExpectStubsToBeHarmless shows a work with references to an agent that reads none, as when that has just replaced one that did.
func (c Cluster) ExpectStubsToBeHarmless(edge Cluster) {
	t := c.t
	t.Helper()
	work := "manifestworks/" + edge.Name + "/stubbed"
	documents := []string{ConfigMap("default", "stubbed", "kept"), Deployment("default", "stubbed", "web:1", 1), ConfigMap("default", "unstubbed", "kept")}
	c.Apply(Work(edge.Name, "stubbed", "", documents...))
	c.Await(c.Condition(work, "Applied=True"), edge.Has("deployments/default/stubbed", ".status.readyReplicas", "1"))
	untouched := All(edge.Unchanged("configmaps/default/stubbed", Version), edge.Unchanged("deployments/default/stubbed", Version),
		edge.Unchanged("configmaps/default/unstubbed", Version))

	var whole workv1.ManifestWorkSpec
	var stored []content.Stored
	for ordinal, document := range documents {
		raw, err := yaml.YAMLToJSON([]byte(document))
		Must(t, err)
		object, err := manifest.Decode(raw)
		Must(t, err)
		whole.Workload.Manifests = append(whole.Workload.Manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Raw: raw}})
		if object.GetName() == "stubbed" {
			stored = append(stored, content.Stored{Ordinal: ordinal, Stub: object})
		}
	}
	spec, err := json.Marshal(content.Refer(whole, stored, []content.Part{{{Name: "unread", SHA256: "unread"}}}))
	Must(t, err)
	c.Patch(work, "spec: "+string(spec))
	c.Await(c.Condition(work, "Applied=False"))
	Throughout(t, 2*time.Second, untouched)
}
