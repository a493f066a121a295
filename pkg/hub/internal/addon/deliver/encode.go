package deliver

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/schemacache"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/credential"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// encode checks objects, and seals as much of their secrets as the recipient can open. output is the render that they may be from.
func encode(objects []*unstructured.Unstructured, output *render.Output, to recipient, notes seal.Notes) ([]piece, error) {
	pieces := make([]piece, len(objects))
	seen := map[manifest.ID]bool{}
	for i, object := range objects {
		id := manifest.IDOf(object)
		name, secretName := output.Describe(object)
		raw, err := schemacache.Encode(object)
		if err == nil {
			err = check(raw)
		}
		paths := sealablePaths(output, object)
		p := piece{object: object, raw: raw, meaning: raw, private: secretName || len(paths) > 0 || holdsSecrets(object)}
		if err == nil && to.opensFields && len(paths) > 0 {
			p.meaning = fmt.Append(slices.Clone(raw), to.key.ID(), paths)
			if p.object, err = seal.Fields(object, paths, to.cluster, *to.key, output.Secrets()); err == nil {
				p.raw, err = json.Marshal(p.object.Object)
			}
		}
		if err == nil && to.key != nil && seal.HasData(object) {
			own := notes
			own.Generated = credential.For(types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}, notes.Generated)
			p.meaning = fmt.Append(slices.Clone(p.meaning), to.key.ID(), own.Hide)
			for _, value := range own.Generated {
				p.meaning = fmt.Append(p.meaning, value)
			}
			if p.object, err = seal.Seal(p.object, to.cluster, *to.key, own); err == nil {
				p.raw, err = json.Marshal(p.object.Object)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%s, as rendered: %w", name, err)
		}
		if seen[id] {
			return nil, fmt.Errorf("two manifests render to %s: rename or remove one", name)
		}
		seen[id] = true
		pieces[i] = p
	}
	return pieces, nil
}

// check refuses a manifest that no agent could apply.
func check(raw []byte) error {
	object, err := schemacache.Decode(raw)
	if err == nil && object.GroupVersionKind() == fleet.GroupVersion.WithKind(content.IndexKind) {
		return errors.New("its kind is the hub's own: remove it")
	}
	return err
}

func holdsSecrets(object *unstructured.Unstructured) bool {
	return manifest.LooksLikeSecret(object) || seal.HasSealedFields(object)
}
