package work

import (
	"encoding/base64"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
)

// secrets is what a work's envelopes want kept out of its status.
type secrets struct {
	texts []string
	// unknown means that an envelope could not be opened.
	unknown bool
}

// unseal opens the work's envelopes. An object whose envelope does not open stays as it is.
func (p *pass) unseal(outcomes []*manifestResult) {
	var all secrets
	for _, o := range outcomes {
		if o.want == nil || !hasEnvelope(o.want) {
			continue
		}
		o.sealed = seal.IsSealed(o.want)
		notes, err := p.open(o.want)
		o.generated = notes.Generated
		o.hide = notes.Hide
		all.unknown = all.unknown || err != nil
		if err == nil {
			err = normalize(o.want)
			all.texts = slices.Concat(all.texts, notes.Hide, valuesOf(o.want))
		}
		if o.failure == nil {
			o.failure = err
		}
	}
	for _, o := range outcomes {
		o.secrets = all
	}
}

func hasEnvelope(object *unstructured.Unstructured) bool {
	return seal.IsSealed(object) || seal.HasSealedFields(object)
}

// open puts back whatever a manifest's envelopes hold.
func (e *Engine) open(object *unstructured.Unstructured) (notes seal.Notes, err error) {
	if seal.IsSealed(object) {
		if notes, err = seal.Open(object, e.Cluster, e.SealingKeys()); err != nil {
			return notes, err
		}
	}
	if seal.HasSealedFields(object) {
		hide, err := seal.OpenFields(object, e.Cluster, e.SealingKeys())
		notes.Hide = append(notes.Hide, hide...)
		return notes, err
	}
	return notes, nil
}

// reportable returns what feedback and rules may see of an object, for what they say goes into the work.
func (o *manifestResult) reportable(object *unstructured.Unstructured, kinds kindRules) *unstructured.Unstructured {
	if o.sealed {
		object = object.DeepCopy()
		delete(object.Object, "data")
	}
	object = kinds.redact(object, func(text string) string {
		if o.secrets.unknown {
			return seal.Hidden
		}
		const room = 1500
		return wording.Shorten(seal.Redact(text, o.secrets.texts), room)
	})
	return object
}

// hiddenError words an error without a Secret's values.
type hiddenError struct {
	message string
	cause   error
}

func (e hiddenError) Error() string { return e.message }
func (e hiddenError) Unwrap() error { return e.cause }

// hideSecret guards against servers and webhooks that quote what they refuse.
func hideSecret(t *target, err error) error {
	if err == nil || t.groupKind() != secretKind && len(t.hide) == 0 {
		return err
	}
	return hiddenError{seal.Redact(err.Error(), slices.Concat(t.hide, valuesOf(t.want))), err}
}

// valuesOf returns a normalized Secret's values, also as they are written.
func valuesOf(secret *unstructured.Unstructured) (texts []string) {
	if secret.GroupVersionKind().GroupKind() != secretKind {
		return nil
	}
	data, _ := secret.Object["data"].(map[string]any)
	for _, value := range data {
		encoded, _ := value.(string)
		plain, _ := base64.StdEncoding.DecodeString(encoded)
		texts = append(texts, encoded, string(plain))
	}
	return texts
}
