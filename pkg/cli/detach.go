package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install"
	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/layout"
	"github.com/espalier-fleet/espalier/internal/ocm"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

func newDetachCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "detach CLUSTER",
		Short: "Remove a cluster from the hub, with its add-ons and works",
		Long: `Remove a cluster from the hub. Its agent first deletes what the cluster's add-ons and
works delivered; then it loses its access.

With --force the access goes first, and all that was delivered stays on the cluster. Use
it when the cluster is gone for good, or to keep its workloads.`,
		Args: needs("one cluster", 1),
	}
	force := cmd.Flags().Bool("force", false, "do not wait for the agent, and leave what was delivered on the cluster")
	return t.runTimed(cmd, func(ctx context.Context, s *session, args []string) error {
		name := args[0]
		err := s.detach(ctx, name, *force)
		switch {
		case errors.As(err, new(unknownClusterError)):
			s.say("The hub has no cluster %s.", name)
		case err != nil:
			return err
		default:
			s.say(`Cluster %s is detached. "espalier unjoin" on it removes its agent.`, name)
		}
		return s.removeClusterNamespace(ctx, name)
	})
}

func (s *session) detach(ctx context.Context, name string, force bool) error {
	cluster, err := s.cluster(ctx, name)
	if err != nil {
		return err
	}
	if force {
		if err := s.listWhatStays(ctx, name); err != nil {
			return err
		}
		if err := s.editCluster(ctx, name, func(cluster *clusterv1.ManagedCluster) error {
			metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, fleet.AnnotationForceDetach, "true")
			return nil
		}); err != nil {
			return err
		}
	}
	if err := s.Delete(ctx, cluster); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("delete cluster %q: %w", name, err)
	}
	started := time.Now()
	return s.await(ctx, func() (string, error) {
		cluster, err := s.cluster(ctx, name)
		if errors.As(err, new(unknownClusterError)) {
			return "", nil
		} else if err != nil {
			return "", err
		}
		deleting := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionDeleting)
		// What needs no agent is gone by then.
		const settled = 3 * time.Second
		switch {
		case deleting == nil:
			return fmt.Sprintf("%s is held by the finalizer %s: check that espalier-hub is running", name, kube.FirstFew(cluster.Finalizers, ", ")), nil
		case !force && (!ocm.Available(cluster) || !cluster.Spec.HubAcceptsClient) && time.Since(started) > settled:
			return "", fmt.Errorf("the detachment of %s %s", name, deleting.Message)
		}
		return name + " " + deleting.Message, nil
	})
}

func (s *session) listWhatStays(ctx context.Context, cluster string) error {
	var works workv1.ManifestWorkList
	if err := s.List(ctx, &works, client.InNamespace(cluster)); err != nil {
		return fmt.Errorf("list the cluster's works: %w", err)
	}
	heading := fmt.Sprintf("These objects stay on %s, if it still exists:", cluster)
	for _, work := range works.Items {
		for _, m := range work.Status.ResourceStatus.Manifests {
			if meta.IsStatusConditionFalse(m.Conditions, workv1.ManifestAvailable) {
				continue
			}
			if heading != "" {
				s.say("%s", heading)
				heading = ""
			}
			s.say("  %s (work %s)", kube.Describe(m.ResourceMeta.Kind, m.ResourceMeta.Namespace, m.ResourceMeta.Name), work.Name)
		}
	}
	return nil
}

func (s *session) removeClusterNamespace(ctx context.Context, name string) error {
	var namespace corev1.Namespace
	if err := s.Get(ctx, client.ObjectKey{Name: name}, &namespace); err != nil || namespace.Labels[clusterv1.ClusterNameLabelKey] != name {
		return client.IgnoreNotFound(err)
	}
	if namespace.Annotations[layout.AnnotationCreatedByHub] == "" {
		s.say("Namespace %s stays, for the hub did not make it.", name)
		return nil
	}
	return s.removeNamespaces(ctx, name)
}

// removeNamespaces deletes those that are empty, and says why others stay.
func (s *session) removeNamespaces(ctx context.Context, names ...string) error {
	return eachOf(names, func(name string) error {
		keptFor, err := install.RemoveNamespaceIfEmpty(ctx, s.config, s, name)
		if err != nil {
			return fmt.Errorf("remove namespace %q: %w", name, err)
		}
		if len(keptFor) > 0 {
			s.say("Namespace %s stays, for it holds %s.", name, kube.FirstFew(keptFor, ", "))
		}
		return nil
	})
}
