package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install/steps"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

func newUninstallCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove the hub, leaving every cluster's workloads",
		Long: `Remove the hub's pods, account, roles, webhooks and tokens, and every agent's access.
Workloads keep running. Clusters, works and add-ons stay stored, so "espalier init"
brings the fleet back as it was.`,
		Args: cobra.NoArgs,
	}
	purge := cmd.Flags().Bool("purge", false, "also delete the CRDs and all their objects; refused while the hub has clusters")
	return t.runTimed(cmd, func(ctx context.Context, s *session, _ []string) error {
		var clusters clusterv1.ManagedClusterList
		if err := s.List(ctx, &clusters); meta.IsNoMatchError(err) {
			s.say("This cluster has no hub.")
			return nil
		} else if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("list clusters: %w", err)
		}
		if *purge && len(clusters.Items) > 0 {
			var names []string
			for _, cluster := range clusters.Items {
				names = append(names, cluster.Name)
			}
			return fmt.Errorf(
				`--purge is refused while the hub has clusters (%s): "espalier detach CLUSTER --force" removes one and leaves its workloads`,
				wording.FirstFew(names, ", "),
			)
		}
		if err := steps.Uninstall(ctx, s); err != nil {
			return err
		}
		stays := fmt.Sprintf(`Its CRDs stay, with %d clusters and their works and add-ons; "espalier init" takes them up again.`, len(clusters.Items))
		if *purge {
			if err := steps.Purge(ctx, s); err != nil {
				return err
			}
			stays = "Its CRDs are deleted."
		}
		s.say("The hub is removed; stop espalier-hub if it runs outside the cluster. %s", stays)
		return s.removeNamespaces(ctx, ocm.HubNamespace, ocm.TokenNamespace)
	})
}
