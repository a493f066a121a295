package values

import (
	"context"
	"fmt"
	"regexp"

	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/protocol/capi"
	"github.com/espalier-fleet/espalier/internal/protocol/jsontree"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

var factVariable = regexp.MustCompile(`\{\{cluster-api:([^{}"\\]*)\}\}`)

// ClusterFacts are what a package's values ask of its cluster's Cluster.
type ClusterFacts struct {
	// Cluster is the NAMESPACE/NAME that was looked for, and Found whether it exists.
	Cluster string
	Found   bool
	// Asked has each fact that the values name, as decoded JSON. One that the Cluster does not give is nil.
	Asked map[string]any
}

// GatherFacts reads the Cluster only if the layers name one of its facts, and else returns nil.
func GatherFacts(ctx context.Context, lookup objectref.Lookup, managed *clusterv1.ManagedCluster, layers []Layer) (*ClusterFacts, error) {
	asked := map[string]any{}
	for _, layer := range layers {
		if layer.Secret == "" {
			for _, match := range factVariable.FindAllSubmatch(layer.Data, -1) {
				asked[string(match[1])] = nil
			}
		}
	}
	if len(asked) == 0 {
		return nil, nil
	}
	key := capi.ClusterOf(managed)
	cluster, err := lookup.IfServed(ctx, capi.Kind("Cluster"), fleet.Reference{Namespace: key.Namespace, Name: key.Name})
	if err != nil {
		return nil, err
	}
	if cluster != nil {
		for name := range asked {
			asked[name] = capi.Fact(cluster, name)
		}
	}
	return &ClusterFacts{Cluster: key.String(), Found: cluster != nil, Asked: asked}, nil
}

// Insert returns the merged values with the facts in place. A fact that is a whole value keeps its type, and is text inside a longer one.
// It comes after the merge, so that a cluster's own values can take the place of a fact that it lacks.
func (f *ClusterFacts) Insert(merged Tree) (Tree, error) {
	if f == nil {
		return merged, nil
	}
	var first error
	inserted, _ := jsontree.MapLeaves(merged, func(leaf any) any {
		text, isText := leaf.(string)
		if !isText {
			return leaf
		}
		value, err := f.insertInto(text)
		if first == nil {
			first = err
		}
		return value
	}).(Tree)
	return inserted, first
}

func (f *ClusterFacts) insertInto(text string) (value any, err error) {
	if whole := factVariable.FindStringSubmatch(text); whole != nil && whole[0] == text && f.Asked[whole[1]] != nil {
		return runtime.DeepCopyJSONValue(f.Asked[whole[1]]), nil
	}
	text = factVariable.ReplaceAllStringFunc(text, func(match string) string {
		name := factVariable.FindStringSubmatch(match)[1]
		fact, asked := f.Asked[name]
		switch fact.(type) {
		case nil:
			if asked {
				err = f.missing(name)
			}
		case []any, Tree:
			err = fmt.Errorf("the fact %s of Cluster %s is a list or a map, and cannot stand inside a text: make it the whole value", name, f.Cluster)
		default:
			return fmt.Sprint(fact)
		}
		return match
	})
	return text, err
}

func (f *ClusterFacts) missing(name string) error {
	if !f.Found {
		return fmt.Errorf("its values need the fact %s of Cluster %s, which does not exist, and what was delivered stays: "+
			"name the Cluster in the ManagedCluster's annotation %s, or set that value in the cluster's overlay", name, f.Cluster, capi.ClusterAnnotation)
	}
	return fmt.Errorf("the Cluster %s gives no fact %q, and what was delivered stays: set it there, or use one of %s", f.Cluster, name, capi.FactNames)
}
