// Package pipeline builds the input of a render from a revision. The hub, "addon diff" and "addon render" all do so here.
package pipeline

import (
	"context"
	"slices"

	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// SnapshotReader returns one of a revision's configs at its pinned content.
type SnapshotReader func(state.PinnedConfig) (revision.Snapshot, error)

// Decode reads a config and decodes it. It is what revision.Compose takes.
func (read SnapshotReader) Decode(c state.PinnedConfig) (revision.Content, error) {
	snapshot, err := read(c)
	if err != nil {
		return revision.Content{}, err
	}
	return revision.Decode(c, snapshot)
}

// Input adds the cluster's facts and the current values to what the configs say. What is missing gives a *reason.Outcome.
func Input(ctx context.Context, lookup objectref.Lookup, addOn string, cluster *clusterv1.ManagedCluster, content revision.Content) (render.Input, error) {
	in := render.NewInput(addOn, cluster, content)
	var err error
	if in.Values, err = values.Gather(ctx, lookup, content.ValuesFrom()); err != nil {
		return render.Input{}, err
	}
	if content.Package != nil {
		if in.ClusterFacts, err = values.GatherFacts(ctx, lookup, cluster, in.Values); err != nil {
			return render.Input{}, err
		}
	}
	if content.Chart != nil && in.KubeVersion == "" {
		return render.Input{}, reason.Waitf(reason.KubernetesVersionPending, "waits for the cluster's agent to report its Kubernetes version")
	}
	return in, nil
}

// WithoutGarden is for a render that is only shown. It puts a stand-in where the hub would put a gardenlet's kubeconfig.
func WithoutGarden(in render.Input) render.Input {
	if in.Gardenlet != nil && in.Gardenlet.GardenletKubeconfigSecretRef != nil {
		in.Facts.Kubeconfig = []byte(seal.Hidden)
	}
	return in
}

// DeliveredRelease is the furthest that an add-on's works have come. They differ only after a pass that was cut short.
func DeliveredRelease(receipts []state.Receipt) state.ReleaseProgress {
	phases := []state.HookPhase{state.BeforeDelivery, state.AfterDelivery, ""}
	progress := func(r state.ReleaseProgress) int { return len(phases)*r.Number + slices.Index(phases, r.Awaits) }
	var furthest state.ReleaseProgress
	for i, receipt := range receipts {
		if i == 0 || progress(receipt.Release) > progress(furthest) {
			furthest = receipt.Release
		}
	}
	return furthest
}
