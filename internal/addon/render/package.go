package render

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/protocol/jsontree"
	"github.com/espalier-fleet/espalier/internal/protocol/kapp"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// PackageValues are a package's layers, merged.
type PackageValues struct {
	Real values.Tree
	// Masked and decoy have stand-ins for what came from Secrets, and secrets the texts among that.
	// A decoy's are like the real values, and so must never be shown.
	Masked, Decoy values.Tree
	Secrets       []string
}

func mergeValues(layers []values.Layer, v *Variables) (PackageValues, error) {
	merged := PackageValues{Real: values.Tree{}, Masked: values.Tree{}, Decoy: values.Tree{}}
	for i, layer := range layers {
		tree, err := layer.Decode()
		if err == nil && layer.Secret == "" {
			err = v.Substitute(tree)
		}
		if err != nil {
			return merged, fmt.Errorf("valuesFrom[%d]: %w", i, err)
		}
		mask := merged.mask
		vary := jsontree.Decoy
		if layer.Secret == "" {
			mask = func(leaf any) any { return leaf }
			vary = mask
		}
		masked, _ := jsontree.MapLeaves(tree, mask).(values.Tree)
		decoy, _ := jsontree.MapLeaves(tree, vary).(values.Tree)
		merged.Real = values.Merge(merged.Real, tree)
		merged.Masked = values.Merge(merged.Masked, masked)
		merged.Decoy = values.Merge(merged.Decoy, decoy)
	}
	slices.Sort(merged.Secrets)
	merged.Secrets = slices.Compact(merged.Secrets)
	return merged, v.Check()
}

// mask notes a secret, and returns a stand-in that says nothing of it.
func (p *PackageValues) mask(leaf any) any {
	switch leaf := leaf.(type) {
	case string:
		if leaf != "" {
			p.Secrets = append(p.Secrets, leaf)
			return "hidden"
		}
	case int64, float64:
		p.Secrets = append(p.Secrets, fmt.Sprint(leaf))
		return 1
	}
	return leaf
}

// Package is what a package's renderer gets besides the input.
type Package struct {
	// Namespace is the install namespace.
	Namespace string
	Values    PackageValues
	Pods      *PodEditor
}

// AsPackage does what all packages have in common, around the rendering of one kind.
func AsPackage(in Input, render func(Input, Package) (Output, error)) (Output, error) {
	p := Package{Namespace: cmp.Or(in.Package.InstallNamespace, in.Config.AgentInstallNamespace, ocm.AddOnNamespace)}
	in.Config.AgentInstallNamespace = p.Namespace
	variables, err := NewVariables(in)
	if err != nil {
		return Output{}, err
	}
	if p.Values, err = mergeValues(in.Values, variables); err != nil {
		return Output{}, err
	}
	for _, tree := range []*values.Tree{&p.Values.Masked, &p.Values.Real, &p.Values.Decoy} {
		if *tree, err = in.ClusterFacts.Insert(*tree); err != nil {
			return Output{}, err
		}
	}
	if p.Pods, err = NewPodEditor(in, p.Namespace); err != nil {
		return Output{}, err
	}
	out, err := render(in, p)
	if err != nil {
		return Output{}, err
	}
	// A chart may bring an App too, whose status would quote the values.
	if slices.ContainsFunc(out.Objects, func(object *unstructured.Unstructured) bool { return kapp.Is(manifest.IDOf(object).GroupKind) }) {
		out.Hide = p.Values.Secrets
	}
	out.Defined = sets.List(variables.Used)
	out.Executor = in.Package.Executor.ForWork()
	if in.Package.Executor != nil {
		out.assumeNamespace(in.Package.Executor.Namespace)
	}
	return out, nil
}
