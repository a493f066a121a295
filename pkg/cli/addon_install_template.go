package cli

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

func (o installOptions) planTemplate(p *installPlan, stdin io.Reader) error {
	p.template = &addonv1beta1.AddOnTemplate{ObjectMeta: metav1.ObjectMeta{Name: p.name}, Spec: addonv1beta1.AddOnTemplateSpec{AddonName: p.name}}
	spec := &p.template.Spec.AgentSpec
	spec.Executor = p.executor.ForWork()
	size := 0
	err := eachFile(o.files, stdin, func(file []byte) error {
		objects, err := manifest.DecodeAll(file)
		if err != nil {
			return err
		}
		for _, object := range objects {
			if manifest.LooksLikeSecret(object) && len(manifest.ContentFields(object)) > 0 {
				p.configs = append(p.configs, moveContent(object, p.name, o.configNamespace))
			}
			raw, _ := json.Marshal(object.Object) // Decoded JSON always encodes.
			size += len(raw)
			spec.Workload.Manifests = append(spec.Workload.Manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Raw: raw}})
		}
		if size > maxManifestBytes {
			return fmt.Errorf(
				"with this file the manifests have %d bytes as JSON, and the limit is %d: split them over two add-ons, or make a chart of them",
				size,
				maxManifestBytes,
			)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(spec.Workload.Manifests) == 0 {
		return errors.New("the files given with -f hold no manifests")
	}
	p.config = addonv1beta1.AddOnConfig{ConfigGroupResource: ocm.Templates(), ConfigReferent: addonv1beta1.ConfigReferent{Name: p.name}}
	p.configs = append(p.configs, p.template)
	return nil
}

// moveContent takes the data out of a Secret's manifest and returns a hub Secret with it, because a template is for many to read.
func moveContent(secret *unstructured.Unstructured, addOn, namespace string) *corev1.Secret {
	content := map[string]any{}
	for _, field := range manifest.ContentFields(secret) {
		content[field] = secret.Object[field]
		delete(secret.Object, field)
	}
	encoded, _ := json.Marshal(content) // Decoded JSON always encodes.
	id := sha256.Sum256([]byte(manifest.IDOf(secret).String()))
	holder := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprintf("%s-secret-%.5x", addOn, id), Labels: map[string]string{state.ChartOf.Name: addOn}},
		Data:       map[string][]byte{revision.ContentKey: encoded},
	}
	annotations := labels.Merge(secret.GetAnnotations(), labels.Set{state.ContentFrom.Name: namespace + "/" + holder.Name})
	delete(annotations, corev1.LastAppliedConfigAnnotation) // It repeats the data.
	secret.SetAnnotations(annotations)
	return holder
}
