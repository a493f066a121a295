package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/chartstore"
	"github.com/espalier-fleet/espalier/internal/addon/pipeline"
	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/render/renderers"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/fleet/desired"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

func newRenderCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "render ADDON --cluster CLUSTER",
		Short: "Print what a cluster gets from an add-on, with Secrets masked",
		Long: `Print what a cluster gets from an add-on, hooks last, with Secrets masked. That is the revision
which the cluster is admitted to; for a cluster without the add-on, it is what enabling it would give.`,
		Example: "  espalier addon render ingress --cluster edge-1",
		Args:    needs("one add-on", 1),
	}
	cluster := cmd.Flags().String("cluster", "", "the cluster to render for")
	output := addFormatFlag(cmd)
	return t.run(cmd, func(ctx context.Context, s *session, args []string) error {
		if *cluster == "" {
			return errors.New("name the cluster with --cluster")
		}
		rendered, err := s.render(ctx, client.ObjectKey{Namespace: *cluster, Name: args[0]})
		if err != nil {
			return err
		}
		for _, name := range rendered.Undefined {
			s.note("Warning: nothing defines the variable %s.", name)
		}
		for _, remark := range rendered.Unsupported {
			s.note("Warning: %s.", remark)
		}
		if rendered.Opaque() {
			s.note("The chart fails with stand-ins for its secrets, so there is no telling where those go, and all content is sealed and hidden.")
		}
		return output.printObjects(s.out, rendered.Masked())
	})
}

func (s *session) render(ctx context.Context, key client.ObjectKey) (render.Output, error) {
	cluster, err := s.cluster(ctx, key.Namespace)
	if err != nil {
		return render.Output{}, err
	}
	content, err := s.content(ctx, key)
	if err != nil {
		return render.Output{}, err
	}
	in, err := pipeline.Input(ctx, s.lookup, key.Name, cluster, content)
	if outcome, _ := reason.Split(err); outcome.Has(reason.KubernetesVersionPending) {
		return render.Output{}, fmt.Errorf("cluster %q has not reported its Kubernetes version: wait for its agent to connect", cluster.Name)
	} else if err != nil {
		return render.Output{}, err
	}
	if content.Package != nil {
		if in.Release, err = s.release(ctx, key); err != nil {
			return render.Output{}, err
		}
	}
	if content.Gardenlet != nil {
		s.note("What the hub adds from the garden and the cluster, such as the backup Secret's checksum, is left out.")
	}
	worker := sandbox.New()
	defer worker.Close()
	in.Helm = func(request sandbox.Request) (result sandbox.Result, err error) {
		request.Archive, err = chartstore.Get(ctx, s, content.Chart)
		if err == nil && !request.Decoy {
			_, request.Generated, err = chartstore.Generated(ctx, s, key)
		}
		if err != nil {
			return result, err
		}
		return worker.Render(ctx, request)
	}
	return renderers.AddOn(pipeline.WithoutGarden(in))
}

// content is that of the revision which the cluster is admitted to, or else of the one that its configs give now.
func (s *session) content(ctx context.Context, key client.ObjectKey) (revision.Content, error) {
	cma, err := s.clusterManagementAddOn(ctx, key.Name)
	if err != nil {
		return revision.Content{}, err
	}
	var addOn addonv1beta1.ManagedClusterAddOn
	if err := s.Get(ctx, key, &addOn); client.IgnoreNotFound(err) != nil {
		return revision.Content{}, err
	}
	if !revision.Rendered(cma, addOn.Spec.Configs...) {
		return revision.Content{}, fmt.Errorf(
			`add-on %q is rendered by a manager of its own: "kubectl get manifestworks -n %s" shows what that delivers`,
			key.Name,
			key.Namespace,
		)
	}
	admitted, err := state.AdmittedRevision.Read(&addOn)
	if err != nil {
		return revision.Content{}, err
	}
	if admitted != nil && admitted.Stored {
		stored := pipeline.SnapshotReader(func(c state.PinnedConfig) (revision.Snapshot, error) {
			return revision.ReadSnapshot(ctx, s, key.Name, c)
		})
		return revision.Compose(admitted.Configs, stored.Decode)
	}

	resolved, err := s.resolve(ctx, cma, key.Namespace, &addOn)
	if err != nil {
		return revision.Content{}, err
	}
	current := pipeline.SnapshotReader(func(c state.PinnedConfig) (revision.Snapshot, error) {
		taken, _, err := s.take(ctx, c.AddOnConfig)
		return taken, err
	})
	return revision.Compose(resolved.Configs, current.Decode)
}

// resolve returns the revision that the hub would give the cluster now.
func (s *session) resolve(
	ctx context.Context,
	cma *addonv1beta1.ClusterManagementAddOn,
	cluster string,
	addOn *addonv1beta1.ManagedClusterAddOn,
) (desired.Resolved, error) {
	selecting := sets.New[addonv1beta1.PlacementRef]()
	for _, placement := range revision.PlacementsOf(cma) {
		var decisions clusterv1beta1.PlacementDecisionList
		err := s.List(ctx, &decisions, client.InNamespace(placement.Namespace), client.MatchingLabels{clusterv1beta1.PlacementLabel: placement.Name})
		if err != nil {
			return desired.Resolved{}, fmt.Errorf("read the decisions of Placement %s: %w", desired.PlacementName(&placement), err)
		}
		for _, decision := range decisions.Items {
			if slices.ContainsFunc(decision.Status.Decisions, func(d clusterv1beta1.ClusterDecision) bool { return d.ClusterName == cluster }) {
				selecting.Insert(placement.PlacementRef)
			}
		}
	}
	wanted, err := desired.Of(cma, cluster, desired.Placement(cma, selecting.Has), addOn)
	if err != nil {
		return desired.Resolved{}, err
	}
	return wanted.Resolve(func(c addonv1beta1.AddOnConfig) (string, error) {
		_, hash, err := s.take(ctx, c)
		return hash, err
	})
}

// take returns a config as it is now, and its hash.
func (s *session) take(ctx context.Context, c addonv1beta1.AddOnConfig) (revision.Snapshot, string, error) {
	config, err := revision.ReadConfig(ctx, s, c)
	if err != nil {
		return revision.Snapshot{}, "", err
	}
	return revision.Take(config)
}

// release is the one that was delivered, or else a first.
func (s *session) release(ctx context.Context, key client.ObjectKey) (state.Release, error) {
	var works workv1.ManifestWorkList
	err := s.List(ctx, &works, client.InNamespace(key.Namespace), client.MatchingLabels{addonv1beta1.AddonLabelKey: key.Name})
	if err != nil {
		return state.Release{}, err
	}
	var receipts []state.Receipt
	for i := range works.Items {
		receipt, err := state.Rendered.ReadOrZero(&works.Items[i])
		if err != nil {
			return state.Release{}, err
		}
		receipts = append(receipts, receipt)
	}
	release := pipeline.DeliveredRelease(receipts).Release
	release.Number = max(release.Number, 1)
	return release, nil
}

func (s *session) lookup(ctx context.Context, kind schema.GroupKind, at fleet.Reference) (*unstructured.Unstructured, error) {
	mapping, err := s.RESTMapper().RESTMapping(kind)
	if meta.IsNoMatchError(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	object := revision.Served(mapping.GroupVersionKind)
	if err := s.Get(ctx, client.ObjectKey{Namespace: at.Namespace, Name: at.Name}, object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}
