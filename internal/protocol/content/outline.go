package content

import (
	"bytes"
	"fmt"
	"slices"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/wording"
)

// Outline is what a work asks for, as far as the work itself says.
type Outline struct {
	// Spec has the true settings and no index. Each stub in it reads as a manifest with nothing but metadata.
	Spec workv1.ManifestWorkSpec

	parts []Part
	// stubs are by their ordinals.
	stubs map[int]placed
}

type placed struct {
	identity
	part int
}

// OutlineOf reads any work, with references or without. Even with an error, the outline names all of the work's objects.
func OutlineOf(spec *workv1.ManifestWorkSpec) (Outline, error) {
	o := Outline{Spec: *spec}
	found, err := indexOf(spec)
	if found == nil && err == nil {
		return o, nil
	}
	manifests := spec.Workload.Manifests
	o.Spec.Workload.Manifests = slices.Clone(manifests[:len(manifests)-1])
	o.Spec.ManifestConfigs = nil
	o.stubs = map[int]placed{}
	for ordinal, m := range o.Spec.Workload.Manifests {
		if read, part, isStub := readStub(m.Raw); isStub {
			o.Spec.Workload.Manifests[ordinal] = asManifest(read)
			o.stubs[ordinal] = placed{read.identity(), part}
		}
	}
	if err != nil {
		return o, err
	}
	o.parts = found.Parts
	o.Spec.ManifestConfigs, err = found.configs()
	return o, err
}

// Listed is the spec of a work's outline, for those who need only know which objects the work has.
func Listed(spec *workv1.ManifestWorkSpec) *workv1.ManifestWorkSpec {
	outline, _ := OutlineOf(spec) // An unreadable index hides no object.
	return &outline.Spec
}

// Version is the same for two stubs, of any works, if they stand for the same manifest. It is empty for a manifest that is no stub.
func (o Outline) Version(ordinal int) string {
	stub, isStub := o.stubs[ordinal]
	if !isStub || stub.part < 0 || stub.part >= len(o.parts) {
		return ""
	}
	return fmt.Sprint(stub.identity, o.parts[stub.part])
}

// Source returns the data of a SharedContent. Its error is to read on from "the shared content".
type Source func(Ref) ([]byte, error)

// Reader gives the whole manifests of one outline. It is not safe for concurrent use.
type Reader struct {
	outline Outline
	source  Source
	parts   map[int]result[map[identity][]byte]
	size    int
}

// Reader returns one that asks source for each chunk at most once.
func (o Outline) Reader(source Source) *Reader {
	return &Reader{outline: o, source: source, parts: map[int]result[map[identity][]byte]{}}
}

// Manifest returns one manifest in full, whether it is stored or not.
func (r *Reader) Manifest(ordinal int) ([]byte, error) {
	wanted, isStub := r.outline.stubs[ordinal]
	if !isStub {
		return r.outline.Spec.Workload.Manifests[ordinal].Raw, nil
	}
	part, known := r.parts[wanted.part]
	if !known {
		part.value, part.err = r.readPart(wanted.part)
		r.parts[wanted.part] = part
	}
	raw, err := part.value[wanted.identity], part.err
	if err == nil && raw == nil {
		err = fmt.Errorf("%w (it holds other objects)", ErrDamaged)
	}
	if err != nil {
		return nil, fmt.Errorf("the shared content of %s %w", wording.Describe(wanted.Kind, wanted.namespace, wanted.name), err)
	}
	return raw, nil
}

// Whole returns the spec that an agent which reads no references would get.
func (r *Reader) Whole() (workv1.ManifestWorkSpec, error) {
	spec := r.outline.Spec
	spec.Workload.Manifests = slices.Clone(spec.Workload.Manifests)
	for ordinal := range spec.Workload.Manifests {
		raw, err := r.Manifest(ordinal)
		if err != nil {
			return workv1.ManifestWorkSpec{}, err
		}
		spec.Workload.Manifests[ordinal].Raw = raw
	}
	return spec, nil
}

func (r *Reader) readPart(number int) (map[identity][]byte, error) {
	if number < 0 || number >= len(r.outline.parts) {
		return nil, fmt.Errorf("%w (the work's index has no part %d)", ErrDamaged, number)
	}
	var joined []byte
	for _, ref := range r.outline.parts[number] {
		compressed, err := r.source(ref)
		if err != nil {
			return nil, err
		}
		plain, err := ref.Open(compressed)
		if err != nil {
			return nil, err
		}
		r.size += len(plain)
		if r.size > MaxExpandedBytes {
			return nil, fmt.Errorf("%w (the work refers to more than %d MiB)", ErrDamaged, MaxExpandedBytes>>20)
		}
		joined = append(joined, plain...)
	}
	manifests := map[identity][]byte{}
	for line := range bytes.SplitSeq(joined, []byte("\n")) {
		id, err := identify(line)
		if err != nil {
			return nil, fmt.Errorf("%w (it holds what is no manifest)", ErrDamaged)
		}
		manifests[id] = line
	}
	return manifests, nil
}
