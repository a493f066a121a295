package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

func newDenyCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "deny CLUSTER...",
		Short: "Cut clusters off from the hub, leaving their workloads",
		Long: `Cut clusters off from the hub. Their works and add-ons stay on the hub, and their
workloads keep running. Neither a token nor a manifest from Git lets a denied cluster back in; "espalier accept" does.`,
		Args: needs("at least one cluster", 0),
	}
	return t.runTimed(cmd, func(ctx context.Context, s *session, names []string) error {
		return eachOf(names, func(name string) error {
			if err := s.editCluster(ctx, name, func(cluster *clusterv1.ManagedCluster) error {
				cluster.Spec.HubAcceptsClient = false
				if !state.Denied.IsSet(cluster) {
					state.Denied.SetAt(cluster, time.Now())
				}
				return nil
			}); err != nil {
				return err
			}
			if err := s.await(ctx, func() (string, error) {
				cluster, err := s.cluster(ctx, name)
				if err != nil || cluster.DeletionTimestamp != nil || meta.IsStatusConditionFalse(cluster.Status.Conditions, clusterv1.ManagedClusterConditionHubAccepted) {
					return "", err
				}
				return "the hub has not withdrawn the rights of " + name + ": check that espalier-hub is running", nil
			}); err != nil {
				return err
			}
			s.say(`Cluster %s is denied, and its workloads stay. "espalier accept %s" undoes this.`, name, name)
			return nil
		})
	})
}
