package preview

import (
	"encoding/json"
	"fmt"
	"hash/maphash"
	"reflect"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/deletion"
	"github.com/espalier-fleet/espalier/internal/helm"
	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/manifest"
	"github.com/espalier-fleet/espalier/internal/render"
	"github.com/espalier-fleet/espalier/internal/seal"
	"github.com/espalier-fleet/espalier/internal/values"
)

// renderVeiled hides what comes from a Secret or is generated, however a chart has encoded or hashed it:
// it also renders a decoy, with other such values, and shows only what both renders agree on.
// What the chart has generated for the cluster itself is never read.
func renderVeiled(in render.Input, release render.Release, earlier rendering) (r rendering, err error) {
	in.Release = release
	if r.Output, err = renderWith(in, earlier.Generated); err != nil {
		return rendering{}, err
	}
	objects := r.All()
	decoys := objects
	if len(r.Generated) > 0 || slices.ContainsFunc(in.Values, func(l values.Layer) bool { return l.Secret != "" }) {
		in.Values = decoyValues(in.Values)
		decoy, err := renderWith(in, earlier.decoyGenerated)
		decoys, r.decoyGenerated, r.opaque = decoy.All(), decoy.Generated, err != nil
	}

	byID := map[manifest.ID]*unstructured.Unstructured{}
	for _, decoy := range decoys {
		byID[manifest.IDOf(decoy)] = decoy
	}
	for i, object := range objects {
		id := manifest.IDOf(object)
		d := document{id: id, name: id.String(), content: mark(object.Object)}
		d.orphan = deletion.Stays(object, r.DeleteOption)
		d.data = deletion.IsData(object)
		decoy := byID[id]
		if decoy == nil {
			// Its name may be what is secret.
			d.name = kube.Describe(id.Kind, "", seal.Hidden)
			if len(decoys) == len(objects) {
				decoy = decoys[i]
			}
		}
		if decoy != nil {
			d.content = veil(object.Object, decoy.Object)
		}
		r.documents = append(r.documents, d)
	}
	r.documents = append(r.documents, settingsOf(in.Template)...)
	return r, nil
}

func renderWith(in render.Input, generated helm.Generated) (render.Output, error) {
	chart := in.Helm
	in.Helm = func(request helm.Request) (helm.Result, error) {
		request.Generated = generated
		return chart(request)
	}
	return render.AddOn(in)
}

// settingsOf is what a template says besides its manifests, if anything.
func settingsOf(template *addonv1beta1.AddOnTemplateSpec) []document {
	if template == nil {
		return nil
	}
	encoded, _ := json.Marshal(struct { // API types always encode.
		Registration    []addonv1beta1.RegistrationSpec `json:"registration,omitempty"`
		ManifestConfigs []workv1.ManifestConfigOption   `json:"manifestConfigs,omitempty"`
		DeleteOption    *workv1.DeleteOption            `json:"deleteOption,omitempty"`
		Executor        *workv1.ManifestWorkExecutor    `json:"executor,omitempty"`
	}{template.Registration, template.AgentSpec.ManifestConfigs, template.AgentSpec.DeleteOption, template.AgentSpec.Executor})
	var content values.Tree
	if utiljson.Unmarshal(encoded, &content) != nil || len(content) == 0 {
		return nil
	}
	return []document{{name: "The template's settings", content: content}}
}

// decoyValues changes every text and number that came from a Secret, and keeps its shape, which a chart may check.
func decoyValues(layers []values.Layer) []values.Layer {
	decoys := slices.Clone(layers)
	for i, layer := range layers {
		if layer.Secret == "" {
			continue
		}
		tree, _ := layer.Decode() // The render has just read it.
		decoys[i].Path = ""
		decoys[i].Data, _ = json.Marshal(values.MapLeaves(tree, func(leaf any) any { // Decoded JSON always encodes.
			switch leaf := leaf.(type) {
			case string:
				return decoyText(leaf)
			case int64:
				return leaf + 1
			case float64:
				return 2*leaf + 0.25
			}
			return leaf
		}))
	}
	return decoys
}

func decoyText(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.Map(func(r rune) rune {
			for _, span := range [][2]rune{{'0', '9'}, {'a', 'f'}, {'g', 'z'}, {'A', 'F'}, {'G', 'Z'}} {
				if first, last := span[0], span[1]; first <= r && r <= last {
					return first + (r-first+1)%(last-first+1)
				}
			}
			return r
		}, line)
		if lines[i] == line && line != "" {
			lines[i] += "x"
		}
	}
	return strings.Join(lines, "\n")
}

// veil returns value with a mark for each Secret's data, and wherever decoy differs.
func veil(value, decoy any) any {
	switch value := value.(type) {
	case values.Tree:
		if other, isMap := decoy.(values.Tree); isMap {
			return veilMap(value, other)
		}
	case []any:
		if other, isList := decoy.([]any); isList && len(other) == len(value) {
			veiled := make([]any, len(value))
			for i := range value {
				veiled[i] = veil(value[i], other[i])
			}
			return veiled
		}
	case string:
		// A file in a ConfigMap keeps its other lines.
		other, isText := decoy.(string)
		if lines, others := strings.Split(value, "\n"), strings.Split(other, "\n"); isText && len(lines) == len(others) {
			for i := range lines {
				if lines[i] != others[i] {
					lines[i] = mark(lines[i])
				}
			}
			return strings.Join(lines, "\n")
		}
	}
	if reflect.DeepEqual(value, decoy) {
		return value
	}
	return mark(value)
}

func veilMap(fields, decoy values.Tree) values.Tree {
	veiled := values.Tree{}
	for key, value := range fields {
		other, shared := decoy[key]
		switch {
		case !shared:
			veiled[mark(key)] = mark(value)
		case key == corev1.LastAppliedConfigAnnotation:
			veiled[key] = mark(value) // It repeats the object, data and all.
		case fields["kind"] == "Secret" && (key == "data" || key == "stringData"):
			veiled[key] = values.MapLeaves(value, func(leaf any) any { return mark(leaf) })
		default:
			veiled[key] = veil(value, other)
		}
	}
	return veiled
}

var (
	markSeed = maphash.MakeSeed()
	marks    = regexp.MustCompile(`\[hidden:[0-9a-f]{16}\]`)
)

// mark stands in for a value, and differs when that does. So a diff shows that a secret changes.
func mark(value any) string {
	encoded, _ := json.Marshal(value) // Decoded JSON always encodes.
	return fmt.Sprintf("[hidden:%016x]", maphash.Bytes(markSeed, encoded))
}

func withoutMarks(text string) string {
	return marks.ReplaceAllLiteralString(text, seal.Hidden)
}
