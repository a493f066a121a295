package work

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// storedCRD is what the engine remembers of a CRD in shared content. Schemas are most of a large chart, and every
// step of a pod causes a pass. So a pass reads such a CRD in full only if its manifest, its settings or the object have changed.
type storedCRD struct {
	// abridged is the manifest without its schemas.
	abridged []byte
	// settledAt is a hash of the settings and the object's version with which it was last found in sync, with that fingerprint.
	settledAt, fingerprint string
}

// targets reads the work's manifests, in their order.
func (p *pass) targets() ([]*target, error) {
	outline := p.assembly.outline
	reader := p.assembly.reader
	spec := outline.Spec
	spec.Workload.Manifests = make([]workv1.Manifest, len(outline.Spec.Workload.Manifests))
	for ordinal := range spec.Workload.Manifests {
		if crd := p.assembly.crds[outline.Version(ordinal)]; crd != nil {
			spec.Workload.Manifests[ordinal].Raw = crd.abridged
			continue
		}
		raw, err := reader.Manifest(ordinal)
		if err != nil {
			return nil, err
		}
		spec.Workload.Manifests[ordinal].Raw = raw
	}
	targets := resolve(&spec, p.mapper)
	for ordinal, t := range targets {
		version := outline.Version(ordinal)
		t.crd = p.assembly.crds[version]
		switch {
		case t.crd != nil:
			t.inFull = func() ([]byte, error) { return reader.Manifest(ordinal) }
		case version != "" && t.err == nil && t.groupKind() == crdKind && !hasEnvelope(t.want):
			t.crd = &storedCRD{abridged: withoutSchemas(t.want)}
			p.assembly.crds[version] = t.crd
		}
	}
	return targets, nil
}

// circumstances are all that a stored CRD's fingerprint depends on besides its manifest.
func (p *pass) circumstances(o *manifestResult) string {
	return keyedHash(p.HashKey, o.config.UpdateStrategy, o.owned, p.record.UID, o.live.GetUID(), o.live.GetResourceVersion())
}

// stillSettled reports whether a manifest is a stored CRD that is in sync as it was.
func (p *pass) stillSettled(o *manifestResult) bool {
	return o.crd != nil && o.live != nil && o.crd.settledAt == p.circumstances(o) && p.inSync[o.crd.fingerprint]
}

func (p *pass) noteSettled(o *manifestResult, fingerprint string) {
	p.memory.of(o.ref()).noteSuccess()
	p.settled[fingerprint] = true
	if o.crd != nil && o.live != nil {
		o.crd.settledAt = p.circumstances(o)
		o.crd.fingerprint = fingerprint
	}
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
