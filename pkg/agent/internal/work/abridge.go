package work

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// A CRD's schemas are most of a large chart, and every step of a pod causes a pass.
// So a pass reads a stored CRD in full only if the manifest or the object has changed.

// targets reads the work's manifests, in their order.
func (p *pass) targets() ([]*target, error) {
	outline := p.assembly.outline
	reader := outline.Reader(p.assembly.source)
	spec := outline.Spec
	spec.Workload.Manifests = make([]workv1.Manifest, len(outline.Spec.Workload.Manifests))
	for ordinal := range spec.Workload.Manifests {
		raw, abridged := p.memory.abridged[ordinal]
		if !abridged {
			var err error
			if raw, err = reader.Manifest(ordinal); err != nil {
				return nil, err
			}
		}
		spec.Workload.Manifests[ordinal].Raw = raw
	}
	targets := resolve(&spec, p.mapper)
	for ordinal, t := range targets {
		if _, abridged := p.memory.abridged[ordinal]; abridged {
			t.inFull = func() ([]byte, error) { return reader.Manifest(ordinal) }
		} else if outline.IsStub(ordinal) && t.err == nil && t.groupKind() == crdKind && !hasEnvelope(t.want) {
			p.memory.abridged[ordinal] = withoutSchemas(t.want)
		}
	}
	return targets, nil
}

func withoutSchemas(crd *unstructured.Unstructured) []byte {
	spec, _ := crd.Object["spec"].(map[string]any)
	spec = maps.Clone(spec)
	delete(spec, "versions")
	abridged := unstructured.Unstructured{Object: maps.Clone(crd.Object)}
	abridged.Object["spec"] = spec
	raw, _ := abridged.MarshalJSON() // It was decoded from JSON.
	return raw
}

// complete puts the whole manifest in place of an abridged one.
func (t *target) complete() error {
	if t.inFull == nil {
		return nil
	}
	raw, err := t.inFull()
	if err != nil {
		return err
	}
	want, err := manifest.Decode(raw)
	if err != nil {
		return err
	}
	want.SetNamespace(t.meta.Namespace)
	t.raw = raw
	t.want = want
	t.inFull = nil
	return normalize(want)
}
