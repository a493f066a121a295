package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/chartstore"
	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/render/renderers"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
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
	in := render.NewInput(key.Name, cluster, content)
	if in.Values, err = values.Gather(ctx, s.lookup, content.ValuesFrom()); err != nil {
		return render.Output{}, err
	}
	if content.Package != nil {
		if in.Release, err = s.release(ctx, key); err != nil {
			return render.Output{}, err
		}
	}
	if content.Gardenlet != nil {
		s.note("What the hub adds from the garden and the cluster, such as the backup Secret's checksum, is left out.")
		if content.Gardenlet.GardenletKubeconfigSecretRef != nil {
			in.Facts.Kubeconfig = []byte(seal.Hidden)
		}
	}
	worker := sandbox.New()
	defer worker.Close()
	in.Helm = func(request sandbox.Request) (result sandbox.Result, err error) {
		if request.KubeVersion == "" {
			return result, fmt.Errorf("cluster %q has not reported its Kubernetes version: wait for its agent to connect", cluster.Name)
		}
		if request.Archive, err = chartstore.Get(ctx, s, content.Chart); err == nil && !request.Decoy {
			_, request.Generated, err = chartstore.Generated(ctx, s, key)
		}
		if err != nil {
			return result, err
		}
		return worker.Render(ctx, request)
	}
	return renderers.AddOn(in)
}

func (s *session) content(ctx context.Context, key client.ObjectKey) (revision.Content, error) {
	definition, err := s.definition(ctx, key.Name)
	if err != nil {
		return revision.Content{}, err
	}
	var addOn addonv1beta1.ManagedClusterAddOn
	if err := s.Get(ctx, key, &addOn); client.IgnoreNotFound(err) != nil {
		return revision.Content{}, err
	}
	if !revision.Rendered(definition, addOn.Spec.Configs...) {
		return revision.Content{}, fmt.Errorf(`add-on %q is rendered by a manager of its own: "kubectl get manifestworks -n %s" shows what that delivers`, key.Name, key.Namespace)
	}

	var configs []revision.Config
	read := func(c revision.Config) (revision.Snapshot, error) { return revision.ReadSnapshot(ctx, s, key.Name, c) }
	if admitted := revision.Of(&addOn, fleet.AnnotationRevision); admitted != nil && admitted.Stored {
		configs = admitted.Configs
	} else {
		read = func(c revision.Config) (revision.Snapshot, error) {
			taken, _, err := s.take(ctx, c.AddOnConfig)
			return taken, err
		}
		if configs, err = revision.Resolve(key, revision.Effective(definition.Spec.DefaultConfigs, addOn.Spec.Configs), func(c addonv1beta1.AddOnConfig) (string, error) {
			_, hash, err := s.take(ctx, c)
			return hash, err
		}); err != nil {
			return revision.Content{}, err
		}
	}
	return revision.Compose(configs, func(c revision.Config) (revision.Content, error) {
		stored, err := read(c)
		if err != nil {
			return revision.Content{}, err
		}
		return revision.Decode(c, stored)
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
func (s *session) release(ctx context.Context, key client.ObjectKey) (render.Release, error) {
	var works workv1.ManifestWorkList
	err := s.List(ctx, &works, client.InNamespace(key.Namespace), client.MatchingLabels{addonv1beta1.AddonLabelKey: key.Name})
	releases := []render.Release{{Number: 1}}
	for _, work := range works.Items {
		var receipt struct{ Release render.Release }
		_ = json.Unmarshal([]byte(work.Annotations[layout.AnnotationReceipt]), &receipt) // None is no release.
		releases = slices.Insert(releases, 0, receipt.Release)
	}
	return slices.MaxFunc(releases, func(a, b render.Release) int { return a.Number - b.Number }), err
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
