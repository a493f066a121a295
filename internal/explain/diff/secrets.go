package diff

import (
	"encoding/json"
	"fmt"
	"hash/maphash"
	"reflect"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/render/renderers"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// renderHidingSecrets hides what comes from a Secret or is generated, however a chart has encoded or hashed it.
// What the chart has generated for the cluster itself is never read.
func renderHidingSecrets(in render.Input, release state.Release, earlier rendering) (r rendering, err error) {
	in.Release = release
	in.HadValue = earlier.Defined
	if r.Output, err = renderWith(in, earlier.Generated); err != nil {
		return rendering{}, err
	}
	for _, object := range r.All() {
		d := document{id: manifest.IDOf(object), content: mark(object.Object)}
		d.name, _ = r.Describe(object)
		if r.Opaque() {
			d.name = seal.Redact(d.name, r.Secrets())
		}
		d.orphan = deletion.Stays(object, r.DeleteOption)
		d.data = deletion.IsData(object)
		if decoy := r.DecoyOf(object); decoy != nil {
			d.content = hideSecrets(object.Object, decoy)
		}
		r.documents = append(r.documents, d)
	}
	r.documents = append(r.documents, settingsOf(in.Template)...)
	if in.Package != nil && in.Package.Executor != nil {
		r.documents = append(r.documents, document{name: "The package's executor", content: in.Package.Executor})
	}
	return r, nil
}

func renderWith(in render.Input, generated sandbox.Generated) (render.Output, error) {
	chart := in.Helm
	in.Helm = func(request sandbox.Request) (sandbox.Result, error) {
		if !request.Decoy {
			request.Generated = generated
		}
		return chart(request)
	}
	return renderers.AddOn(in)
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

// hideSecrets returns value with a mark wherever decoy differs.
func hideSecrets(value, decoy any) any {
	switch value := value.(type) {
	case values.Tree:
		if other, isMap := decoy.(values.Tree); isMap {
			return hideSecretsInMap(value, other)
		}
	case []any:
		if other, isList := decoy.([]any); isList && len(other) == len(value) {
			hidden := make([]any, len(value))
			for i := range value {
				hidden[i] = hideSecrets(value[i], other[i])
			}
			return hidden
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

func hideSecretsInMap(fields, decoy values.Tree) values.Tree {
	hidden := values.Tree{}
	for key, value := range fields {
		other, shared := decoy[key]
		switch {
		case !shared:
			hidden[mark(key)] = mark(value)
		case key == corev1.LastAppliedConfigAnnotation:
			hidden[key] = mark(value) // It repeats the object, data and all.
		default:
			hidden[key] = hideSecrets(value, other)
		}
	}
	return hidden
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
