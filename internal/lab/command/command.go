// Package command is espalier-lab. "up" leaves a supervisor process behind that
// owns the lab, and the other commands ask it over loopback.
package command

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/process/program"
)

const maxSpokes = 50

type options struct {
	dir    string
	spokes int
	bare   bool
}

// New returns the espalier-lab command.
func New() *cobra.Command {
	var o options
	root := &cobra.Command{
		Use:   "espalier-lab",
		Short: "Run a hub and some clusters on this machine",
		Long: `espalier-lab runs a hub and some clusters on loopback, without root or containers.

etcd, kube-apiserver and kube-controller-manager are real. Pods are simulated: they turn
ready, and Jobs complete, unless an image's tag is "broken".

It writes DIR/CLUSTER.kubeconfig, DIR/logs/CLUSTER-PART.log and DIR/logs/CLUSTER-audit.log.
The control plane comes from $KUBEBUILDER_ASSETS, else from conda-forge if micromamba is
on the path, else from Go modules, and is kept in your cache folder.`,
	}
	root.PersistentFlags().StringVar(&o.dir, "dir", ".lab", "the lab's folder; each folder is a lab of its own")
	upCommand := &cobra.Command{
		Use: "up", Short: "Start a lab, and return once its clusters are available", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if o.spokes < 0 || o.spokes > maxSpokes {
				return fmt.Errorf("--spokes must be between 0 and %d", maxSpokes)
			}
			return up(cmd.Context(), o, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	superviseCommand := &cobra.Command{
		Use: "supervise", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return supervise(cmd.Context(), o) },
	}
	for _, cmd := range []*cobra.Command{upCommand, superviseCommand} {
		cmd.Flags().IntVar(&o.spokes, "spokes", 2, "how many clusters besides the hub: edge-1, edge-2 and so on")
		cmd.Flags().BoolVar(&o.bare, "bare", false, "start empty clusters, without Espalier")
	}
	root.AddCommand(upCommand, superviseCommand,
		partCommand(&o, actionStop, "Kill a part of a cluster with SIGKILL"),
		partCommand(&o, actionStart, "Start a part again, with the same port and data"),
		&cobra.Command{
			Use: "down", Short: "End a lab, and remove all but its logs", Args: cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error { return down(cmd.Context(), o.dir) },
		},
	)
	return program.Root(root)
}

func partCommand(o *options, action action, short string) *cobra.Command {
	return &cobra.Command{
		Use: string(action) + " CLUSTER/PART", Short: short, Args: cobra.ExactArgs(1),
		Long:    short + ". CLUSTER is hub, edge-1 and so on; PART is espalier or apiserver.",
		Example: "  espalier-lab " + string(action) + " edge-1/espalier",
		RunE: func(cmd *cobra.Command, args []string) error {
			cluster, name, _ := strings.Cut(args[0], "/")
			part := lab.Part(name)
			if part != lab.Espalier && part != lab.APIServer {
				return fmt.Errorf("%q is not CLUSTER/espalier or CLUSTER/apiserver", args[0])
			}
			return send(cmd.Context(), o.dir, order{Action: action, Cluster: cluster, Part: part})
		},
	}
}

func down(ctx context.Context, dir string) error {
	sendErr := send(ctx, dir, order{Action: actionDown})
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		if err := lab.Tidy(dir); !errors.Is(err, lab.ErrRunning) {
			return err
		}
		if !timing.Pause(ctx, 100*time.Millisecond) {
			return errors.Join(fmt.Errorf("the lab in %s does not end", dir), sendErr)
		}
	}
}
