// Package hub is the command that runs Espalier's controllers and webhooks beside the hub cluster.
package hub

import (
	"errors"
	"net"
	"net/netip"
	"time"

	"github.com/spf13/cobra"

	"github.com/espalier-fleet/espalier/internal/addon/fit"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/process/egress"
	"github.com/espalier-fleet/espalier/internal/process/metrics"
	"github.com/espalier-fleet/espalier/internal/process/program"
)

type options struct {
	kubeconfig      string
	context         string
	webhookURL      string
	webhookListen   string
	metricsListen   string
	leaseDuration   time.Duration
	addOnGrace      time.Duration
	maxWorkBytes    int
	requireExecutor bool
	requireSealing  bool
	clusterProfiles bool
	operator        bool
	allowAddresses  []net.IPNet
}

// NewCommand returns the espalier-hub command.
func NewCommand() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "espalier-hub",
		Short: "Run the hub's controllers and webhooks",
		Long: `espalier-hub approves clusters, watches their heartbeats and turns add-ons into
ManifestWorks. "espalier init" runs it as pods, or with --external prints the
command that starts it.

It keeps no state of its own, so it can be killed at any time. Of several
replicas all serve webhooks and one runs the controllers.`,
		Example: "  espalier-hub --kubeconfig hub.kubeconfig --webhook-url https://127.0.0.1:9443",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.check(); err != nil {
				return err
			}
			return run(cmd.Context(), o)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", `the kubeconfig that "espalier init" wrote`)
	flags.StringVar(&o.context, "context", "", "the kubeconfig context to use")
	flags.StringVar(&o.webhookURL, "webhook-url", "", `where the API server reaches this process, as given to "espalier init"`)
	flags.StringVar(&o.webhookListen, "webhook-listen", "", "the HOST:PORT to serve webhooks on, if not that of --webhook-url")
	flags.StringVar(&o.metricsListen, "metrics-listen", "", metrics.FlagUsage)
	flags.DurationVar(&o.leaseDuration, "lease-duration", 10*time.Second, "time between heartbeats for clusters that join; three missed make a cluster Unknown")
	flags.DurationVar(&o.addOnGrace, "addon-grace", 2*time.Minute, "how long after a cluster turns Unknown its add-ons do too")
	flags.IntVar(&o.maxWorkBytes, "max-work-bytes", fit.DefaultWorkBytes, "the largest total size of one ManifestWork's manifests")
	flags.BoolVar(&o.requireExecutor, "require-executor", false, "let only those with a special right write works that have no executor")
	flags.BoolVar(&o.requireSealing, "require-sealing", false, "deliver no secret that cannot be sealed, even to a cluster that allows it")
	flags.BoolVar(&o.clusterProfiles, "cluster-profiles", true, "keep a ClusterProfile of each cluster in the namespaces that its sets are bound to")
	flags.IPNetSliceVar(
		&o.allowAddresses,
		"allow-address",
		nil,
		"loopback or link-local ranges, such as 127.0.0.0/8, at which charts, gardens and proxies may be contacted",
	)
	flags.BoolVar(&o.operator, "operator", false, "keep the installation as its ClusterManager says")
	_ = flags.MarkHidden("operator") // It exists, and is set by the installation itself.
	cmd.AddCommand(sandbox.WorkerCommand())
	cmd.CompletionOptions.DisableDefaultCmd = true
	return program.Root(cmd)
}

func (o options) guard() (guard egress.Guard) {
	for _, network := range o.allowAddresses {
		guard.Allowed = append(guard.Allowed, netip.MustParsePrefix(network.String()))
	}
	return guard
}

func (o options) check() error {
	switch {
	case o.webhookURL == "":
		return errors.New(`--webhook-url is missing: "espalier init" prints the whole command`)
	case o.leaseDuration < time.Second || o.leaseDuration > 24*time.Hour || o.leaseDuration%time.Second != 0:
		return errors.New("--lease-duration must be whole seconds, from 1s to 24h")
	case o.addOnGrace < 0:
		return errors.New("--addon-grace must not be negative")
	case o.maxWorkBytes <= 0:
		return errors.New("--max-work-bytes must be positive")
	}
	return nil
}
