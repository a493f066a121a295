package render

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/protocol/carvel"
	"github.com/espalier-fleet/espalier/internal/protocol/jsontree"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// packageValues are a package's layers, merged.
type packageValues struct {
	real values.Tree
	// masked and decoy have stand-ins for what came from Secrets, and secrets the texts among that.
	// A decoy's are like the real values, and so must never be shown.
	masked, decoy values.Tree
	secrets       []string
}

func mergeValues(layers []values.Layer, v *variables) (packageValues, error) {
	merged := packageValues{real: values.Tree{}, masked: values.Tree{}, decoy: values.Tree{}}
	for i, layer := range layers {
		tree, err := layer.Decode()
		if err == nil && layer.Secret == "" {
			err = v.substitute(tree)
		}
		if err != nil {
			return merged, fmt.Errorf("valuesFrom[%d]: %w", i, err)
		}
		mask, vary := merged.mask, jsontree.Decoy
		if layer.Secret == "" {
			mask = func(leaf any) any { return leaf }
			vary = mask
		}
		masked, _ := jsontree.MapLeaves(tree, mask).(values.Tree)
		decoy, _ := jsontree.MapLeaves(tree, vary).(values.Tree)
		values.Merge(merged.real, tree)
		values.Merge(merged.masked, masked)
		values.Merge(merged.decoy, decoy)
	}
	slices.Sort(merged.secrets)
	merged.secrets = slices.Compact(merged.secrets)
	return merged, v.check()
}

// mask notes a secret, and returns a stand-in that says nothing of it.
func (p *packageValues) mask(leaf any) any {
	switch leaf := leaf.(type) {
	case string:
		if leaf != "" {
			p.secrets = append(p.secrets, leaf)
			return "hidden"
		}
	case int64, float64:
		p.secrets = append(p.secrets, fmt.Sprint(leaf))
		return 1
	}
	return leaf
}

func renderPackage(in Input) (out Output, err error) {
	namespace := cmp.Or(in.Package.InstallNamespace, in.Config.AgentInstallNamespace, ocm.AddOnNamespace)
	in.Config.AgentInstallNamespace = namespace
	variables, err := newVariables(in)
	if err != nil {
		return out, err
	}
	merged, err := mergeValues(in.Values, variables)
	if err != nil {
		return out, err
	}
	pods, err := newPodEditor(in, namespace)
	if err != nil {
		return out, err
	}
	switch {
	case in.Package.ChartSource() != nil:
		out, err = renderChart(in, in.Package.Helm, namespace, merged, pods, nil)
	case in.Package.CarvelApp != nil || in.Package.CarvelPackage != nil:
		out, err = renderCarvel(in, namespace, merged, pods.mirrors)
	default:
		err = errors.New("its AddOnPackage has nothing to install: give it helm.chart, carvelApp or carvelPackage")
	}
	if err != nil {
		return Output{}, err
	}
	if slices.ContainsFunc(out.Objects, func(o *unstructured.Unstructured) bool { return carvel.Is(manifest.IDOf(o).GroupKind) }) {
		out.Hide = merged.secrets
	}
	out.Defined = sets.List(variables.used)
	out.Executor = in.Package.Executor.ForWork()
	if in.Package.Executor != nil {
		out.assumeNamespace(in.Package.Executor.Namespace)
	}
	return out, nil
}

// assumeNamespace leaves out the namespace that ensureNamespace added, if it is the executor's. That exists, and the executor may hardly create it.
func (out *Output) assumeNamespace(name string) {
	added := out.Objects[0]
	if added.GetName() != name || len(out.Configs) == 0 || out.Configs[0].ResourceIdentifier != manifest.GuessResource(added) {
		return
	}
	out.Objects = out.Objects[1:]
	out.Configs = out.Configs[1:]
	for i := range out.Before {
		out.Before[i].Objects = slices.DeleteFunc(out.Before[i].Objects, func(object *unstructured.Unstructured) bool { return object == added })
	}
	out.Before = slices.DeleteFunc(out.Before, func(step Step) bool { return len(step.Objects) == 0 })
}

// All returns every object once, hooks too.
func (out *Output) All() []*unstructured.Unstructured {
	all := slices.Clone(out.Objects)
	for _, step := range slices.Concat(out.Before, out.After, out.Removal) {
		for _, hook := range step.Objects {
			if !slices.Contains(all, hook) {
				all = append(all, hook)
			}
		}
	}
	return all
}

// ensureNamespace puts the install namespace first. Unless the source lists it, it is only made, and never changed or deleted.
func (out *Output) ensureNamespace(name string) {
	out.Namespace = name
	if at := slices.IndexFunc(out.Objects, func(o *unstructured.Unstructured) bool { return isNamespace(o) && o.GetName() == name }); at >= 0 {
		listed := out.Objects[at]
		out.Objects = slices.Insert(slices.Delete(out.Objects, at, at+1), 0, listed)
		return
	}
	namespace := manifest.New("v1", "Namespace", "", name, nil)
	manifest.Orphan(namespace)
	out.Objects = slices.Insert(out.Objects, 0, namespace)
	out.Configs = slices.Insert(out.Configs, 0, manifest.CreateOnly(namespace))
}

// LeavesData reports whether a Secret or a volume may stay when the add-on goes.
func (out *Output) LeavesData() bool {
	return slices.ContainsFunc(out.All(), func(object *unstructured.Unstructured) bool {
		kind := object.GetKind()
		return kind == "StatefulSet" || manifest.IsOrphan(object) && (kind == "Secret" || kind == "PersistentVolumeClaim")
	})
}
