package render

import (
	"fmt"
	"slices"

	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/protocol/jsontree"
)

// PackageValues are a package's layers, merged.
type PackageValues struct {
	Real values.Tree
	// Masked and decoy have stand-ins for what came from Secrets, and secrets the texts among that.
	// A decoy's are like the real values, and so must never be shown.
	Masked, Decoy values.Tree
	Secrets       []string
}

func MergeValues(layers []values.Layer, v *Variables) (PackageValues, error) {
	merged := PackageValues{Real: values.Tree{}, Masked: values.Tree{}, Decoy: values.Tree{}}
	for i, layer := range layers {
		tree, err := layer.Decode()
		if err == nil && layer.Secret == "" {
			err = v.Substitute(tree)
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
		values.Merge(merged.Real, tree)
		values.Merge(merged.Masked, masked)
		values.Merge(merged.Decoy, decoy)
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
