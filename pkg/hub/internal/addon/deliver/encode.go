package deliver

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/espalier-fleet/espalier/internal/addon/fit"
	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/schemacache"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/credential"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// encode checks objects, and seals as much of their secrets as the recipient can open. output is the render that they may be from.
func encode(objects []*unstructured.Unstructured, output *render.Output, to recipient, notes seal.Notes) ([]piece, error) {
	pieces := make([]piece, len(objects))
	seen := map[manifest.ID]bool{}
	for i, object := range objects {
		name, secretName := output.Describe(object)
		raw, err := schemacache.Encode(object)
		if err == nil {
			err = check(object)
		}
		if err != nil {
			return nil, fmt.Errorf("%s, as rendered: %w", name, err)
		}
		if err := fit.OnCluster(object, len(raw)); err != nil {
			return nil, fmt.Errorf("%s %w", name, err)
		}
		if seen[manifest.IDOf(object)] {
			return nil, fmt.Errorf("two manifests render to %s: rename or remove one", name)
		}
		seen[manifest.IDOf(object)] = true
		plain := piece{object: object, raw: raw, meaning: raw, private: secretName || staysInWork(object)}
		if pieces[i], err = sealed(plain, output, to, notes); err != nil {
			return nil, fmt.Errorf("%s, as rendered: %w", name, err)
		}
	}
	return pieces, nil
}

// sealed returns a piece with its secret fields, and its data if it is a Secret, in envelopes.
func sealed(p piece, output *render.Output, to recipient, notes seal.Notes) (piece, error) {
	plain := p.object
	paths := sealablePaths(output, plain)
	p.private = p.private || len(paths) > 0
	var err error
	if to.opensFields && len(paths) > 0 {
		p.meaning = fmt.Append(slices.Clone(p.meaning), to.key.ID(), paths)
		if p.object, err = seal.Fields(p.object, paths, to.cluster, *to.key, output.Secrets()); err != nil {
			return piece{}, err
		}
	}
	if to.key != nil && seal.HasData(plain) {
		notes.Generated = credential.For(types.NamespacedName{Namespace: plain.GetNamespace(), Name: plain.GetName()}, notes.Generated)
		p.meaning = fmt.Append(slices.Clone(p.meaning), to.key.ID(), notes.Hide)
		for _, value := range notes.Generated {
			p.meaning = fmt.Append(p.meaning, value)
		}
		if p.object, err = seal.Seal(p.object, to.cluster, *to.key, notes); err != nil {
			return piece{}, err
		}
	}
	if p.object != plain {
		p.raw, err = json.Marshal(p.object.Object)
	}
	return p, err
}

// check refuses a manifest that no agent could apply.
func check(object *unstructured.Unstructured) error {
	if object.GroupVersionKind() == fleet.GroupVersion.WithKind(content.IndexKind) {
		return errors.New("its kind is the hub's own: remove it")
	}
	return schemacache.Check(object)
}

// staysInWork is true of secrets, and of what may hold volumes or other data, whose protection must not depend on content. CRDs are too large for that.
func staysInWork(object *unstructured.Unstructured) bool {
	holdsData := deletion.IsData(object) && !render.IsCRD(object) || deletion.NeedsReport(manifest.IDOf(object).GroupKind)
	return holdsData || manifest.LooksLikeSecret(object) || seal.HasSealedFields(object)
}
