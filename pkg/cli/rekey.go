package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

func newRekeyCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rekey CLUSTER...",
		Short: "Replace the key that a cluster's Secrets are sealed for",
		Long: `Replace the key that a cluster's Secrets are sealed for. Its agent makes a new key, or offers
the one that it made after losing the old. The hub pins that and seals the Secrets anew; on the cluster they do not change.`,
		Args: needs("at least one cluster", 0),
	}
	return t.runTimed(cmd, func(ctx context.Context, s *session, names []string) error {
		return eachOf(names, func(name string) error { return s.rekey(ctx, name) })
	})
}

func (s *session) rekey(ctx context.Context, name string) error {
	var old, pinned *seal.PublicKey
	if err := s.editCluster(ctx, name, func(cluster *clusterv1.ManagedCluster) error {
		old = seal.TrustOf(cluster).Pinned
		if old == nil {
			return fmt.Errorf("cluster %q has no sealing key to replace: its agent has not connected yet, or is not Espalier's", name)
		}
		state.Rekey.Write(cluster, old.ID())
		return nil
	}); err != nil {
		return err
	}
	if err := s.await(ctx, func() (string, error) {
		cluster, err := s.cluster(ctx, name)
		if err != nil {
			return "", err
		}
		pinned = seal.TrustOf(cluster).Pinned
		if pinned == nil || *pinned == *old {
			return "the agent of " + name + " has not offered a new key yet; the request stands until it does", nil
		}
		return "", nil
	}); err != nil {
		return err
	}
	s.say("Secrets for %s are now sealed for key %s.", name, pinned.ID())
	return nil
}
