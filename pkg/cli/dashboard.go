package cli

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/espalier-fleet/espalier/internal/explain/dashboard"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
)

func newDashboardCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dashboard",
		Short: "Show the fleet in a browser",
		Long: `Serve a read-only page on 127.0.0.1: clusters by add-ons as a live grid, rollouts, the order of
each bundle, and the "why" of any cell. It prints its address, and runs until it is interrupted.

It reads the hub with your own kubeconfig. The address holds a token that is new at each start, and whoever has it sees what you see.`,
		Args: cobra.NoArgs,
	}
	const usualPort = 7410
	port := cmd.Flags().Uint16("port", usualPort, "the port on 127.0.0.1; 0 for any that is free")
	return t.run(cmd, func(ctx context.Context, s *session, _ []string) error {
		listener, err := dashboard.Listen(ctx, *port)
		if err != nil && !cmd.Flags().Changed("port") {
			listener, err = dashboard.Listen(ctx, 0)
		}
		if err != nil {
			return fmt.Errorf("%w: choose another port with --port", err)
		}
		defer func() { _ = listener.Close() }()
		objects, err := summary.Watch(ctx, s.config)
		if err != nil {
			return err
		}
		server := &dashboard.Server{Hub: s.config.Host, Objects: objects, Source: t.source(ctx, s), Token: rand.Text()}
		s.note("The dashboard runs until you press Ctrl-C, at:")
		s.say("http://%s/%s/", listener.Addr(), server.Token)
		return server.Serve(ctx, listener)
	})
}
