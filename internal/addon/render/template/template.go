package template

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"open-cluster-management.io/addon-framework/pkg/addonmanager/constants"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

func renderTemplate(in render.Input) (render.Output, error) {
	variables, err := render.NewVariables(in)
	if err != nil {
		return render.Output{}, err
	}
	var objects []*unstructured.Unstructured
	contents := in.Values
	for i, m := range in.Template.AgentSpec.Workload.Manifests {
		object, err := manifest.Decode(m.Raw)
		if err != nil {
			return render.Output{}, fmt.Errorf("manifest %d of the template: %w", i, err)
		}
		if refers := state.ContentFrom.On(object); refers && len(contents) > 0 {
			if err := fillIn(object, contents[0]); err != nil {
				return render.Output{}, err
			}
			contents = contents[1:]
		}
		if err := variables.Substitute(object.Object); err != nil {
			return render.Output{}, fmt.Errorf("%s: %w", manifest.IDOf(object), err)
		}
		objects = append(objects, object)
	}
	out := render.Output{Namespace: namespaceOf(in, objects), Executor: in.Template.AgentSpec.Executor}
	if out.DeleteOption, err = deleteOptionOf(in, variables); err != nil {
		return render.Output{}, fmt.Errorf("the template's deleteOption: %w", err)
	}
	if err := variables.Check(); err != nil {
		return render.Output{}, err
	}
	out.Undefined = sets.List(variables.Undefined)
	out.Defined = sets.List(variables.Used)

	pods, err := render.NewPodEditor(in, out.Namespace)
	if err != nil {
		return render.Output{}, err
	}
	pods.Env = append(variables.AsEnv(), pods.Env...)
	for _, object := range objects {
		if in.Config.AgentInstallNamespace != "" {
			move(object, in.Config.AgentInstallNamespace)
		}
		pods.Edit(object)
	}
	var hooks []*unstructured.Unstructured
	for _, object := range withoutRepeatedNamespaces(append(objects, pods.ProxyCAs()...)) {
		if isHook(object) {
			hooks = append(hooks, object)
		} else {
			out.Objects = append(out.Objects, object)
		}
	}
	if len(hooks) > 0 {
		out.Removal = []render.Step{{Objects: hooks, Work: constants.PreDeleteHookWorkName(in.AddOn), Runs: true}}
	}
	out.Configs = movedConfigs(in.Template.AgentSpec.ManifestConfigs, in.Config.AgentInstallNamespace)
	return out, nil
}

// fillIn gives a Secret the content that the hub keeps for it.
func fillIn(secret *unstructured.Unstructured, content values.Layer) error {
	fields, err := content.Decode()
	if err != nil {
		return err
	}
	for _, field := range manifest.ContentFields(&unstructured.Unstructured{Object: fields}) {
		secret.Object[field] = fields[field]
	}
	annotations := secret.GetAnnotations()
	delete(annotations, state.ContentFrom.Name)
	if len(annotations) == 0 {
		annotations = nil
	}
	secret.SetAnnotations(annotations)
	return nil
}

// deleteOptionOf makes the template's orphaning rules follow their objects through variables and into the install namespace.
func deleteOptionOf(in render.Input, v *render.Variables) (*workv1.DeleteOption, error) {
	option := deletion.KeepingBoth(in.Template.AgentSpec.DeleteOption, nil)
	if option == nil || option.SelectivelyOrphan == nil {
		return option, nil
	}
	for i, rule := range option.SelectivelyOrphan.OrphaningRules {
		fields := map[string]any{"namespace": rule.Namespace, "name": rule.Name}
		if err := v.Substitute(fields); err != nil {
			return nil, err
		}
		rule.Namespace = fmt.Sprint(fields["namespace"])
		rule.Name = fmt.Sprint(fields["name"])
		switch target := in.Config.AgentInstallNamespace; {
		case target == "":
		case rule.Namespace != "":
			rule.Namespace = target
		case rule.Group == "" && rule.Resource == "namespaces":
			rule.Name = target
		}
		option.SelectivelyOrphan.OrphaningRules[i] = rule
	}
	return option, nil
}

func namespaceOf(in render.Input, objects []*unstructured.Unstructured) string {
	if in.Config.AgentInstallNamespace != "" {
		return in.Config.AgentInstallNamespace
	}
	for _, kind := range []string{"Deployment", "DaemonSet", "StatefulSet"} {
		for _, object := range objects {
			if id := manifest.IDOf(object); id.Group == "apps" && id.Kind == kind && id.Namespace != "" {
				return id.Namespace
			}
		}
	}
	return ocm.AddOnNamespace
}

// move puts an object into the install namespace.
func move(object *unstructured.Unstructured, namespace string) {
	if object.GetNamespace() != "" {
		object.SetNamespace(namespace)
	}
	if render.IsNamespace(object) {
		object.SetName(namespace)
	}
	if id := manifest.IDOf(object); id.Group == "rbac.authorization.k8s.io" {
		for _, subject := range render.Items(object.Object["subjects"]) {
			if subject["kind"] == "ServiceAccount" {
				subject["namespace"] = namespace
			}
		}
	}
}

// withoutRepeatedNamespaces keeps the first of the Namespaces that a move gave one name.
func withoutRepeatedNamespaces(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
	seen := map[string]bool{}
	return slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool {
		if !render.IsNamespace(object) {
			return false
		}
		repeated := seen[object.GetName()]
		seen[object.GetName()] = true
		return repeated
	})
}

// movedConfigs makes the template's settings for an object follow it into the install namespace.
func movedConfigs(configs []workv1.ManifestConfigOption, namespace string) []workv1.ManifestConfigOption {
	configs = slices.Clone(configs)
	for i := range configs {
		if id := &configs[i].ResourceIdentifier; namespace != "" && id.Namespace != "" {
			id.Namespace = namespace
		}
	}
	return configs
}

func isHook(object *unstructured.Unstructured) bool {
	_, annotated := object.GetAnnotations()[addonv1beta1.AddonPreDeleteHookAnnotationKey]
	_, labelled := object.GetLabels()[addonv1beta1.AddonPreDeleteHookAnnotationKey]
	_, labelledTheOldWay := object.GetLabels()[addonv1alpha1.AddonPreDeleteHookLabelKey]
	return render.Runs(object) && (annotated || labelled || labelledTheOldWay)
}
