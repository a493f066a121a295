package placement

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
)

const byAddOnLabelUse = "readsAddOnLabels"

// ClusterChanged is for a controller that follows Placements across the fleet. A rollout labels
// every cluster, and that alone is no reason for a pass unless something selects on those labels.
func (s *Service) ClusterChanged(ctx context.Context) builder.Predicates {
	readers := client.MatchingFields{byAddOnLabelUse: "true"}
	return wake.WhenChanged(func(before, after *clusterv1.ManagedCluster) bool {
		var placements clusterv1beta1.PlacementList
		var sets clusterv1beta2.ManagedClusterSetList
		return beyondAddOnLabels(before, after) || errors.Join(
			s.hub.Cache.List(ctx, &placements, readers, client.UnsafeDisableDeepCopy),
			s.hub.Cache.List(ctx, &sets, readers, client.UnsafeDisableDeepCopy),
		) != nil || len(placements.Items)+len(sets.Items) > 0
	})
}

func indexAddOnLabelUse(ctx context.Context, hub *control.Hub) error {
	keys := func(reads bool) []string {
		if reads {
			return []string{"true"}
		}
		return nil
	}
	return errors.Join(
		control.Index(
			ctx,
			hub,
			&clusterv1beta1.Placement{},
			byAddOnLabelUse,
			func(p *clusterv1beta1.Placement) []string { return keys(mayReadAddOnLabels(&p.Spec)) },
		),
		control.Index(ctx, hub, &clusterv1beta2.ManagedClusterSet{}, byAddOnLabelUse, func(set *clusterv1beta2.ManagedClusterSet) []string {
			return keys(namesAddOnLabel(set.Spec.ClusterSelector))
		}),
	)
}

// mayReadAddOnLabels counts any expression, which need not spell a label out.
func mayReadAddOnLabels(spec *clusterv1beta1.PlacementSpec) bool {
	return namesAddOnLabel(spec) || slices.ContainsFunc(spec.Predicates, func(p clusterv1beta1.ClusterPredicate) bool {
		return len(p.RequiredClusterSelector.CelSelector.CelExpressions) > 0
	})
}

func namesAddOnLabel[Spec any](spec Spec) bool {
	encoded, _ := json.Marshal(spec) // API types always encode.
	return strings.Contains(string(encoded), ocm.AddOnLabelPrefix)
}

func beyondAddOnLabels(before, after *clusterv1.ManagedCluster) bool {
	others := func(cluster *clusterv1.ManagedCluster) map[string]string {
		all := maps.Clone(cluster.Labels)
		maps.DeleteFunc(all, func(key, _ string) bool { return strings.HasPrefix(key, ocm.AddOnLabelPrefix) })
		return all
	}
	return before.Generation != after.Generation || !maps.Equal(before.Annotations, after.Annotations) || !maps.Equal(others(before), others(after)) ||
		!equality.Semantic.DeepEqual(before.Status, after.Status)
}
