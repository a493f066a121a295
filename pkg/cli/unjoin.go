package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/espalier-fleet/espalier/internal/install/operator"
	"github.com/espalier-fleet/espalier/internal/install/steps"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

func newUnjoinCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unjoin",
		Short: "Remove the agent from this cluster, leaving its workloads",
		Long: `Stop the agent, and remove its credentials, rights and records from this cluster. All
that it delivered keeps running, owned by nobody. The hub is not told.`,
		Args: cobra.NoArgs,
	}
	var host target
	addHostFlag(cmd, &host, "also remove the agent's pod from the cluster of this kubeconfig file")
	return t.runTimed(cmd, func(ctx context.Context, s *session, _ []string) error {
		membership, err := steps.ReadMembership(ctx, s)
		if err != nil {
			return fmt.Errorf("read the cluster at %s: %w", s.config.Host, err)
		}
		if host.kubeconfig != "" && membership.Cluster != "" {
			if err := removeHosted(ctx, s, host, membership.Cluster); err != nil {
				return fmt.Errorf("--hosted-on: %w", err)
			}
		}
		released, err := steps.Unjoin(ctx, s)
		if err != nil {
			return err
		}
		if err := s.removeNamespaces(ctx, ocm.AgentNamespace, ocm.AddOnNamespace); err != nil {
			return err
		}
		if membership.Cluster == "" {
			s.say("This cluster has no agent.")
			return nil
		}
		s.say("The agent is removed, and %d delivered objects stay.", released)
		s.say(
			`The hub still has cluster %s, with its namespace, add-ons and works: "espalier detach %s --force" there removes them.`,
			membership.Cluster,
			membership.Cluster,
		)
		return nil
	})
}

func removeHosted(ctx context.Context, s *session, host target, cluster string) error {
	there, err := host.connect(s.out, s.notes)
	if err != nil {
		return err
	}
	if err := steps.RemoveHosted(ctx, there, cluster); err != nil {
		return err
	}
	return there.removeNamespaces(ctx, operator.HostedNamespace(cluster))
}
